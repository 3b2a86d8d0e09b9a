"""A logistic model of which words people mark, and what its chances do to an audit."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from dsg.auditing.lessons.features import TABLES, WIDTH, Array, Counts, Described, sort_of
from dsg.auditing.pair import PairAudit
from dsg.auditing.revision import revised
from dsg.support.reading import Finding
from dsg.text.words import SENTENCE, Span, overlap, runs

#: What a word's score gains from being unsupported already, so that in a close case the audit stands.
LEAN = 0.15


@dataclass
class Tagger:
    """Words from the score `unsupported` up are so, and a span that reaches `error` is one.

    It may make a doubt of an error only if that is of a `disputed` sort, one that people have often left unmarked.
    """

    counts: Counts
    weights: list[float]
    bias: float
    unsupported: float
    error: float
    disputed: list[str]

    def __post_init__(self) -> None:
        if (len(self.counts), len(self.weights)) != (len(TABLES), WIDTH):
            raise ValueError("the tagger has the wrong size")

    def revise(self, pair: PairAudit) -> PairAudit:
        if not pair.words:
            return pair
        text = Described(pair)
        return self.apply(pair, text, scores(text, text.matrix(self.counts) @ np.array(self.weights) + self.bias))

    def apply(self, pair: PairAudit, text: Described, scored: Array) -> PairAudit:
        """The audit, given a score for each word."""
        findings = []
        for finding in pair.findings:
            score = scored[slice(*text.words.touching(finding.start, finding.end))].max(initial=0)
            if score < self.unsupported and sort_of(pair, finding) in self.disputed and not is_exact(finding):
                findings.append(finding._replace(severity="doubt"))
            elif finding.kind != "phrase" or finding.severity == "error" or 2 * score >= self.unsupported:
                findings.append(finding)
        spans = []
        for first, stop in self._stretches(text, scored):
            spans.append(span := text.words.span(first, stop))
            severities = {finding.severity for finding in findings if overlap(span, finding[:2])}
            is_error = scored[first:stop].max() >= self.error
            if not severities or (is_error and "error" not in severities):
                findings.append(Finding(*span, "learned", severity="error" if is_error else "doubt"))
        return revised(pair, findings, spans)

    def _stretches(self, text: Described, scored: Array) -> list[Span]:
        """The runs of high scores, cut at the ends of sentences. Each has a word that says something."""
        found: list[Span] = []
        for first, stop in runs((scored >= self.unsupported).tolist()):
            cuts = [at for at in range(first + 1, stop) if text.words.breaks[at] == SENTENCE]
            found += zip([first, *cuts], [*cuts, stop], strict=True)
        return [(first, stop) for first, stop in found if text.content[first:stop].any()]


def scores(text: Described, logits: Array) -> Array:
    return expit(logits) + LEAN * text.flagged


def is_exact(finding: Finding) -> bool:
    """Whether a value differs from the data's own, which no model may overrule."""
    return finding.kind in ("number", "unit", "date", "name") and finding.triple is not None
