"""Checks every number, unit and date of a text."""

import calendar
import math
import re
from functools import reduce
from itertools import pairwise
from operator import or_

from dsg.support.facts.figures import DataFigure, FigureIndex, is_year
from dsg.support.facts.index import first_of, members
from dsg.support.reading import FRAMING, FUNCTION, NOVEL, RELATION, VALUE, Match, Mention, Reading
from dsg.text.values import Date, Quantity, Value
from dsg.text.values.agreement import CLOSE, DIFFERENT, EQUAL, WRONG_SIDE, WRONG_UNIT, agreement, bounds
from dsg.text.values.dates import Day
from dsg.text.values.hedges import OVER, UNDER, hedge_before
from dsg.text.values.marks import find_marks
from dsg.text.words import SENTENCE, SPACE, spaced

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# "The previous", "the next" and "the same".
_CHINESE_IDIOM = re.compile("(?<=[上前下同])一")
_BARELY = frozenset(["just", "slightly", "little", "bit", "barely", "marginally"])
_MEASURE_WORDS = frozenset("个名位家间座台件层")
_ALWAYS = re.compile(r"(?<![\d/])24 ?[/x] ?7(?:/365)?(?![\d/])")
_KINDS = dict.fromkeys(("celsius", "fahrenheit", "kelvin"), "temperature") | {"data rate": "storage"}
# A field with one of these in its name holds a bound itself, which a text may give from either side.
_LIMITS = frozenset(["min", "max", "minimum", "maximum", "limit", "cap", "over", "under", "above", "below", "from"])
_SMALL, _MOST_DAYS = 31, 16
_TWO_WAYS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_AFTERNOON = re.compile(r"(?::\d\d)?\s?p\.?m\b", re.IGNORECASE)


def check_figures(reading: Reading, values: list[Value]) -> None:
    """Give each value of the text to the facts that back it, or record it as wrong."""
    if not values:
        reading.mentions.sort(key=lambda mention: mention.first)
        return
    facts, marks = FigureIndex(reading.data), find_marks(reading.words)
    for index in marks:
        reading.back(index, index + 1, VALUE if reading.roles[index] == VALUE else FUNCTION)
    for value in _with_spans(reading, values, facts):
        if value.first in marks or _in_a_name(reading, value, facts):
            continue
        idiom = _ALWAYS.match(reading.words.text, reading.words.starts[value.first])
        if idiom and not ("24" in facts.codes and "7" in facts.codes):
            first, stop = reading.words.touching(*idiom.span())
            reading.back(first, stop, NOVEL)  # Whether opening hours back `24/7` is for the verifier.
            marks.update(range(first, stop))
            continue
        if isinstance(value, Date):
            _check_date(reading, value, facts)
        else:
            _check_quantity(reading, value, facts)
    reading.mentions.sort(key=lambda mention: mention.first)


def _with_spans(reading: Reading, values: list[Value], facts: FigureIndex) -> list[Value]:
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


def _bounded(reading: Reading, said: Quantity, facts: FigureIndex) -> list[DataFigure]:
    """The facts that a distant bound is true of. Some number always is, so words or a unit must point at them."""
    near = map(reading.words.folded, range(said.first - 3, said.first))
    if said.hedge not in (OVER, UNDER) or not _BARELY.isdisjoint(near):
        return []
    cued = 0
    for item in reading.words.items[max(0, said.first - 6) : said.stop + 3]:
        cued |= reading.data.pointing.get(item.key, 0)
    measured = [(f, f.value) for f in facts.near(said) if isinstance(f.value, Quantity) and f.tails and not f.in_name]
    meant = [(f, value) for f, value in measured if f.tails & cued and (value.units or f.dimension or not said.units)]
    meant = meant or [(f, value) for f, value in measured if set(value.units) & set(said.units)]
    return [fact for fact, _ in meant] if all(bounds(said, value) for _, value in meant) else []


