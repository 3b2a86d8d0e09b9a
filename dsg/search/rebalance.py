"""Rebalanced beam search (Fu et al., 2020)."""

from torch import Tensor

from dsg.search import host
from dsg.search.seams import Selection

_FLOOR = -20.0


class Rebalancer:
    """Adds `strength * log(support)` to each subword's score, with no renormalisation."""

    def __init__(self, support: Tensor, strength: float) -> None:
        """`support` is [inputs, vocabulary], from 0 to 1."""
        self.bias = (strength * support.detach().log()).clamp_(min=_FLOOR)[:, None]

    def step(self, tokens: Tensor, scores: Tensor) -> None:
        host.add(scores, self.bias)

    def select(self, selection: Selection) -> None:
        self.bias = selection.kept(self.bias)
