"""Several networks as one decoder."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from dsg.features.batches import Batch
from dsg.search.seams import Decoder, Selection


class _States(NamedTuple):
    members: list[Any]

    def select(self, selection: Selection) -> None:
        for state in self.members:
            state.select(selection)


class Ensemble:
    """Averages its members' probabilities. Each has its own batch of the inputs, since their encoders may differ."""

    def __init__(self, members: Sequence[Decoder], batches: Sequence[Batch]) -> None:
        self.members, self.batches = members, batches

    def start(self, batch: Batch) -> _States:
        return _States([member.start(own) for member, own in zip(self.members, self.batches, strict=True)])

    def step(self, state: _States, tokens: Tensor) -> Tensor:
        scores = [member.step(own, tokens) for member, own in zip(self.members, state.members, strict=True)]
        return torch.stack(scores).logsumexp(0).sub_(math.log(len(scores)))
