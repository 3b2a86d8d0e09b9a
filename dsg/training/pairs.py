"""Training pairs: weighted once, then varied afresh for each epoch."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dsg.data import Example
from dsg.data.example import pairs
from dsg.features.featuriser import Features, Featuriser
from dsg.generating.trim import trimmed
from dsg.settings import LossSettings
from dsg.support.base import Support, project
from dsg.support.lexical import LexicalSupport
from dsg.training.cleaning import is_verified, verified_weights
from dsg.training.name_swap import NameSwap
from dsg.training.weighted import WeightedPair


class Pairs:
    """One item for each text of each example."""

    def __init__(
        self,
        examples: Sequence[Example],
        featuriser: Featuriser,
        settings: LossSettings,
        support: Support | None,
        lexical: LexicalSupport,
    ) -> None:
        self.featuriser, self.settings = featuriser, settings
        self.weighted = settings.adaptor in ("soft", "hard")

        def weigh(example: Example, text: str) -> WeightedPair:
            if not (support and self.weighted):
                return WeightedPair(example, text, [])
            rate = verified_weights if is_verified(example) else support.weigh
            return WeightedPair(example, text, rate(example, text))

        self.whole = [
            weigh(pair, featuriser.wording.text(pair.texts[0])) for pair in pairs(examples) if pair.texts[0].strip()
        ]
        self.trimmed = self.whole
        if settings.trim:
            cuts = (None if is_verified(p.example) else trimmed(p.example, p.text, lexical) for p in self.whole)
            self.trimmed = [weigh(*cut) if cut else pair for pair, cut in zip(self.whole, cuts, strict=True)]
        self.names = NameSwap(self.whole, featuriser.wording, settings.name_swap) if settings.name_swap else None
        self._unvaried: list[Features] = []

    def epoch(self, seed: int, number: int) -> list[Features]:
        """Every pair's source, `target` and perhaps `weights`. Equal arguments give equal results."""
        if not (self.names or self.settings.trim or self.settings.shuffle_triples):
            self._unvaried = self._unvaried or [self._featurise(pair) for pair in self.whole]
            return self._unvaried
        chance = random.Random(f"{seed} {number}")
        return [self._featurise(self._vary(index, chance)) for index in range(len(self.whole))]

    def _vary(self, index: int, chance: random.Random) -> WeightedPair:
        pair = (self.trimmed if chance.random() < self.settings.trim else self.whole)[index]
        if self.names:
            pair = self.names.swap(pair, chance)
        if chance.random() < self.settings.shuffle_triples:
            count = len(pair.example.triples)
            pair = WeightedPair(pair.example.keeping(chance.sample(range(count), count)), pair.text, pair.spans)
        return pair

    def _featurise(self, pair: WeightedPair) -> Features:
        tokenizer = self.featuriser.tokenizer
        ids, offsets = self.featuriser.target(pair.example, pair.text)
        item = self.featuriser(pair.example) | {"target": np.array([*ids, tokenizer.eos])}
        if self.weighted:
            item["weights"] = np.array([*project(pair.spans, offsets), 1], dtype=np.float32)
        return item


def unvaried(settings: LossSettings) -> LossSettings:
    """The same loss on the pairs as they are."""
    return replace(settings, name_swap=0.0, trim=0.0, shuffle_triples=0.0)


def with_negatives(items: Sequence[Features], seed: int, epoch: int) -> list[Features]:
    """Give each item another one's target as its `negative`, for the estimator. Each epoch draws anew."""
    steps = np.random.default_rng([seed, epoch]).integers(1, max(len(items), 2), len(items))
    return [
        item | {"negative": items[(index + steps[index]) % len(items)]["target"]} for index, item in enumerate(items)
    ]
