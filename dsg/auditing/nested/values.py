"""Decides which of the flat reading's faults stand, in a record that may be large and may hold prose."""

import re

from dsg.auditing.nested.case import DOUBT, ERROR, LIKELY, Case, Fault
from dsg.auditing.nested.record import Leaf
from dsg.support.facts.evidence import first_of
from dsg.support.reading import NOVEL, WRONG
from dsg.text.thesaurus import ALTERNATIVES, CLASSES
from dsg.text.values import Quantity
from dsg.text.values.units import UNITS
from dsg.text.words import COLON, SENTENCE

# A text may speak of its source, and name a unit.
_NO_NAMES = frozenset(["json", "xml", "yaml", "csv", "api", *UNITS])
_FEW_FIELDS = 20
_CODE = re.compile(r"(?:^|(?<=, ))[A-Z]{2,3}(?=,|$)")


def sift_faults(case: Case) -> None:
    """Keep those that no other check has decided, and that neither prose nor a code in the data explains."""
    reading = case.reading
    claimed = {at for fault in case.faults if fault.grade == ERROR for at in range(*(fault.claim or fault[:2]))}
    for first, stop, kind, triple in reading.faults:
        if kind == "word" and triple is None and first in claimed:
            continue
        leaf = case.record.by_triple.get(triple) if triple is not None else None
        if kind == "word" and (other := _same_but_for(case, first)):
            case.faults += [Fault(first, stop, kind, other)] * case.is_open(first, stop)
            continue
        grade = _grade(case, first, stop, kind, leaf) if case.is_open(first, stop) else None
        if grade is not None:
            claim = case.clauses.trimmed(*case.clauses.phrase(first)) if kind in ("number", "unit", "date") else None
            case.faults.append(Fault(first, stop, kind, leaf, grade=grade, claim=claim))
    reading.roles = [NOVEL if role == WRONG else role for role in reading.roles]


def check_denials(case: Case) -> None:
    """`lacks GPS`, where a field's value has it."""
    reading, clauses, items = case.reading, case.clauses, case.words.items
    leaves = {leaf.triple: leaf for leaf in case.record.leaves if not leaf.member and leaf.value.answer is None}
    for mention in reading.mentions:
        first, stop, leaf = mention.first, mention.stop, leaves.get(first_of(mention.tails))
        if not (leaf and items[first].capital and case.is_open(first, stop)) or leaf.value.figure:
            continue
        negator, (start, end) = clauses.negator(first, stop), clauses.phrase(first)
        if negator is None or clauses.has("unsure", *clauses.clause(first)):
            continue
        around = [*range(max(start, min(first, negator)), first), *range(stop, end)]
        is_outright = (
            sum(not (items[at].function or items[at].framing or items[at].key in leaf.value.index) for at in around)
            <= 1
        )
        if is_outright and not any(item.negator for item in leaf.value.surface):
            case.refuse(Fault(first, stop, "polarity", leaf, claim=clauses.trimmed(start, end)))


def _grade(case: Case, first: int, stop: int, kind: str, leaf: Leaf | None) -> int | None:
    items, known, prose = case.words.items[first:stop], case.reading.evidence.naming, case.record.prose
    if kind in ("number", "unit", "date"):
        said = next((value for value in case.values if value.first < stop and first < value.stop), None)
        if (said and prose.has_figure(said)) or (stop > first + 1 and all(map(prose.has, items))):
            return None
        # `Another said` and `two others` count nothing that the data holds.
        is_measure = isinstance(said, Quantity) and said.units and not case.example.prose
        return ERROR if leaf or is_measure or any(item.digits for item in items) else DOUBT
    if kind == "polarity":
        is_plain = leaf and not leaf.member and leaf.triple not in case.reading.evidence.answers
        # `check_denials` has seen to the names that are denied.
        return (
            ERROR
            if is_plain and (len(case.example.triples) <= _FEW_FIELDS or stop == first + 1 or items[0].folded == "non")
            else None
        )
    if kind in ("field", "relation"):
        # Among dozens of fields, a word such as `located` points at a wrong one by chance.
        is_plain = len(case.example.triples) <= _FEW_FIELDS or (leaf and leaf.quantity and items[0].digits)
        return ERROR if is_plain and not (leaf and leaf.member) else None
    if all(map(prose.has, items)):
        return None
    if kind == "word":
        return ERROR if leaf and _is_substitute(case, first, leaf) else _grade_claim(case, first)
    if not any(item.capital or item.digits for item in items) and case.reading.cased:
        return None
    if case.words.breaks[first] in (SENTENCE, COLON) and stop == first + 1 and items[0].text[1:].islower():
        return None
    if all(item.key in known or item.folded in _NO_NAMES for item in items):
        return None
    if is_spelt_out(case, first):
        return None
    return ERROR if case.clauses.negator(first, stop) is None else DOUBT


def _same_but_for(case: Case, index: int) -> Leaf | None:
    """The member's `Yellow Card`, for a text's `red card`."""
    kind, following = ALTERNATIVES.get(case.keys[index]), case.keys[index + 1 : index + 2]
    for leaf in case.record.leaves if kind and case.clauses.negator(index, index + 1) is None else ():
        if (
            leaf.member
            and following
            and list(leaf.value.keys[1:]) == following
            and ALTERNATIVES.get(leaf.value.keys[0]) == kind
        ):
            return leaf
    return None


def _grade_claim(case: Case, index: int) -> int | None:
    """A word such as `oak` or `award` is a specific claim. Of prose or figures, it may only be a summary."""
    if case.keys[index] not in CLASSES or case.clauses.negator(index, index + 1) is not None:
        return None
    if case.example.prose or case.record.series:
        return DOUBT
    return ERROR if len(case.example.triples) <= _FEW_FIELDS else LIKELY


def _is_substitute(case: Case, index: int, leaf: Leaf) -> bool:
    """Whether the text may have put another word in the place of this one."""
    is_short = case.keys[index] in ALTERNATIVES or len(case.example.triples) <= _FEW_FIELDS
    return is_short and not leaf.member and not set(leaf.value.keys) & case.reading.keys


def is_spelt_out(case: Case, index: int) -> bool:
    """`California` for a field whose value is `CA`, or `New York` for `NY`."""
    items, (start, end) = case.words.items, case.clauses.phrase(index)
    first, stop = index, index + 1
    while first > start and items[first - 1].capital:
        first -= 1
    while stop < end and items[stop].capital:
        stop += 1
    names = [" ".join(case.clauses.folded[at:stop]) for at in range(first, index + 1)]
    codes = {".*".join(code.lower()) for leaf in case.record.leaves for code in _CODE.findall(leaf.text)}
    return any(re.match(code, name) for code in codes for name in names)
