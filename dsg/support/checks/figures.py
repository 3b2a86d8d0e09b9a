"""Checks every number, unit and date of a text."""

import calendar
import re
from bisect import bisect_left
from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from dsg.support.evidence import Evidence, members
from dsg.support.reading import FRAMING, FUNCTION, NOVEL, RELATION, VALUE, Mention, Reading
from dsg.support.values import Date, Quantity, Value
from dsg.support.values.agreement import CLOSE, DIFFERENT, EQUAL, WRONG_UNIT, agreement
from dsg.support.values.dates import Day
from dsg.support.values.units import UNITS
from dsg.support.words import COLON, SPACE, WORD_LISTS, keys_of

_FALL, _RISE = keys_of(WORD_LISTS["fall"]), keys_of(WORD_LISTS["rise"])
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_AFTERNOON = re.compile(r"(?::\d\d)?\s?p\.?m\b", re.IGNORECASE)
_UNIT_COLUMNS = keys_of(["unit", "currency", "uom"])
# A number is compared with so many of the data's on each side of it, to keep the time linear.
_NEIGHBOURS = 8


class _Fact(Struct, frozen=True, gc=False):
    """A value of a node, as the tail of the triples `tails`. One in a relation's name has no node."""

    value: Quantity | Day
    node: int | None
    tails: int = 0
    dimension: str = ""
    change: bool = False
    unit_triple: int | None = None


class _Facts:
    """The data's quantities by size, and its dates by year."""

    def __init__(self, evidence: Evidence) -> None:
        self.sized: list[tuple[float, int]] = []
        self.all: list[_Fact] = []
        self.codes: dict[str, list[_Fact]] = {}
        self.days: dict[int, list[_Fact]] = {}
        columns = _unit_columns(evidence)
        for triple, field in enumerate(evidence.fields):
            for value in field.values:
                self._add(value, _Fact(Day(0), None))
            node = evidence.tails[triple]
            for value in evidence.names[node].values:
                fact = _Fact(Day(0), node, 1 << triple, field.dimension, "change" in field.concepts)
                if isinstance(value, Quantity) and not value.units:
                    column, units = columns.get((evidence.heads[triple], field.dimension), (None, ()))
                    value, fact = value._replace(units=field.units or units), replace(fact, unit_triple=column)
                self._add(value, fact)
                if isinstance(value, Quantity) and value.amount and field.scale != value.scale == 1:
                    self._add(value._replace(amount=value.amount * field.scale), fact)
        for node, name in enumerate(evidence.names):
            for value in () if evidence.as_tail[node] else name.values:
                self._add(value, _Fact(Day(0), node))
        self.sized.sort()

    def _add(self, value: Quantity | Date, fact: _Fact) -> None:
        if isinstance(value, Date):
            for day in value.readings:
                self._add_day(day, fact)
            return
        self.codes.setdefault(value.written, []).append(replace(fact, value=value))
        if value.amount is not None:
            self.sized += [(size, len(self.all)) for size in _sizes(value, value.amount)]
            self.all.append(replace(fact, value=value))
            if _is_year(value):
                self._add_day(Day(int(value.amount)), fact)

    def _add_day(self, day: Day, fact: _Fact) -> None:
        self.days.setdefault(day.year % 100, []).append(replace(fact, value=day))

    def near(self, said: Quantity) -> list[_Fact]:
        if said.amount is None:
            return self.codes.get(said.written, [])[:_NEIGHBOURS]
        if len(self.all) <= 2 * _NEIGHBOURS:
            return self.all
        places = [bisect_left(self.sized, (size, 0)) for size in _sizes(said, said.amount)]
        found = {fact for at in places for _, fact in self.sized[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]}
        return [self.all[fact] for fact in sorted(found)]

    def implying(self, day: Day) -> list[_Fact]:
        groups = [self.days.get(day.year % 100, [])] if day.year and day.years == 1 else self.days.values()
        return [f for group in groups for f in group[:400] if isinstance(f.value, Day) and day.follows_from(f.value)]


