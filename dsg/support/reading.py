"""One text being read against one example's data: what the checks fill in, step by step."""

import re
from typing import NamedTuple

from msgspec import Struct

from dsg.support.facts.index import DataIndex
from dsg.text.values import Value
from dsg.text.words import Span, Words

# The part that a word plays.
FUNCTION, FRAMING, RELATION, VALUE, NOVEL, WRONG = range(6)
_CURRENCY = re.compile(r"[$€£¥₹]\.?$")


class Match(NamedTuple):
    """Words `[first, stop)` give a value that agrees with the tails of the set of triples `tails`."""

    first: int
    stop: int
    tails: int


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
    `values` are the text's numbers and dates, and `figures` those of them, and the times, that the data backs.
    `addresses` are its web and mail addresses and phone numbers, each of which is also a figure or a fault.
    """

    __slots__ = (
        *("addresses", "answered", "cased", "data", "faults", "figures"),
        *("keys", "mentions", "roles", "stated", "values", "words"),
    )

    def __init__(self, data: DataIndex, text: str) -> None:
        self.data = data
        self.words = Words(text)
        items, allowed = self.words.items, data.allowed
        self.roles = [
            FUNCTION if item.function else RELATION if item.key in allowed else FRAMING if item.framing else NOVEL
            for item in items
        ]
        self.keys = {item.key for item in items}
        self.mentions: list[Mention] = []
        self.answered: list[Mention] = []
        self.faults: list[tuple[int, int, str, int | None]] = []
        self.stated: set[int] = set()
        self.values: list[Value] = []
        self.figures: list[Match] = []
        self.addresses: list[Span] = []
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

    def matches(self) -> list[Match]:
        """Wherever the text gives a value of the data: its figures, and then its mentions."""
        return [*self.figures, *(Match(each.first, each.stop, each.tails) for each in self.mentions)]

    def main_mentions(self) -> list[Mention]:
        """The mentions that are inside no other and have not been found wrong, in text order."""
        return [mention for mention in self.mentions if not mention.nested and self.roles[mention.first] != WRONG]
