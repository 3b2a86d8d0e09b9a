"""What the network itself thinks of each hypothesis, before any scorer has steered it."""

from typing import NamedTuple

import numpy as np
from torch import Tensor

from dsg.search import host


class Fluency(NamedTuple):
    """Log-probabilities of a text's tokens."""

    mean: float = 0.0
    least: float = 0.0


class FluencyTracker:
    """Follows the flattened hypotheses of one search."""

    def __init__(self, inputs: int) -> None:
        self._sums, self._least, self._steps = np.zeros(inputs), np.zeros(inputs), 0

    def step(self, scores: Tensor) -> None:
        """Take the network's log-probabilities [inputs, beam, vocabulary], which the scorers will then change."""
        self._scores, self._steps = scores.flatten(0, 1).clone(), self._steps + 1

    def ended(self, row: int, eos: int) -> Fluency:
        """Of the hypothesis that ends here."""
        last = float(self._scores[row, eos])
        return Fluency(float(self._sums[row] + last) / self._steps, min(float(self._least[row]), last))

    def select(self, rows: np.ndarray, tokens: np.ndarray) -> None:
        """Follow the hypotheses that go on, by their parents and new tokens."""
        rows, device = rows.ravel(), self._scores.device
        chosen = self._scores[host.send(rows, device), host.send(tokens.ravel(), device)].cpu().numpy()
        self._sums, self._least = self._sums[rows] + chosen, np.minimum(self._least[rows], chosen)
