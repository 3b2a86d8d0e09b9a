"""A scorer that forbids the slots which an input leaves empty, so that no output keeps a placeholder."""

import torch
from torch import Tensor

from dsg.models.layers import additive
from dsg.search.seams import Selection


def filled_slots(sources: Tensor, slots: range) -> Tensor:
    """An additive mask [inputs, 1, slots] that leaves the slots which each row of source ids holds."""
    places = (sources - slots.start + 1).clamp(min=0)
    return additive(torch.zeros_like(sources[:, :1]).repeat(1, len(slots) + 1).scatter_(1, places, 1)[:, None, 1:] > 0)


class FilledSlots:
    def __init__(self, sources: Tensor, slots: range) -> None:
        self.first, self.mask = slots.start, filled_slots(sources, slots)

    def step(self, tokens: Tensor, scores: Tensor) -> None:
        scores[..., self.first :] += self.mask

    def select(self, selection: Selection) -> None:
        self.mask = selection.kept(self.mask)
