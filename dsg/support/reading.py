"""One text being read against one example's data: what the checks fill in, step by step."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import Struct

from dsg.support.facts.evidence import Evidence
from dsg.text.words import Span, Words

# The part that a word plays.
FUNCTION, FRAMING, RELATION, VALUE, NOVEL, WRONG = range(6)
_CURRENCY = re.compile(r"[$€£¥₹]\.?$")

KINDS = (
    *("name", "number", "unit", "date", "field", "polarity", "relation"),
    *("word", "phrase", "entailment", "banned", "learned"),
)


class _Located(NamedTuple):
    start: int
    end: int
    kind: str
    triple: int | None = None


class Finding(_Located):
    """Characters `[start, end)` are unsupported. `triple` is the fact that they contradict, where one is known.

    `kind` is one of `KINDS`. A finding unpacks to these four values, and compares by them. It also has:

    - `severity`: `error` where the data contradicts the words or lacks their specific fact, and `doubt` for wording
      that nothing backs or denies. Unless it is given, it follows from the kind.
    - `path`: the field at fault in nested data. A null field has a path but no triple.
    - `reason`: what the data says, where no one triple shows it: "the highest temp is 21".
    """

    severity: str
    path: str | None
    reason: str | None

    def __new__(
        cls,
        start: int,
        end: int,
        kind: str,
        triple: int | None = None,
        *,
        severity: str | None = None,
        path: str | None = None,
        reason: str | None = None,
    ) -> "Finding":
        finding = super().__new__(cls, start, end, kind, triple)
        finding.severity = severity or ("doubt" if kind in ("phrase", "entailment") else "error")
        finding.path, finding.reason = path, reason
        return finding

    @classmethod
    def _make(cls, iterable: Iterable[Any]) -> "Finding":  # type: ignore[override]
        return cls(*iterable)

    def _replace(self, **changes: Any) -> "Finding":
        return Finding(**self._asdict() | vars(self) | changes)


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

    def characters(self, first: int, stop: int) -> Span:
        """The characters of some words, with the signs that belong to a number at either end."""
        words = self.words
        start, end = words.starts[first], words.ends[stop - 1]
        if words.items[first].digits and (sign := _CURRENCY.search(words.gaps[first][-2:])):
            start -= len(sign[0])
        elif words.items[first].digits and words.gaps[first].endswith((" -", " −", "(-")):
            start -= 1
        if (
            words.items[stop - 1].digits
            and words.gaps[stop].startswith(("%", "€"))
            and (len(words.gaps[stop]) > 1 or stop == len(words) or words.gaps[stop] == "%")
        ):
            end += 1
        return start, end

    def main_mentions(self) -> list[Mention]:
        """The mentions that are inside no other and have not been found wrong, in text order."""
        return [mention for mention in self.mentions if not mention.nested and self.roles[mention.first] != WRONG]
