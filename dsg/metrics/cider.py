"""CIDEr-D (Vedantam et al. 2015), which the E2E and COCO scorers call CIDEr."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dsg.data import Example
from dsg.metrics.base import Column, ReferenceMetric, Setting, ratio
from dsg.metrics.tokens import Ngram, ngrams_up_to

_ORDER = 4
_SIGMA = 6.0


class _Vectors(NamedTuple):
    """A text's TF-IDF weights and their norm for each order."""

    weights: list[dict[Ngram, float]]
    norms: list[float]
    bigrams: int


class Cider(ReferenceMetric):
    """The clipped cosine of TF-IDF vectors, with a penalty on differences in length."""

    columns = (Column("cider", "CIDEr", ".3f"),)
    width = 2

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._documents = 0
        self._frequencies: Counter[Ngram] = Counter()
        for rows, references in self.inputs():
            self._documents += len(rows)
            orders = (counts for text in references for counts in ngrams_up_to(self.protocol.words(text), _ORDER))
            for gram in set().union(*orders):
                self._frequencies[gram] += len(rows)

    def compare(self, example: Example, references: list[str], outputs: list[str]) -> Iterator[Sequence[float]]:
        targets = [self._vectors(text) for text in references]
        for written in map(self._vectors, outputs):
            yield 10 * sum(_similarity(written, target) for target in targets) / len(targets), 1

    def _vectors(self, text: str) -> _Vectors:
        orders = ngrams_up_to(self.protocol.words(text), _ORDER)
        weights = [
            {gram: count * math.log(self._documents / self._frequencies.get(gram, 1)) for gram, count in counts.items()}
            for counts in orders
        ]
        return _Vectors(weights, [math.hypot(*vector.values()) for vector in weights], orders[1].total())


def _similarity(written: _Vectors, target: _Vectors) -> float:
    total = 0.0
    for order, (ours, theirs) in enumerate(zip(written.weights, target.weights, strict=True)):
        product = sum(min(weight, theirs[gram]) * theirs[gram] for gram, weight in ours.items() if gram in theirs)
        total += ratio(product, written.norms[order] * target.norms[order])
    return total / _ORDER * math.exp(-((written.bigrams - target.bigrams) ** 2) / (2 * _SIGMA**2))
