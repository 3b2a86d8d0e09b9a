"""A tokenizer as fairseq sees it."""

from typing import Any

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
        tags = (self.tokenizer.entity, self.tokenizer.relation)
        units: list[list[int]] = [[]]
        for index in tensor.tolist():
            if index in tags:
                units.append([])
            else:
                units[-1].append(index)
        return " | ".join(filter(None, map(self.tokenizer.decode, units)))
