"""Checks every number, unit and date of a text."""

import calendar
import math
import re
from functools import reduce
from itertools import pairwise
from operator import or_

from dsg.support.facts.evidence import members
from dsg.support.facts.figures import Fact, Facts, is_year
from dsg.support.reading import FRAMING, FUNCTION, NOVEL, RELATION, VALUE, Match, Mention, Reading
from dsg.text.values import Date, Quantity, Value
from dsg.text.values.agreement import CLOSE, DIFFERENT, EQUAL, WRONG_SIDE, WRONG_UNIT, agreement, bounds
from dsg.text.values.dates import Day
from dsg.text.values.hedges import OVER, UNDER, hedge_before

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# "The previous", "the next" and "the same".
_CHINESE_IDIOM = re.compile("(?<=[上前下同])一")
_BARELY = frozenset(["just", "slightly", "little", "bit", "barely", "marginally"])
_MEASURE_WORDS = frozenset("个名位家间座台件层")
_TWO_WAYS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_AFTERNOON = re.compile(r"(?::\d\d)?\s?p\.?m\b", re.IGNORECASE)


def check_figures(reading: Reading, values: list[Value]) -> None:
    """Give each value of the text to the facts that back it, or record it as wrong."""
    if not values:
        reading.mentions.sort(key=lambda mention: mention.first)
        return
    facts = Facts(reading.evidence)
    for value in _with_spans(reading, values, facts):
        if _in_a_name(reading, value, facts):
            continue
        if isinstance(value, Date):
            _check_date(reading, value, facts)
        else:
            _check_quantity(reading, value, facts)
    reading.mentions.sort(key=lambda mention: mention.first)


def _with_spans(reading: Reading, values: list[Value], facts: Facts) -> list[Value]:
    """Make bounds of the ends of `between 400 and 500`, where a fact lies inside it and none is an end."""
    spanned = list(values)
    for at, (low, high) in enumerate(pairwise(values)):
        if isinstance(low, Date) or isinstance(high, Date) or reading.words.folded(low.first - 1) != "between":
            continue
        if high.first == low.stop + 1 and low.written not in facts.codes and high.written not in facts.codes:
            ends = [low._replace(hedge=OVER), high._replace(hedge=UNDER)]
            if all(_bounded(reading, end, facts) for end in ends):
                spanned[at : at + 2] = ends
    return spanned


def _bounded(reading: Reading, said: Quantity, facts: Facts) -> list[Fact]:
    """The facts that a distant bound is true of. Some number always is, so words or a unit must point at them."""
    near = map(reading.words.folded, range(said.first - 3, said.first))
    if said.hedge not in (OVER, UNDER) or not _BARELY.isdisjoint(near):
        return []
    cued = 0
    for item in reading.words.items[max(0, said.first - 6) : said.stop + 3]:
        cued |= reading.evidence.pointing.get(item.key, 0)
    measured = [(f, f.value) for f in facts.near(said) if isinstance(f.value, Quantity) and f.tails and not f.in_name]
    meant = [(f, value) for f, value in measured if f.tails & cued and (value.units or f.dimension or not said.units)]
    meant = meant or [(f, value) for f, value in measured if set(value.units) & set(said.units)]
    return [fact for fact, _ in meant] if all(bounds(said, value) for _, value in meant) else []


def _in_a_name(reading: Reading, value: Value, facts: Facts) -> bool:
    """Whether a mention holds a value. `120Hz, HDR10` has the words of `10Hz`, but not that figure."""
    roles = reading.roles[value.first : value.stop]
    if VALUE not in roles or not all(role in (VALUE, FUNCTION) for role in roles):
        return False
    if isinstance(value, Date) or not value.units or not reading.words.items[value.stop - 1].capital:
        return True
    return any(getattr(fact.value, "units", ()) == value.units for fact in facts.codes.get(value.written, ()))


