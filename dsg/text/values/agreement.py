"""Whether a number in a text follows from a number in the data."""

import math
from itertools import product

from dsg.text.values.hedges import ABOUT, OVER, UNDER, UP_TO
from dsg.text.values.quantities import Quantity

# From no relation to full agreement. With the middle two the number is there, but it is said wrongly.
DIFFERENT, WRONG_UNIT, WRONG_SIDE, CLOSE, EQUAL = range(5)

# The most that rounding may change a value by: when stated flatly, after `about`, and after `over` or `under`.
_ROUNDING, _ABOUT, _BOUND = 0.03, 0.1, 0.25
_POINT_CURRENCIES = frozenset(f"money:{code}" for code in ("usd", "gbp", "aud", "cad", "chf", "jpy", "cny", "inr"))
_TEMPERATURES = {("celsius", "fahrenheit"): (1.8, 32.0), ("celsius", "kelvin"): (1.0, 273.15)}


def agreement(said: Quantity, fact: Quantity, dimension: str = "") -> int:
    """Compare two quantities, signs included. `dimension` is what the field measures, for a fact with no unit."""
    if said.amount is None or fact.amount is None:
        return EQUAL if said.written == fact.written else DIFFERENT
    if said.out_of and fact.out_of and said.out_of != fact.out_of:
        return DIFFERENT
    if said.per and fact.per and set(said.per).isdisjoint(fact.per):
        return _across_rates(said, fact, dimension)
    plain = _compare(said, said.amount, fact.amount)
    sides = {said.hedge, fact.hedge or (fact.edge if fact.edge != said.edge else "")}
    if plain and sides in ({OVER, UNDER}, {OVER, UP_TO}):
        return WRONG_SIDE
    if plain == EQUAL and excludes(said, fact):
        return WRONG_SIDE if not (said.units and fact.units) or set(said.units) & set(fact.units) else DIFFERENT
    if plain != EQUAL and _is_money(said, fact, dimension):
        if plain and not said.hedge and said.step == 1:
            plain = DIFFERENT  # $49.99 is not $50.
        elif not plain and math.isclose(
            said.amount * (1 if said.prefixed else _grouping(said)), fact.amount * _grouping(fact)
        ):
            plain = CLOSE
    if not said.units:
        is_share = "/" in said.written and any(unit.dimension == "percent" for unit in fact.units)
        return _compare(said, said.amount * 100, fact.amount) if is_share else plain
    if not fact.units:
        if said.units[0].dimension == "percent" and abs(fact.amount) <= 1:
            plain = max(plain, _compare(said, said.amount, fact.amount * 100))
        fits = not dimension or any(unit.dimension.startswith((dimension, "percent", "time")) for unit in said.units)
        return plain if fits else WRONG_UNIT if plain == EQUAL else DIFFERENT
    if not set(said.units).isdisjoint(fact.units):
        return plain
    converted = _conversions(fact, fact.amount, said)
    if _is_money(said, fact, dimension) and not said.hedge and said.step == 1:
        converted = [amount for amount in converted if math.isclose(amount, said.amount)]  # 4999 cents is not $50.
    if any(_compare(said, said.amount, amount, converted=True) for amount in converted):
        return CLOSE
    return WRONG_UNIT if plain == EQUAL else DIFFERENT


def _across_rates(said: Quantity, fact: Quantity, dimension: str) -> int:
    """Compare amounts that are counted by different things: `mg/dL` and `g/L`, or a month and a year."""
    for source, target in product(fact.per, said.per):
        # What is paid or done in a year need not be twelve times a month's, so periods are not converted.
        if source.dimension == target.dimension != "time":
            scaled = fact._replace(amount=(fact.amount or 0) * target.size / source.size, per=())
            if agreement(said, scaled, dimension) >= CLOSE:
                return CLOSE
    return WRONG_UNIT if said.amount == fact.amount else DIFFERENT


def excludes(said: Quantity, fact: Quantity) -> bool:
    """Whether a bound would leave out a fact of its own size: 480 is `at least 480`, but not `more than 480`."""
    return said.strict and said.hedge != ABOUT and not (fact.hedge or fact.edge)


def bounds(said: Quantity, fact: Quantity) -> bool:
    """Whether a bound is true of an exact fact, however far from it."""
    if said.amount is None or fact.amount is None or fact.hedge or fact.edge or said.out_of != fact.out_of != 0:
        return False
    if said.per and fact.per and set(said.per).isdisjoint(fact.per):
        return False
    same = not (said.units and fact.units) or not set(said.units).isdisjoint(fact.units)
    return any(
        (said.hedge == OVER and true > said.amount) or (said.hedge == UNDER and true < said.amount)
        for true in ([fact.amount] if same else _conversions(fact, fact.amount, said))
    )


def _grouping(price: Quantity) -> int:
    """A price seldom has three decimals: `11.900 €` is 11,900. But no point parts thousands of dollars or pounds."""
    return 1000 if price.step == 0.001 and not any(unit.dimension in _POINT_CURRENCIES for unit in price.units) else 1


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
        if said.strict and abs(true) > abs(amount) and not converted:
            return DIFFERENT
        # `about 450` is to the nearest 50.
        reach = max(zeros * (2.5 if zeros and amount / zeros % 10 == 5 else 1), said.step)
        rounded = error <= said.step * 0.500001 and said.step <= 1 and amount
        return CLOSE if rounded or error <= min(reach, _ABOUT * abs(true)) else DIFFERENT
    # With no hedge, only the digits that are not written may go: 2.5 million rounds 2,487,000, but 20,000 not 19,500.
    step = max(zeros, said.step) if converted else said.step
    limit = _ROUNDING if converted or step <= 1 or (abs(amount) >= 10 * step and zeros <= step) else _ROUNDING / 6
    rounds = error <= step * 0.500001 and (error <= limit * abs(true) or (said.step < said.scale and amount))
    return CLOSE if rounds else DIFFERENT


def _last_place(amount: float) -> float:
    """The place of a whole number's last digit that is not zero."""
    if not amount or not amount.is_integer():
        return 0.0
    digits = str(int(amount))
    return 10.0 ** (len(digits) - len(digits.rstrip("0")))
