"""What the search asks of a decoder and of a scorer.

Hypotheses are laid out as [inputs, beam]. The beam is 1 at the first step, and inputs leave as they finish.
"""

from typing import Any, NamedTuple, Protocol

from torch import Tensor

from dsg.features.batches import Batch


class Selection(NamedTuple):
    """The hypotheses that go on after a step."""

    rows: Tensor
    """[inputs, beam]: the parent of each, as an index into the flattened hypotheses of the step."""
    inputs: Tensor | None
    """The former place of each input that goes on, or None if they all do."""

    def hypotheses(self, values: Tensor) -> Tensor:
        """Carry over values that belong to hypotheses: [inputs, beam, ...]."""
        return values.flatten(0, 1).index_select(0, self.rows.flatten()).unflatten(0, self.rows.shape)

    def kept(self, values: Tensor) -> Tensor:
        """Carry over values that belong to inputs: [inputs, ...]."""
        return values if self.inputs is None else values.index_select(0, self.inputs)


class Decoder(Protocol):
    """A model, one step at a time."""

    def start(self, batch: Batch) -> Any:
        """A state with a method `select(selection)`."""

    def step(self, state: Any, tokens: Tensor) -> Tensor:
        """Take the last tokens [inputs, beam] and give log-probabilities [inputs, beam, vocabulary]."""


class Scorer(Protocol):
    """Steers the search of one batch, with its own state for each hypothesis."""

    def step(self, tokens: Tensor, scores: Tensor) -> None:
        """Take the last tokens, and add to the scores of the next ones in place."""

    def select(self, selection: Selection) -> None:
        """Follow the hypotheses that go on."""
