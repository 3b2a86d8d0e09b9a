"""A scorer that keeps characters whole where they are spelled byte by byte."""

import torch
from torch import Tensor

from dsg.features.tokenizer import Tokenizer
from dsg.search.seams import Selection

# Finite, so that a hypothesis can still end at the length limit.
_PENALTY = 100.0


class ByteTable:
    """UTF-8's rule on how many continuation bytes follow each first byte, for one vocabulary."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.change = torch.tensor([_bytes_owed(piece[0]) if len(piece) == 1 else 0 for piece in tokenizer.spellings])
        self.continuing = (self.change < 0).nonzero()[:, 0]


def _bytes_owed(byte: int) -> int:
    return 0 if byte < 0x80 else -1 if byte < 0xC0 else 1 if byte < 0xE0 else 2 if byte < 0xF0 else 3


class WholeCharacters:
    """Allows a continuation byte inside a character, and nothing else there."""

    def __init__(self, table: ByteTable, inputs: int, device: torch.device) -> None:
        self.change, self.continuing = table.change.to(device), table.continuing.to(device)
        self.owed = torch.zeros(inputs, 1, dtype=torch.long, device=device)

    def step(self, tokens: Tensor, scores: Tensor) -> None:
        self.owed = (self.owed + self.change[tokens]).clamp_(min=0)
        scores[..., self.continuing] -= _PENALTY
        if (inside := self.owed > 0).any():
            scores[inside] += torch.where(self.change < 0, _PENALTY, -_PENALTY)

    def select(self, selection: Selection) -> None:
        self.owed = selection.hypotheses(self.owed)