def accept(reading: Reading, value: Date | Quantity, facts: list[Fact]) -> None:
    """Record that some facts back a value."""
    tails: dict[int, int] = {}
    for fact in facts:
        if fact.node is not None:
            tails[fact.node] = tails.get(fact.node, 0) | fact.tails
    reading.back(value.first, value.stop, VALUE if tails else RELATION)
    if isinstance(value, Quantity) and value.hedge:
        for index in range(value.first - hedge_before(reading.words, value.first).words, value.first):
            if reading.roles[index] == NOVEL:
                reading.back(index, index + 1, FRAMING)
    reading.figures.append(Match(value.first, value.stop, reduce(or_, tails.values(), 0)))
    for node, bits in tails.items():
        if reading.evidence.names[node].figure:
            reading.mentions.append(Mention(value.first, value.stop, node, 1, bits, True))


def _check_date(reading: Reading, date: Date, facts: Facts) -> None:
    backing = [fact for day in date.readings for fact in facts.implying(day)]
    if backing:
        accept(reading, date, backing)
        if any(reading.words.folded(date.first - 1) in _weekday(fact.value) for fact in backing):
            reading.back(date.first - 1, date.first, RELATION)
        return
    day, words = date.readings[0], reading.words
    same_year = facts.implying(Day(day.year)) if day.year and day.month else []
    vaguer = [fact for fact in same_year if isinstance(fact.value, Day) and not fact.value.month]
    if vaguer and _in_columns(reading, date, facts):
        accept(reading, date, vaguer)
    elif vaguer and words.folded(date.stop - 1) == str(day.year):
        # The data gives the year, and the text adds the rest.
        accept(reading, date._replace(first=date.stop - 1), vaguer)
        reading.fault(date.first, date.stop - 1, "date")
    else:
        triples = [triple for fact in same_year for triple in members(fact.tails)]
        reading.fault(date.first, date.stop, "date", triples[0] if triples else None)


def _weekday(day: Quantity | Day) -> tuple[str, ...]:
    """The names of a full date's day of the week."""
    if not (isinstance(day, Day) and day.year and day.month and day.day):
        return ()
    name = _WEEKDAYS[(calendar.weekday(day.year, day.month, 1) + day.day - 1) % 7]
    return name, name[:3]


def _in_columns(reading: Reading, date: Date, facts: Facts) -> bool:
    """Whether the data gives a date's month and day as values of their own."""
    day, numbers = date.readings[0], {code.lstrip("0") for code in facts.codes}
    named = any(reading.roles[i] == VALUE and not reading.words.items[i].digits for i in range(date.first, date.stop))
    return (named or str(day.month) in numbers) and (not day.day or str(day.day) in numbers)


