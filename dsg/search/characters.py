"""A scorer that keeps characters whole where they are spelled byte by byte."""

import numpy as np
import torch
from torch import Tensor

from dsg.features.tokenizer import Tokenizer
from dsg.search import host
from dsg.search.seams import Selection

# Finite, so that a hypothesis can still end at the length limit.
_PENALTY = 100.0


class ByteTable:
    """UTF-8's rule on how many continuation bytes follow each first byte, for one vocabulary."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.change = np.array([_bytes_owed(piece[0]) if len(piece) == 1 else 0 for piece in tokenizer.spellings])
        # For outside a character, and for inside one.
        self.penalties = torch.from_numpy(np.stack([self.change < 0, self.change >= 0])) * -_PENALTY


def _bytes_owed(byte: int) -> int:
    return 0 if byte < 0x80 else -1 if byte < 0xC0 else 1 if byte < 0xE0 else 2 if byte < 0xF0 else 3


class WholeCharacters:
    """Allows a continuation byte inside a character, and nothing else there."""

    on_host = True

    def __init__(self, table: ByteTable, inputs: int, device: torch.device) -> None:
        self.change, self.penalties = table.change, table.penalties.to(device)
        self.outside = self.penalties[0]
        self.owed = np.zeros((inputs, 1), np.int64)

    def step(self, tokens: Tensor, scores: Tensor) -> None:
        self.owed = np.maximum(self.owed + self.change[tokens.numpy()], 0)
        if np.count_nonzero(self.owed):
            scores += self.penalties[host.send(np.sign(self.owed), scores.device)]
        else:
            host.add(scores, self.outside)

    def select(self, selection: Selection) -> None:
        self.owed = selection.hypotheses(self.owed)
