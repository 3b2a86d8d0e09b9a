"""The facts and the evidence in words, as every verifier is shown them."""

import calendar
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dsg.auditing.evidence import Evidence, Figure
from dsg.auditing.evidence.comparisons import comparisons, summaries
from dsg.auditing.facts import Fact
from dsg.text.locales import MONTHS
from dsg.text.values import Quantity
from dsg.text.values.clock import find_times
from dsg.text.words import Words

_ISO_DAY = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-([0-2]\d|3[01])(?:[T ](\d\d:\d\d)(?::[\d.]+)?(?:Z|[+-][\d:]{4,5})?)?")
_BEFORE_CHRIST = re.compile(r"^-0*(\d+)-00-00.*")
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# A passage is cut into lines of about so many words, and none is longer than twice that.
_LINE_WORDS = 30
_MOST_NAMED, _LONGEST_NAME = 7, 80


class Line(NamedTuple):
    """`text` says fact `fact`, or a part of it, or sums up its column. One `head`'s lines share a `heading`."""

    fact: int
    head: str
    heading: str
    text: str
    is_summary: bool = False


def lines_of(evidence: Evidence) -> list[Line]:
    """The record, head by head: its values, its unknown fields, and then its prose."""
    facts, notes = evidence.facts, comparisons(evidence.facts, evidence.amounts)
    heads: dict[str, list[int]] = defaultdict(list)
    for at, fact in enumerate(facts):
        heads[fact.head].append(at)
    alike, numbers = Counter(facts[own[0]].subject for own in heads.values()), Counter[str]()
    lines = []
    for head, own in heads.items():
        subject = facts[own[0]].subject
        numbers[subject] += 1
        heading = spelled(subject)[: 2 * _LONGEST_NAME] + (f" {numbers[subject]}" if alike[subject] > 1 else "")
        if not head:  # Any of these names may have been taken for the subject, and so stand last among the facts.
            own = sorted(own, key=lambda at: (0, facts[at].field) if facts[at].value[:1].isupper() else (1, ""))
        for at in sorted(own, key=lambda at: (facts[at].prose, not facts[at].value)):
            note = f" ({notes[at]})" if at in notes else ""
            for part in _parts(value_of(facts[at])):
                lines.append(Line(at, head, heading, f"{facts[at].field[-_LONGEST_NAME:]}: {part}{note};"))
    for day, at, text in summaries(facts, evidence.amounts):
        heading = f"Over {spelled(day) or 'all'}"
        lines.append(Line(at, f"\0{day}", heading, f"{facts[at].field[-_LONGEST_NAME:]}: {text[:300]};", True))
    return lines


def value_of(fact: Fact) -> str:
    """A fact's value as prose would have it."""
    if fact.answer is not None:
        return "yes" if fact.answer else "no"
    return spelled(fact.moment or fact.value) or "unknown"


def spelled(value: str) -> str:
    """A value without underscores, and with its dates and times as texts write them."""
    value = _BEFORE_CHRIST.sub(r"\1 BC", value)
    value = " ".join(_ISO_DAY.sub(_day, value).replace("_", " ").strip('"').split())
    for time in reversed(find_times(value)) if ":" in value else ():
        if value[time.start : time.end].endswith(":0"):
            value = f"{value[: time.end]}0{value[time.end :]}"
    return value


def _day(match: re.Match[str]) -> str:
    year, month, day = map(int, match.groups()[:3])
    weekday = f"{_WEEKDAYS[(calendar.weekday(year, month, 1) + day - 1) % 7]} " if year > 1999 and day else ""
    return f"{weekday}{day or ''} {MONTHS[month - 1]} {year} {match[4] or ''}".strip()


def _parts(value: str) -> Iterator[str]:
    """A long value in whole sentences where it has them."""
    words, first = Words(value), 0
    for _, stop in words.sentences() if len(words) > _LINE_WORDS else ():
        while stop - first >= _LINE_WORDS and len(words) - first > 1.5 * _LINE_WORDS:
            end = stop if stop - first <= 2 * _LINE_WORDS else first + _LINE_WORDS
            yield value[words.opening(first) : words.opening(end)].strip()
            first = end
    if first < len(words) or not first:
        yield value[words.opening(first) :] if first else value


def hints_of(evidence: Evidence) -> dict[int, str]:
    """For the last word of each figure, what code has found: `price`, `old price minus price` or `not found`."""
    hints, before = {}, None
    repeated = {relation for relation, count in Counter(fact.relation for fact in evidence.facts).items() if count > 1}
    for figure in evidence.figures:
        parts = [_names(evidence.facts, figure.equal, repeated)] if figure.equal else []
        for derived in figure.derived:
            parts.append(derived.formula.format(*(_names(evidence.facts, [at], repeated) for at in derived.facts)))
        if figure.fault and not figure.derived:
            parts.append("wrong unit" if figure.fault == "unit" else "not found")
        if evidence.drops_sign(figure):
            parts.append("negative")
        if before and figure.first - before.stop < 15 and (order := _order(figure, before)):
            parts.append(order)
        hints[figure.stop - 1], before = f"[{'; '.join(parts)}]", figure
    return hints


def _names(facts: Sequence[Fact], places: Sequence[int], repeated: set[str]) -> str:
    """Fields by their last words, each word once. A list's member is named too."""
    words: list[str] = []
    for fact in (facts[at] for at in places[:_MOST_NAMED]):
        words += fact.field.split()[-4:]
        if fact.relation in repeated and len(places) < 3 and not fact.head.startswith("#"):
            words += spelled(fact.subject).split()[:5]
    return " ".join(list(dict.fromkeys(words))[:10])[:_LONGEST_NAME]


def _order(figure: Figure, before: Figure) -> str:
    """How a number stands to the one just before it in the text, if they are of one kind."""
    one, other = figure.value, before.value
    if not (isinstance(one, Quantity) and isinstance(other, Quantity) and one.amount and other.amount):
        return ""
    if one.units != other.units or not 0.1 < abs(one.amount / other.amount) < 10:
        return ""
    return "same" if one.amount == other.amount else "greater" if one.amount > other.amount else "smaller"
