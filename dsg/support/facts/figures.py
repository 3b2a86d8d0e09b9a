"""The numbers and dates of the data, indexed for looking up those of a text."""

from bisect import bisect_left
from functools import cached_property
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from dsg.support.facts.index import DataIndex
from dsg.support.facts.labels import Field, Name
from dsg.text.values import Date, Quantity, Value
from dsg.text.values.dates import Day
from dsg.text.values.rates import times
from dsg.text.values.units import UNITS, Units
from dsg.text.words import key_of, keys_of

_UNIT_COLUMNS = keys_of(["unit", "currency", "uom"])
_BEFORE_CHRIST = keys_of(["bc", "bce"])
_CENTURY = key_of("century")
# A number is compared with so many of the data's on each side of it, to keep the time linear.
_NEIGHBOURS = 8


class DataFigure(Struct, frozen=True, gc=False):
    """A value of a node, as the tail of the triples `tails`. One in a relation's name has no node.

    A number `in_name`, like that of `Aero 14`, measures nothing.
    """

    value: Quantity | Day
    node: int | None
    tails: int = 0
    dimension: str = ""
    unit_triple: int | None = None
    in_name: bool = False


class FigureIndex:
    """The data's quantities by size, and its dates by year."""

    def __init__(self, data: DataIndex) -> None:
        self.sized: list[tuple[float, int]] = []
        self.all: list[DataFigure] = []
        self.codes: dict[str, list[DataFigure]] = {}
        self.days: dict[int, list[DataFigure]] = {}
        columns = _unit_columns(data)
        for triple, field in enumerate(data.fields):
            for value in field.values:
                self._add(value, DataFigure(Day(0), None))
            node = data.tails[triple]
            if (field.flag and triple in data.answers) or (field.phone and data.names[node].addresses):
                continue
            for value in data.names[node].values:
                fact = DataFigure(Day(0), node, 1 << triple, field.dimension)
                if isinstance(value, Quantity) and not value.units:
                    column, units = columns.get((data.heads[triple], field.dimension), (None, ()))
                    value, fact = value._replace(units=field.units or units), replace(fact, unit_triple=column)
                    if not (value.units or field.dimension) and _ends_a_name(data.names[node], value):
                        fact = replace(fact, in_name=True)
                if isinstance(value, Date):
                    self._add(value, fact)
                else:
                    self._add_quantity(value, fact, field, columns.get((data.heads[triple], "money"), (0, ()))[1])
        for node, name in enumerate(data.names):
            for value in () if data.as_tail[node] else name.values:
                self._add(value, DataFigure(Day(0), node, in_name=_ends_a_name(name, value)))
        self.sized.sort()

    def _add_quantity(self, value: Quantity, fact: DataFigure, field: Field, currency: Units) -> None:
        """Add a number in each way that its field's name lets it be read."""
        if not value.per and (value.units == field.units or not field.units):
            value = value._replace(per=field.per)
        amount = value.amount if value.scale == 1 else None
        is_money = bool(value.units) and value.units[0].dimension.startswith("money")
        # `Debt (€m): 5` backs a bare 5, as a table has it, but not €5.
        self._add(value, replace(fact, in_name=True) if amount and is_money and field.scale > 1 else fact)
        if amount and field.scale != 1:
            self._add(value._replace(amount=amount * field.scale), fact)
        elif amount and field.other_scale < 1 and value.units == field.units:
            units = times(value.units, 100) if value.units != UNITS["cent"] else currency
            self._add(value._replace(amount=amount / 100, step=0.01, units=units), replace(fact, dimension="money"))
        elif amount and field.other_scale > 1 and fact.dimension in ("", "money"):
            units = value.units if value.units != field.units else ()
            self._add(value._replace(amount=amount * field.other_scale, units=units), fact)
        if amount and amount.is_integer() and not value.units:
            if _CENTURY in field.keys and 0 < amount <= 21:
                self._add_day(Day(max(1, int(amount) * 100 - 100), years=101 - (amount == 1)), fact)
            elif amount < 0 or not _BEFORE_CHRIST.isdisjoint(field.keys):
                self._add_day(Day(-abs(int(amount))), fact)

    def _add(self, value: Quantity | Date, fact: DataFigure) -> None:
        if isinstance(value, Date):
            for day in value.readings:
                self._add_day(day, fact)
            return
        self.codes.setdefault(value.written, []).append(replace(fact, value=value))
        if value.amount is not None:
            self.sized += [(size, len(self.all)) for size in _sizes(value, value.amount)]
            self.all.append(replace(fact, value=value))
            if is_year(value):
                self._add_day(Day(int(value.amount)), fact)

    def _add_day(self, day: Day, fact: DataFigure) -> None:
        self.days.setdefault(day.year % 100, []).append(replace(fact, value=day))

    def near(self, said: Quantity) -> list[DataFigure]:
        if said.amount is None:
            return self.codes.get(said.written, [])[:_NEIGHBOURS]
        if len(self.all) <= 2 * _NEIGHBOURS:
            return self.all
        places = [bisect_left(self.sized, (size, 0)) for size in _sizes(said, said.amount)]
        found = {fact for at in places for _, fact in self.sized[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]}
        return [self.all[fact] for fact in sorted(found)]

    @cached_property
    def by_day_of_month(self) -> dict[int, list[DataFigure]]:
        found: dict[int, list[DataFigure]] = {}
        for fact in chain.from_iterable(self.days.values()):
            if isinstance(fact.value, Day) and fact.value.day:
                found.setdefault(fact.value.day, []).append(fact)
        return found

    def implying(self, day: Day) -> list[DataFigure]:
        groups = [self.days.get(day.year % 100, [])] if day.year and day.years == 1 else self.days.values()
        return [f for group in groups for f in group[:400] if isinstance(f.value, Day) and day.follows_from(f.value)]


def _unit_columns(data: DataIndex) -> dict[tuple[int, str], tuple[int, tuple]]:
    """For a head and a dimension, the triple that gives their unit, as a `currency` column does for `price`."""
    columns = {}
    for triple, field in enumerate(data.fields):
        if not _UNIT_COLUMNS.isdisjoint(field.keys) and (units := UNITS.get(data.labels[data.tails[triple]].lower())):
            for unit in units:
                columns[data.heads[triple], unit.dimension.split(":")[0]] = (triple, units)
    return columns


def _ends_a_name(name: Name, value: Value) -> bool:
    plain = isinstance(value, Quantity) and not (value.units or value.hedge)
    return plain and not name.figure and value.first > 0 and name.surface[value.first - 1].capital


def _sizes(quantity: Quantity, amount: float) -> set[float]:
    pers = [1.0, *(per.size for per in quantity.per if per.dimension != "time")]
    return {abs(amount), *(abs(amount) * unit.size / per for unit in quantity.units for per in pers)}


def is_year(quantity: Quantity) -> bool:
    return (
        len(quantity.written) in (3, 4) and quantity.written.isdecimal() and not quantity.units and quantity.step == 1
    )
