"""Checks what a text says of one member of a list in words: a value, a rank, or that the member is there at all."""

from itertools import pairwise

from dsg.auditing.nested.case import ERROR, LIKELY, Case, Fault
from dsg.auditing.nested.record import Leaf
from dsg.auditing.nested.scopes import Scope, Scopes
from dsg.auditing.nested.series import Columns
from dsg.text.clauses import CUES

_SUPERLATIVES = {word: rank for rank in ("highest", "lowest") for word in CUES[rank] if word.endswith(("st", "mum"))}


def check_members(case: Case, scopes: Scopes) -> None:
    for anchor in scopes.anchors:
        if anchor.kind == "day" and not anchor.members:
            claim = case.clauses.trimmed(*case.clauses.phrase(anchor.first))
            case.refuse(Fault(anchor.first, anchor.stop, "date", claim=claim))
        elif anchor.kind in ("day", "clock"):
            case.accept(anchor.first, anchor.stop)
    if scopes.anchors:
        _check_values(case, scopes)
        _check_owners(case, scopes)
    _check_ranks(case, scopes)


def _check_values(case: Case, scopes: Scopes) -> None:
    """`rain on Monday`, where only other days have any."""
    holders: dict[str, list[Leaf]] = {}
    for leaf in case.record.leaves:
        if leaf.member and not leaf.value.values and leaf.value.answer is None and leaf.text:
            # The last word says what a value is, and the others only shade it.
            for key in leaf.value.keys[-1:]:
                holders.setdefault(key, []).append(leaf)
    named = {at for anchor in scopes.anchors for at in range(anchor.first, anchor.stop)}
    for at, key in enumerate(case.keys):
        leaves = holders.get(key)
        if not leaves or at in named or case.settled[at] or not (scope := scopes.certain(at)):
            continue
        columns = {leaf.column.path for leaf in leaves}
        spellings = {item.folded for leaf in leaves for item in leaf.value.surface}
        is_inflected = case.clauses.folded[at].endswith(("ing", "ed")) and case.clauses.folded[at] not in spellings
        if is_inflected or case.clauses.negator(at, at + 1) is not None or _is_field_name(case, key, scope):
            continue
        # In `overcast skies`, the word before says which value is meant.
        before = case.keys[at - 1] if at and not case.words.items[at - 1].function else None
        is_shaded = before and not any(before in leaf.value.index for leaf in leaves)
        # `by Friday` and `in the morning` have no sharp ends.
        is_vague = any(
            not each.single or each.kind == "part" or case.words.folded(each.first - 1) == "by"
            for each in scope.anchors
        )
        first, stop = case.clauses.clause(at)
        is_vague = is_vague or not any(first <= each.first < stop for each in scope.anchors)
        for part in _each(scope):
            own = [leaf for path in sorted(columns) for leaf in case.record.columns[path] if leaf.member in part]
            if own and not any(key in leaf.value.index or (is_shaded and before in leaf.value.index) for leaf in own):
                claim = case.clauses.trimmed(*case.clauses.phrase(at))
                values = ", ".join(dict.fromkeys(leaf.text for leaf in own if leaf.column == own[0].column))
                case.refuse(
                    Fault(
                        at,
                        at + 1,
                        "field",
                        own[0],
                        f"{own[0].column.name} there is {values}",
                        LIKELY if is_vague else ERROR,
                        claim,
                    )
                )
                break


def _is_field_name(case: Case, key: str, scope: Scope) -> bool:
    """`cloud cover` names a field that the members have, whatever its value."""
    leaves = (leaf for member in scope.members for leaf in case.record.members[member] if leaf.text not in ("", "0"))
    return any(item.key == key for leaf in leaves for item in (*leaf.column.own, *leaf.column.shared))


def _each(scope: Scope) -> list[frozenset[str]]:
    """What is said of `Monday and Friday` must hold for each."""
    days = [anchor.members for anchor in scope.anchors if anchor.kind == "day" and anchor.members]
    return days if len(days) > 1 else [scope.members]


def _check_owners(case: Case, scopes: Scopes) -> None:
    """`Tolby scored for Zanth` and `Zanth's Tolby`, where no member has both names."""
    record, words = case.record, case.words
    for one, other in pairwise(scopes.anchors):
        if case.clauses.phrase(one.first) != case.clauses.phrase(other.first) or one.members & other.members:
            continue
        link = words.folded(other.first - 1)
        owner, owned = (one, other) if link == "s" and other.first == one.stop + 1 else (other, one)
        column = record.columns.get(owner.kind, [])
        is_group = 1 < len({leaf.text for leaf in column}) < len(column) and owned.kind in record.columns
        is_linked = owner is one or link == "for" or (link == "of" and other.first == one.stop + 1)
        own = [leaf for leaf in column if leaf.member in owned.members]
        if is_linked and is_group and owner.kind != owned.kind and len({leaf.text for leaf in own}) == 1:
            case.refuse(Fault(owner.first, owner.stop, "field", own[0], claim=(one.first, other.stop)))


def _check_ranks(case: Case, scopes: Scopes) -> None:
    """`the highest temperature is on Friday`."""
    columns, clauses = Columns(case), case.clauses
    for at, word in enumerate(clauses.folded):
        if word not in _SUPERLATIVES or not columns.series:
            continue
        case.settle(at, at + 1)
        if not (scope := scopes.certain(at)) or clauses.folded[at - 1] != "the":
            continue
        first, stop = clauses.phrase(at)
        paths = columns.meant(at, at + 1)[0] or columns.at(at)[0]
        choose = max if _SUPERLATIVES[word] == "highest" else min
        ends = []
        for path in sorted(paths):
            leaf, best = choose(columns.series[path], key=lambda number: number[1].amount or 0)
            ends.append((leaf, [each for each, fact in columns.series[path] if fact.amount == best.amount]))
        inside = any(scope.holds(leaf) for path in paths for leaf, _ in columns.series[path])
        if inside and not any(scope.holds(leaf) for _, tied in ends for leaf in tied):
            leaf = ends[0][0]
            reason = f"the {_SUPERLATIVES[word]} {leaf.column.name} is {leaf.text}, for {_label(case, leaf)}"
            case.refuse(Fault(at, at + 1, "field", leaf, reason, claim=clauses.trimmed(first, stop)))


def _label(case: Case, leaf: Leaf) -> str:
    example = case.example
    head = example.triples[leaf.triple or 0].head
    return leaf.member if head.startswith("#") else example.label(head)