def _in_a_name(reading: Reading, value: Value, facts: FigureIndex) -> bool:
    """Whether a mention holds a value. `120Hz, HDR10` has the words of `10Hz`, but not that figure."""
    roles = reading.roles[value.first : value.stop]
    if VALUE not in roles or not all(role in (VALUE, FUNCTION) for role in roles):
        return False
    if isinstance(value, Date):
        return True
    given = [fact.value for fact in facts.codes.get(value.written, ()) if isinstance(fact.value, Quantity)]
    if value.per and given and all(each.per and set(each.per).isdisjoint(value.per) for each in given):
        return False
    if not value.units or not reading.words.items[value.stop - 1].capital:
        return True
    return any(set(each.units) & set(value.units) for each in given)


def accept(reading: Reading, value: Date | Quantity, facts: list[DataFigure]) -> None:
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
        if reading.data.names[node].figure:
            reading.mentions.append(Mention(value.first, value.stop, node, 1, bits, True))


def _check_date(reading: Reading, date: Date, facts: FigureIndex) -> None:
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


def _in_columns(reading: Reading, date: Date, facts: FigureIndex) -> bool:
    """Whether the data gives a date's month and day as values of their own."""
    day, numbers = date.readings[0], {code.lstrip("0") for code in facts.codes}
    named = any(reading.roles[i] == VALUE and not reading.words.items[i].digits for i in range(date.first, date.stop))
    return (named or str(day.month) in numbers) and (not day.day or str(day.day) in numbers)


def _check_quantity(reading: Reading, said: Quantity, facts: FigureIndex) -> None:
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
    if best < CLOSE and (days := _days_meant(reading, said, facts)):
        best, chosen = CLOSE, days
    if best >= CLOSE and _agrees_by_chance(reading, said, chosen[0]):
        reading.back(said.first, said.stop, FRAMING)
    elif best >= CLOSE:
        accept(reading, said, chosen)
        if said.per_stop > said.stop and any(getattr(fact.value, "per", ()) for fact in chosen):
            reading.back(said.stop, said.per_stop, RELATION)
        reading.stated.update(fact.unit_triple for fact in chosen if said.units and fact.unit_triple is not None)
    elif best > DIFFERENT:
        _fault_wording(reading, said, max(chosen, key=lambda fact: _is_like(said, fact)), best, facts)
    elif _may_cite(reading, said):
        reading.back(said.first, said.stop, NOVEL)
    elif _is_idiom(reading, said):
        reading.back(said.first, said.stop, NOVEL if said.ordinal else FRAMING)
    else:
        year = is_year(said) and 1000 <= (said.amount or 0) <= 2100
        reading.fault(said.first, said.stop, "date" if year else "number")


def _grade(said: Quantity, fact: DataFigure) -> int:
    """`2%` may stand for -2, as it does after `fell`. Whether the words give the sign is for the verifier."""
    assert isinstance(fact.value, Quantity)
    if fact.in_name and said.units:
        return DIFFERENT
    if (said.amount or 0) > 0 > (amount := fact.value.amount or 0):
        return min(CLOSE, agreement(said, fact.value._replace(amount=-amount), fact.dimension))
    return agreement(said, fact.value, fact.dimension)


def _fault_wording(reading: Reading, said: Quantity, fact: DataFigure, grade: int, facts: FigureIndex) -> None:
    """Record a fact's number with a wrong unit or bound. The fault names the fact only if it surely is that one's."""
    given = fact.value
    assert isinstance(given, Quantity)
    first, stop, triple = said.first, said.stop, min(members(fact.tails), default=None)
    if grade == WRONG_UNIT:
        # With another kind of unit, the number may be another figure that equals this one by chance.
        is_sure = _is_like(said, fact) or all(each.tails in (0, fact.tails) for each in facts.all)
        if said.per and given.per and set(said.per).isdisjoint(given.per):
            stop = said.per_stop
    else:
        is_sure = _is_sure_bound(reading, said, fact)
        # In `more than 480` for 480, the number is right and its bound is not.
        first -= 0 if given.hedge or given.edge else hedge_before(reading.words, said.first).words
    reading.fault(first, stop, "unit" if grade == WRONG_UNIT else "number", triple if is_sure else None)


