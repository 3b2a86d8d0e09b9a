"""NIST (Doddington 2002), as mteval-v13a computes it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from dsg.data import Example
from dsg.metrics.base import Column, ReferenceMetric, Setting, ratio
from dsg.metrics.tokens import Ngram, ngrams_up_to

_ORDER = 5
# The penalty halves the score of outputs that have two thirds of the references' length.
_BETA = math.log(2) / math.log(1.5) ** 2


class Nist(ReferenceMetric):
    """N-gram matches, weighted by how rare they are in all the references."""

    columns = (Column("nist", "NIST", ".3f"),)
    # Information matched and n-grams written for each order, then the mean reference length.
    width = 2 * _ORDER + 1

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._counts: Counter[Ngram] = Counter()
        for rows, references in self.inputs():
            for tokens in map(self.protocol.tokens, references):
                self._counts[()] += len(tokens) * len(rows)
                for counts in ngrams_up_to(tokens, _ORDER):
                    for gram, count in counts.items():
                        self._counts[gram] += count * len(rows)

    def compare(self, example: Example, references: list[str], outputs: list[str]) -> Iterator[Sequence[float]]:
        first, *others = targets = [self.protocol.tokens(text) for text in references]
        limits = ngrams_up_to(first, _ORDER)
        for target in others:
            for limit, counts in zip(limits, ngrams_up_to(target, _ORDER), strict=True):
                limit |= counts
        mean_length = sum(map(len, targets)) / len(targets)
        for output in outputs:
            written = ngrams_up_to(self.protocol.tokens(output), _ORDER)
            matched = [self._information(counts, limit) for counts, limit in zip(written, limits, strict=True)]
            yield [*matched, *(counts.total() for counts in written), mean_length]

    def scores(self, totals: Sequence[float]) -> Sequence[float]:
        matched, written = totals[:_ORDER], totals[_ORDER:-1]
        length = min(1.0, ratio(written[0], totals[-1]))
        penalty = math.exp(-_BETA * math.log(length) ** 2) if length else 0.0
        return [penalty * sum(map(ratio, matched, written))]

    def _information(self, counts: Counter[Ngram], limit: Counter[Ngram]) -> float:
        return sum(
            min(count, limit[gram]) * math.log2(self._counts[gram[:-1]] / self._counts[gram])
            for gram, count in counts.items()
            if gram in limit
        )
