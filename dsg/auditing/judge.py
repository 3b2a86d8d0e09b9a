"""Audits texts with all the evidence that is at hand."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from dsg.auditing.demands import Demands
from dsg.auditing.nested.audit import revise
from dsg.auditing.pair import PairAudit, flag_words, is_selective, sum_up
from dsg.auditing.verifier import Verifier
from dsg.auditing.verifier.answers import verify_answers
from dsg.auditing.verifier.triples import verify_triples
from dsg.auditing.verifier.wordings import clear_paraphrases
from dsg.data.example import Example
from dsg.files.progress import Progress
from dsg.support.base import Support
from dsg.support.lexical import LexicalSupport, match
from dsg.support.reading import Finding, Reading

# The verifier sorts the questions of this many texts into its batches.
_TOGETHER = 128
# Of a nested record with more triples, it is asked only about the yes, no and null fields that a text touches.
_MOST_ASKED = 12
# With fewer, a progress bar moves every few seconds.
_TOGETHER_IN_SIGHT = 32


@dataclass(frozen=True)
class Judge:
    support: Support = field(default_factory=LexicalSupport)
    verifier: Verifier | None = None
    demands: Demands = field(default_factory=Demands)

    def audit(self, pairs: Iterable[tuple[Example, str]], total: int | None = None) -> list[PairAudit]:
        """The audit of each text against its example."""
        return self.conclude(((example, match(example, text)) for example, text in pairs), total)

    def conclude(self, readings: Iterable[tuple[Example, Reading]], total: int | None = None) -> list[PairAudit]:
        """Finish what `match` began. Given their `total`, a long run shows its progress."""
        waiting, audits = iter(readings), list[PairAudit]()
        lessons = self.verifier and self.verifier.lessons
        with Progress("Auditing" if total else "", total) as bar:
            while batch := list(islice(waiting, _TOGETHER_IN_SIGHT if total else _TOGETHER)):
                audits += map(lessons.revise, self._conclude(batch)) if lessons else self._conclude(batch)
                bar.update(len(batch))
        return audits

    def _conclude(self, batch: list[tuple[Example, Reading]]) -> Iterator[PairAudit]:
        verifier = self.verifier
        known = [at for at, (_, r) in enumerate(batch) if verifier and verifier.reads(r.words.text, r.evidence.labels)]
        selective = {at for at, (example, _) in enumerate(batch) if is_selective(example, self.support)}
        if verifier:
            asked = [batch[at][1] for at in known if at not in selective or len(batch[at][0].triples) <= _MOST_ASKED]
            for reading in asked if isinstance(self.support, LexicalSupport) else ():
                self.support.wordings.apply(reading)  # type: ignore[attr-defined]
            verify_triples(asked, verifier)
            verify_answers([batch[at][1] for at in known if at not in selective], verifier)
        flags = [flag_words(example, reading, self.support) for example, reading in batch]
        if verifier:
            flat = [at for at in known if at not in selective]
            clear_paraphrases([batch[at][1] for at in flat], [flags[at] for at in flat], verifier)
        revised: dict[int, tuple[list[bool], list[Finding]]] = {}
        for places, asking in ((sorted(selective.intersection(known)), verifier), (selective.difference(known), None)):
            revised.update(zip(places, revise([batch[at] for at in places], asking), strict=True))
        for at, (example, reading) in enumerate(batch):
            audit = sum_up(example, reading, *revised[at]) if at in revised else sum_up(example, reading, flags[at])
            audit.required, audit.optional = self.demands.of(example)
            yield audit
