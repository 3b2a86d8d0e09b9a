"""SentencePiece BPE with byte fallback, so that any name can be spelled."""

import hashlib
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import sentencepiece

from dsg.features.tokenizer import Encoding

_MARK = "▁"
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
# A name can only be copied if it splits alike in the data and in the text. So a word that follows an opening bracket,
# a currency sign or an unspaced script starts afresh, behind a token that takes its leading space away again.
_FRESH_START = re.compile(rf"(?:(?<=[(\[“‘«$£€¥{_UNSPACED}])|(?<=^[\"']))(?=[^\W{_UNSPACED}])")
_WORD = re.compile(r"\S+")


def _parts(word: str) -> list[str]:
    return _FRESH_START.split(word)


class Subwords:
    """A joint vocabulary for data and texts, with the special ids where fairseq keeps them."""

    pad, start, eos, unk, entity, relation, _glue = 1, 2, 2, 3, 4, 5, 6

    def __init__(self, model: bytes) -> None:
        self.model, self.digest = model, hashlib.sha256(model).hexdigest()[:16]
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        self._bytes = [self._spelling(index) for index in range(self._processor.get_piece_size())]
        self.pieces: Sequence[str] = [piece.decode(errors="replace") for piece in self._bytes]
        self._encode_word = lru_cache(maxsize=1 << 16)(self._split_word)

    @classmethod
    def learn(cls, texts: Iterable[str], size: int) -> "Subwords":
        """Learn at most `size` subwords, beyond which only the alphabet can push it."""
        words = [part for text in texts for word in text.split() for part in _parts(word)]
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(words),
            model_writer=model,
            model_type="bpe",
            vocab_size=max(size, 300 + 2 * len(set().union(*set(words)))),
            hard_vocab_limit=False,
            byte_fallback=True,
            normalization_rule_name="identity",
            bos_id=0,
            pad_id=cls.pad,
            eos_id=cls.eos,
            unk_id=cls.unk,
            control_symbols=["<entity>", "<relation>", "<glue>"],
            num_threads=1,
            minloglevel=2,
        )
        return cls(model.getvalue())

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
        spelled = (
            self._bytes[index].lstrip(b" ") if before == self._glue else self._bytes[index]
            for before, index in zip([self.pad, *ids], ids, strict=False)
        )
        return " ".join(b"".join(spelled).decode(errors="replace").split())

    def _spelling(self, index: int) -> bytes:
        piece = self._processor.id_to_piece(index)
        if self._processor.is_byte(index):
            return bytes([int(piece[1:-1], 16)])
        return b"" if index <= self._glue else piece.replace(_MARK, " ").encode()

    def _split_word(self, word: str) -> tuple[tuple[int, int, int], ...]:
        # Offsets are found in bytes, where each piece has a length, and then widened to whole characters.
        characters = [at for at, character in enumerate(word) for _ in character.encode()]
        tokens, at = [], 0
        for index in self._word_ids(word):
            length = len(self._bytes[index].lstrip(b" "))
            tokens.append((index, characters[at], characters[at + max(length, 1) - 1] + 1))
            at += length
        return tuple(tokens)

    def _word_ids(self, word: str) -> Iterator[int]:
        for number, part in enumerate(_parts(word)):
            if number:
                yield self._glue
            if _MARK in part:  # SentencePiece would read its own mark as a space.
                yield from (self._processor.piece_to_id(f"<0x{byte:02X}>") for byte in f" {part}".encode())
            else:
                yield from self._processor.encode(part)
