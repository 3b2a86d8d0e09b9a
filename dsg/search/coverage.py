"""A scorer that knows the triples: say each name and value, once, and whole.

The words of the data are spelled out in subwords, and each hypothesis is matched against them as it grows. A word's
reward or penalty is paid piece by piece, so that it counts while the beam can still act on it, and is taken back if
the word is not finished.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dsg.data import Example
from dsg.features.featuriser import WORD, Featuriser
from dsg.search import host
from dsg.search.seams import Selection
from dsg.settings import SearchSettings
from dsg.text.camel import relation_words
from dsg.text.words import FUNCTION_WORDS

# The rows of a table that has one column for each piece of each spelling of each word.
_TOKEN, _FIRST, _LAST, _PAID, _GUARDED, _NUMBER, _WORD, _VALUE, _ALLOWED = range(9)
# Bits for the kinds of piece that a text ends in, and one for a last token that starts with a digit.
_IN_NAME, _AT_END, _AFTER_NUMBER, _GOES_ON, _DIGIT = (1 << bit for bit in range(5))


class _Word(NamedTuple):
    folded: str
    pieces: np.ndarray
    """The rows before `_WORD`."""


class WordTables:
    """Spells out the content words of examples for `CoverageScorer`."""

    def __init__(self, featuriser: Featuriser) -> None:
        self.tokenizer, self.wording = featuriser.tokenizer, featuriser.wording
        self.whole = featuriser.whole
        self.digits = np.array([_DIGIT * piece[:1].isdigit() for piece in self.tokenizer.pieces], np.uint8)
        self.starts_word = torch.tensor([piece[:1] == " " for piece in self.tokenizer.pieces])
        self._words = lru_cache(maxsize=1 << 12)(self._content_words)
        self._spell = lru_cache(maxsize=1 << 13)(self._spellings)

    def __call__(self, examples: Sequence[Example]) -> np.ndarray:
        """[9, inputs, 1, pieces], padded with columns that match nothing."""
        tables = [self._table(example) for example in examples]
        padded = np.zeros((9, len(tables), 1, max(table.shape[1] for table in tables) + 1), dtype=np.float32)
        padded[_TOKEN] = self.tokenizer.pad
        for row, table in enumerate(tables):
            padded[:, row, 0, : table.shape[1]] = table
        return padded

    def _table(self, example: Example) -> np.ndarray:
        # Each node is worth 1, shared among its words. It may be named once for each triple that it is part of.
        degrees = Counter(key for head, _, tail in example.triples for key in (head, tail))
        words: dict[str, list] = {}
        whole = self.whole(example)
        for key in example.nodes():
            content = self._words(example.label(key))
            if whole and (name := self.wording.node(example.label(key)).strip(" +-−%")) in whole:
                content = [_Word(name, np.array([[whole[name]], [1], [1], [1], [0], [0]], dtype=np.float32))]
            for word in content:
                entry = words.setdefault(word.folded, [word.pieces, 0.0, 0])
                entry[1] += 1 / len(content)
                entry[2] += max(degrees[key], 1)
        if not words:
            return np.zeros((9, 0))
        for triple in example.triples:
            for folded in relation_words(triple.relation).split():
                if folded in words:
                    words[folded][2] += 1
        pieces, values, allowed = zip(*words.values(), strict=True)
        facts = np.repeat([range(len(pieces)), values, allowed], [block.shape[1] for block in pieces], axis=1)
        return np.concatenate([np.concatenate(pieces, axis=1), facts])

    def _content_words(self, label: str) -> list[_Word]:
        text = self.wording.node(label)
        found = (word for word in WORD.finditer(text) if word[0][0].isalnum() and word[0].lower() not in FUNCTION_WORDS)
        return [
            _Word(word[0].lower(), self._spell(word[0], word.start() > 0 and text[word.start() - 1] in "-–/."))
            for word in found
            if len(word[0]) > 1 or word[0].isdigit()
        ]

    def _spellings(self, word: str, joined: bool) -> np.ndarray:
        """The word as given and in its other forms. After a hyphen or slash it has no leading space."""
        columns = []
        for form in dict.fromkeys([word, word.lower(), word.capitalize()]):
            spellings = [list(self.tokenizer.word_ids(form))]
            if joined:
                ids, offsets = self.tokenizer.encode(f"a-{form}")
                spellings.append([index for index, (_, end) in zip(ids, offsets, strict=True) if end > 2])
            for ids, _ in groupby(spellings):
                for at, index in enumerate(ids, 1):
                    so_far, last = self.tokenizer.decode(ids[:at]), at == len(ids)
                    telling = so_far[:1].isdigit() or (len(so_far) > 1 and so_far.lower() not in FUNCTION_WORDS)
                    guarded = telling and not last and form == word and not word.islower()
                    number = last and word[-1].isdigit()
                    columns.append((index, at == 1, last, (telling or last) * at / len(ids), guarded, number))
        return np.array(columns, dtype=np.float32).T


def _breaks() -> np.ndarray:
    """By the bits before a token and after it: whether it left a name or number half spelled, or lengthened one."""
    before, after = np.ogrid[: 2 * _DIGIT, : 2 * _DIGIT]
    inside = before & (_IN_NAME | _AT_END) == _IN_NAME
    lengthened = (before & _AFTER_NUMBER > 0) & (after & _DIGIT > 0)
    return ((inside | lengthened) & (after & _GOES_ON == 0)).astype(np.float32)


_BREAKS = _breaks()


class _Data(NamedTuple):
    """What is fixed for each input: the first six are [inputs, 1, pieces], and the others [inputs, 1, words]."""

    tokens: np.ndarray
    words: np.ndarray
    first: np.ndarray
    last: np.ndarray
    bits: np.ndarray
    paid: np.ndarray
    value: np.ndarray
    allowed: np.ndarray

    @classmethod
    def of(cls, table: np.ndarray, reward: float) -> "_Data":
        tokens, words = table[[_TOKEN, _WORD]].astype(np.int32)
        first, last = table[[_FIRST, _LAST]] > 0
        bits = _IN_NAME * table[_GUARDED] + _AT_END * last + _AFTER_NUMBER * table[_NUMBER] + _GOES_ON * ~first
        value, allowed = np.zeros((2, len(words), 1, words.max() + 1), np.float32)
        inputs, _, _ = starts = first.nonzero()
        value[inputs, 0, words[starts]], allowed[inputs, 0, words[starts]] = (
            table[_VALUE][starts],
            table[_ALLOWED][starts],
        )
        return cls(tokens, words, first, last, bits.astype(np.uint8), table[_PAID], reward * value, allowed)


class CoverageScorer:
    """Rewards the first mention of each word of the data, and penalises repeats and broken names."""

    on_host = True

    def __init__(
        self, tables: WordTables, examples: Sequence[Example], settings: SearchSettings, device: object = None
    ) -> None:
        """It works on the CPU, whatever the `device` of the scores."""
        data = self.data = _Data.of(tables(examples), settings.coverage * settings.faithfulness)
        self.digits, self.breaks = tables.digits, settings.whole_names * settings.faithfulness * _BREAKS
        self.repetition = np.float32(settings.repetition * settings.faithfulness)
        # For each hypothesis: the pieces that could come next, what each would earn, how often it has said each
        # word, and the bits for the pieces that it ends in.
        self.expected, self.offered, self.said = data.first, np.zeros_like(data.paid), np.zeros_like(data.value)
        self.bits = np.zeros((len(examples), 1), np.uint8)
        # All rewards are charged in advance, so that a finished score is the log-probability less what was left out.
        self.advance: np.ndarray | None = data.value.sum(2)
        self.token_places = self.word_places = np.zeros(0, np.int64)

    def step(self, tokens: Tensor, scores: Tensor) -> None:
        data, said, last = self.data, self.said, tokens.numpy().astype(np.int32)
        if self.token_places.shape != self.expected.shape:
            self.token_places = host.first_places(scores) + data.tokens
            self.word_places = host.first_places(said) + data.words
        matched = (data.tokens == last[..., None]) & self.expected
        finished = matched & data.last
        said.reshape(-1)[self.word_places[finished]] += 1  # Once, though two spellings end together.
        before, self.bits = self.bits, np.bitwise_or.reduce(matched * data.bits, axis=2) | self.digits[last]
        owed = np.add.reduce((matched ^ finished) * self.offered, axis=2) + self.breaks[before, self.bits]
        if self.advance is not None:
            owed, self.advance = owed + self.advance, None

        self.expected = np.concatenate([matched[..., -1:], matched[..., :-1]], axis=2) | data.first
        worth = (said == 0) * data.value - (said >= data.allowed) * self.repetition
        self.offered = worth.take(self.word_places) * data.paid * self.expected
        host.add(scores, -owed[..., None])
        host.add_at(scores, self.token_places, self.offered)

    def select(self, selection: Selection) -> None:
        own = self.expected, self.offered, self.said, self.bits
        self.expected, self.offered, self.said, self.bits = map(selection.hypotheses, own)
        if selection.inputs is not None:
            self.data = _Data(*map(selection.kept, self.data))
