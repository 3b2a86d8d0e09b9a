"""A text sentence by sentence, each with its share of the record, as a user's own verifier reads it."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from dsg.auditing.evidence import Evidence
from dsg.auditing.verifier.excerpts import excerpt
from dsg.auditing.verifier.prompts import Line, lines_of
from dsg.auditing.verifier.seam import Opinion
from dsg.text.words import Span

_MOST_WORDS, _WORDS_BEFORE = 100, 40
# In characters. Only a value without spaces, such as an image in base 64, makes a longer line.
_LONGEST_LINE = 700


class Sentence(NamedTuple):
    """Words `[first, stop)` of a text. `lines` are the whole record or, if `is_excerpt`, what could bear on them."""

    first: int
    stop: int
    text: str
    before: str
    lines: list[Line]
    is_excerpt: bool


def guessed_tokens(text: str) -> int:
    """For a model whose tokenizer is out of reach."""
    return len(text.encode(errors="replace")) // 3 + 1


def sentences_of(
    evidence: Evidence, size: Callable[[Line], int], room: Callable[[Span], int], headed: bool = False
) -> Iterator[Sentence]:
    """Every sentence, with lines whose `size` comes to its `room` at most. If `headed`, each heading takes room too."""
    lines = [line._replace(text=_clipped(line.text)) for line in lines_of(evidence)]
    sizes, headings = list(map(size, lines)), {line.head: headed * guessed_tokens(line.heading) for line in lines}
    total = sum(sizes) + sum(headings.values())
    for first, stop in _stretches(evidence):
        most, shown = room((first, stop)), lines
        if total > most:
            shown = [lines[at] for at in excerpt(evidence, (first, stop), lines, sizes, headings, most)]
        before = written(evidence, max(0, first - _WORDS_BEFORE), first)
        yield Sentence(first, stop, written(evidence, first, stop), before, shown, total > most)


def written(evidence: Evidence, first: int, stop: int) -> str:
    """Words `[first, stop)` as the text has them, with the punctuation round them."""
    return evidence.text[evidence.words.opening(first) : evidence.words.opening(stop)].strip()


def blank_opinion(evidence: Evidence) -> Opinion:
    """Nothing is wrong, and nothing is said."""
    size = len(evidence.words)
    return Opinion([0.0] * size, [0.0] * size, [None] * size, [0.0] * len(evidence.facts))


def mark(opinion: Opinion, word: int, contradicted: float, absent: float, fact: int | None) -> None:
    """Of two judgements of a word, the harsher holds."""
    if contradicted + absent > opinion.contradicted[word] + opinion.absent[word]:
        opinion.contradicted[word], opinion.absent[word], opinion.meant[word] = contradicted, absent, fact


def _stretches(evidence: Evidence) -> Iterator[Span]:
    """The sentences. One that runs on and on is read in equal parts."""
    for first, stop in evidence.sentences:
        if parts := math.ceil((stop - first) / _MOST_WORDS):
            yield from pairwise(first + (stop - first) * part // parts for part in range(parts + 1))


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}…;"
