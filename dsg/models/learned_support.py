"""The frozen estimator as a source of support."""

from collections.abc import Sequence

import torch
from torch import Tensor

from dsg.data import Example
from dsg.features.batches import collate
from dsg.features.featuriser import Featuriser
from dsg.support.base import WeightedSpan


class LearnedSupport:
    """A subword's weight is the sigmoid of its best match with any source subword."""

    def __init__(self, features: Tensor, featuriser: Featuriser) -> None:
        """`features` is what `Estimator.freeze` gives."""
        self.features, self.featuriser = features, featuriser

    def matches(self, source: Sequence[int] | Tensor, target: Sequence[int] | slice) -> Tensor:
        """The matrix M for two lists of ids: [source, target]."""
        return self.features[0][source] @ self.features[1][target].T

    def weigh(self, example: Example, text: str) -> list[WeightedSpan]:
        """One span for each subword. Those that share a character, as bytes do, get the lowest of their weights."""
        ids, offsets = self.featuriser.tokenizer.encode(text)
        weights = self.matches(self.featuriser(example)["tokens"].tolist(), ids).amax(0).sigmoid().tolist()
        spans: list[WeightedSpan] = []
        for (start, end), weight in zip(offsets, weights, strict=True):
            if spans and start < spans[-1].end:
                spans[-1] = WeightedSpan(spans[-1].start, end, min(weight, spans[-1].weight))
            else:
                spans.append(WeightedSpan(start, end, weight))
        return spans

    def vocabulary(self, examples: Sequence[Example], sources: Tensor) -> Tensor:
        """The weight of every subword for each row of padded source ids: [inputs, vocabulary]."""
        if slots := self.featuriser.slots:  # The estimator reads the data in subwords, and a slot is always backed.
            sources = collate(list(map(self.featuriser, examples)), self.featuriser.tokenizer.pad)["tokens"]
        sources = sources.masked_fill(sources == self.featuriser.tokenizer.pad, self.featuriser.tokenizer.eos)
        distinct, places = sources.unique(return_inverse=True)
        matches = self.matches(distinct, slice(None))
        weights = torch.stack([matches.index_select(0, row).amax(0) for row in places]).sigmoid_()
        weights[:, slots.start : slots.stop] = 1
        return weights
