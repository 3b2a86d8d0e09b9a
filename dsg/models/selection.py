"""How a decoder's state follows a search from step to step."""

from typing import NamedTuple, TypeVar

import numpy as np
from torch import Tensor

Values = TypeVar("Values", Tensor, np.ndarray)


class Selection(NamedTuple):
    """The hypotheses that go on after a step. One whose tensors are on the CPU carries NumPy's arrays over too."""

    rows: Tensor
    """[inputs, beam]: the parent of each, as an index into the flattened hypotheses of the step."""
    inputs: Tensor | None
    """The former place of each input that goes on, or None if they all do."""

    def hypotheses(self, values: Values) -> Values:
        """Carry over values that belong to hypotheses: [inputs, beam, ...]."""
        if isinstance(values, np.ndarray):
            return values.reshape(-1, *values.shape[2:]).take(self.rows.numpy(), 0)
        return values.flatten(0, 1).index_select(0, self.rows.flatten()).unflatten(0, self.rows.shape)

    def kept(self, values: Values) -> Values:
        """Carry over values that belong to inputs: [inputs, ...]."""
        if self.inputs is None:
            return values
        if isinstance(values, np.ndarray):
            return values.take(self.inputs.numpy(), 0)
        return values.index_select(0, self.inputs)
