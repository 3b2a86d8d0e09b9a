"""How a decoder's state follows a search from step to step."""

from typing import NamedTuple

from torch import Tensor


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
