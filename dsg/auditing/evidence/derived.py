"""What a figure of the text can be computed from. Whether the words mean that computation is for the verifier."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import combinations, permutations, product
from typing import NamedTuple

from dsg.auditing.evidence.amounts import Amount, columns_of
from dsg.auditing.facts import Fact
from dsg.support.facts.labels import field_of, name_of
from dsg.support.matching.shares import agrees_with_part
from dsg.text.values import Date, Quantity, Value
from dsg.text.values.agreement import CLOSE, agreement
from dsg.text.values.dates import Day
from dsg.text.values.units import UNITS, Units
from dsg.text.words import Words

# Pairs are formed among so many values, and threes among fewer: those that the sentence is nearest to.
_MOST_OPERANDS, _MOST_ADDED = 14, 7
# Months, weeks and days in a year, and days in a week.
_PERIODS = (12, 52, 365, 7)
# Almost any smaller number can be had in two steps.
_LEAST_IN_TWO_STEPS = 50
_PERCENT = UNITS["%"]


class Derivation(NamedTuple):
    """`formula` has a `{}` for the name of each of the `facts`. The larger its `rarity`, the likelier it is chance."""

    formula: str
    facts: tuple[int, ...]
    size: float
    units: Units = ()
    rarity: float = 0.0


class Calculator:
    """The figures that follow from one record."""

    def __init__(self, facts: Sequence[Fact], amounts: Sequence[Amount]) -> None:
        self._facts, self._amounts = facts, amounts

    def derive(self, said: Value, nearness: Sequence[float]) -> list[Derivation]:
        """The ways to get `said`, likeliest first. `nearness` is how far its sentence speaks of each fact."""
        operands = sorted(self._amounts, key=lambda amount: -nearness[amount.fact])[:_MOST_OPERANDS]
        if isinstance(said, Date):
            found = list(_days_apart(said, operands))
        elif said.amount:
            numbers = [each for each in operands if not each.is_moment]
            rates = [each for each in numbers if said.per or self._has_period(each)]
            tried = [*self._aggregates, *_of_numbers(numbers), *_of_rates(rates), *_durations(operands)]
            found = [each for each in tried if _agrees(said, each)]
            if not found and said.amount >= _LEAST_IN_TWO_STEPS * said.step:
                bills = _bills(numbers[:_MOST_ADDED], [each for each in tried if _starts_a_bill(each)])
                found = [each for each in bills if math.isclose(said.amount, each.size, abs_tol=0.006)]
            if said.units and said.units[0].dimension.startswith("money") and said.units[0].size < 1:  # `27p dearer`.
                whole = said._replace(amount=said.amount / 100, step=said.step / 100, units=())
                found += [each for each in tried if each.rarity < 1 and not each.units and _agrees(whole, each)]
            if said.scale > 1:  # A field's name may give its scale in a way that code does not know: `debt_m`.
                bare = said._replace(amount=said.amount / said.scale, step=said.step / said.scale, scale=1)
                own = [Derivation("{} scaled", (each.fact,), each.size, rarity=-1) for each in numbers]
                found += [each for each in (*own, *tried) if each.rarity <= 0 and _agrees(bare, each)]
        else:
            return []

        def unlikeliness(each: Derivation) -> float:
            names = [set(self._facts[at].field.split()) for at in each.facts]
            related = len(names) == 1 or bool(set.intersection(*names))
            inexact = isinstance(said, Quantity) and not math.isclose(abs(said.amount or 0), abs(each.size))
            return each.rarity + inexact / 2 - related - sum(nearness[at] for at in each.facts) / len(each.facts)

        return list({each[:2]: each for each in sorted(found, key=unlikeliness)}.values())

    def _has_period(self, amount: Amount) -> bool:
        """Whether a number is so much a month, or for some other time."""
        fact = self._facts[amount.fact]
        return bool(field_of(fact.relation).per or any(getattr(each, "per", ()) for each in name_of(fact.value).values))

    @cached_property
    def _aggregates(self) -> list[Derivation]:
        """Totals, means, ranges and counts."""
        facts, found = self._facts, []
        groups = defaultdict(list)  # Fields whose names start or end alike: `sales north`, `sales south`.
        for amount in self._amounts:
            words = facts[amount.fact].field.split()
            for end in (0, -1) if not amount.is_moment and len(words) > 1 else ():
                groups[facts[amount.fact].head, end, words[end]].append(amount)
        for column in (*columns_of(facts, self._amounts), *(group for group in groups.values() if len(group) > 1)):
            sizes, first, units = [each.size for each in column], (column[0].fact,), column[0].units
            found.append(Derivation("total of all {}", first, sum(sizes), units))
            found.append(Derivation("mean of all {}", first, sum(sizes) / len(sizes), units, 0.5))
            found.append(Derivation("highest minus lowest {}", first, max(sizes) - min(sizes), units, 0.5))
        places: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for at, fact in enumerate(facts):
            places["field", fact.relation].append(at)
            places["value", fact.relation, fact.value].append(at)
            places["group", fact.head, fact.field.partition(" ")[0]].append(at)
            if not fact.prose and len(times := name_of(fact.value).times) == 2:  # `19:30-21:00`
                found.append(Derivation("length of {}", (at,), (times[1][0] - times[0][0]) % 1440, UNITS["minute"]))
            if not fact.prose and (items := len(fact.value.replace("; ", ", ").split(", "))) > 1:
                found.append(Derivation("count of {}", (at,), items))
        sizes_of = Counter(fact.relation for fact in facts)
        for (kind, *name), own in places.items():
            if kind == "value" and 1 < len(own) < sizes_of[name[0]]:
                value = " ".join(Words(name[1]).folded(at) for at in range(3)).strip()
                found.append(Derivation(f"count of {{}} {value}", (own[0],), len(own), rarity=0.5))
            elif kind != "value" and len(own) > 1:
                found.append(Derivation("count of {}", (own[0],), len(own), rarity=kind == "group"))
        return found


def _of_numbers(numbers: Sequence[Amount]) -> Iterator[Derivation]:
    for one in numbers:
        if one.units == _PERCENT:
            yield Derivation("the rest after {}", (one.fact,), 100 - one.size, _PERCENT)
    for one, other in permutations(numbers, 2):
        a, b, pair, units = one.size, other.size, (one.fact, other.fact), one.units or other.units
        if one.is_like(other):
            if a > b:
                yield Derivation("{} minus {}", pair, a - b, units)
            if one.fact < other.fact:
                yield Derivation("{} plus {}", pair, a + b, units)
            if b:
                formula = "{} percent more than {}" if a > b else "{} percent less than {}"
                yield Derivation(formula, pair, 100 * (a - b) / b, _PERCENT)
                yield Derivation("{} as percent of {}", pair, 100 * a / b, _PERCENT, 0.2)
            if a + b:
                yield Derivation("{} percent of it plus {}", pair, 100 * a / (a + b), _PERCENT, 1)
        if other.units == _PERCENT != one.units:
            yield Derivation("{} times {}", pair, a * b, rarity=1)
            yield Derivation("{} times {} percent", pair, a * b / 100, one.units)
            yield Derivation("{} less {} percent", pair, a * (1 - b / 100), one.units)
            yield Derivation("{} plus {} percent", pair, a * (1 + b / 100), one.units)
        elif 1 not in (a, b) and b:
            yield Derivation("{} divided by {}", pair, a / b, rarity=0.7)
            if one.fact < other.fact:
                yield Derivation("{} times {}", pair, a * b, rarity=0.2)
    for one, two, three in combinations(numbers[:_MOST_ADDED], 3):
        if one.is_like(two) and one.is_like(three) and two.is_like(three):
            total, units = one.size + two.size + three.size, one.units or two.units or three.units
            yield Derivation("{} plus {} plus {}", (one.fact, two.fact, three.fact), total, units, 1)


def _of_rates(rates: Sequence[Amount]) -> Iterator[Derivation]:
    """The same for a longer or a shorter period."""
    for one, period in product(rates, _PERIODS):
        yield Derivation(f"{period} times {{}}", (one.fact,), one.size * period, one.units, 1.5)
        yield Derivation(f"{{}} divided by {period}", (one.fact,), one.size / period, one.units, 2)


def _starts_a_bill(step: Derivation) -> bool:
    is_days = step.formula.startswith("time") and step.units == UNITS["day"]
    return is_days or step.formula in ("{} times {}", "total of all {}", "{} plus {} plus {}")


def _bills(numbers: Sequence[Amount], firsts: Sequence[Derivation]) -> Iterator[Derivation]:
    """A second step, as in a bill: nights times a rate, or a product or a sum with a fee or a discount."""
    for first, other in product(firsts, numbers):
        if other.fact not in first.facts:
            facts, a, b = (*first.facts, other.fact), first.size, other.size
            if first.formula.startswith("time"):
                steps = {"times {}": a * b}
            elif other.units == _PERCENT:
                steps = {"less {} percent": a * (1 - b / 100), "plus {} percent": a * (1 + b / 100)}
            else:
                steps = {"plus {}": a + b, "minus {}": a - b}
            yield from (Derivation(f"{first.formula} {step}", facts, size, rarity=2) for step, size in steps.items())


def _durations(amounts: Sequence[Amount]) -> Iterator[Derivation]:
    """Between two dates or times, or a date and a bare year. An age is the whole years between two dates."""
    for late, early in permutations(amounts, 2):
        pair, spans = (early.fact, late.fact), list[tuple[float, str]]()
        days = [each.day or (Day(int(each.size)) if 1000 < each.size < 2200 else None) for each in (early, late)]
        if days[0] and days[1] and (early.day or late.day) and days[0] <= days[1]:
            spans += [(years, "year") for years in {*days[0].ages_on(days[1]), days[1].year - days[0].year}]
            if (start := _date(days[0])) and (end := _date(days[1])):
                apart = (end - start).days
                spans += [(apart, "day"), (apart + 1, "day"), (apart / 7, "week")]
                if early.minutes is not None and late.minutes is not None:
                    spans.append((apart * 1440 + late.minutes - early.minutes, "minute"))
            if days[0].month and days[1].month:
                spans.append((12 * (days[1].year - days[0].year) + days[1].month - days[0].month, "month"))
        elif early.day and not late.is_moment and 0 < late.size < 200:
            yield Derivation("year of {} plus {}", pair, early.day.year + late.size, rarity=1)
        elif not (early.day or late.day) and early.minutes is not None and late.minutes is not None:
            spans.append(((late.minutes - early.minutes) % 1440, "minute"))
        yield from (Derivation("time from {} to {}", pair, size, UNITS[unit], -0.5) for size, unit in spans if size > 0)


def _days_apart(said: Date, amounts: Sequence[Amount]) -> Iterator[Derivation]:
    """A date that lies a field's number of days, weeks or months from another."""
    for start, length in permutations(amounts, 2):
        if start.day and (day := _date(start.day)) and not length.is_moment and 0 < length.size < 4000:
            size = int(length.size)
            year, month = divmod(day.year * 12 + day.month - 1 + size, 12)
            ends = [Day(year, month + 1, day.day), Day(day.year + size, day.month, day.day)]
            for days in (size, 7 * size, -size):
                if 0 < (ordinal := day.toordinal() + days) <= date.max.toordinal():
                    ends.append(Day(*date.fromordinal(ordinal).timetuple()[:3]))
            if any(reading.follows_from(end) for reading in said.readings for end in ends):
                yield Derivation("{} moved by {}", (start.fact, length.fact), 0)


