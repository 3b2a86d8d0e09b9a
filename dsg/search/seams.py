"""What the search asks of a decoder and of a scorer.

Hypotheses are laid out as [inputs, beam]. The beam is 1 at the first step, and inputs leave as they finish.
"""

from typing import Any, Protocol

from torch import Tensor

from dsg.features.batches import Batch
from dsg.models.selection import Selection

__all__ = ["Decoder", "Scorer", "Selection"]


class Decoder(Protocol):
    """A model, one step at a time."""

    def start(self, batch: Batch) -> Any:
        """A state with a method `select(selection)`."""

    def step(self, state: Any, tokens: Tensor) -> Tensor:
        """Take the last tokens [inputs, beam] and give log-probabilities [inputs, beam, vocabulary]."""


class Scorer(Protocol):
    """Steers the search of one batch, with its own state for each hypothesis.

    Its tokens and selections are on the device of the scores or, if it has a true attribute `on_host`, on the CPU.
    """

    def step(self, tokens: Tensor, scores: Tensor) -> None:
        """Take the last tokens, and add to the scores of the next ones in place."""

    def select(self, selection: Selection) -> None:
        """Follow the hypotheses that go on."""
