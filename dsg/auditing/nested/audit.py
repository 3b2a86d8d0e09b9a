"""Runs the checks of nested records, and turns their faults into findings."""

from collections.abc import Sequence

from dsg.auditing.nested.answers import Touch, check_answers, find_touches
from dsg.auditing.nested.case import DOUBT, ERROR, Case, Fault
from dsg.auditing.nested.counts import check_counts
from dsg.auditing.nested.derived import back_derived
from dsg.auditing.nested.hours import check_hours, schedule_of
from dsg.auditing.nested.measures import check_measures
from dsg.auditing.nested.members import check_members
from dsg.auditing.nested.scopes import Scopes
from dsg.auditing.nested.series import check_series
from dsg.auditing.nested.statements import check_statements, consult_prose
from dsg.auditing.nested.values import check_denials, sift_faults
from dsg.auditing.verifier import Verifier
from dsg.data.example import Example
from dsg.support.reading import Finding, Reading
from dsg.text.words import SPACE


def revise(
    pairs: Sequence[tuple[Example, Reading]], verifier: Verifier | None = None
) -> list[tuple[list[bool], list[Finding]]]:
    """For each finished flat reading: whether each word is unsupported, and the findings."""
    cases = [Case(example, reading) for example, reading in pairs]
    check_answers([touch for case in cases for touch in _check_exactly(case)], verifier)
    for case in cases:
        check_denials(case)
        sift_faults(case)
        check_statements(case)
    if verifier:
        consult_prose(cases, verifier)
    return list(map(_sum_up, cases))


def _check_exactly(case: Case) -> list[Touch]:
    """The narrower checks come first. Returns what the verifier may be asked about."""
    if schedule := schedule_of(case.record):
        check_hours(case, schedule)
    scopes = Scopes(case, bool(schedule))
    check_counts(case, scopes)
    back_derived(case, scopes)
    check_series(case, scopes)
    check_members(case, scopes)
    check_measures(case)
    return find_touches(case, scopes)


def _sum_up(case: Case) -> tuple[list[bool], list[Finding]]:
    """An error marks its own words, and the rest of its claim is unsupported with it."""
    flags, faults = [False] * len(case.keys), list[Fault]()
    for fault in sorted(case.faults, key=lambda fault: fault[:2]):
        if fault.grade != DOUBT:
            first, stop = fault.claim or fault[:2]
            first, stop = min(first, fault.first), max(stop, fault.stop)
            flags[first:stop] = [True] * (stop - first)
        if faults and _goes_on(case, last := faults[-1], fault):
            faults[-1] = last._replace(stop=max(last.stop, fault.stop), leaf=last.leaf or fault.leaf)
        else:
            faults.append(fault)
    return flags, [_finding(case, fault) for fault in faults]


def _goes_on(case: Case, last: Fault, fault: Fault) -> bool:
    """The words of one name are one finding."""
    is_next = fault.kind == "name" and fault.first == last.stop and case.words.breaks[fault.first] <= SPACE
    return (last.kind, last.grade) == (fault.kind, fault.grade) and (is_next or fault.first < last.stop)


def _finding(case: Case, fault: Fault) -> Finding:
    leaf = fault.leaf
    return Finding(
        *case.reading.characters(fault.first, fault.stop),
        fault.kind,
        leaf.triple if leaf else None,
        severity="error" if fault.grade == ERROR else "doubt",
        path=leaf.path if leaf else None,
        reason=fault.reason,
    )
