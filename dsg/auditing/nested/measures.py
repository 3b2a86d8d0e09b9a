"""Checks a figure with a unit against the field that is named right beside it: `two hours of standby`."""

from itertools import takewhile

from dsg.auditing.nested.case import Case, Fault
from dsg.auditing.nested.record import Leaf
from dsg.text.values import Quantity
from dsg.text.values.agreement import CLOSE, agreement
from dsg.text.words import key_of

_REACH = 4


def check_measures(case: Case) -> None:
    """Among dozens of figures, a wrong one is often some other field's by chance."""
    fields: dict[str, list[tuple[Leaf, list[Quantity]]]] = {}
    for leaf in case.record.leaves:
        if not leaf.member and (facts := _measures(leaf)):
            for key in _keys(leaf):
                fields.setdefault(key, []).append((leaf, facts))
    for said in case.values if fields else ():
        if not (isinstance(said, Quantity) and said.units and case.is_open(said.first, said.stop)):
            continue
        dimensions = {unit.dimension for unit in said.units}
        named = [
            leaf
            for at in _naming_words(case, said)
            for leaf, facts in fields.get(case.keys[at], ())
            if any(unit.dimension in dimensions for fact in facts for unit in fact.units)
        ]
        if named and not _is_backed(case, said, named):
            flat = next((fault for fault in case.reading.faults if fault[0] <= said.first < fault[1]), None)
            kind, claim = flat[2] if flat else "field", case.clauses.trimmed(*case.clauses.phrase(said.first))
            case.refuse(Fault(said.first, said.stop, kind, named[0], claim=claim))


def _is_backed(case: Case, said: Quantity, named: list[Leaf]) -> bool:
    """By a field that is named, by another that its clause has a word for, or by prose."""
    keys = set(case.keys[slice(*case.clauses.clause(said.first))])
    for leaf in case.record.leaves:
        is_meant = leaf in named or any(item.key in keys for item in (*leaf.column.own, *leaf.column.shared))
        for fact in leaf.value.values if is_meant else ():
            if isinstance(fact, Quantity) and (fact.units or leaf in named):
                # In `2/3 GB`, each number may stand alone.
                is_listed = said.written in (item.folded for item in leaf.value.surface) and "/" in leaf.text
                if is_listed or agreement(said, leaf.quantity or fact) >= CLOSE:
                    return True
    return case.record.prose.has_figure(said)


def _measures(leaf: Leaf) -> list[Quantity]:
    found = [leaf.quantity] if leaf.quantity else leaf.value.values
    return [value for value in found if isinstance(value, Quantity) and value.units]


def _keys(leaf: Leaf) -> set[str]:
    """`Stand-by` is also written as one word."""
    own = {item.key for item in leaf.column.own if not item.framing}
    return own | {key_of("".join(filter(str.isalpha, leaf.column.name)))}


def _naming_words(case: Case, said: Quantity) -> list[int]:
    """Those of `5 hours of talk time` or, failing any, of `a talk time of up to 5 hours`."""
    items, (start, end) = case.words.items, case.clauses.phrase(said.first)
    after = said.stop + (case.words.folded(said.stop) == "of")
    if following := list(
        takewhile(lambda at: not (items[at].function or items[at].digits), range(after, min(end, after + 2)))
    ):
        return following
    before = list(
        takewhile(lambda at: not items[at].digits, range(said.first - 1, max(start, said.first - _REACH - 2) - 1, -1))
    )
    return before if {"of", "is"} & {items[at].folded for at in before} else []
