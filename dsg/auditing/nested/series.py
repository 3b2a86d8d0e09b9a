"""Checks a figure against a column of numbers: its field, its member, and any claim to be highest, lowest or mean."""

from collections.abc import Iterable
from statistics import fmean

from dsg.auditing.nested.case import LIKELY, Case, Fault
from dsg.auditing.nested.record import Column, Leaf
from dsg.auditing.nested.scopes import HOURS, Scope, Scopes, scope_of
from dsg.support.facts.evidence import members
from dsg.support.facts.labels import field_of
from dsg.support.reading import WRONG
from dsg.text.clauses import CUES
from dsg.text.values import Quantity
from dsg.text.values.agreement import CLOSE, agreement
from dsg.text.values.quantities import ABOUT, OVER, UNDER, UP_TO
from dsg.text.words import SPACE, key_of

Numbers = list[tuple[Leaf, Quantity]]
# What a unit measures, where that has another name.
_MEASURES = {
    "celsius": "temperature",
    "fahrenheit": "temperature",
    "kelvin": "temperature",
    "money": "price",
    "mass": "weight",
}
_RANKS = ("highest", "lowest", "highs", "lows", "mean", "sum")
_CUE_REACH = 7
_LOOSE = CUES["loose"] - CUES["range"]
_SHORTEST_STEM = 4
# As a share of the spread of a column.
_NEAR = 0.25


