"""One text being read against one example's data: what the checks fill in, step by step."""

from typing import NamedTuple

from msgspec import Struct

from dsg.support.facts.evidence import Evidence
from dsg.text.words import Words

# The part that a word plays.
FUNCTION, FRAMING, RELATION, VALUE, NOVEL, WRONG = range(6)


class Finding(NamedTuple):
    """Characters `[start, end)` are unsupported. `triple` is the fact that they contradict, where one is known.

    `kind` is name, number, unit, date, field, polarity, relation, word, phrase or entailment.
    """

    start: int
    end: int
    kind: str
    triple: int | None = None

    @property
    def severity(self) -> str:
        """`error` where the data contradicts the words or lacks their specific fact; `doubt` for mere wording."""
        return "doubt" if self.kind in ("phrase", "entailment") else "error"


class Mention(Struct, frozen=True, gc=False):
    """Words `[first, stop)` name a node, by the `bits` of its `Name`, as the tail of the set of triples `tails`.

    A `nested` mention lies inside the name of another node.
    """

    first: int
    stop: int
    node: int
    bits: int
    tails: int
    whole: bool
    nested: bool = False


class Reading:
    """`roles` has an entry for each word, and `keys` holds all their keys.

    `stated` holds the triples that the text says, and `answered` where it does so without naming their tails.
    The verifier adds the `chances` that triples are stated, and lists those that it has `refused`.
    """

    __slots__ = (
        *("answered", "cased", "chances", "evidence", "faults"),
        *("keys", "mentions", "refused", "roles", "stated", "words"),
    )

    def __init__(self, evidence: Evidence, text: str) -> None:
        self.evidence = evidence
        self.words = Words(text)
        items, allowed = self.words.items, evidence.allowed
        self.roles = [
            FUNCTION if item.function else RELATION if item.key in allowed else FRAMING if item.framing else NOVEL
            for item in items
        ]
        self.keys = {item.key for item in items}
        self.mentions: list[Mention] = []
        self.answered: list[Mention] = []
        self.faults: list[tuple[int, int, str, int | None]] = []
        self.stated: set[int] = set()
        self.chances: dict[int, float] = {}
        self.refused: list[int] = []
        # Capitals mark names only where the text has both cases, and is not a headline.
        self.cased = not text.islower() and not text.isupper() and not (len(items) > 7 and text.istitle())

    def back(self, first: int, stop: int, role: int = VALUE) -> None:
        """Record that the data backs words `[first, stop)`."""
        self.roles[first:stop] = [role] * (stop - first)

    def fault(self, first: int, stop: int, kind: str, triple: int | None = None) -> None:
        """Record that words `[first, stop)` are wrong."""
        self.back(first, stop, WRONG)
        self.faults.append((first, stop, kind, triple))

    def main_mentions(self) -> list[Mention]:
        """The mentions that are inside no other and have not been found wrong, in text order."""
        return [mention for mention in self.mentions if not mention.nested and self.roles[mention.first] != WRONG]
