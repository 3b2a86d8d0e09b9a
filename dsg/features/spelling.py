"""What our tokenizers share: each id stands for known bytes, which gives exact offsets and loses no character."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import lru_cache

from dsg.features.tokenizer import Encoding

_WORD = re.compile(r"\S+")


class SpelledTokenizer(ABC):
    """Splits a text at white space, and each word by itself."""

    pad: int
    start: int
    eos: int
    unk: int
    entity: int
    relation: int

    def __init__(self, model: bytes, spellings: Sequence[bytes]) -> None:
        """`model` is the stored form. A spelling has a leading space where it starts a word."""
        self.model, self.digest = model, hashlib.sha256(model).hexdigest()[:16]
        self.spellings: Sequence[bytes] = spellings
        self.pieces: Sequence[str] = [piece.decode(errors="replace") for piece in spellings]
        self._encode_word = lru_cache(maxsize=1 << 14)(self._split_word)

    def encode(self, text: str) -> Encoding:
        ids: list[int] = []
        offsets: list[tuple[int, int]] = []
        for word in _WORD.finditer(text):
            at = word.start()
            for index, start, end in self._encode_word(word[0]):
                ids.append(index)
                offsets.append((at + start, at + end))
        return Encoding(ids, offsets)

    def decode(self, ids: Sequence[int]) -> str:
        return " ".join(self._join(ids).decode(errors="replace").split())

    @abstractmethod
    def word_ids(self, word: str) -> Iterable[int]:
        """Ids whose spellings, without their leading spaces, add up to `word`."""

    @abstractmethod
    def _join(self, ids: Sequence[int]) -> bytes:
        """The spellings in a row, less any space that `word_ids` put inside a word."""

    def _split_word(self, word: str) -> tuple[tuple[int, int, int], ...]:
        # Offsets are found in bytes, where each piece has a length, and then widened to whole characters.
        characters = [at for at, character in enumerate(word) for _ in character.encode()]
        tokens, at = [], 0
        for index in self.word_ids(word):
            length = len(self.spellings[index].lstrip(b" "))
            tokens.append((index, characters[at], characters[at + max(length, 1) - 1] + 1))
            at += length
        return tuple(tokens)
