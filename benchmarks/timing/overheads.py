"""What the adaptor, rebalancing and the view masks each cost, for speed.py.

A difference of a few percent drowns in the noise between two processes, so both sides run in one, turn by turn.
"""

import copy
import math
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial

import torch

from benchmarks.timing.peers import BATCH, BEAM, LENGTH
from dsg.data import Example
from dsg.features.batches import collate, group_by_length
from dsg.generating.model import Model
from dsg.models.adaptors import adapted_loss
from dsg.settings import LossSettings
from dsg.training.pairs import Pairs


def overheads(model: Model, train: Sequence[Example], test: Sequence[Example], turns: int) -> dict[str, float]:
    """The time with each part over the time without it, less 1."""
    unmasked = copy.copy(model)
    unmasked.network.encoder.head_views = [0] * 8
    train, test = train[:: len(train) // 40], test[:: len(test) // (BATCH // 2)]

    def decode(model: Model, **search: float) -> Callable[[], object]:
        return partial(model.generate, test, beam=BEAM, min_length=LENGTH, max_length=LENGTH, verify=False, **search)

    return {
        "rebalancing_overhead": _overhead(decode(model), decode(model, rebalance=0.0), turns),
        "decode_mask_overhead": _overhead(decode(model), decode(unmasked), turns),
        "train_mask_overhead": _overhead(_epoch(model, train, "soft"), _epoch(unmasked, train, "soft"), turns),
        "adaptor_overhead": _overhead(_epoch(model, train, "soft"), _epoch(model, train, "none"), turns),
    }


def _epoch(model: Model, examples: Sequence[Example], adaptor: str) -> Callable[[], None]:
    """All that an epoch does with some pairs: vary, featurise, batch and update."""
    settings = LossSettings(adaptor=adaptor)
    pairs = Pairs(examples, model.featuriser, settings, model.steering, model.assets.lexical)
    optimiser = torch.optim.AdamW(model.network.parameters(), lr=0, fused=True)

    def run() -> None:
        model.network.train()
        items = pairs.epoch(1, 1)
        lengths = [max(len(item["tokens"]), len(item["target"])) for item in items]
        for group in group_by_length(sorted(range(len(items)), key=lengths.__getitem__), lengths, 1024, math.inf):
            batch = collate([items[index] for index in group], model.network.pad)
            optimiser.zero_grad()
            adapted_loss(model.network, batch, adaptor, settings.label_smoothing, model.network.pad).loss.backward()
            optimiser.step()

    return run


def _overhead(with_part: Callable[[], object], without: Callable[[], object], turns: int) -> float:
    ratios = []
    for turn in range(turns + 1):
        seconds = {}
        for work in (with_part, without)[:: 1 if turn % 2 else -1]:
            started = time.perf_counter()
            work()
            seconds[work] = time.perf_counter() - started
        ratios.append(seconds[with_part] / seconds[without])
    return statistics.median(ratios[1:]) - 1
