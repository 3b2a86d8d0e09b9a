"""A pointer to the source, inside the subword vocabulary.

A few thousand pairs are too few for attention to learn to copy a long name piece by piece, or to remember that it
did. So the tracker's plain facts go in directly: as a bias on the pointer, and as two reads of the source that join
the decoder's input.
"""

import math

import torch
from torch import Tensor, nn

from dsg.features.batches import Batch
from dsg.features.featuriser import ROLE, ROLES, UNIT_AFTER
from dsg.models.layers import additive, linear
from dsg.models.tracking import CUES, READS


class Pointer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.marks = nn.Embedding(2 * ROLES, width)
        self.reader = linear(READS * width, width)
        self.query = linear(width, width)
        self.gates = linear(width, CUES + 1)
        with torch.no_grad():
            self.marks.weight.mul_(0.5)
            self.query.weight.mul_(0.3)
            self.gates.weight.mul_(0.1)
            self.gates.bias.copy_(torch.tensor([2.0, 1.0, 2.0, -1.0, -1.0, 3.0]))

    @property
    def read_scale(self) -> Tensor | float:
        """What `read` multiplies its linear map by."""
        return 1.0

    def mark(self, batch: Batch) -> Tensor:
        """What to add to the source embeddings: each position's role, and whether it ends its unit."""
        return self.marks(2 * batch["layout"][:, ROLE] + (batch["layout"][:, UNIT_AFTER] == 0))

    def read(self, reads: Tensor, memory: Tensor) -> Tensor:
        """What to add to the decoder's input: [batch, m, READS, n] and [batch, n, width] to [batch, m, width]."""
        return self.reader((reads.flatten(1, 2).to(memory.dtype) @ memory).view(*reads.shape[:2], -1))

    def forward(self, states: Tensor, memory: Tensor, cues: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """How the chance divides between the source positions [batch, m, n] and the vocabulary [batch, m, 1]."""
        gates, own = self.gates(states).float().split([CUES, 1], dim=2)
        scores = (self.query(states) @ memory.mT).float() / math.sqrt(memory.shape[2])
        scores = scores + (gates[..., None] * cues).sum(2) + additive(real)[:, None]
        chances = torch.cat([scores, own], dim=2).softmax(2)
        return chances[..., :-1], chances[..., -1:]
