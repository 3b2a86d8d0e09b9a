"""A tokenizer as fairseq sees it."""

from typing import Any

import torch
from fairseq.data import Dictionary
from torch import Tensor

from dsg.features.tokenizer import Tokenizer


class TokenizerDictionary(Dictionary):
    """Takes its special ids from the tokenizer and prints plain text, so no `--remove-bpe` is needed."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.tokenizer = tokenizer
        self.symbols, self.count = list(tokenizer.pieces), [1] * len(tokenizer.pieces)
        self.indices = {piece: index for index, piece in enumerate(self.symbols)}
        self.pad_index, self.eos_index, self.unk_index = tokenizer.pad, tokenizer.eos, tokenizer.unk

    def string(self, tensor: Tensor, *_: Any, **__: Any) -> str:
        ids, size = tensor.tolist(), len(self.tokenizer.pieces)
        if line := bytes(index - size for index in ids if index >= size):
            return line.decode()
        units: list[list[int]] = [[]]
        for index in ids:
            if index in (self.tokenizer.entity, self.tokenizer.relation):
                units.append([])
            else:
                units[-1].append(index)
        return " | ".join(filter(None, map(self.tokenizer.decode, units)))


class SourceDictionary(TokenizerDictionary):
    """Carries a line of input to the generator as its bytes, in ids beyond the subwords'.

    `fairseq-interactive` hands the generator nothing but ids, and subwords would not give back the line's graph.
    """

    def encode_line(self, line: str, *_: Any, **__: Any) -> Tensor:
        return torch.tensor([*(len(self.tokenizer.pieces) + byte for byte in line.encode()), self.eos_index])
