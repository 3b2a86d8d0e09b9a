"""What the audit finds, as scores: unsupported words, coverage and repetition."""

from collections.abc import Sequence

import numpy as np

from dsg.auditing.pair import PairAudit, audit_pair
from dsg.metrics.base import Array, Column, Metric, Setting, ratio
from dsg.support.lexical import LexicalSupport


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
        # As in `dsg audit`, so that the two agree.
        self.support = setting.support or LexicalSupport.fit(setting.corpus.examples)
        self.audits: list[list[PairAudit | None]] = []
        """The audit of each row of each run that `statistics` saw last."""

    def statistics(self, runs: Sequence[Sequence[str | None]]) -> Array:
        self.audits = [[] for _ in runs]
        support = self.support
        for example, texts in zip(self.setting.corpus.examples, zip(*runs, strict=True), strict=True):
            found = {text: audit_pair(example, text, support) for text in dict.fromkeys(texts) if text is not None}
            for audits, text in zip(self.audits, texts, strict=True):
                audits.append(None if text is None else found[text])
        return np.array([[self._counts(audit) for audit in audits] for audits in self.audits], dtype=float)

    def scores(self, totals: Sequence[float]) -> Sequence[float]:
        return [ratio(totals[0], totals[1]), 1 - ratio(totals[2], totals[3]), ratio(totals[4], totals[5])]

    def signature(self) -> str:
        strict = "-strict" if isinstance(self.support, LexicalSupport) and self.support.strict else ""
        return f"support:{type(self.support).__name__.removesuffix('Support').lower()}{strict}"

    def _counts(self, audit: PairAudit | None) -> Sequence[float]:
        if audit is None:
            return [0] * self.width
        triples = len(audit.example.triples)
        return audit.unsupported_words, audit.words, len(audit.omitted), triples, bool(audit.repeated), 1
