"""Cuts from a text the sentences, openings and phrases that its data does not back."""

import re

from dsg.auditing.pair import PairAudit
from dsg.support.base import WeightedSpan
from dsg.support.reading import RELATION, VALUE, Reading
from dsg.text.words import COMMA, Span, Words, overlap
from dsg.training.trim import without_phrases

_FEWEST_WORDS = 3
# "For just $49" calls a number small, which no data says.
_BELITTLING = re.compile(r"(?<=\b(?:for| at) )(?:just|only|a mere) (?=[$€£¥₹]?\d)")


def cut_text(reading: Reading, flags: list[bool]) -> str:
    """The text without the sentences that add no fact, and the flagged words that can go. What grammar needs stays."""
    mentions = reading.main_mentions() + reading.answered
    said, named, kept = 0, set[int](), []
    for first, stop in reading.words.sentences():
        own = [mention for mention in mentions if first <= mention.first < stop]
        heads = {mention.node for mention in own if reading.data.as_head[mention.node]}
        if heads - named or any(mention.tails & ~said for mention in own):
            kept.append(_cut_sentence(reading, flags, (first, stop)))
        named |= heads
        for mention in own:
            said |= mention.tails
    return " ".join(kept) or reading.words.text


def without_flagged_sentences(audit: PairAudit) -> str:
    """The text without each sentence that still has a finding. If its first sentence has one, it stays as it is."""
    words = Words(audit.text)
    sentences = [(words.opening(first), words.opening(stop)) for first, stop in words.sentences()]
    spans = [span for span in sentences if not any(overlap(span, each) for each in audit.unsupported)]
    return "".join(audit.text[a:b] for a, b in spans).strip() if spans and not spans[0][0] else audit.text


def _cut_sentence(reading: Reading, flags: list[bool], sentence: Span) -> str:
    words, (first, stop) = reading.words, sentence
    comma = next((at for at in range(first + 1, stop) if words.breaks[at] == COMMA), first)
    # "Made for busy mornings, the kettle ..."
    opening = words.gaps[comma] == ", " and VALUE not in reading.roles[first:comma]
    opening = opening and (words.items[comma].function or words.items[comma].capital) and comma > first + 1
    start, end = (words.opening(at) for at in (comma if opening else first, stop))
    spans = [
        WeightedSpan(words.starts[at] - start, words.ends[at] - start, float(not flags[at] or _points(reading, at)))
        for at in range(comma if opening else first, stop)
    ]
    text = _BELITTLING.sub("", without_phrases(words.text[start:end], spans))
    if len(text.split()) < _FEWEST_WORDS:
        return words.text[words.opening(first) : end].strip()
    return text[0].upper() + text[1:] if opening and words.items[comma].function else text


def _points(reading: Reading, index: int) -> bool:
    """Whether a word is a field's own. A flagged phrase may take one in, and a cut must not."""
    key = reading.words.items[index].key
    return reading.roles[index] == RELATION and any(key in field.keys for field in reading.data.fields)
