"""The numbers and dates of the data, indexed for looking up those of a text."""

from bisect import bisect_left

from msgspec import Struct
from msgspec.structs import replace

from dsg.support.facts.evidence import Evidence
from dsg.support.facts.labels import Name
from dsg.text.values import Date, Quantity, Value
from dsg.text.values.dates import Day
from dsg.text.values.units import UNITS
from dsg.text.words import keys_of

_UNIT_COLUMNS = keys_of(["unit", "currency", "uom"])
# A number is compared with so many of the data's on each side of it, to keep the time linear.
_NEIGHBOURS = 8


class Fact(Struct, frozen=True, gc=False):
    """A value of a node, as the tail of the triples `tails`. One in a relation's name has no node.

    A number `in_name`, like that of `Aero 14`, measures nothing.
    """

    value: Quantity | Day
    node: int | None
    tails: int = 0
    dimension: str = ""
    unit_triple: int | None = None
    in_name: bool = False


class Facts:
    """The data's quantities by size, and its dates by year."""

    def __init__(self, evidence: Evidence) -> None:
        self.sized: list[tuple[float, int]] = []
        self.all: list[Fact] = []
        self.codes: dict[str, list[Fact]] = {}
        self.days: dict[int, list[Fact]] = {}
        columns = _unit_columns(evidence)
        for triple, field in enumerate(evidence.fields):
            for value in field.values:
                self._add(value, Fact(Day(0), None))
            node = evidence.tails[triple]
            for value in evidence.names[node].values:
                fact = Fact(Day(0), node, 1 << triple, field.dimension)
                if isinstance(value, Quantity) and not value.units:
                    column, units = columns.get((evidence.heads[triple], field.dimension), (None, ()))
                    value, fact = value._replace(units=field.units or units), replace(fact, unit_triple=column)
                    if not (value.units or field.dimension) and _ends_a_name(evidence.names[node], value):
                        fact = replace(fact, in_name=True)
                self._add(value, fact)
                if isinstance(value, Quantity) and value.amount and field.scale != value.scale == 1:
                    self._add(value._replace(amount=value.amount * field.scale), fact)
        for node, name in enumerate(evidence.names):
            for value in () if evidence.as_tail[node] else name.values:
                self._add(value, Fact(Day(0), node, in_name=_ends_a_name(name, value)))
        self.sized.sort()

    def _add(self, value: Quantity | Date, fact: Fact) -> None:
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

    def _add_day(self, day: Day, fact: Fact) -> None:
        self.days.setdefault(day.year % 100, []).append(replace(fact, value=day))

    def near(self, said: Quantity) -> list[Fact]:
        if said.amount is None:
            return self.codes.get(said.written, [])[:_NEIGHBOURS]
        if len(self.all) <= 2 * _NEIGHBOURS:
            return self.all
        places = [bisect_left(self.sized, (size, 0)) for size in _sizes(said, said.amount)]
        found = {fact for at in places for _, fact in self.sized[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]}
        return [self.all[fact] for fact in sorted(found)]

    def implying(self, day: Day) -> list[Fact]:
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


def _ends_a_name(name: Name, value: Value) -> bool:
    plain = isinstance(value, Quantity) and not (value.units or value.hedge)
    return plain and not name.figure and value.first > 0 and name.surface[value.first - 1].capital


def _sizes(quantity: Quantity, amount: float) -> set[float]:
    return {abs(amount), *(abs(amount) * unit.size for unit in quantity.units)}


def is_year(quantity: Quantity) -> bool:
    return (
        len(quantity.written) in (3, 4) and quantity.written.isdecimal() and not quantity.units and quantity.step == 1
    )
