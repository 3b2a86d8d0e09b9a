"""SentencePiece BPE with byte fallback, so that any name can be spelled."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence

import sentencepiece

from dsg.features.spelling import SpelledTokenizer

_MARK = "▁"
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
# A name can only be copied if it splits alike in the data and in the text. So a word that follows an opening bracket,
# a currency sign or an unspaced script starts afresh, behind a token that takes its leading space away again.
_FRESH_START = re.compile(rf"(?:(?<=[(\[“‘«$£€¥{_UNSPACED}])|(?<=^[\"']))(?=[^\W{_UNSPACED}])")
# For the same reason, no subword joins a digit to punctuation, as "1961)" would.
_NUMBER_EDGE, _NO_JOIN = re.compile(r"(?<=\d)(?=\W)|(?<=\W)(?=\d)"), "\ue000"


def _parts(word: str) -> list[str]:
    return _FRESH_START.split(word)


class Subwords(SpelledTokenizer):
    """A joint vocabulary for data and texts, with the special ids where fairseq keeps them."""

    pad, start, eos, unk, entity, relation, _glue = 1, 2, 2, 3, 4, 5, 6

    def __init__(self, model: bytes) -> None:
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        super().__init__(model, [self._spelling(index) for index in range(self._processor.get_piece_size())])

    @classmethod
    def learn(cls, texts: Iterable[str], size: int) -> "Subwords":
        """Learn at most `size` subwords, beyond which only the alphabet can push it."""
        words = [part for text in texts for word in text.split() for part in _parts(word)]
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(_NUMBER_EDGE.sub(_NO_JOIN, word) for word in words),
            pretokenization_delimiter=_NO_JOIN,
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

    def _join(self, ids: Sequence[int]) -> bytes:
        return b"".join(
            self.spellings[index].lstrip(b" ") if before == self._glue else self.spellings[index]
            for before, index in zip([self.pad, *ids], ids, strict=False)
        )

    def _spelling(self, index: int) -> bytes:
        piece = self._processor.id_to_piece(index)
        if self._processor.is_byte(index):
            return bytes([int(piece[1:-1], 16)])
        return b"" if index <= self._glue else piece.replace(_MARK, " ").encode()

    def word_ids(self, word: str) -> Iterator[int]:
        for number, part in enumerate(_parts(word)):
            if number:
                yield self._glue
            if _MARK in part:  # SentencePiece would read its own mark as a space.
                yield from (self._processor.piece_to_id(f"<0x{byte:02X}>") for byte in f" {part}".encode())
            else:
                yield from self._processor.encode(part)
