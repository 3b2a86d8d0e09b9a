"""A scorer that forbids the slots which an input leaves empty, so that no output keeps a placeholder."""

from torch import Tensor

from dsg.models.layers import filled_slots
from dsg.search.seams import Selection


class FilledSlots:
    def __init__(self, sources: Tensor, slots: range) -> None:
        self.first, self.mask = slots.start, filled_slots(sources, slots)

    def step(self, tokens: Tensor, scores: Tensor) -> None:
        scores[..., self.first :] += self.mask

    def select(self, selection: Selection) -> None:
        self.mask = selection.kept(self.mask)
