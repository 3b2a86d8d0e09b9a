"""Backs a figure that follows from others by one step of arithmetic."""

from collections.abc import Iterator
from itertools import combinations, pairwise

from dsg.auditing.nested.case import Case
from dsg.auditing.nested.scopes import Scopes
from dsg.support.reading import WRONG
from dsg.text.values import Quantity
from dsg.text.values.agreement import CLOSE, agreement

_REACH = 4
_MOST_FIGURES = 8


def back_derived(case: Case, scopes: Scopes) -> None:
    """`a rise of 17.4`, `the 93rd minute` for 90 and 3 more, and `60 minutes` for 3600 with no unit."""
    figures = [each for each in case.values if isinstance(each, Quantity) and each.amount is not None]
    for said in figures:
        if case.reading.roles[said.first] != WRONG or not case.is_open(said.first, said.stop):
            continue
        plain = said._replace(amount=abs(said.amount or 0), units=())
        amounts = [*_changes(case, scopes, said, figures), *_sums(case, scopes, said), *_durations(case, said)]
        if any(agreement(plain, plain._replace(amount=abs(amount), hedge="")) >= CLOSE for amount in amounts):
            case.accept(said.first, said.stop)


def _changes(case: Case, scopes: Scopes, said: Quantity, figures: list[Quantity]) -> Iterator[float]:
    """Between two right figures of the sentence, or from one member of a list to the next."""
    clauses, roles = case.clauses, case.reading.roles
    start, end = clauses.phrase(said.first)
    if not clauses.has("change", max(start, said.first - _REACH), min(end, said.stop + 2)):
        return
    first, stop = clauses.sentence(said.first)
    right = [each.amount or 0 for each in figures if first <= each.first < stop and roles[each.first] != WRONG]
    pairs = list(combinations(right[:_MOST_FIGURES], 2))
    scope = scopes.certain(said.first)
    for numbers in case.record.series.values():
        steps = [(one, other) for one, other in pairwise(numbers) if scope and scope.holds(other[0])]
        pairs += [(one[1].amount or 0, other[1].amount or 0) for one, other in [*steps, (numbers[0], numbers[-1])]]
    is_share = bool(said.units) and said.units[0].dimension == "percent"
    for before, after in pairs:
        yield after - before
        if is_share and before:
            yield 100 * (after - before) / before


def _sums(case: Case, scopes: Scopes, said: Quantity) -> Iterator[float]:
    """Of a group of two figures in a member that the sentence names."""
    for scope in filter(None, scopes.possible(said.first)):
        groups: dict[str, list[float]] = {}
        for leaf in (leaf for member in scope.members for leaf in case.record.members[member]):
            if leaf.quantity and (parent := leaf.path.rpartition(".")[0]) != leaf.member and said.ordinal:
                groups.setdefault(parent, []).append(leaf.quantity.amount or 0)
        yield from (sum(amounts) for amounts in groups.values() if len(amounts) == 2)


def _durations(case: Case, said: Quantity) -> Iterator[float]:
    """Services count time in seconds, and do not say so."""
    if said.units and said.units[0].dimension == "time":
        for leaf in case.record.leaves:
            is_timed = "time" in leaf.path.lower() or "duration" in leaf.path.lower()
            if is_timed and not leaf.member and leaf.quantity and not leaf.quantity.units:
                yield (leaf.quantity.amount or 0) / said.units[0].size
