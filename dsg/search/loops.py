"""Scorers against "of the of the of the". A score is divided by its length, so a cheap loop can raise it."""

import numpy as np
import torch
from torch import Tensor

from dsg.search import host
from dsg.search.seams import Selection

_LONGEST = 4
# For each size of loop, the places of its last round and of the one before. Short ones repeat to fill a row.
_SIZES = np.arange(1, _LONGEST + 1)[:, None]
_ROUNDS = np.arange(_LONGEST) % _SIZES, np.arange(_LONGEST) % _SIZES + _SIZES
# Finite, so that a text can still reach --min-length when every next subword would repeat.
_BAN = -1e4


class Loops:
    """Penalises starting a word that would go a third time round a loop of a few subwords."""

    on_host = True

    def __init__(self, starts_word: Tensor, penalty: float, inputs: int) -> None:
        """`starts_word` flags subwords. Others may recur, as the zeros of a number do."""
        self.penalties = np.float32(-penalty) * starts_word.cpu().numpy()
        self.recent = np.tile(-np.arange(1, 2 * _LONGEST + 1), (inputs, 1, 1))

    def step(self, tokens: Tensor, scores: Tensor) -> None:
        last = tokens.numpy()[..., None]
        recent = self.recent = np.concatenate([last, self.recent[..., :-1]], axis=2)  # Newest first.
        if np.count_nonzero(recent[..., 1 : _LONGEST + 1] == last):
            twice = (recent[..., _ROUNDS[0]] == recent[..., _ROUNDS[1]]).all(3)
            again = np.maximum(recent[..., :_LONGEST], 0)
            host.add_at(scores, host.first_places(scores) + again, self.penalties[again] * twice)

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
