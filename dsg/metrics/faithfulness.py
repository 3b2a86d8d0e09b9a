"""What the audit finds, as scores: unsupported words, coverage and repetition."""

from collections.abc import Sequence

import numpy as np

from dsg.auditing.auditor import Auditor
from dsg.auditing.pair import PairAudit
from dsg.metrics.base import Array, Column, Metric, Setting, ratio
from dsg.support.lexical import LexicalSupport
from dsg.support.matching.cooccurrence import Wordings


class Faithfulness(Metric):
    """The share of all words that are unsupported, of all triples that are said, and of outputs that repeat."""

    columns = (
        Column("unsupported_share", "Unsupported", ".1%", better=-1),
        Column("coverage", "Coverage", ".1%"),
        Column("repetition", "Repetition", ".1%", better=-1),
    )
    width = 6

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.auditor = setting.auditor or Auditor(verify=False)
        self.audits: list[list[PairAudit | None]] = []
        """The audit of each row of each run that `statistics` saw last."""

    def statistics(self, runs: Sequence[Sequence[str | None]]) -> Array:
        examples = self.setting.corpus.examples
        distinct = dict.fromkeys((row, text) for run in runs for row, text in enumerate(run) if text is not None)
        pairs = ((examples[row], text) for row, text in distinct)
        found = dict(zip(distinct, self.auditor.audit(pairs, len(distinct)), strict=True))
        self.audits = [[None if text is None else found[row, text] for row, text in enumerate(run)] for run in runs]
        return np.array([[self._counts(audit) for audit in audits] for audits in self.audits], dtype=float)

    def scores(self, totals: Sequence[float]) -> Sequence[float]:
        return [ratio(totals[0], totals[1]), 1 - ratio(totals[2], totals[3]), ratio(totals[4], totals[5])]

    def signature(self) -> str:
        auditor = self.auditor
        support = type(auditor.support).__name__.removesuffix("Support").lower()
        judge = f"verifier:{auditor.judged_by}" if auditor.verifier else f"support:{support}"
        has_learned = isinstance(auditor.support, LexicalSupport) and auditor.support.wordings != Wordings()
        return judge + "-strict" * auditor.strict + "-learned" * has_learned

    def _counts(self, audit: PairAudit | None) -> Sequence[float]:
        if audit is None:
            return [0] * self.width
        triples = len(audit.example.triples)
        return audit.unsupported_words, audit.words, len(audit.omitted), triples, bool(audit.repeated), 1