class Columns:
    """The columns of numbers, by the words that point at them."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self.series = case.record.series
        self._own: dict[str, set[str]] = {}
        self._shared: dict[str, set[str]] = {}
        for path, numbers in self.series.items():
            column = numbers[0][0].column
            for keys, index in zip(pointers(column), (self._own, self._shared), strict=True):
                for key in keys:
                    index.setdefault(key, set()).add(path)

    def at(self, index: int) -> tuple[set[str], set[str]]:
        """The columns that a word names, and those whose group it names. `rainfall` names `rain`."""
        key = self._case.keys[index]
        stems = [key[:size] for size in range(_SHORTEST_STEM, len(key))] + [key]
        own, shared = (
            set[str]().union(*(names.get(stem, ()) for stem in stems)) for names in (self._own, self._shared)
        )
        return own, shared

    def holding(self, said: Quantity) -> list[Leaf]:
        """The leaves of any column that have a figure."""
        return [leaf for numbers in self.series.values() for leaf, fact in numbers if agrees(said, fact)]

    def _named(self, places: Iterable[int]) -> set[str]:
        own, shared = set[str](), set[str]()
        for found in map(self.at, places):
            own, shared = own | found[0], shared | found[1]
        return own or shared

    def meant(self, first: int, stop: int, said: Quantity | None = None) -> tuple[set[str], int]:
        """The columns that some words are said of, and where the claim begins."""
        clauses, words = self._case.clauses, self._case.words
        start, (opening, end) = clauses.sentence(first)[0], clauses.phrase(first)
        dimension = said.units[0].dimension.partition(":")[0] if said and said.units else ""
        measured = self._own.get(key_of(_MEASURES.get(dimension, dimension)), set())
        after = stop + (words.folded(stop) in ("of", "in"))
        found = self._named(at for at in range(after, min(end, after + 2)) if not words.items[after].function)
        at = first
        while not found and at > start:
            opening = clauses.phrase(at - 1)[0]
            is_denied = any(item.negator for item in words.items[opening:at]) and at < first
            found, at = set() if is_denied else self._named(range(opening, at)), opening
        parents = {self.series[path][0][0].column.parent for path in measured}
        if measured and not (found := {path for path in found if self.series[path][0][0].column.parent in parents}):
            return measured, clauses.phrase(first)[0]
        return found, opening if found and clauses.phrase(first)[0] - opening < 6 else clauses.phrase(first)[0]


def pointers(column: Column) -> tuple[set[str], set[str]]:
    """The keys that name a column, and those that name its group."""
    own = {item.key for item in column.own if not item.digits and len(item.text) > 1}
    shared = {item.key for item in column.shared if not item.framing}
    if not own:
        return shared, set()
    # The name of a list is no sign of any one of its members' fields.
    is_listed = column.path.rpartition(".")[0].endswith("]")
    return (own | field_of(column.name).pointers) - shared or own, set() if is_listed else shared


def check_series(case: Case, scopes: Scopes) -> None:
    """Decide each figure that is said of a column, or that only the members of a list have."""
    columns = Columns(case)
    if not columns.series:
        return
    timed = {at for anchor in scopes.anchors for at in range(anchor.first, anchor.stop)}
    figures = [each for each in case.values if isinstance(each, Quantity) and _is_figure(case, columns, each, timed)]
    for place, said in enumerate(figures):
        before, after = (figures[at] if 0 <= at < len(figures) else None for at in (place - 1, place + 1))
        if before and "(" in case.words.gaps[said.first] and said.units and agreement(said, before) >= CLOSE:
            case.accept(said.first, said.stop)
            continue
        other = before if before and _is_range(case, before, said) else None
        other = other or (after if after and _is_range(case, said, after) else None)
        said = said._replace(units=said.units or (other.units if other else ()))
        if other and other.hedge == ABOUT and other is before:
            said = said._replace(hedge=ABOUT)
        if case.clauses.has("passing", said.first - 1, said.first):
            said = said._replace(hedge=OVER)
        _check(case, scopes, columns, said, other)


def _is_figure(case: Case, columns: Columns, said: Quantity, timed: set[int]) -> bool:
    # A number in words counts only straight before its field's name: `four assists`.
    is_named = (
        case.words.breaks[said.stop] == SPACE and columns.at(said.stop)[0] and said.amount != 1 and not said.ordinal
    )
    spelt = not any(item.digits for item in case.words.items[said.first : said.stop]) and not is_named
    joined = (not case.words.gaps[said.first] and said.first > 0) or case.words.folded(said.stop) == "s"
    return (
        said.amount is not None and not (spelt or joined or said.first in timed) and case.is_open(said.first, said.stop)
    )


def _is_range(case: Case, left: Quantity, right: Quantity) -> bool:
    clauses = case.clauses
    between = clauses.folded[left.stop : right.first]
    if not between:
        return case.words.gaps[right.first].strip() in ("-", "–")
    if clauses.phrase(left.first) != clauses.phrase(right.first):
        return False
    before = clauses.folded[max(0, left.first - 6) : left.first]
    return ("and" in between and "between" in before) or ("to" in between and (len(between) < 3 or "from" in before))


def agrees(said: Quantity, fact: Quantity) -> bool:
    """Texts about many figures round freely, and often just drop the decimals."""
    gap = abs((said.amount or 0) - (fact.amount or 0))
    comparable = not (said.units and fact.units) or not set(said.units).isdisjoint(fact.units)
    if comparable and gap < said.step * (1 - 1e-9):
        return True
    if comparable and 1 < abs(fact.amount or 0) < 3 * gap:
        return False
    return agreement(said._replace(hedge="" if said.hedge == UP_TO else said.hedge), fact) >= CLOSE


def _inside(numbers: Numbers, scope: Scope | None) -> Numbers:
    return numbers if scope is None else [each for each in numbers if scope.holds(each[0])]


def _amount(number: tuple[Leaf, Quantity]) -> float:
    return number[1].amount or 0.0


def _check(case: Case, scopes: Scopes, columns: Columns, said: Quantity, other: Quantity | None) -> None:
    first, stop = min(said.first, (other or said).first), max(said.stop, (other or said).stop)
    paths, opening = columns.meant(first, stop, said)
    if _is_a_single_fields(case, said):
        return
    possible = _possible(case, scopes, said, other)
    rank = _rank(case, said, other)
    if not paths and (possible != [None] or rank):
        paths = {leaf.column.path for leaf in columns.holding(said)}
        # A list of dates and one figure is about nothing else.
        is_only = len(columns.series) == 1 and scopes.moments and None not in possible
        paths = paths or (set(columns.series) if is_only else set())
    if rank in ("highest", "lowest") and not other and _is_overall(said, paths, columns, possible[0]):
        possible = [None]
    judged = [
        _judge(said, rank, numbers)
        for path in sorted(paths)
        for scope in possible
        for numbers in _parts(scopes, _inside(columns.series[path], scope) or columns.series[path], rank)
    ]
    if right := [leaves for leaves, reason in judged if reason is None]:
        case.accept(said.first, said.stop, *right[0][:1])
    elif judged and said.units and case.record.prose.has_figure(said):
        case.accept(said.first, said.stop)
    elif judged:
        (leaf, *_), reason = min(judged, key=lambda each: _gap(said, each[0][0]))
        claim = case.clauses.trimmed(opening, max(stop, case.clauses.phrase(said.first)[1]))
        fault = Fault(said.first, said.stop, "number", leaf, reason or None, claim=claim)
        case.refuse(_graded(fault, leaf, said, rank, columns, possible))


def _possible(case: Case, scopes: Scopes, said: Quantity, other: Quantity | None) -> list[Scope | None]:
    """The members that a figure may be said of."""
    possible, (start, end) = scopes.possible(said.first), case.clauses.phrase(said.first)
    if not (scope := possible[0]):
        return possible
    if sum(start <= each.first < end for each in case.values) > 1:
        # In `from 9 in the evening to 22`, the hour is that of one figure only.
        possible.append(scope_of([each for each in scope.anchors if each.kind not in HOURS]) or scope)
    # In `from 20 to 34 on Friday`, so may the day be.
    return [*possible, None] if other and scope.anchors[0].first >= max(said.stop, other.stop) else possible


def _is_overall(said: Quantity, paths: set[str], columns: Columns, scope: Scope | None) -> bool:
    """In `peaked at 83 in 2021`, one figure is set against all the others."""
    if not scope or len(paths) != 1 or scope.anchors[0].first < said.first or scope.anchors[0].kind != "day":
        return False
    numbers = columns.series[min(paths)]
    is_ranked = any(item.folded in CUES["highest"] | CUES["lowest"] for item in numbers[0][0].column.own)
    return len(scope.anchors) == len(_inside(numbers, scope)) == 1 and not is_ranked


def _gap(said: Quantity, leaf: Leaf) -> float:
    return abs((said.amount or 0) - ((leaf.quantity and leaf.quantity.amount) or 0))


def _graded(
    fault: Fault, leaf: Leaf, said: Quantity, rank: str, columns: Columns, possible: list[Scope | None]
) -> Fault:
    """Says whose a wrong figure is, if anyone's, and excuses one that may be all that the writer meant."""
    holders = columns.holding(said)
    own = [each for each in holders if each.column == leaf.column]
    is_true = any(scope is None or scope.holds(each) for each in own for scope in possible)
    if rank not in ("mean", "sum") and not is_true:
        if own:
            fault = fault._replace(kind="field")
        elif holders and said.step < 1:
            fault = fault._replace(kind="field", reason=f"that is {holders[0].path}, and {fault.reason or leaf}")
    amounts = list(map(_amount, columns.series[leaf.column.path]))
    # A true value that is nearly the highest, or a round one that is nearly true.
    is_round = said.hedge == ABOUT or (said.step >= 1 and bool(rank))
    is_near = _gap(said, leaf) <= _NEAR * (max(amounts) - min(amounts)) and (is_true or is_round)
    # Said of no one member, the figure of a field in the same group may have been meant for that one.
    is_grouped = not leaf.column.path.rpartition(".")[0].endswith("]")
    is_siblings = is_grouped and not own and any(each.column.parent == leaf.column.parent for each in holders)
    return fault._replace(grade=LIKELY) if is_near or (is_siblings and None in possible) else fault


