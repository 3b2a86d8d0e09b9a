"""Which fields a text must state, and which it may leave out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from dsg.data.example import Example
from dsg.data.parts import connected_parts, part_of
from dsg.errors import DSGError
from dsg.support.facts.evidence import Evidence
from dsg.text.words import spaced


@dataclass(frozen=True)
class Demands:
    """Relations by name, in any case and spacing, or with `*`. An exact name beats a wildcard, and then `required`."""

    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    unspoken: Mapping[str, bool] = field(default_factory=dict)
    """Fields that a model never learned to say: at all or, where True, when their value is "no". They are optional."""
    strays: bool = True
    """Whether a model says the triples that have no link to the subject. If not, they are listed as omitted."""

    def __post_init__(self) -> None:
        if both := set(map(_plain, self.required)) & set(map(_plain, self.optional)):
            raise DSGError(f"The field {min(both)!r} is both --required and --optional. Choose one.")

    def of(self, example: Example) -> tuple[list[int], list[int]]:
        """The triples that are required, and those that are optional."""
        required: list[int] = []
        optional: list[int] = []
        for index, triple in enumerate(example.triples if self.required or self.optional else ()):
            must, may = (_closest(triple.relation, names) for names in (self.required, self.optional))
            if must or may:
                (required if must >= may else optional).append(index)
        return required, sorted({*optional, *self.unsaid(example)})

    def spoken(self, example: Example) -> Example:
        """What a model is given of an example: not its unspoken fields or strays, unless it has no others."""
        unsaid = set(self.unsaid(example))
        if not self.strays and (strays := [index for part in connected_parts(example)[1:] for index in part]):
            unsaid |= set(strays) - set(self.of(example)[0])
        said = [index for index in range(len(example.triples)) if index not in unsaid] if unsaid else []
        return part_of(example, said) if said else example

    def unsaid(self, example: Example) -> list[int]:
        """The triples of the unspoken fields, bar those that are required."""
        found = [index for index, triple in enumerate(example.triples) if triple.relation in self.unspoken]
        answers = Evidence(example).answers if found else {}
        return [
            index
            for index in found
            if not _closest(relation := example.triples[index].relation, self.required)
            and (not self.unspoken[relation] or answers.get(index) is False)
        ]

    def check(self, relations: Iterable[str]) -> None:
        """Refuse a name that no row has: a misspelt requirement could never fail."""
        relations = list(dict.fromkeys(relations))
        for flag, names in (("--required", self.required), ("--optional", self.optional)):
            for name in names:
                if not any(_closest(relation, (name,)) for relation in relations):
                    raise DSGError(f"{flag}: no row has a field {name!r}. The fields are {', '.join(relations[:30])}.")


def _plain(name: str) -> str:
    return " ".join(spaced(name).casefold().split())


def _closest(relation: str, names: tuple[str, ...]) -> int:
    """2 where a name is the relation's own, 1 where a wildcard fits it, and otherwise 0."""
    own, patterns = _plain(relation), list(map(_plain, names))
    return 2 if own in patterns else int(any(fnmatchcase(own, pattern.replace("[", "[[]")) for pattern in patterns))
