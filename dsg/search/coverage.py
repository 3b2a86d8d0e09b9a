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
from dsg.features.wording import relation_words
from dsg.models.tracking import shift_right
from dsg.search.seams import Selection
from dsg.settings import SearchSettings
from dsg.text.words import FUNCTION_WORDS

# The rows of a table that has one column for each piece of each spelling of each word.
_TOKEN, _FIRST, _LAST, _PAID, _GUARDED, _NUMBER, _WORD, _VALUE, _ALLOWED = range(9)


class _Word(NamedTuple):
    folded: str
    pieces: np.ndarray
    """The rows before `_WORD`."""


class WordTables:
    """Spells out the content words of examples for `CoverageScorer`."""

    def __init__(self, featuriser: Featuriser) -> None:
        self.tokenizer, self.wording = featuriser.tokenizer, featuriser.wording
        self.whole = featuriser.whole
        self.starts_with_digit = torch.tensor([piece[:1].isdigit() for piece in self.tokenizer.pieces])
        self.starts_word = torch.tensor([piece[:1] == " " for piece in self.tokenizer.pieces])
        self._words = lru_cache(maxsize=1 << 12)(self._content_words)
        self._spell = lru_cache(maxsize=1 << 13)(self._spellings)

    def __call__(self, examples: Sequence[Example]) -> Tensor:
        """[9, inputs, 1, pieces], padded with columns that match nothing."""
        tables = [self._table(example) for example in examples]
        padded = np.zeros((9, len(tables), 1, max(table.shape[1] for table in tables) + 1), dtype=np.float32)
        padded[_TOKEN] = self.tokenizer.pad
        for row, table in enumerate(tables):
            padded[:, row, 0, : table.shape[1]] = table
        return torch.from_numpy(padded)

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


class CoverageScorer:
    """Rewards the first mention of each word of the data, and penalises repeats and broken names."""

    def __init__(self, tables: WordTables, examples: Sequence[Example], settings: SearchSettings, device: torch.device):
        self.table = tables(examples).to(device)
        self.starts_with_digit = tables.starts_with_digit.to(device)
        self.repetition = settings.repetition * settings.faithfulness
        self.whole_names = settings.whole_names * settings.faithfulness
        self.table[_VALUE] *= settings.coverage * settings.faithfulness
        self.tokens, self.words = self.table[[_TOKEN, _WORD]].long()
        # For each hypothesis and column: whether the text ends in the word up to this piece, how often it has said
        # the word, and what this piece would earn.
        self.state = torch.zeros(len(examples), 1, 3, self.table.shape[3], device=device)
        # All rewards are charged in advance, so that a finished score is the log-probability less what was left out.
        worth = torch.zeros_like(self.table[_VALUE]).scatter_reduce_(2, self.words, self.table[_VALUE], "amax")
        self.advance: Tensor | None = worth.sum(2, keepdim=True)

    def step(self, tokens: Tensor, scores: Tensor) -> None:
        table, (before, said, offered) = self.table, self.state.unbind(2)
        matched = (self.tokens == tokens[..., None]) * shift_right(before).maximum(table[_FIRST])
        finished = matched * table[_LAST]
        words = self.words.expand_as(matched)
        said = said + torch.zeros_like(matched).scatter_add_(2, words, finished).gather(2, words).clamp_(max=1)
        owed = ((matched - finished) * offered).sum(2, keepdim=True)
        if self.whole_names:
            owed += self.whole_names * self._broke_off(before, matched, tokens)
        if self.advance is not None:
            owed, self.advance = owed + self.advance, None

        worth = (said == 0) * table[_VALUE] - self.repetition * (said >= table[_ALLOWED])
        offered = worth * table[_PAID] * shift_right(matched).maximum(table[_FIRST])
        scores.sub_(owed).scatter_add_(2, self.tokens.expand_as(offered), offered)
        self.state = torch.stack([matched, said, offered], dim=2)

    def _broke_off(self, before: Tensor, matched: Tensor, tokens: Tensor) -> Tensor:
        """Whether the last token left a name or number half spelled, or added digits to a whole number."""

        def any_of(matches: Tensor, flags: Tensor) -> Tensor:
            return (matches * flags).sum(2, keepdim=True) > 0

        inside = any_of(before, self.table[_GUARDED]) & ~any_of(before, self.table[_LAST])
        lengthened = any_of(before, self.table[_NUMBER]) & self.starts_with_digit[tokens][..., None]
        return (inside | lengthened) & ~any_of(matched, 1 - self.table[_FIRST])

    def select(self, selection: Selection) -> None:
        self.state = selection.hypotheses(self.state)
        if selection.inputs is not None:
            self.table = self.table[:, selection.inputs]
            self.tokens, self.words = selection.kept(self.tokens), selection.kept(self.words)
