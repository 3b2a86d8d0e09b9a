"""Joins unbacked words into phrases.

Each word scores for or against being invented. Within a sentence, a stretch whose total passes a threshold is
unsupported, as is one that holds a wrong word. It then grows over the words that only serve it. A text that invents
once seldom invents only once, so there a single unbacked word after a sentence's last fact is enough.
"""

from itertools import pairwise

from dsg.support.reading import FRAMING, FUNCTION, NOVEL, RELATION, VALUE, WRONG, Reading
from dsg.text.words import JOINED, SEMICOLON, SPACE, Span, runs

# By role. A value counts strongly against where it first states a triple, and hardly at all when it recurs.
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
    # A contradiction marks its own words only: the rest of its sentence was meant to state a fact.
    meant = {i for first, stop, _, triple in reading.faults if triple is not None for i in range(first, stop)}
    scores = _scores(reading, facts, meant)
    sentences = list(pairwise(index for index, gap in enumerate(words.breaks) if gap >= SEMICOLON))
    for start, end in sentences:
        if NOVEL not in roles[start:end]:
            continue
        empty = True not in facts[start:end] and meant.isdisjoint(range(start, end))
        if empty and sum(score for score in scores[start:end] if score > 0) >= EMPTY_SENTENCE:
            flags[start:end] = [True] * (end - start)
            continue
        for first, stop, total in _stretches(scores, start, end):
            if NOVEL in roles[first:stop] and (strict or total >= THRESHOLD):
                first, stop = _grown(reading, facts, first, stop, (start, end))
                flags[first:stop] = [True] * (stop - first)
    if not strict and flags.count(True) > len(meant):
        for index in meant:
            facts[index] = True
        for sentence in sentences:
            _mark_ending(reading, facts, flags, sentence)
    _close_gaps(reading, flags)
    return flags


def _scores(reading: Reading, facts: list[bool], meant: set[int]) -> list[float]:
    scores = list(map(SCORES.__getitem__, reading.roles))
    if not reading.words.text.isascii():
        scores = [score / (1 + item.ideograph) for score, item in zip(scores, reading.words.items, strict=True)]
    for first, stop in runs(facts):
        scores[first:stop] = [NEW_FACT] + [NEW_FACT / 4] * (stop - first - 1)
    for first, stop, _, _ in reading.faults:
        scores[first + 1 : stop] = [0.0] * (stop - first - 1)
    for index in meant:
        scores[index] = 0.0
    return scores


def _mark_ending(reading: Reading, facts: list[bool], flags: list[bool], sentence: Span) -> None:
    """Mark what follows a sentence's last fact, from the first unbacked word on."""
    start, end = sentence
    unbacked = end
    for index in range(end - 1, start - 1, -1):
        if facts[index]:
            break
        if reading.roles[index] in (NOVEL, WRONG):
            unbacked = index
    if unbacked < end:
        first = _lead_up(reading, unbacked, start)
        flags[first:end] = [True] * (end - first)


def _lead_up(reading: Reading, first: int, start: int) -> int:
    """Where the words that lead up to word `first` begin, in a sentence that begins at `start`."""
    words, roles = reading.words, reading.roles
    while (
        first > start and words.breaks[first] <= SPACE and roles[first - 1] != VALUE and not words.items[first].opener
    ):
        first -= 1
    return first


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
    """Each stretch that rises to a peak, and its total. One ends where the total has fallen far from its peak."""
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
    words, left, right = reading.words, _lead_up(reading, first, sentence[0]), stop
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
        near = following and following - stop <= 3 and max(words.breaks[stop : following + 1], default=0) < SEMICOLON
        if near and all(role in (FUNCTION, FRAMING, NOVEL) for role in roles[stop:following]):
            flags[stop:following] = [True] * (following - stop)


def spare_names(reading: Reading, flags: list[bool]) -> list[bool]:
    """Take out of the phrases each name or figure that is just as the data has it, and what only leads up to it."""
    if True not in flags:
        return flags
    roles, names, spared = reading.roles, reading.data.names, flags.copy()
    for mention in reading.main_mentions():
        first, stop, name = mention.first, mention.stop, names[mention.node]
        is_exact = mention.whole and (name.figure or reading.words.items[first].capital or stop - first > 2)
        if is_exact and WRONG not in roles[first:stop] and _is_apart(reading, first, stop):
            spared[first:stop] = [False] * (stop - first)
    for first, stop in runs(spared) if spared != flags else ():
        if NOVEL not in roles[first:stop] and WRONG not in roles[first:stop]:
            spared[first:stop] = [False] * (stop - first)
    return spared


def _is_apart(reading: Reading, first: int, stop: int) -> bool:
    """Whether no wrong word is joined to some words, as in `X200`."""
    breaks, roles = reading.words.breaks, reading.roles
    return not (breaks[first] == JOINED and roles[first - 1] == WRONG) and not (
        breaks[stop] == JOINED and roles[stop] == WRONG
    )
