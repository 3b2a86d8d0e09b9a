"""Findings that a person has accepted (the text is fine) or rejected (the text is wrong)."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from hashlib import blake2b

from msgspec import Struct

from dsg.auditing.finding import Finding
from dsg.auditing.pair import PairAudit
from dsg.auditing.revision import cleared, revised
from dsg.text.phrases import Phrases, plain_phrase
from dsg.text.words import Span, overlap

OMITTED = "omitted"


class Decision(Struct, frozen=True):
    """About characters `[start, end)` of the text whose `text_digest` is `text`, where the data said `fact`.

    In other texts it holds for `wording`, if it has one, beside the same fact. Without a `kind`, it was no finding.
    """

    accepted: bool
    kind: str
    fact: str
    wording: str
    text: str
    start: int
    end: int


def text_digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest()


def fact_of(pair: PairAudit, finding: Finding) -> str:
    """What the data says against a finding's words, or nothing where it only lacks them."""
    if finding.reason:
        return " ".join(finding.reason.split())
    if finding.triple is not None:
        return fact_of_triple(pair, finding.triple)
    return f"{finding.path} is unknown" if finding.path else ""


def fact_of_triple(pair: PairAudit, index: int) -> str:
    _, relation, tail = pair.example.triples[index]
    return " ".join(f"{relation} is {pair.example.label(tail)}".split())


class Decisions:
    """Of two decisions about the same words of a text, the later holds. Where two texts' differ, each keeps its own."""

    def __init__(self, decisions: Iterable[Decision]) -> None:
        self._own: dict[str, list[Decision]] = defaultdict(list)
        opinions: dict[tuple[str, str], set[bool]] = defaultdict(set)
        wordings = []
        for each in {(each.text, each.start, each.end, each.fact): each for each in decisions}.values():
            self._own[each.text].append(each)
            if each.wording:
                opinions[plain_phrase(each.wording), each.fact].add(each.accepted)
                wordings.append(each.wording)
        self._facts: dict[str, list[tuple[str, bool]]] = defaultdict(list)
        for (wording, fact), given in opinions.items():
            self._facts[wording] += [(fact, True in given)] if len(given) == 1 else []
        self._wordings = Phrases(wordings)

    def apply(self, pair: PairAudit) -> PairAudit:
        """Clear what was accepted, and make an error of each doubt that was rejected."""
        own = self._own.get(text_digest(pair.text), []) if self._own else []
        accepted: dict[str, list[Span]] = defaultdict(list)
        rejected = [(each.start, each.end, each.fact) for each in own if not each.accepted]
        for start, end, wording in self._wordings.find_all(pair.text) if pair.findings else ():
            for fact, is_accepted in self._facts[plain_phrase(wording)]:
                if is_accepted:
                    accepted[fact].append((start, end))
                else:
                    rejected.append((start, end, fact))
        pair = _with_errors(pair, rejected, [each for each in own if not each.accepted and _still_holds(pair, each)])
        for fact, spans in accepted.items():
            pair = _cleared(pair, spans, {fact}, banned=False)
        for each in own:
            if each.accepted and each.kind == OMITTED:
                pair = _without_demand(pair, each.fact)
            elif each.accepted:
                # Another verifier may draw the same finding wider, or name another field.
                span, facts = (each.start, each.end), {"", each.fact}
                same = [f for f in pair.findings if overlap(f[:2], span) and _still_holds(pair, each)]
                facts.update(fact_of(pair, f) for f in same if each.fact or f.kind not in ("number", "unit", "date"))
                pair = _cleared(pair, [span, *((f.start, f.end) for f in same)], facts, banned=each.kind == "banned")
        return pair


def _still_holds(pair: PairAudit, decision: Decision) -> bool:
    """Whether the data still says what it did when a decision about this text was made."""
    return not decision.fact or any(
        fact_of_triple(pair, at) == decision.fact for at in range(len(pair.example.triples))
    )


def _cleared(pair: PairAudit, spans: list[Span], facts: set[str], banned: bool) -> PairAudit:
    return cleared(pair, spans, lambda f: fact_of(pair, f) not in facts or (f.kind == "banned" and not banned))


def _with_errors(pair: PairAudit, rejected: list[tuple[int, int, str]], own: list[Decision]) -> PairAudit:
    """Words of this very text that were rejected are an error, even where the audit never saw one."""
    if not rejected:
        return pair
    findings = [
        finding._replace(severity="error")
        if any(
            start <= finding.start and finding.end <= end and fact == fact_of(pair, finding)
            for start, end, fact in rejected
        )
        else finding
        for finding in pair.findings
    ]
    errors = [(finding.start, finding.end) for finding in findings if finding.severity == "error"]
    missed = [(each.start, each.end) for each in own if each.kind != "banned" and each.start < each.end]
    findings += [Finding(*span, "learned") for span in missed if not any(overlap(span, error) for error in errors)]
    return revised(pair, findings, pair.unsupported)


def _without_demand(pair: PairAudit, fact: str) -> PairAudit:
    excused = [triple for triple in pair.omitted if fact_of_triple(pair, triple) == fact]
    required = [triple for triple in pair.required if triple not in excused]
    return replace(pair, required=required, optional=sorted({*pair.optional, *excused}))
