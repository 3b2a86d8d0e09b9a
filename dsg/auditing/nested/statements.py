"""Finds wording that neither the fields nor the prose of a record back."""

from collections.abc import Iterator, Sequence

from dsg.auditing.nested.case import DOUBT, LIKELY, Case, Fault
from dsg.auditing.nested.values import is_spelt_out
from dsg.auditing.verifier import Question, Verifier
from dsg.support.reading import NOVEL, RELATION, VALUE
from dsg.text.words import WORD_LISTS, Span, keys_of, runs

_COMMON = keys_of(WORD_LISTS["common"])
# So many unbacked words make a doubt. It is a likely one at the others: in a claim of purpose or effect, and elsewhere.
_FEWEST_UNBACKED, _LIKELY_PURPOSE, _LIKELY_OTHER = 3, 2, 4
_LONGEST_EXAMPLE = 4
_LONGEST_RETELLING = 10
# The model sees denials in long passages too readily.
_STATED, _DENIED = 0.9, 0.99


def check_statements(case: Case) -> None:
    reading, clauses = case.reading, case.clauses
    prose = case.record.prose.keys
    for at, key in enumerate(case.keys):
        if reading.roles[at] == NOVEL and key in prose:
            reading.roles[at] = RELATION
    faulty = {at for fault in case.faults for at in range(*(fault.claim or fault[:2]))}
    novel = [role == NOVEL and not case.settled[at] and at not in faulty for at, role in enumerate(reading.roles)]
    for start, end in clauses.clauses:
        for first, stop in _invented_examples(case, novel, start, end):
            case.faults.append(Fault(first, stop, "phrase", grade=LIKELY))
            novel[first:stop] = [False] * (stop - first)
    for first, stop in _asides(case):
        unbacked, enough = sum(novel[first:stop]), _LIKELY_PURPOSE if _is_purpose(case, first) else _LIKELY_OTHER
        # A text that sums up prose does so in words of its own.
        is_likely = unbacked >= enough and not case.example.prose
        if is_likely or unbacked >= _FEWEST_UNBACKED:
            case.faults.append(Fault(*clauses.trimmed(first, stop), "phrase", grade=LIKELY if is_likely else DOUBT))


def _is_purpose(case: Case, first: int) -> bool:
    """`for sharp photos`, or `making it ideal`."""
    return case.clauses.folded[first] in ("for", "to") or case.clauses.folded[first].endswith("ing")


def _asides(case: Case) -> Iterator[Span]:
    """What stands between a sentence's facts, without the noun after one fact or the words that lead up to the next."""
    clauses, roles, items = case.clauses, case.reading.roles, case.words.items
    facts = [role == VALUE or settled for role, settled in zip(roles, case.settled, strict=True)]
    for fault in case.faults:
        facts[fault.first : fault.stop] = [True] * (fault.stop - fault.first)
    for start, end in clauses.sentences:
        for left, right in runs([not fact for fact in facts[start:end]]):
            first, stop = start + left, start + right
            stop = stop if stop == end else clauses.phrase(stop)[0]
            while start < first < stop and clauses.phrase(first)[0] < first:
                if items[first].function or items[first].folded.endswith("ing"):
                    break
                first += 1
            if case.example.prose:
                yield from (
                    (max(a, first), min(b, stop)) for a, b in sorted({clauses.clause(at) for at in range(first, stop)})
                )
            elif first < stop:
                yield first, stop


def consult_prose(cases: Sequence[Case], verifier: Verifier) -> None:
    """Clear the doubts that a passage bears out, and doubt the clauses that retell a passage wrongly."""
    asked = [(case, clause, text) for case in cases if case.example.prose for clause, text in _retellings(case)]
    questions = [Question(text, case.clauses.text(*clause) + ".") for case, clause, text in asked]
    for (case, (first, stop), _), chances in zip(asked, verifier(questions), strict=True):
        others = [each for each in case.faults if each.kind != "phrase" or not first <= each.first < stop]
        if chances and chances.stated >= _STATED:
            case.faults = others
        elif chances and chances.denied >= _DENIED and not any(first <= each.first < stop for each in others):
            case.faults = [*others, Fault(first, stop, "entailment", grade=LIKELY)]


def _retellings(case: Case) -> Iterator[tuple[Span, str]]:
    """The clauses that are in doubt, or that follow one sentence of the prose but for a word or a negation."""
    prose, items = case.record.prose, case.words.items
    doubted = {case.clauses.clause(fault.first) for fault in case.faults if fault.kind == "phrase"}
    for first, stop in case.clauses.clauses:
        keys = {
            item.key for item in items[first:stop] if not (item.function or item.framing)
        } - case.reading.evidence.allowed
        if (
            len(keys & prose.keys) < min(2, len(keys) - 1)
            or not keys & prose.keys
            or VALUE in case.reading.roles[first:stop]
        ):
            continue
        shared = max(len(keys & own) for _, own in prose.sentences)
        is_denial = any(item.negator for item in items[first:stop])
        is_close = stop - first <= _LONGEST_RETELLING and len(keys) - shared == (0 if is_denial else 1)
        if is_close or ((first, stop) in doubted and 3 * shared >= len(keys)):
            yield case.clauses.trimmed(first, stop), prose.about(keys, 2)


def _invented_examples(case: Case, novel: list[bool], start: int, end: int) -> list[Span]:
    """The items after `such as` or `including` that nothing backs. They are specific, as praise is not."""
    clauses, items = case.clauses, case.words.items
    at = next((at + 1 for at in range(start, end) if clauses.has("listing", at, at + 1)), end)
    found = []
    while at < end:
        stop = clauses.phrase(at)[1]
        content = [index for index in range(at, stop) if not (items[index].function or items[index].framing)]
        if stop - at > _LONGEST_EXAMPLE + 1:
            break
        is_new = (
            content
            and all(novel[index] and not items[index].digits for index in content)
            and not is_spelt_out(case, content[0])
        )
        if is_new and any(items[index].key not in _COMMON for index in content):
            found.append((content[0], stop))
        at = stop
    return found