def _is_like(said: Quantity, fact: DataFigure) -> bool:
    """Whether two quantities measure the same kind of thing."""
    given = fact.value
    assert isinstance(given, Quantity)
    ours, theirs = ({_KINDS.get(u.dimension, u.dimension.split(":")[0]) for u in each.units} for each in (said, given))
    if said.per and given.per:
        return not (ours and theirs) or bool(ours & theirs) or said.per[0].dimension == given.per[0].dimension != "time"
    return bool(ours & theirs)


def _is_sure_bound(reading: Reading, said: Quantity, fact: DataFigure) -> bool:
    """Whether words such as `over` can only be a false bound on a fact. Where code cannot tell, the verifier does."""
    words, data = reading.words, reading.data
    first = said.first - hedge_before(words, said.first).words
    opening = next(at for at in range(first, -1, -1) if words.breaks[at] == SENTENCE)
    if fact.in_name or not fact.tails or any(item.negator for item in words.items[opening:first]):
        return False
    relation = data.relations[first_of(fact.tails)]
    # In a series, the bound may be said of other members.
    if not _LIMITS.isdisjoint(spaced(relation).lower().split()) or data.relations.count(relation) > 1:
        return False
    cued = [at for at in range(max(0, first - 3), min(said.stop + 1, len(words))) if _points(reading, at, fact)]
    if words.folded(first) == "over":  # It is also a preposition: `timed over 20 swings`.
        return first > opening and (words.items[first - 1].function or first - 1 in cued)
    return bool(cued) or _is_like(said, fact) or (not said.units and abs(said.amount or 0) > _SMALL)


def _points(reading: Reading, at: int, fact: DataFigure) -> bool:
    return bool(reading.data.pointing.get(reading.words.items[at].key, 0) & fact.tails)


def _days_meant(reading: Reading, said: Quantity, facts: FigureIndex) -> list[DataFigure]:
    """The dates that `on the 13th` can stand for."""
    words = reading.words
    if not (said.ordinal and words.items[said.first].digits and words.folded(said.first - 1) == "the"):
        return []
    stands_alone = words.breaks[said.stop] > SPACE or words.items[said.stop].function
    return facts.by_day_of_month.get(int(said.amount or 0), [])[:_MOST_DAYS] if stands_alone else []


def _may_cite(reading: Reading, said: Quantity) -> bool:
    """`(2)` is as often a citation as a count."""
    gaps = reading.words.gaps
    bracketed = gaps[said.first].endswith("(") and gaps[said.stop].startswith(")")
    return bracketed and said.stop == said.first + 1 and len(said.written) == 1


def _is_idiom(reading: Reading, said: Quantity) -> bool:
    """`one of`, `first aired`, `a second` and a lone Chinese numeral are seldom figures."""
    item = reading.words.items[said.first]
    if item.folded == "second" and reading.words.folded(said.first - 1) in ("a", "per", "every", "each"):
        return True
    if said.stop - said.first > 1 or not (item.ideograph or item.folded in ("one", "first")):
        return False
    data, items = reading.data, reading.words.items
    # In Chinese, a measure word stands between a count and its noun.
    at = said.stop + (item.folded != "一" and reading.words.folded(said.stop) in _MEASURE_WORDS)
    counted = data.pointing.get(items[at].key, 0) if at < len(items) and not said.ordinal else 0
    # One Chinese character that a field's name also has is no sign that the field is meant.
    noun = reading.words.text[(end := reading.words.ends[at - 1]) : end + 2] if item.ideograph else ""
    return not any(data.names[data.tails[t]].values and noun in data.relations[t] for t in members(counted))


def _agrees_by_chance(reading: Reading, said: Quantity, fact: DataFigure) -> bool:
    """A lone Chinese numeral, such as the one in "both", does not state a measure of 2.01%."""
    exact = isinstance(fact.value, Quantity) and not fact.value.units and fact.value.amount == said.amount
    return reading.words.items[said.first].ideograph and not (exact or said.units) and _is_idiom(reading, said)
