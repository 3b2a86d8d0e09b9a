"""The settings of `wita build`, each checked where it is made."""

from collections.abc import Sequence
from dataclasses import dataclass

from dsg.errors import DSGError
from dsg.files import StrPath


def _check(flag: str, value: float | None, lowest: float, highest: float = float("inf")) -> None:
    if value is not None and not lowest <= value <= highest:
        allowed = f"at least {lowest}" if highest == float("inf") else f"from {lowest} to {highest}"
        raise DSGError(f"{flag} must be {allowed}, not {value}.")


@dataclass(frozen=True)
class PairSettings:
    """First sentences with the triples that they state. `spacy_model` defaults to the language's small model.

    `verify` drops the triples that the verifier does not find stated. `verifier` names another model, and implies it.
    """

    spacy_model: str | None = None
    similarity: float = 0.75
    check_relations: bool = True
    verify: bool = False
    verifier: str | None = None

    def __post_init__(self) -> None:
        _check("--similarity", self.similarity, 0, 1)


@dataclass(frozen=True)
class EntDescSettings:
    """First paragraphs with the graph around their entities. Without `types`, the `top_types` commonest count."""

    top_pages: int = 100_000
    top_types: int = 90
    types: Sequence[str] = ()
    hub_limit: int = 30

    def __post_init__(self) -> None:
        _check("--top-pages", self.top_pages, 1)
        _check("--top-types", self.top_types, 1)
        _check("--hub-limit", self.hub_limit, 1)
        for item in self.types:
            if not (item.startswith("Q") and item[1:].isdecimal()):
                raise DSGError(f"--types takes item ids such as Q5,Q515, not {item!r}.")


@dataclass(frozen=True)
class Selection:
    """Which pairs are kept, and how they are split.

    `min_recall` defaults to 0.3 for pairs and 0 for ENT-DESC. A size that is not given is the paper's (5,000 and 400),
    but at most a tenth of the pairs. `exclude` names data whose subjects stay out.
    """

    min_recall: float | None = None
    max_words: int | None = None
    max_triples: int | None = None
    exclude: Sequence[StrPath] = ()
    valid_size: int | None = None
    test_size: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        _check("--min-recall", self.min_recall, 0, 1)
        _check("--max-words", self.max_words, 1)
        _check("--max-triples", self.max_triples, 1)
        _check("--valid-size", self.valid_size, 0)
        _check("--test-size", self.test_size, 0)
