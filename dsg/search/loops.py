"""Scorers against "of the of the of the". A score is divided by its length, so a cheap loop can raise it."""

import torch
from torch import Tensor

from dsg.search.seams import Selection

_LONGEST = 4
# Finite, so that a text can still reach --min-length when every next subword would repeat.
_BAN = -1e4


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


class RepeatedRuns:
    """Keeps a hypothesis from writing the same `size` subwords in a row twice."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.said: Tensor | None = None  # [inputs, beam, steps], without the start token.

    def step(self, tokens: Tensor, scores: Tensor) -> None:
        last = tokens[..., None]
        said = self.said = last[..., :0] if self.said is None else torch.cat([self.said, last], dim=2)
        if said.shape[2] >= self.size:
            runs = said.unfold(2, self.size, 1)  # [inputs, beam, runs, size]
            begun_again = (runs[..., :-1] == runs[..., -1:, 1:]).all(3)
            scores.scatter_add_(2, runs[..., -1], _BAN * begun_again.to(scores.dtype))

    def select(self, selection: Selection) -> None:
        if self.said is not None:
            self.said = selection.hypotheses(self.said)
