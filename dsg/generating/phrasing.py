"""The runs of two and three words in a table's texts, with each value standing for its column.

A network that learned from a hundred texts is as sure of "has a patio and a 1,240 sq ft" as of good English. No
training text has "a", a floor area and a full stop in a row, and that shows the slip.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from dsg.data import Example
from dsg.support.facts.index import members
from dsg.support.lexical import match
from dsg.text.words import Span, overlap

_TOKEN = re.compile(r"\w+|\S")
_STOP, _SUBJECT, _SKIPPED = ".", "<>", ""
_MOST_RUNS = 50_000


@dataclass(frozen=True)
class Phrasing:
    runs: frozenset[int] = frozenset()
    """Their checksums."""

    @classmethod
    def learn(cls, pairs: Iterable[tuple[Example, Sequence[Span]]]) -> "Phrasing":
        """From examples of one text each, with the characters of it that are not to be learned."""
        counts = Counter(run for pair, skipped in pairs for run in _runs(pair, pair.texts[0], skipped))
        return cls(frozenset(run for run, _ in counts.most_common(_MOST_RUNS)))

    def strangeness(self, example: Example, text: str) -> int:
        """How many of a text's runs no training text had. It is 0 if none were learned."""
        return sum(run not in self.runs for run in _runs(example, text)) if self.runs else 0


def _runs(example: Example, text: str, skipped: Sequence[Span] = ()) -> Iterator[int]:
    """No run goes on past a full stop, since sentences come in any order."""
    tokens = [_STOP]
    for span, token in _tokens(example, text):
        tokens.append(_SKIPPED if any(overlap(span, each) for each in skipped) else token)
    for size in (2, 3):
        for first in range(len(tokens) - size + 1):
            run = tokens[first : first + size]
            if _SKIPPED not in run and _STOP not in run[1:-1]:
                yield zlib.crc32("\n".join(run).encode(errors="replace"))


def _tokens(example: Example, text: str) -> Iterator[tuple[Span, str]]:
    """Words and marks in lower case, and for each value its column."""
    reading, at = match(example, text), 0
    for mention in sorted(reading.main_mentions(), key=lambda each: each.first):
        start, end = reading.words.span(mention.first, mention.stop)
        if mention.whole and start >= at:
            yield from ((found.span(), found[0].lower()) for found in _TOKEN.finditer(text, at, start))
            columns = [example.triples[index].relation for index in members(mention.tails)]
            yield (start, end), f"<{columns[0]}>" if columns else _SUBJECT
            at = end
    yield from ((found.span(), found[0].lower()) for found in _TOKEN.finditer(text, at))
