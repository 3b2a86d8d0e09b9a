"""A scorer against "of the of the of the". A score is divided by its length, so a cheap loop can raise it."""

import torch
from torch import Tensor

from dsg.search.seams import Selection

_LONGEST = 4


class Loops:
    """Penalises starting a word that would go a third time round a loop of a few subwords."""

    def __init__(self, starts_word: Tensor, penalty: float, inputs: int) -> None:
        """`starts_word` flags subwords. Others may recur, as the zeros of a number do."""
        self.penalties = -penalty * starts_word
        self.recent = -torch.arange(1, 2 * _LONGEST + 1, device=starts_word.device).expand(inputs, 1, -1)

    def step(self, tokens: Tensor, scores: Tensor) -> None:
        recent = self.recent = torch.cat([tokens[..., None], self.recent[..., :-1]], dim=2)  # Newest first.
        twice = [(recent[..., :size] == recent[..., size : 2 * size]).all(2) for size in range(1, _LONGEST + 1)]
        again = recent[..., :_LONGEST].clamp(min=0)
        scores.scatter_add_(2, again, self.penalties[again] * torch.stack(twice, dim=2))

    def select(self, selection: Selection) -> None:
        self.recent = selection.hypotheses(self.recent)
