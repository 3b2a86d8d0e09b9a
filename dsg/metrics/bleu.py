"""BLEU and chrF++, through sacrebleu.

Its public calls give no statistics for a sentence's chrF++, and prepare the references again for each output. So
these use the methods that its own significance tests are built on.
"""

from collections.abc import Iterator, Sequence

from sacrebleu.metrics import BLEU, CHRF

from dsg.data import Example
from dsg.metrics.base import Column, ReferenceMetric, Setting


class Bleu(ReferenceMetric):
    """Corpus BLEU-4."""

    columns = (Column("bleu", "BLEU", ".2f"),)
    width = 10

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._bleu = BLEU(tokenize="none", smooth_method=self.protocol.smoothing)

    def compare(self, example: Example, references: list[str], outputs: list[str]) -> Iterator[Sequence[float]]:
        padding = [""] * ((self.protocol.reference_slots or 0) - len(references))
        prepared = self._bleu._extract_reference_info([*map(self.protocol.tokenised, references), *padding])
        for output in outputs:
            yield self._bleu._compute_segment_statistics(self.protocol.tokenised(output), prepared)

    def scores(self, totals: Sequence[float]) -> Sequence[float]:
        # Rounding can take a perfect score just past 100.
        return [min(100.0, self._bleu._compute_score_from_stats([round(total) for total in totals]).score)]

    def signature(self) -> str:
        return f"smooth:{self.protocol.smoothing}"


class ChrF(ReferenceMetric):
    """chrF++: character 6-grams and word bigrams, with beta 2."""

    columns = (Column("chrf++", "chrF++", ".2f"),)
    # Three counts for each of eight orders, then the sentence's own score, and 1.
    width = 26

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        by_sentence = self.protocol.sentence_chrf
        self._chrf = CHRF(word_order=2, lowercase=self.protocol.lowercase, eps_smoothing=by_sentence)
        self._prepare = self.protocol.tokenised if by_sentence else self._chrf._preprocess_segment

    def compare(self, example: Example, references: list[str], outputs: list[str]) -> Iterator[Sequence[float]]:
        prepared = self._chrf._extract_reference_info([self._prepare(text) for text in references])
        for output in outputs:
            counts = self._chrf._compute_segment_statistics(self._prepare(output), prepared)
            yield [*counts, self._chrf._compute_f_score(counts), 1]

    def scores(self, totals: Sequence[float]) -> Sequence[float]:
        if self.protocol.sentence_chrf:
            return super().scores(totals[-2:])
        return [self._chrf._compute_f_score([round(total) for total in totals[:-2]])]

    def signature(self) -> str:
        return f"chrf:{'sentence-mean' if self.protocol.sentence_chrf else 'corpus'}"
