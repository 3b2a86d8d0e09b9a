"""Checks figures whose fields differ only in a number: `revenue 2023` and `revenue 2024`, or `Q1` and `Q2`."""

from collections import defaultdict
from itertools import accumulate, pairwise

from dsg.support.facts.evidence import members
from dsg.support.reading import VALUE, WRONG, Reading
from dsg.text.words import COLON, SEMICOLON, Span

_COMPARING = frozenset(["from", "than", "versus", "vs", "against", "compared", "on", "by"])


def check_periods(reading: Reading) -> None:
    """Record the figures that the text gives to another year or quarter."""
    evidence = reading.evidence
    families: dict[tuple[object, ...], dict[int, str]] = defaultdict(dict)
    for triple, field in enumerate(evidence.fields):
        for at, key in enumerate(field.keys if field.values else ()):
            if key.isdecimal() and evidence.names[evidence.tails[triple]].figure:
                rest = tuple(other for other in field.keys if not other.isdecimal())
                families[evidence.heads[triple], rest, at][triple] = key
    if not families:
        return
    figures: dict[Span, int] = defaultdict(int)
    for mention in reading.main_mentions():
        figures[mention.first, mention.stop] |= mention.tails
    periods = {key for family in families.values() if len(set(family.values())) > 1 for key in family.values()}
    # Years and quarters are checked apart, since a figure has one of each.
    for size in {len(key) == 4 for key in periods}:
        keys = {key for key in periods if (len(key) == 4) == size}
        own = {
            span: {key for t in members(tails) for key in evidence.fields[t].keys} & keys
            for span, tails in figures.items()
        }
        dated = [
            span
            for span, tails in figures.items()
            if tails and all(keys & set(evidence.fields[t].keys) for t in members(tails))
        ]
        for span, period in _pairs(reading, dated, keys):
            if reading.words.items[period].key not in own[span] and reading.roles[span[0]] != WRONG:
                reading.fault(*span, "field", members(figures[span])[0])


def _pairs(reading: Reading, figures: list[Span], keys: set[str]) -> list[tuple[Span, int]]:
    """Each figure with the word that gives its period, where its sentence leaves no doubt."""
    words = reading.words
    sentence = list(accumulate(gap >= SEMICOLON for gap in words.breaks))
    said: dict[int, tuple[list[Span], list[int]]] = defaultdict(lambda: ([], []))
    for span in figures:
        said[sentence[span[0]]][0].append(span)
    for index, item in enumerate(words.items):
        if item.key in keys and reading.roles[index] not in (VALUE, WRONG):
            said[sentence[index]][1].append(index)
    found: list[tuple[Span, int]] = []
    for spans, periods in said.values():
        order = sorted([(first, True) for first, _ in spans] + [(index, False) for index in periods])
        alternate = all(left[1] != right[1] for left, right in pairwise(order))
        listed = spans and "respectively" in map(words.folded, range(spans[0][0], order[-1][0] + 6))
        if len(spans) == len(periods) and (
            listed or (alternate and not (len(spans) == 1 and _is_compared(reading, spans[0], periods[0])))
        ):
            found += zip(spans, periods, strict=True)
        else:
            starts = set(periods)
            found += [
                (span, at)
                for span in spans
                for at in (span[1] + 1, span[1] + 2)
                if at in starts and _is_tied(reading, span[1], at)
            ]
    return found


def _is_compared(reading: Reading, span: Span, period: int) -> bool:
    """`In 2024 it rose from $4 million` and `$6 million, up on 2023` give the figure to no period."""
    words = reading.words
    later = max(span[0], period)
    return not _COMPARING.isdisjoint(map(words.folded, range(later - 3, later)))


def _is_tied(reading: Reading, stop: int, period: int) -> bool:
    """`$4 million in 2023`, or `in Q1`."""
    words = reading.words
    return (
        words.folded(stop) in ("in", "for")
        and max(words.breaks[stop : period + 1]) < COLON
        and (period == stop + 1 or not words.gaps[period])
    )
