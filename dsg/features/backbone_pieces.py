"""A pretrained model's vocabulary, with bytes added for what it cannot spell."""

import re
from collections.abc import Iterator, Sequence

from tokenizers import Tokenizer

from dsg.features.backbone import Backbone
from dsg.features.spelling import SpelledTokenizer

# A word after an opening bracket is split as if a space came first, so that it can be copied from the data.
_FRESH_START = re.compile(r"(?<=[(\[“«])(?=\w)")
_FALSE_SPACE = re.compile(r"(\(|\[|“|«) ".encode())


class BackbonePieces(SpelledTokenizer):
    """The backbone's own ids, then one for each byte, then padding and the two tags."""

    def __init__(self, model: bytes, backbone: Backbone) -> None:
        """`model` is a `tokenizer.json`."""
        self._own = Tokenizer.from_buffer(model)
        self._own.no_truncation()
        self._own.no_padding()
        self.start, self.eos = backbone.start, backbone.eos
        self.pad, self.entity, self.relation = range(backbone.size + 256, backbone.size + 259)
        self.unk = self.pad

        # A decoder drops the space of a text's first piece, so each piece is read behind another.
        first = self._own.encode("a", add_special_tokens=False).ids
        texts = self._own.decode_batch([first, *([*first, index] for index in range(backbone.size))])
        own = [b"" if "\ufffd" in text else text[len(texts[0]) :].encode() for text in texts[1:]]
        super().__init__(model, [*own, *(bytes([byte]) for byte in range(256)), b"", b"", b""])
        self._ids = {spelling: index for index, spelling in reversed(list(enumerate(self.spellings)))}
        self._longest = max(map(len, own))

    def word_ids(self, word: str) -> Iterator[int]:
        for part in _FRESH_START.split(word):
            spelled, ids = f" {part}".encode(), self._own.encode(f" {part}", add_special_tokens=False).ids
            pieces = [self.spellings[index] for index in ids]
            yield from ids if all(pieces) and b"".join(pieces) == spelled else self._longest_first(spelled)

    def _longest_first(self, spelled: bytes) -> Iterator[int]:
        at = 0
        while at < len(spelled):
            starts = (spelled[at : at + length] for length in range(self._longest, 0, -1))
            piece = next(start for start in starts if start in self._ids)
            yield self._ids[piece]
            at += len(piece)

    def _join(self, ids: Sequence[int]) -> bytes:
        return _FALSE_SPACE.sub(rb"\1", b"".join(self.spellings[index] for index in ids))
