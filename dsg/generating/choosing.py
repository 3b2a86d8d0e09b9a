"""Generate, verify, choose: the most fluent of a model's faithful candidates, a wider search, then the realiser."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from dsg.auditing.auditor import Auditor
from dsg.auditing.pair import PairAudit
from dsg.data import Example
from dsg.data.amr import is_amr
from dsg.data.parts import connected_parts, part_of
from dsg.generating.checks import verdict_so_far
from dsg.generating.joining import joined
from dsg.generating.phrasing import Phrasing
from dsg.generating.readability import garbled, restated
from dsg.realise.template import render
from dsg.realise.wording import Wording
from dsg.search.fluency import Fluency
from dsg.settings import SearchSettings
from dsg.text.language import is_foreign

_WIDEST_BEAM = 12
# What each strange run of words takes off a text's mean log-probability. One odd word makes three or more of them.
_STRANGE_COST, _ODD = 0.03, 3


class Candidate(NamedTuple):
    text: str
    cut: bool
    fluency: Fluency = Fluency()


Search = Callable[[Sequence[Example], SearchSettings], list[list[Candidate]]]
"""The finished texts for each input."""


class Chosen(NamedTuple):
    """A text for some triples, with its audit."""

    candidate: Candidate
    audit: PairAudit
    fallback: bool = False
    """Whether the realiser wrote any of it."""
    strangeness: int = 0

    def passes(self) -> bool:
        return verdict_so_far(self.audit) == "pass"

    def faults(self) -> tuple[int, ...]:
        """These compare as texts should: by their gravest kind of fault first."""
        audit = self.audit
        broken = audit.cut or not audit.words or audit.says_nothing
        errors = len(audit.errors) + len(set(audit.omitted) & set(audit.required)) + 2 * broken
        # A value that is there, while its triple is not, has been put in some other relation.
        doubts = len(audit.findings) - len(audit.errors) + len(audit.refused)
        return errors, doubts, len(audit.repeated), len(audit.missing)


@dataclass(frozen=True)
class Chooser:
    search: Search
    settings: SearchSettings
    auditor: Auditor
    wording: Wording
    phrasing: Phrasing
    falls_back: Callable[[PairAudit], bool]
    whole: bool = False
    """Whether an input is never split. A table's rows have no links, and yet they share one caption."""

    def __call__(self, examples: Sequence[Example]) -> list[Chosen]:
        """A text for each example. Triples with no link to its subject are written apart, so none is hung on it."""
        groups = [[each] if self.whole else _apart(each) for each in map(self.auditor.demands.spoken, examples)]
        chosen = map(self._or_realised, self.best([part for group in groups for part in group]))
        return list(map(self._joined, examples, ([next(chosen) for _ in group] for group in groups)))

    def best(self, parts: Sequence[Example]) -> list[Chosen]:
        """The model's best text for each part. One that is odd or does not pass gets a wider search."""
        best = self._searched(parts, self.settings)
        wider = replace(self.settings, beam=min(2 * self.settings.beam, _WIDEST_BEAM))
        poor = [at for at, each in enumerate(best) if not each.passes() or each.strangeness >= _ODD]
        if wider.beam > self.settings.beam:
            for at, new in zip(poor, self._searched([parts[at] for at in poor], wider), strict=True):
                best[at] = min(best[at], new, key=lambda each: (each.faults(), each.strangeness))
        return best

    def _searched(self, parts: Sequence[Example], settings: SearchSettings) -> list[Chosen]:
        return list(map(self._first_to_pass, parts, self.search(parts, settings)))

    def _first_to_pass(self, part: Example, candidates: list[Candidate]) -> Chosen:
        """Or else the least faulty. The verifier is slow, so it reads them best first, and no more than it must."""
        quick, read = self.auditor.unverified(), list[Chosen]()
        strangeness = {each: self.phrasing.strangeness(part, each.text) for each in _with_full_stops(candidates)}

        def rank(each: Candidate) -> tuple[float, ...]:
            cost = _STRANGE_COST * strangeness[each] - each.fluency.mean
            return len(_audited(quick, part, each).audit.errors), restated(part, each.text), cost

        for candidate in sorted(strangeness, key=rank):
            read.append(_audited(self.auditor, part, candidate)._replace(strangeness=strangeness[candidate]))
            if read[-1].passes():
                return read[-1]
        return min(read, key=Chosen.faults)

    def _or_realised(self, own: Chosen) -> Chosen:
        """The realiser writes English from facts, so it replaces no text in another language, or of AMR."""
        part = own.audit.example
        if not self.falls_back(own.audit) or is_amr(part) or is_foreign(own.audit.text, map(part.label, part.nodes())):
            return own
        realised = _audited(self.auditor, part, Candidate(render(part, self.wording), False))
        return min(own, realised._replace(fallback=True), key=Chosen.faults)

    def _joined(self, whole: Example, group: list[Chosen]) -> Chosen:
        """The parts' texts as one, audited against the whole example."""
        if len(group) == 1 and group[0].audit.example is whole:
            return group[0]
        text = joined(whole, [(each.audit.example, each.audit.text) for each in group], self.wording)
        fluency = min((each.candidate.fluency for each in group), key=lambda each: each.least)
        found = _audited(self.auditor, whole, Candidate(text, any(each.audit.cut for each in group), fluency))
        return found._replace(fallback=any(each.fallback for each in group))


def _apart(example: Example) -> list[Example]:
    groups = connected_parts(example)
    return [part_of(example, group) for group in groups] if groups[1:] else [example]


def _audited(auditor: Auditor, example: Example, candidate: Candidate) -> Chosen:
    (audit,) = auditor.audit([(example, candidate.text)])
    findings = sorted([*audit.findings, *garbled(example, candidate.text, candidate.fluency)], key=lambda f: f.start)
    return Chosen(candidate, replace(audit, cut=candidate.cut, findings=findings))


def _with_full_stops(candidates: list[Candidate]) -> list[Candidate]:
    """Where some texts end in a full stop, one that ends without has only forgotten it."""
    stops = any(each.text.endswith(".") for each in candidates)
    return [
        each._replace(text=each.text + "." * (stops and not each.cut and each.text[-1:].isalnum()))
        for each in candidates
    ]
