"""The facts that are a single number, date or time, and so can be compared and computed with."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from dsg.auditing.facts import Fact
from dsg.support.facts.labels import field_of, name_of
from dsg.text.values import Date, Quantity
from dsg.text.values.dates import Day
from dsg.text.values.units import Units


class Amount(NamedTuple):
    """The number that fact `fact` gives. With a `day`, or `minutes` after midnight, it only serves to sort them."""

    fact: int
    size: float
    units: Units = ()
    day: Day | None = None
    minutes: int | None = None

    @property
    def is_moment(self) -> bool:
        return self.day is not None or self.minutes is not None

    def is_like(self, other: "Amount") -> bool:
        """Whether the two can be compared or subtracted as they stand."""
        if self.is_moment or other.is_moment:
            return self.is_moment == other.is_moment and (self.day is None) == (other.day is None)
        return not (self.units and other.units) or not set(self.units).isdisjoint(other.units)


def amounts_of(facts: Sequence[Fact]) -> list[Amount]:
    """One for each fact that has one."""
    return [amount for at, fact in enumerate(facts) if (amount := _amount(at, fact))]


def columns_of(facts: Sequence[Fact], amounts: Sequence[Amount]) -> list[list[Amount]]:
    """The numbers of each field that has several, as the members of a list do, in the record's order."""
    columns = defaultdict(list)
    for amount in amounts:
        if not amount.is_moment:
            columns[facts[amount.fact].relation, amount.units].append(amount)
    return [column for column in columns.values() if len(column) > 1]


def _amount(at: int, fact: Fact) -> Amount | None:
    if fact.prose or fact.answer is not None or not (name := name_of(fact.moment or fact.value)).values:
        return None
    value, minutes = name.values[0], name.times[0][0] if len(name.times) == 1 else None
    if isinstance(value, Date) and value.readings and (day := value.readings[0]).year:
        size = (day.year * 13 + day.month) * 32 + day.day + (minutes or 0) / 1440
        return Amount(at, size, day=day, minutes=minutes)
    if minutes is not None:
        return Amount(at, minutes, minutes=minutes)
    if name.figure and len(name.values) == 1 and isinstance(value, Quantity) and value.amount is not None:
        field = field_of(fact.relation)
        return Amount(at, value.amount * (field.scale if value.scale == 1 else 1), value.units or field.units)
    return None