def _date(day: Day) -> date | None:
    try:
        return date(day.year, day.month, day.day)
    except ValueError:  # A part is not given, or the year is before 1.
        return None


def _agrees(said: Quantity, derived: Derivation) -> bool:
    """A computed figure is seldom round, so it may be rounded to the text's last digit."""
    if not (said.written or said.units) and (said.amount or 0) < 1:  # A fraction in words: `by a fifth`.
        return derived.units == _PERCENT and agrees_with_part(said, abs(derived.size) / 100)
    amount, size = abs(said.amount or 0), abs(derived.size)
    if derived.formula.startswith("count") and said.units and said.units[0].dimension != "time":
        return False
    if (said.units == _PERCENT) != (derived.units == _PERCENT) or not math.isfinite(size):
        return False
    is_plain = not (said.units and derived.units) or not set(said.units).isdisjoint(derived.units)
    # As with a field's own value, a whole number drops no decimals of a product unless it is hedged.
    if "times" in derived.formula and said.step == 1 and not said.hedge and is_plain:
        return math.isclose(amount, size, abs_tol=0.051)
    if is_plain and abs(amount - size) <= min(said.step / 2, size / 8) and not said.strict:
        return True
    if is_plain and not 0.7 * size < amount < 1.3 * size:
        return False
    return agreement(said._replace(amount=amount), Quantity(0, 0, "", size, units=derived.units)) >= CLOSE