def _is_a_single_fields(case: Case, said: Quantity) -> bool:
    """Whether the flat reading has given a figure to a field outside the lists."""
    reading, leaves = case.reading, case.record.by_triple
    return reading.roles[said.first] != WRONG and any(
        triple in leaves and not leaves[triple].member and leaves[triple].column.path not in case.record.series
        for mention in case.mentions_at(said.first)
        for triple in members(mention.tails)
    )


def _rank(case: Case, said: Quantity, other: Quantity | None) -> str:
    """What a figure claims to be among others: one of `_RANKS`, `inside` their range, or nothing."""
    clauses = case.clauses
    start = max(clauses.phrase(said.first)[0], min(said.first, (other or said).first) - _CUE_REACH)
    cues = [rank for word in clauses.folded[start : said.first] for rank in _RANKS if word in CUES[rank]]
    opening = clauses.clause(max(clauses.sentence(said.first)[0], start - 1))[0]
    loose = not _LOOSE.isdisjoint(clauses.folded[opening : said.first])
    if other:
        loose = loose or (said.hedge == ABOUT and abs(said.first - other.first) == 1)
        is_range = clauses.has("range", start, said.first) and not {"highs", "lows", "mean"}.intersection(cues[:1])
        if is_range and not loose:
            return "lowest" if (said.amount or 0) < (other.amount or 0) else "highest"
        return "inside" if cues or loose or said.hedge else ""
    if cues:
        return cues[-1]
    if said.hedge == UP_TO:
        return "highest"
    return "inside" if said.hedge in (ABOUT, OVER, UNDER) else ""


def _parts(scopes: Scopes, numbers: Numbers, rank: str) -> list[Numbers]:
    """The numbers and, since `highs` are each day's own, those of each day."""
    days: dict[object, Numbers] = {}
    for number in numbers if rank in ("highs", "lows") else ():
        moment = scopes.moments.get(number[0].member)
        days.setdefault(moment[:2] if moment else number[0].member, []).append(number)
    return [numbers, *days.values()]


def _judge(said: Quantity, rank: str, numbers: Numbers) -> tuple[list[Leaf], str | None]:
    """The leaves that bear a figure out and None, or the leaves that were meant and what they say."""
    low, high = min(numbers, key=_amount), max(numbers, key=_amount)
    name, amount = low[0].column.name, said.amount or 0.0
    if rank in ("mean", "sum"):
        true = (fmean if rank == "mean" else sum)(map(_amount, numbers))
        inside = rank == "mean" and said.hedge == ABOUT and _amount(low) <= amount <= _amount(high)
        if inside or agrees(said, low[1]._replace(amount=true)):
            return [], None
        return [low[0]], f"the {'mean' if rank == 'mean' else 'sum'} of {name} is {true:.4g}"
    if rank in ("highest", "highs", "lowest", "lows"):
        leaf, fact = high if rank.startswith("high") else low
        if agrees(said, fact) or (said.hedge == ABOUT and abs(amount - (fact.amount or 0)) <= said.step):
            return [leaf], None
        return [leaf], f"the {'highest' if rank.startswith('high') else 'lowest'} {name} is {leaf.text}"
    if found := [leaf for leaf, fact in numbers if agrees(said, fact)]:
        return found, None
    reaches = (said.hedge == UNDER or amount <= _amount(high)) and (said.hedge == OVER or amount >= _amount(low))
    if rank == "inside" and reaches:
        return [], None
    nearest = min(numbers, key=lambda number: abs(_amount(number) - amount))
    return [nearest[0]], f"{name} is from {low[0].text} to {high[0].text}" if len(numbers) > 1 else ""
