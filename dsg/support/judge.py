"""Audits texts with all the evidence that is at hand."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from tqdm import tqdm

from dsg.data.example import Example
from dsg.support.base import Support
from dsg.support.demands import Demands
from dsg.support.lexical import LexicalSupport, match
from dsg.support.pair import PairAudit, flag_words, sum_up
from dsg.support.reading import Reading
from dsg.support.verifier import Verifier
from dsg.support.verifier.triples import verify_triples
from dsg.support.verifier.wordings import clear_paraphrases

# The verifier sorts the questions of this many texts into its batches.
_TOGETHER = 128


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
        with tqdm(total=total, unit=" texts", leave=False, delay=2, disable=None if total else True) as bar:
            while batch := list(islice(waiting, _TOGETHER)):
                audits += self._conclude(batch)
                bar.update(len(batch))
        return audits

    def _conclude(self, batch: list[tuple[Example, Reading]]) -> Iterator[PairAudit]:
        verifier = self.verifier
        known = [at for at, (_, r) in enumerate(batch) if verifier and verifier.reads(r.words.text, r.evidence.labels)]
        verified = [batch[at][1] for at in known]
        if verifier:
            for reading in verified if isinstance(self.support, LexicalSupport) else ():
                self.support.wordings.apply(reading)  # type: ignore[attr-defined]
            verify_triples(verified, verifier)
        flags = [flag_words(example, reading, self.support) for example, reading in batch]
        if verifier:
            clear_paraphrases(verified, [flags[at] for at in known], verifier)
        for (example, reading), flagged in zip(batch, flags, strict=True):
            audit = sum_up(example, reading, flagged)
            audit.required, audit.optional = self.demands.of(example)
            yield audit
