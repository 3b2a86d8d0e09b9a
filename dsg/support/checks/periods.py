"""Checks figures whose fields name a period: `revenue 2023` and `revenue 2024`, `Q1 sales`, `sales March`."""

from collections import defaultdict
from itertools import accumulate, pairwise

from dsg.support.facts.evidence import first_of, members
from dsg.support.reading import VALUE, WRONG, Reading
from dsg.text.locales import MONTHS
from dsg.text.words import COLON, SEMICOLON, Span, keys_of

_MONTHS = keys_of([name[:size] for name in MONTHS for size in (3, 9)])
_COMPARING = frozenset(["from", "than", "versus", "vs", "against", "compared", "on", "by"])


def check_periods(reading: Reading) -> None:
    """Record the figures that the text gives to another year, month or quarter."""
    evidence = reading.evidence
    # A figure can have one period of each kind, so each kind is checked by itself.
    kinds: dict[str, set[str]] = defaultdict(set)
    for field in evidence.fields:
        if len(field.keys) > 1 and (field.values or not _MONTHS.isdisjoint(field.keys)):
            for key in field.keys:
                if key in _MONTHS or key.isdecimal():
                    kinds["month" if key in _MONTHS else "year" if len(key) == 4 else "number"].add(key)
    for keys in kinds.values():
        if len(keys) > 1:
            _check_kind(reading, keys)


def _check_kind(reading: Reading, keys: set[str]) -> None:
    evidence = reading.evidence
    figures: dict[Span, int] = defaultdict(int)
    for mention in reading.main_mentions():
        if mention.tails and evidence.names[mention.node].figure:
            figures[mention.first, mention.stop] |= mention.tails
    own = {
        span: [keys.intersection(evidence.fields[t].keys) for t in members(tails)] for span, tails in figures.items()
    }
    for span, period in _pairs(reading, [span for span in figures if all(own[span])], keys):
        if not any(reading.words.items[period].key in periods for periods in own[span]):
            reading.fault(*span, "field", first_of(figures[span]))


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
