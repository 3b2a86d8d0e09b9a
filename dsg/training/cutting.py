"""Cuts from a text the sentences, openings and phrases that its data does not back."""

import re

from dsg.support.base import WeightedSpan
from dsg.support.reading import VALUE, Reading
from dsg.support.verifier.wordings import sentences
from dsg.text.words import COMMA, Span
from dsg.training.trim import without_phrases


def cut_text(reading: Reading, flags: list[bool]) -> str:
    """The text without the flagged words that can go. What grammar needs stays."""
    if True not in flags:
        return reading.words.text
    mentions = reading.main_mentions() + reading.answered
    said, named, kept = 0, False, []
    for first, stop in sentences(reading):
        own = [mention for mention in mentions if first <= mention.first < stop]
        new = any(mention.tails & ~said for mention in own)
        names = any(reading.evidence.as_head[mention.node] for mention in own)
        if new or True not in flags[first:stop] or (names and not named):
            kept.append(_cut_sentence(reading, flags, (first, stop)))
            named |= names
        for mention in own:
            said |= mention.tails
    return " ".join(kept) or reading.words.text


def _cut_sentence(reading: Reading, flags: list[bool], sentence: Span) -> str:
    words, (first, stop) = reading.words, sentence
    comma = next((at for at in range(first + 1, stop) if words.breaks[at] == COMMA), first)
    # "Made for busy mornings, the kettle ..."
    opening = words.gaps[comma] == ", " and True in flags[first:comma] and VALUE not in reading.roles[first:comma]
    opening = opening and (words.items[comma].function or words.items[comma].capital) and comma > first + 1
    start, end = (_start(reading, at) for at in (comma if opening else first, stop))
    spans = [
        WeightedSpan(words.starts[at] - start, words.ends[at] - start, float(not flags[at]))
        for at in range(comma if opening else first, stop)
    ]
    text = without_phrases(words.text[start:end], spans)
    return text[0].upper() + text[1:] if opening and words.items[comma].function else text


def _start(reading: Reading, index: int) -> int:
    """Where word `index` begins, with any quote or bracket that opens it."""
    words = reading.words
    if index in (0, len(words)):
        return len(words.text) if index else 0
    opens = re.search(r"(?<=\s)\S*$", words.gaps[index])
    return words.starts[index] - len(opens[0] if opens else "")
