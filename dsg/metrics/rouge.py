"""ROUGE-L (Lin 2004), as the E2E and COCO scorers compute it."""

from collections.abc import Iterator, Sequence

from dsg.data import Example
from dsg.metrics.base import Column, ReferenceMetric, ratio
from dsg.metrics.tokens import common_length

_BETA = 1.2


class RougeL(ReferenceMetric):
    """The mean F-score of the longest common subsequence. Precision and recall each take their best reference."""

    columns = (Column("rouge_l", "ROUGE-L", ".3f"),)
    width = 2

    def compare(self, example: Example, references: list[str], outputs: list[str]) -> Iterator[Sequence[float]]:
        targets = [self.protocol.words(text) for text in references]
        for words in map(self.protocol.words, outputs):
            common = [common_length(words, target) for target in targets]
            precision = ratio(max(common), len(words))
            recall = max(map(ratio, common, map(len, targets)))
            yield ratio((1 + _BETA**2) * precision * recall, recall + _BETA**2 * precision), 1
