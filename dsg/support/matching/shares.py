"""Checks fractions against the data's percentages, and amounts such as `half a million` against its numbers."""

from dsg.support.facts.figures import DataFigure, FigureIndex
from dsg.support.facts.index import first_of
from dsg.support.matching.figures import accept
from dsg.support.reading import VALUE, WRONG, Reading
from dsg.text.values import Quantity, Value
from dsg.text.values.agreement import CLOSE, EQUAL, agreement
from dsg.text.values.hedges import ABOUT, OVER, UNDER
from dsg.text.values.shares import find_shares

# How far a share may be from a fraction: 33% and 66% are thirds. Then after `about`.
_FLAT, _ABOUT = 0.007, 0.05


def check_shares(reading: Reading, values: list[Value]) -> list[Value]:
    """Back or fault the text's fractions, and return the values that are no part of one."""
    if not (shares := find_shares(reading.words)):
        return values
    facts, taken = FigureIndex(reading.data), set[int]()
    parts = [(fact, part) for fact in facts.all if (part := _as_part(fact)) is not None]
    owners = {index: value for value in values for index in range(value.first, value.stop)}
    periods = {at for value in values if isinstance(value, Quantity) for at in range(value.stop, value.per_stop)}
    for said, certain in shares:
        if said.first in periods or WRONG in reading.roles[said.first : said.stop]:  # `£96 a quarter`
            continue
        inside = [owners[index] for index in range(said.first, said.stop) if index in owners]
        # The words may be a name's, or state a number as they stand: the `three quarters` of a year.
        if VALUE in reading.roles[said.first : said.stop] or (
            inside and all(_is_given(value, facts) for value in inside) and not said.units
        ):
            continue
        is_part = not said.units and (said.amount or 0) < 1
        if is_part:
            backing = [
                fact
                for fact, part in parts
                if agrees_with_part(said, part) and (certain or not said.hedge or said.hedge == ABOUT)
            ]
        else:
            backing = [
                fact
                for fact in facts.near(said)
                if isinstance(fact.value, Quantity) and agreement(said, fact.value, fact.dimension) >= CLOSE
            ]
        if backing:
            accept(reading, said, backing)
        elif certain and (parts or inside or not is_part or said.stop - said.first > 1):
            # Other numbers may yield the fraction, so only a record's one number is known to be meant.
            only = is_part and parts and all(fact.tails in (0, parts[0][0].tails) for fact in facts.all)
            reading.fault(said.first, said.stop, "number", first_of(parts[0][0].tails) if only else None)
        else:
            continue
        taken.update(value.first for value in inside)
        reading.values = [*reading.values, said]
    return [value for value in values if value.first not in taken]


def _is_given(value: Value, facts: FigureIndex) -> bool:
    if not isinstance(value, Quantity):
        return True
    return any(isinstance(fact.value, Quantity) and agreement(value, fact.value) == EQUAL for fact in facts.near(value))


def _as_part(fact: DataFigure) -> float | None:
    """A percentage, or a bare number between 0 and 1, as a part of 1."""
    value = fact.value
    if not (isinstance(value, Quantity) and value.amount is not None and fact.tails):
        return None
    if value.units:
        return abs(value.amount) / 100 if value.units[0].dimension == "percent" else None
    return value.amount if 0 < value.amount < 1 else None


def agrees_with_part(said: Quantity, part: float) -> bool:
    """Whether a fraction in words is true of a part of 1."""
    excess = round(part - (said.amount or 0), 6)
    if said.hedge in (OVER, UNDER):
        excess *= 1 if said.hedge == OVER else -1
        return excess > 0 or not (excess or said.strict)
    if said.hedge == ABOUT:
        return -_ABOUT <= excess <= (0 if said.strict else _ABOUT)
    return abs(excess) <= _FLAT
