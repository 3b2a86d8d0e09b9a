"""Joins unbacked words into phrases.

Each word scores for or against being invented. Within a sentence, a stretch whose total passes a threshold is
unsupported, as is one that holds a wrong word. It then grows over the words that only serve it.
"""

from itertools import pairwise

from dsg.support.reading import FRAMING, FUNCTION, NOVEL, RELATION, VALUE, WRONG, Reading
from dsg.support.words import JOINED, SEMICOLON, SPACE, Span, runs

# By role. A value counts strongly against where it states a triple for the first time, and hardly at all when it recurs.
SCORES = {FUNCTION: 0.0, FRAMING: 0.1, RELATION: -0.1, VALUE: -0.1, NOVEL: 1.0, WRONG: 1.2}
NEW_FACT = -2.0
THRESHOLD = 2.5
# A sentence that states no new fact is unsupported as a whole at this total.
EMPTY_SENTENCE = 2.0


def unsupported_words(reading: Reading, strict: bool = False) -> list[bool]:
    """Whether each word is in an unsupported phrase. With `strict`, a single unbacked word makes one."""
    words, roles = reading.words, reading.roles
    flags = [role == WRONG for role in roles]
    if NOVEL not in roles and not reading.faults:
        return flags
    facts = _first_statements(reading)
    scores = list(map(SCORES.__getitem__, roles))
    if not words.text.isascii():
        scores = [score / 2 if item.ideograph else score for score, item in zip(scores, words.items, strict=True)]
    for first, stop in runs(facts):
        scores[first] = NEW_FACT
        scores[first + 1 : stop] = [NEW_FACT / 4] * (stop - first - 1)
    # A contradiction marks its own words only: the rest of its sentence was meant to state a fact.
    meant = {
        index for first, stop, kind, triple in reading.faults if triple is not None for index in range(first, stop)
    }
    for first, stop, _, _ in reading.faults:
        scores[first + 1 : stop] = [0.0] * (stop - first - 1)
    for index in meant:
        scores[index] = 0.0

    starts = [index for index, gap in enumerate(words.breaks) if gap >= SEMICOLON]
    for start, end in pairwise(starts):
        novel = roles[start:end].count(NOVEL)
        if (
            novel
            and not any(facts[start:end])
            and meant.isdisjoint(range(start, end))
            and sum(max(0, s) for s in scores[start:end]) >= EMPTY_SENTENCE
        ):
            flags[start:end] = [True] * (end - start)
            continue
        for first, stop, total in _stretches(scores, start, end):
            inside = roles[first:stop]
            if NOVEL in inside and (strict or total >= THRESHOLD):
                first, stop = _grown(reading, facts, first, stop, (start, end))
                flags[first:stop] = [True] * (stop - first)
    _close_gaps(reading, flags)
    return flags


def _first_statements(reading: Reading) -> list[bool]:
    """The words that name a stated triple's tail for the first time."""
    facts, seen = [False] * len(reading.roles), 0
    stated = sum(1 << triple for triple in reading.stated)
    for mention in reading.main_mentions() + reading.answered:
        if mention.tails & stated & ~seen:
            seen |= mention.tails if mention.whole else 0
            facts[mention.first : mention.stop] = [True] * (mention.stop - mention.first)
    return facts


def _stretches(scores: list[float], start: int, end: int) -> list[tuple[int, int, float]]:
    """Each stretch that rises to a peak, and its total. One ends where the running total has fallen far from its peak."""
    found, first, stop, total, peak = [], start, start, 0.0, 0.0
    for index in range(start, end):
        if not peak and scores[index] < 0.5:
            first = index + 1
            continue
        total += scores[index]
        if total > peak and scores[index] >= 0.5:
            peak, stop = total, index + 1
        if total <= 0 or total <= peak + NEW_FACT:
            found.append((first, stop, peak))
            first, total, peak = index + 1, 0.0, 0.0
    return [*found, (first, stop, peak)] if peak else found


def _grown(reading: Reading, facts: list[bool], first: int, stop: int, sentence: Span) -> Span:
    """Take in the words that lead up to a phrase, and those that end its clause."""
    words, roles = reading.words, reading.roles
    left = first
    while (
        left > sentence[0] and words.breaks[left] <= SPACE and roles[left - 1] != VALUE and not words.items[left].opener
    ):
        left -= 1
    right = stop
    while right < sentence[1] and words.breaks[right] <= SPACE and not facts[right] and not words.items[right].opener:
        right += 1
    if right < sentence[1] and facts[right] and words.breaks[right] <= SPACE:
        # What lies between leads up to the next fact. So does the article in `a famous London club`.
        return (first if stop == right else left), stop
    return left, right


def _close_gaps(reading: Reading, flags: list[bool]) -> None:
    """Complete the words that an error touches, such as `X200`, and join errors that only function words part."""
    words, roles = reading.words, reading.roles
    spans = runs(flags)
    for (first, stop), (following, _) in zip(spans, [*spans[1:], (0, 0)], strict=False):
        while first and not words.gaps[first] and not words.items[first - 1].ideograph and not flags[first - 1]:
            first -= 1
            flags[first] = True
        while (
            words.breaks[stop] == JOINED
            and not flags[stop]
            and not words.items[stop].ideograph
            and (not words.gaps[stop] or roles[stop] != VALUE)
        ):
            flags[stop] = True
            stop += 1
        if following and following - stop <= 3 and max(words.breaks[stop : following + 1], default=0) < SEMICOLON:
            if all(role in (FUNCTION, FRAMING, NOVEL) for role in roles[stop:following]):
                flags[stop:following] = [True] * (following - stop)