def _check_quantity(reading: Reading, said: Quantity, facts: Facts) -> None:
    if said.stop == said.first + 1 and _CHINESE_IDIOM.match(reading.words.text, reading.words.starts[said.first]):
        reading.back(said.first, said.stop, FRAMING)
        return
    graded = [(_grade(said, fact), fact) for fact in facts.near(said)]
    if said.amount and said.amount < 12 and _AFTERNOON.match(reading.words.text, reading.words.ends[said.first]):
        hour = said._replace(amount=said.amount + 12)
        graded += [(_grade(hour, fact), fact) for fact in facts.near(hour)]
    if reading.words.language != "en" and said.amount and _TWO_WAYS.fullmatch(said.written):
        # Texts in other languages also copy the data's English separators.
        english = float(said.written.replace(",", "")) * said.scale
        copied = said._replace(amount=math.copysign(english, said.amount))
        graded += [(_grade(copied, fact), fact) for fact in facts.near(copied)]
    if said.amount and said.scale == 1 and reading.words.items[said.stop - 1].text == "M":  # `1.2M` is seldom metres.
        millions = said._replace(amount=said.amount * 1e6, step=said.step * 1e6, scale=1e6, units=())
        graded += [(_grade(millions, fact), fact) for fact in facts.near(millions)]
    if is_year(said) and said.amount:
        excluded = any(grade == WRONG_SIDE for grade, _ in graded)  # `more than 480` is no year.
        graded += [] if excluded else [(EQUAL, fact) for fact in facts.implying(Day(int(said.amount)))]
    best = max((grade for grade, _ in graded), default=DIFFERENT)
    chosen = [fact for grade, fact in graded if grade == best]
    if best < CLOSE and (bounded := _bounded(reading, said, facts)):
        best, chosen = CLOSE, bounded
    if _is_bullet(reading, said):
        reading.back(said.first, said.stop, FUNCTION)
    elif best >= CLOSE and _agrees_by_chance(reading, said, chosen[0]):
        reading.back(said.first, said.stop, FRAMING)
    elif best >= CLOSE:
        accept(reading, said, chosen)
        reading.stated.update(fact.unit_triple for fact in chosen if said.units and fact.unit_triple is not None)
    elif best > DIFFERENT:
        triple = min(members(chosen[0].tails), default=None)
        exact = not (getattr(chosen[0].value, "hedge", "") or getattr(chosen[0].value, "edge", ""))
        # In `more than 480` for 480, the number is right and its bound is not.
        first = said.first - (hedge_before(reading.words, said.first).words if best == WRONG_SIDE and exact else 0)
        reading.fault(first, said.stop, "unit" if best == WRONG_UNIT else "number", triple)
    elif _is_idiom(reading, said):
        reading.back(said.first, said.stop, NOVEL if said.ordinal else FRAMING)
    else:
        year = is_year(said) and 1000 <= (said.amount or 0) <= 2100
        reading.fault(said.first, said.stop, "date" if year else "number")


def _grade(said: Quantity, fact: Fact) -> int:
    """`2%` may stand for -2, as it does after `fell`. Whether the words give the sign is for the verifier."""
    assert isinstance(fact.value, Quantity)
    if fact.in_name and said.units:
        return DIFFERENT
    if (said.amount or 0) > 0 > (amount := fact.value.amount or 0):
        return min(CLOSE, agreement(said, fact.value._replace(amount=-amount), fact.dimension))
    return agreement(said, fact.value, fact.dimension)


def _is_bullet(reading: Reading, said: Quantity) -> bool:
    """The `2.` that opens a line of a numbered list."""
    gaps = reading.words.gaps
    opens = "\n" in gaps[said.first] or (said.first == 0 and (said.written == "1" or "\n" in reading.words.text))
    return (
        opens
        and len(said.written) <= 2
        and said.stop == said.first + 1
        and gaps[said.stop].replace("*", "")[:2] in (". ", ") ")
    )


def _is_idiom(reading: Reading, said: Quantity) -> bool:
    """`one of`, `first aired` and a lone Chinese numeral are seldom figures."""
    item = reading.words.items[said.first]
    if said.stop - said.first > 1 or not (item.ideograph or item.folded in ("one", "first")):
        return False
    evidence, items = reading.evidence, reading.words.items
    # In Chinese, a measure word stands between a count and its noun.
    at = said.stop + (item.folded != "一" and reading.words.folded(said.stop) in _MEASURE_WORDS)
    counted = evidence.pointing.get(items[at].key, 0) if at < len(items) and not said.ordinal else 0
    # One Chinese character that a field's name also has is no sign that the field is meant.
    noun = reading.words.text[(end := reading.words.ends[at - 1]) : end + 2] if item.ideograph else ""
    return not any(evidence.names[evidence.tails[t]].values and noun in evidence.relations[t] for t in members(counted))


def _agrees_by_chance(reading: Reading, said: Quantity, fact: Fact) -> bool:
    """A lone Chinese numeral, such as the one in "both", does not state a measure of 2.01%."""
    exact = isinstance(fact.value, Quantity) and not fact.value.units and fact.value.amount == said.amount
    return reading.words.items[said.first].ideograph and not (exact or said.units) and _is_idiom(reading, said)
