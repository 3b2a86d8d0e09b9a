"""The seam between text and ids."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol


class Encoding(NamedTuple):
    """Ids, and the characters `[start, end)` that each stands for."""

    ids: list[int]
    offsets: list[tuple[int, int]]


class Tokenizer(Protocol):
    """Owns the vocabulary and its special ids. `entity` and `relation` open the units of a source."""

    pad: int
    start: int
    eos: int
    unk: int
    entity: int
    relation: int
    pieces: Sequence[str]
    """What each id reads as, with a leading space where it starts a word. Special ids read as nothing."""
    spellings: Sequence[bytes]
    """The same in UTF-8. An id that is not whole characters is a single byte."""

    def encode(self, text: str) -> Encoding:
        """Split a text, adding no special ids."""

    def word_ids(self, word: str) -> Iterable[int]:
        """The ids that `encode` gives for one word, without the work of finding offsets."""

    def decode(self, ids: Sequence[int]) -> str:
        """Join ids into one line of text, leaving out the special ones."""