def _unit_columns(evidence: Evidence) -> dict[tuple[int, str], tuple[int, tuple]]:
    """For a head and a dimension, the triple that gives their unit, as a `currency` column does for `price`."""
    columns = {}
    for triple, field in enumerate(evidence.fields):
        if not _UNIT_COLUMNS.isdisjoint(field.keys) and (
            units := UNITS.get(evidence.labels[evidence.tails[triple]].lower())
        ):
            for unit in units:
                columns[evidence.heads[triple], unit.dimension.split(":")[0]] = (triple, units)
    return columns


def _sizes(quantity: Quantity, amount: float) -> set[float]:
    return {abs(amount), *(abs(amount) * unit.size for unit in quantity.units)}


def _is_year(quantity: Quantity) -> bool:
    return (
        len(quantity.written) in (3, 4) and quantity.written.isdecimal() and not quantity.units and quantity.step == 1
    )


def check_figures(reading: Reading, values: list[Value]) -> None:
    """Give each value of the text to the facts that back it, or record it as wrong."""
    if not values:
        return
    facts, roles = _Facts(reading.evidence), reading.roles
    for value in values:
        if all(role in (VALUE, FUNCTION) for role in roles[value.first : value.stop]) and _in_a_name(reading, value):
            continue
        if isinstance(value, Date):
            _check_date(reading, value, facts)
        else:
            _check_quantity(reading, value, facts)
    reading.mentions.sort(key=lambda mention: mention.first)


def attribute_figures(reading: Reading) -> None:
    """Give a wrong number or date to the unstated figure whose field is named beside it: `costs $294`."""
    evidence, words = reading.evidence, reading.words
    for place, (first, stop, kind, known) in enumerate(reading.faults):
        if known is None and kind in ("number", "date"):
            for index in (stop, first - 1, first - 2, stop + 1, first - 3):
                between = words.breaks[index + 1 : first + 1] if index < first else words.breaks[stop : index + 1]
                if index < 0 or max(between) > COLON:
                    continue
                triples = members(evidence.pointing.get(words.items[index].key, 0))
                meant = [t for t in triples if t not in reading.stated and evidence.names[evidence.tails[t]].figure]
                if len(meant) == 1:
                    reading.faults[place] = first, stop, kind, meant[0]
                    break


def _in_a_name(reading: Reading, value: Date | Quantity) -> bool:
    return VALUE in reading.roles[value.first : value.stop]


def _accept(reading: Reading, value: Date | Quantity, facts: list[_Fact]) -> None:
    tails: dict[int, int] = {}
    for fact in facts:
        if fact.node is not None:
            tails[fact.node] = tails.get(fact.node, 0) | fact.tails
    reading.back(value.first, value.stop, VALUE if tails else RELATION)
    for node, bits in tails.items():
        if reading.evidence.names[node].figure:
            reading.mentions.append(Mention(value.first, value.stop, node, 1, bits, True))


def _check_date(reading: Reading, date: Date, facts: _Facts) -> None:
    backing = [fact for day in date.readings for fact in facts.implying(day)]
    if backing:
        _accept(reading, date, backing)
        if any(reading.words.folded(date.first - 1) in _weekday(fact.value) for fact in backing):
            reading.back(date.first - 1, date.first, RELATION)
        return
    day, words = date.readings[0], reading.words
    same_year = facts.implying(Day(day.year)) if day.year and day.month else []
    vaguer = [fact for fact in same_year if isinstance(fact.value, Day) and not fact.value.month]
    if vaguer and _in_columns(reading, date, facts):
        _accept(reading, date, vaguer)
    elif vaguer and words.folded(date.stop - 1) == str(day.year):
        # The data gives the year, and the text adds the rest.
        _accept(reading, date._replace(first=date.stop - 1), vaguer)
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


def _in_columns(reading: Reading, date: Date, facts: _Facts) -> bool:
    """Whether the data gives a date's month and day as values of their own."""
    day, numbers = date.readings[0], {code.lstrip("0") for code in facts.codes}
    named = any(reading.roles[i] == VALUE and not reading.words.items[i].digits for i in range(date.first, date.stop))
    return (named or str(day.month) in numbers) and (not day.day or str(day.day) in numbers)


