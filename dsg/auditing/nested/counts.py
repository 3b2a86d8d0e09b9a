"""Checks how many members a text says that a list has, and pairs of figures such as a score."""

from itertools import pairwise, permutations

from dsg.auditing.nested.case import Case, Fault
from dsg.auditing.nested.record import Leaf
from dsg.auditing.nested.scopes import Scopes
from dsg.text.values import Quantity
from dsg.text.values.quantities import OVER
from dsg.text.values.units import UNITS
from dsg.text.words import SPACE, Words, key_of, spaced

# The noun that is counted may follow this many words after its number.
_REACH = 3
_PARTLY = frozenset(["first", "last", "other", "another", "next", "final", "remaining", "top"])


def check_counts(case: Case, scopes: Scopes) -> None:
    """Decide each number that counts a list's members, or those of them that have some value."""
    quantities = [value for value in case.values if isinstance(value, Quantity) and value.amount is not None]
    for left, right in pairwise(quantities):
        _check_pair(case, left, right)
    lists = _countable(case)
    for said in quantities if lists else ():
        if said.step == 1 and not (said.ordinal or said.out_of) and case.is_open(said.first, said.stop):
            if said.units == UNITS["day"]:
                _check_days(case, scopes, said)
            elif not said.units:
                _check_count(case, scopes, said, lists)


def _singular(word: str) -> str:
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s").removesuffix("e")


def _countable(case: Case) -> dict[str, list[tuple[str, list[str]]]]:
    """For a noun: the path of each list that it names, and the members that it counts there."""
    found: dict[str, list[tuple[str, list[str]]]] = {}
    record = case.record
    lists = dict(record.lists)
    for path, leaves in record.columns.items():
        if path.endswith("[*]") and path not in lists:
            lists[path] = [leaf.path for leaf in leaves]
    for path, members in lists.items():
        for item in Words(spaced(path.removesuffix("[*]").rpartition(".")[2])).items:
            if not item.function:
                found.setdefault(_singular(item.folded), []).append((path, members))
    for path, leaves in record.columns.items():
        kinds: dict[str, list[str]] = {}
        for leaf in leaves:
            if leaf.member and not leaf.value.values and 0 < len(leaf.value.keys) <= 2 and leaf.value.answer is None:
                kinds.setdefault(leaf.text.lower(), []).append(leaf.member)
        for text, members in kinds.items():
            found.setdefault(_singular(text.split()[-1]), []).append((path, members))
    return found


def _check_count(case: Case, scopes: Scopes, said: Quantity, lists: dict[str, list[tuple[str, list[str]]]]) -> None:
    words, clauses = case.words, case.clauses
    start, end = clauses.phrase(said.first)
    if any(each.first < said.first for each in case.mentions_at(said.first)):
        return
    for noun in range(said.stop, min(end, said.stop + _REACH)):
        if words.items[noun].function or words.items[noun].digits or words.breaks[noun] != SPACE:
            return
        if (counted := lists.get(_singular(words.folded(noun)))) and (
            said.amount == 1 or words.folded(noun)[-1] == "s"
        ):
            break
    else:
        return
    if noun > said.stop and all(len(members) == 1 for _, members in counted):
        return
    fields = [leaf for leaf in case.record.leaves if _counts_too(leaf, case.keys[noun])]
    if any(leaf.quantity and leaf.quantity.amount == said.amount for leaf in fields):
        return
    sizes = [
        (sum(scope is None or member in scope.members for member in members), path)
        for scope in scopes.possible(said.first)
        for path, members in counted
    ]
    sizes = [each for each in sizes if each[0]] or [(len(members), path) for path, members in counted]
    amount, (most, path) = said.amount or 0, max(sizes)
    # `Two reviews mention it` and `two glowing reviews` count only some.
    verb = clauses.verb(*clauses.clause(said.first))
    is_subject = said.first == clauses.trimmed(start, end)[0] or (verb is not None and verb > noun)
    is_narrowed = noun > said.stop or (noun + 1 < end and not scopes.certain(said.first))
    partly = is_subject or is_narrowed or amount == 1 or said.hedge == OVER or words.folded(said.first - 1) in _PARTLY
    if any(size == amount for size, _ in sizes) or (partly and amount < most):
        case.accept(said.first, said.stop)
    elif not fields or (scopes.certain(said.first) and not clauses.has("change", said.first - 1, said.first)):
        is_some = not path.endswith("]") or scopes.certain(said.first)
        reason = f"{path.partition('[')[0]} has {most}{' of these' if is_some else ''}"
        case.refuse(Fault(said.first, said.stop, "number", None, reason, claim=(said.first, noun + 1)))


def _counts_too(leaf: Leaf, key: str) -> bool:
    """A field such as `review_count` or `goals` gives the number itself, and the list may be only a sample."""
    names = [item.key for item in (*leaf.column.own, *(() if leaf.member else leaf.column.shared))]
    in_own_list = bool(leaf.member) and key in (item.key for item in leaf.column.shared)
    return key in names and not in_own_list and bool(leaf.quantity)


def _check_days(case: Case, scopes: Scopes, said: Quantity) -> None:
    """`the next five days`, of a list by the day or the hour."""
    days = len({moment[:2] for moment in scopes.moments.values()})
    if days > 1 and (said.amount or 0) <= days:
        case.accept(said.first, said.stop)


def _check_pair(case: Case, left: Quantity, right: Quantity) -> None:
    """`3-1` must be two sibling fields. A later and lower pair may be how things stood on the way."""
    words = case.words
    if left.stop != right.first or words.gaps[right.first].strip() not in ("-", "–") or left.units or right.units:
        return
    siblings: dict[str, list[Leaf]] = {}
    for leaf in case.record.leaves:
        if leaf.quantity and not leaf.column.path.count("[*]") > 0 < leaf.path.count("["):
            siblings.setdefault(f"in {leaf.column.parent}", []).append(leaf)
            siblings.setdefault(f"named {leaf.column.name}", []).append(leaf)
    pairs = [pair for group in siblings.values() if len(group) == 2 for pair in permutations(group)]
    pairs = [pair for pair in pairs if all(leaf.text.isdecimal() and len(leaf.text) < 4 for leaf in pair)]
    said = (left.amount or 0, right.amount or 0)
    if not pairs or max(said) > 999 or left.step != 1 or not case.is_open(left.first, right.stop):
        return
    keys = case.keys[slice(*case.clauses.phrase(left.first))]
    keys += [
        key_of(one + other) for one, other in pairwise(case.clauses.folded[slice(*case.clauses.phrase(left.first))])
    ]
    named = [
        pair for pair in pairs if pair[0].column.parent.count(".") and pair[0].column.shared == pair[1].column.shared
    ]
    named = [pair for pair in named if all(item.key in keys for item in pair[0].column.shared)]
    pairs = named or pairs
    if same := [pair for pair in pairs if (int(pair[0].text), int(pair[1].text)) == said]:
        case.accept(left.first, right.stop, *same[0])
        return
    one, other = max(pairs, key=lambda pair: (int(pair[0].text) + int(pair[1].text), int(pair[0].text)))
    is_later = any(
        isinstance(value, Quantity) and case.settled[value.first] for value in case.values if value.stop < left.first
    )
    if is_later and not named and max(said) <= int(one.text) and min(said) <= int(other.text):
        case.accept(left.first, right.stop)
    elif max(said) <= 2 * int(one.text) + 2:
        case.refuse(Fault(left.first, right.stop, "number", one, f"{one} and {other}"))
