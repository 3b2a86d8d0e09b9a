"""Whether a number in a text follows from a number in the data."""

import math

from dsg.text.values.quantities import ABOUT, OVER, UNDER, UP_TO, Quantity

# From no relation to full agreement. With the middle two the number is there, but it is said wrongly.
DIFFERENT, WRONG_UNIT, WRONG_SIDE, CLOSE, EQUAL = range(5)

# The most that rounding may change a value by: when stated flatly, after `about`, and after `over` or `under`.
_ROUNDING, _ABOUT, _BOUND = 0.03, 0.1, 0.25
_TEMPERATURES = {("celsius", "fahrenheit"): (1.8, 32.0), ("celsius", "kelvin"): (1.0, 273.15)}


def agreement(said: Quantity, fact: Quantity, dimension: str = "") -> int:
    """Compare two quantities, signs included. `dimension` is what the field measures, for a fact with no unit."""
    if said.amount is None or fact.amount is None:
        return EQUAL if said.written == fact.written else DIFFERENT
    if said.out_of and fact.out_of and said.out_of != fact.out_of:
        return DIFFERENT
    plain = _compare(said, said.amount, fact.amount)
    if plain and {said.hedge, fact.hedge or fact.edge} in ({OVER, UNDER}, {OVER, UP_TO}):
        return WRONG_SIDE
    if not plain and _is_money(said, fact, dimension):
        # A price seldom has three decimals: `11.900 €` is 11,900.
        sizes = [one.amount * (1000 if one.step == 0.001 else 1) for one in (said, fact) if one.amount is not None]
        plain = CLOSE if math.isclose(*sizes) else DIFFERENT
    if not said.units:
        return plain
    if not fact.units:
        if said.units[0].dimension == "percent" and abs(fact.amount) <= 1:
            plain = max(plain, _compare(said, said.amount, fact.amount * 100))
        fits = not dimension or any(unit.dimension.startswith((dimension, "percent", "time")) for unit in said.units)
        return plain if fits else WRONG_UNIT if plain == EQUAL else DIFFERENT
    if not set(said.units).isdisjoint(fact.units):
        return plain
    if any(_compare(said, said.amount, amount, converted=True) for amount in _conversions(fact, fact.amount, said)):
        return CLOSE
    return WRONG_UNIT if plain == EQUAL else DIFFERENT


def _is_money(said: Quantity, fact: Quantity, dimension: str) -> bool:
    units = said.units or fact.units
    return units[0].dimension.startswith("money") if units else dimension == "money"


def _conversions(fact: Quantity, amount: float, said: Quantity) -> list[float]:
    found = []
    for source in fact.units:
        for target in said.units:
            if source.dimension == target.dimension:
                found.append(amount * source.size / target.size)
            elif line := _TEMPERATURES.get((source.dimension, target.dimension)):
                found.append(amount * line[0] + line[1])
            elif line := _TEMPERATURES.get((target.dimension, source.dimension)):
                found.append((amount - line[1]) / line[0])
    return found


def _compare(said: Quantity, amount: float, true: float, converted: bool = False) -> int:
    if math.isclose(amount, true, rel_tol=1e-13):
        return EQUAL
    error, zeros = abs(amount - true), _last_place(amount)
    if (said.hedge == OVER and amount < true) or (said.hedge == UNDER and amount > true):
        return CLOSE if error <= min(max(zeros, said.step), _BOUND * abs(true)) else DIFFERENT
    # `up to 14 hours` promises 14, which 12 does not back.
    if said.hedge in (OVER, UNDER) and not converted:
        return DIFFERENT
    if said.hedge == ABOUT:
        return CLOSE if error <= min(max(zeros, said.step), _ABOUT * abs(true)) else DIFFERENT
    # 336,000 rounds 336,265, but 150 is not taken to round 149, nor 2000 to round 1998.
    step = max(zeros, said.step) if converted or (zeros >= 100 and abs(amount) >= 10_000) else said.step
    rounds = error <= step * 0.500001 and (error <= _ROUNDING * abs(true) or (said.step < said.scale and amount))
    return CLOSE if rounds else DIFFERENT


def _last_place(amount: float) -> float:
    """The place of a whole number's last digit that is not zero."""
    if not amount or not amount.is_integer():
        return 0.0
    digits = str(int(amount))
    return 10.0 ** (len(digits) - len(digits.rstrip("0")))
