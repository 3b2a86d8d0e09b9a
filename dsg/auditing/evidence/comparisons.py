"""Which of a record's values are larger than which, in words, since the verifier does no arithmetic."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from dsg.auditing.evidence.amounts import Amount, columns_of
from dsg.auditing.facts import Fact

# A value is compared with so many of those before it, which keeps the time linear.
_REACH = 8
_FEWEST_SUMMED_UP, _MOST_TALLIED = 4, 6
_DAY_WITH_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[T ]\d")


def comparisons(facts: Sequence[Fact], amounts: Sequence[Amount]) -> dict[int, str]:
    """A note for each fact that has something to be compared with: `below last year`, `highest`."""
    notes: dict[int, list[str]] = defaultdict(list)
    listed = set[Amount]()
    for column in columns_of(facts, amounts):
        sizes = [amount.size for amount in column]
        ends = {min(sizes): "lowest", max(sizes): "highest"} if min(sizes) < max(sizes) else {sizes[0]: "same"}
        for amount in column:
            notes[amount.fact] += [ends[amount.size]] if amount.size in ends else []
        listed.update(column if len(column) > _FEWEST_SUMMED_UP else ())
    by_head: dict[str, list[Amount]] = defaultdict(list)
    for amount in amounts:
        if amount not in listed:
            earlier, own = by_head[facts[amount.fact].head], facts[amount.fact].field.split()
            for other in _partners(facts, amount, earlier[-_REACH:]):
                theirs = facts[other.fact].field.split()
                name = " ".join([word for word in theirs if word not in own][:3] or theirs[:1])
                notes[amount.fact].append(f"{order(amount, other)} {name}")
            earlier.append(amount)
    return {fact: ", ".join(own) for fact, own in notes.items() if own}


def order(amount: Amount, other: Amount) -> str:
    """How the first stands to the second."""
    if amount.size == other.size:
        return "equals"
    return (("below", "above"), ("before", "after"))[amount.is_moment][amount.size > other.size]


def _partners(facts: Sequence[Fact], amount: Amount, earlier: Sequence[Amount]) -> list[Amount]:
    """The two values that it is likeliest to be compared with: of its kind and size, and with a like name."""
    fact, scored = facts[amount.fact], []
    for other in earlier:
        if amount.is_like(other) and facts[other.fact].relation != fact.relation:
            shared = len(set(fact.field.split()) & set(facts[other.fact].field.split()))
            apart = 0 if amount.is_moment else abs(math.log((abs(amount.size) + 1) / (abs(other.size) + 1)))
            score = 1.5 * bool(shared) + 0.2 * shared + bool(amount.units and other.units) + 0.7 - apart
            scored.append((score, other))
    scored.sort(key=lambda each: -each[0])
    return [other for score, other in scored[:2] if score > max(0, scored[0][0] - 1)]


def summaries(facts: Sequence[Fact], amounts: Sequence[Amount]) -> Iterator[tuple[str, int, str]]:
    """What each long column adds up to, over all and on each of its days: the day, its first fact, and the summary.

    These stand in for the members that cannot be shown.
    """
    sizes = {amount.fact: amount for amount in amounts}
    columns: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, fact in enumerate(facts):
        if not fact.prose and not (at in sizes and sizes[at].is_moment):
            columns[""][fact.relation].append(at)
            if dated := _DAY_WITH_TIME.match(fact.subject):
                columns[dated[1]][fact.relation].append(at)
    for day, fields in columns.items() if len(columns) > 2 else [("", columns[""])]:
        for places in fields.values():
            if len(columns[""][facts[places[0]].relation]) < _FEWEST_SUMMED_UP or len(places) < 2:
                continue
            if all(at in sizes for at in places):
                yield day, places[0], _range(facts, [sizes[at] for at in places], brief=bool(day))
            elif len(tally := Counter(facts[at].value or "unknown" for at in places)) < len(places) or day:
                yield (
                    day,
                    places[0],
                    ", ".join(f"{value} ×{count}" for value, count in tally.most_common(_MOST_TALLIED)),
                )


def _range(facts: Sequence[Fact], column: Sequence[Amount], brief: bool) -> str:
    low, high = (facts[pick(column, key=lambda amount: amount.size).fact].value for pick in (min, max))
    if brief:
        return f"{low} to {high}"
    first, last = (facts[column[end].fact].value for end in (0, -1))
    mean, ending = fmean(amount.size for amount in column), order(column[-1], column[0])
    mean = round(mean, None if abs(mean) > 100 else 1)
    return f"lowest {low}, highest {high}, mean {mean}, first {first}, last {last} ({ending} first)"