def _check_quantity(reading: Reading, said: Quantity, facts: _Facts) -> None:
    direction = _direction(reading, said)
    graded = [(_grade(said, fact, direction), fact) for fact in facts.near(said)]
    if said.amount and said.amount < 12 and _AFTERNOON.match(reading.words.text, reading.words.ends[said.first]):
        hour = said._replace(amount=said.amount + 12)
        graded += [(_grade(hour, fact, 0), fact) for fact in facts.near(hour)]
    if _is_year(said) and said.amount:
        graded += [(EQUAL, fact) for fact in facts.implying(Day(int(said.amount)))]
    best = max((grade for grade, _ in graded), default=DIFFERENT)
    chosen = [fact for grade, fact in graded if grade == best]
    if _is_bullet(reading, said):
        reading.back(said.first, said.stop, FUNCTION)
    elif best >= CLOSE:
        _accept(reading, said, chosen)
        reading.stated.update(fact.unit_triple for fact in chosen if said.units and fact.unit_triple is not None)
    elif best > DIFFERENT:
        triple = min(members(chosen[0].tails), default=None)
        reading.fault(said.first, said.stop, "unit" if best == WRONG_UNIT else "number", triple)
    elif _is_idiom(reading, said):
        reading.back(said.first, said.stop, NOVEL if said.ordinal else FRAMING)
    elif _is_count(reading.evidence, said) and not reading.words.items[said.first].digits:
        reading.back(said.first, said.stop, RELATION)
    else:
        year = _is_year(said) and 1000 <= (said.amount or 0) <= 2100
        reading.fault(said.first, said.stop, "date" if year else "number")


def _grade(said: Quantity, fact: _Fact, direction: int) -> int:
    """`fell 2%` agrees with -2, and not with a change of +2."""
    assert isinstance(fact.value, Quantity)
    if said.amount and fact.value.amount and direction < 0 and (fact.value.amount < 0 or fact.change):
        said = said._replace(amount=-abs(said.amount))
    return agreement(said, fact.value, fact.dimension)


def _direction(reading: Reading, said: Quantity) -> int:
    items, breaks = reading.words.items, reading.words.breaks
    for index in range(said.first - 1, max(-1, said.first - 4), -1):
        if breaks[index + 1] > SPACE or items[index].digits or items[index].folded in ("to", "至", "到"):
            break
        if items[index].key in _FALL or items[index].key in _RISE:
            return -1 if items[index].key in _FALL else 1
    follows = said.stop < len(items) and breaks[said.stop] <= SPACE
    return -1 if follows and items[said.stop].key in _FALL else 0


def _is_bullet(reading: Reading, said: Quantity) -> bool:
    """The `2.` that opens a line of a numbered list."""
    gaps = reading.words.gaps
    opens = "\n" in gaps[said.first] or (said.first == 0 and said.written == "1")
    return opens and len(said.written) <= 2 and said.stop == said.first + 1 and gaps[said.stop] in (". ", ") ")


def _is_idiom(reading: Reading, said: Quantity) -> bool:
    """`one of`, `first aired` and a lone Chinese numeral are seldom figures."""
    item = reading.words.items[said.first]
    if said.stop - said.first > 1 or not (item.ideograph or item.folded in ("one", "first")):
        return False
    evidence, items = reading.evidence, reading.words.items
    counted = evidence.pointing.get(items[said.stop].key, 0) if said.stop < len(items) and not said.ordinal else 0
    return not any(evidence.names[evidence.tails[triple]].values for triple in members(counted))


def _is_count(evidence: Evidence, said: Quantity) -> bool:
    """`two children`, where the data names two."""
    if said.units or said.ordinal or said.out_of or not 1 < (said.amount or 0) <= len(evidence.relations) <= 200:
        return False
    return said.amount in Counter(evidence.relations).values()
