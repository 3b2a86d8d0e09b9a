"""A text with its words linked to the facts that they state."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dsg.auditing.evidence import Evidence
from dsg.auditing.facts import Fact
from dsg.support.facts.index import members
from dsg.text.words import Span


class Link(NamedTuple):
    """Characters `[start, end)` state these facts, or something that follows from them."""

    start: int
    end: int
    facts: tuple[int, ...]


@dataclass(frozen=True)
class Aligned:
    """The words in `wrong` are unsupported, those in `unsure` may be, and all others are supported.

    Each of the `faults` is some words of the text, and wrong ones that could take their place.
    """

    facts: Sequence[Fact]
    text: str
    links: Sequence[Link]
    wrong: Sequence[Span] = ()
    unsure: Sequence[Span] = ()
    faults: Sequence[tuple[str, str]] = ()

    @cached_property
    def spots(self) -> dict[int, list[Span]]:
        """Where the text gives each fact's value itself, as far as code can tell."""
        reading, found = Evidence(self.facts, self.text).reading, dict[int, list[Span]]()
        for each in reading.matches():
            for fact in members(each.tails, 64):
                found.setdefault(fact, []).append(reading.words.span(each.first, each.stop))
        return found
