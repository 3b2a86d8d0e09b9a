"""Cuts from a text the sentences, openings and phrases that its data does not back."""

import re
from collections.abc import Sequence

from dsg.auditing.pair import PairAudit
from dsg.generating.trim import without_phrases
from dsg.support.base import WeightedSpan
from dsg.support.reading import FUNCTION, RELATION, VALUE, Reading
from dsg.text.words import COMMA, SEMICOLON, Span, Words, overlap, runs

_FEWEST_WORDS = 3
_CONJUNCTIONS = ("and", "but", "or", "so", "which", "who", "with")
# "For just $49" calls a number small, which no data says.
_BELITTLING = re.compile(r"(?<=\b(?:for| at) )(?:just|only|a mere) (?=[$€£¥₹]?\d)")


def cut_text(reading: Reading, flags: list[bool], paraphrases: Sequence[Span] = ()) -> str:
    """The text without the sentences that add no fact, and the flagged words that can go. What grammar needs stays.

    `paraphrases` are the characters that state a fact in other words than the data's.
    """
    mentions = reading.main_mentions() + reading.answered
    said, named, kept = 0, set[int](), []
    for first, stop in reading.words.sentences():
        own = [mention for mention in mentions if first <= mention.first < stop]
        heads = {mention.node for mention in own if reading.data.as_head[mention.node]}
        if any(overlap(each, reading.words.span(first, stop)) for each in paraphrases):
            kept.append(_cut_sentence(reading, flags, (first, stop), keeps_opening=True))
        elif heads - named or any(mention.tails & ~said for mention in own):
            kept.append(_cut_sentence(reading, flags, (first, stop)))
        named |= heads
        for mention in own:
            said |= mention.tails
    return " ".join(kept) or reading.words.text


def beside_values(reading: Reading, flags: list[bool]) -> list[bool]:
    """The flagged phrases that modify a value or hang on one. Any other is part of its sentence's frame."""
    roles, breaks, kept = [*reading.roles, FUNCTION], reading.words.breaks, [False] * len(flags)
    for first, stop in runs(flags):
        hangs = roles[first - 1] in (VALUE, RELATION) and breaks[first] < SEMICOLON
        kept[first:stop] = [hangs or (roles[stop] == VALUE and breaks[stop] < SEMICOLON)] * (stop - first)
    return kept


def without_flagged_sentences(audit: PairAudit) -> str:
    """The text without each sentence that still has a finding. If its first sentence has one, it stays as it is."""
    words = Words(audit.text)
    sentences = [(words.opening(first), words.opening(stop)) for first, stop in words.sentences()]
    spans = [span for span in sentences if not any(overlap(span, each) for each in audit.unsupported)]
    return "".join(audit.text[a:b] for a, b in spans).strip() if spans and not spans[0][0] else audit.text


def _cut_sentence(reading: Reading, flags: list[bool], sentence: Span, keeps_opening: bool = False) -> str:
    words, (first, stop) = reading.words, sentence
    comma = next((at for at in range(first + 1, stop) if words.breaks[at] == COMMA), first)
    # "Made for busy mornings, the kettle ..."
    opening = words.gaps[comma] == ", " and VALUE not in reading.roles[first:comma] and not keeps_opening
    opening = opening and words.folded(comma) not in _CONJUNCTIONS
    begins = words.items[comma].function or words.items[comma].capital or words.items[comma].digits
    opening = opening and begins and comma > first + 1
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
