"""Keys and values for step-by-step decoding, which stay in place when the beam is reordered.

The hypotheses of one input write side by side into one growing list, and each attends to its own ancestors through
a mask. Reordering the beam then moves only that mask.
"""

import math

import torch
from torch import Tensor

from dsg.search.seams import Selection


def _keep(tensor: Tensor, selection: Selection, used: int) -> Tensor:
    """Drop finished inputs from a [inputs, heads, length, size] buffer, copying only those that change place."""
    if selection.inputs is None:
        return tensor
    moved = (selection.inputs != torch.arange(len(selection.inputs), device=tensor.device)).nonzero()[:, 0]
    tensor[moved, :, :used] = tensor[selection.inputs[moved], :, :used]
    return tensor[: len(selection.inputs)]


class LayerCache:
    """One decoder layer's keys and values: its own so far, and the encoder's, held once for the whole beam."""

    def __init__(self, source_key: Tensor, source_value: Tensor) -> None:
        self.source = [source_key.contiguous(), source_value.contiguous()]
        inputs, heads, _, size = source_key.shape
        self.own = [source_key.new_empty(inputs, heads, 128, size) for _ in range(2)]
        self.used = 0

    def remember(self, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor]:
        """Append one entry for each hypothesis, and return all entries."""
        start, self.used = self.used, self.used + key.shape[2]
        if self.used > self.own[0].shape[2]:
            self.own = [torch.cat([buffer, torch.empty_like(buffer)], dim=2) for buffer in self.own]
        self.own[0][:, :, start : self.used], self.own[1][:, :, start : self.used] = key, value
        return self.own[0][:, :, : self.used], self.own[1][:, :, : self.used]

    def select(self, selection: Selection) -> None:
        self.source = [_keep(buffer, selection, buffer.shape[2]) for buffer in self.source]
        self.own = [_keep(buffer, selection, self.used) for buffer in self.own]


class Ancestry:
    """Which cached entries each hypothesis may see, as an additive mask."""

    def __init__(self, like: Tensor) -> None:
        self.mask = like.new_zeros(len(like), 1, 0)  # [inputs, beam, entries]
        self.steps = 0

    def advance(self) -> Tensor:
        """Let each hypothesis see the entry that it is about to write, and return [inputs, 1, beam, entries]."""
        inputs, beam, _ = self.mask.shape
        own = self.mask.new_full((beam, beam), -math.inf).fill_diagonal_(0)
        self.mask = torch.cat([self.mask, own.expand(inputs, -1, -1)], dim=2)
        self.steps += 1
        return self.mask[:, None]

    def select(self, selection: Selection) -> None:
        self.mask = selection.hypotheses(self.mask)
