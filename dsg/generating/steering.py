"""The support that steers a model: lexical, learned, or the two together."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor

from dsg.data import Example
from dsg.features.featuriser import Featuriser
from dsg.generating.assets import Assets
from dsg.models.learned_support import LearnedSupport
from dsg.support.base import Support, WeightedSpan, project
from dsg.text.words import FUNCTION_WORDS

# The weight of a subword that nothing licenses. It is not 0, since a sentence may need a word that no list foresaw.
_UNLICENSED = 0.01
_LETTER_OR_BYTE = re.compile(r"[^\W_]|\ufffd")

W = TypeVar("W", float, Tensor)


class ModelSupport(Support, Protocol):
    """Support that can also bias a search."""

    def vocabulary(self, examples: Sequence[Example], sources: Tensor) -> Tensor:
        """The weight of every subword for each input, [inputs, vocabulary]. `sources` holds their padded ids."""


class LexicalSubwords:
    """Lexical support, where a subword is supported if it is part of a word that the input licenses."""

    def __init__(self, assets: Assets) -> None:
        self.lexical, self.tokenizer = assets.lexical, assets.tokenizer
        self._pieces = lru_cache(maxsize=1 << 14)(lambda word: list(self.tokenizer.word_ids(word)))
        free = [piece == "s" or not _LETTER_OR_BYTE.search(piece) for piece in self.tokenizer.pieces]
        self._always = np.where(free, 1, _UNLICENSED).astype(np.float32)
        for word in FUNCTION_WORDS:
            # The pieces of a rare function word are letters and syllables, which would license any name.
            self._always[[ids[0] for ids in map(self._pieces, (word, word.capitalize())) if len(ids) == 1]] = 1

    def weigh(self, example: Example, text: str) -> list[WeightedSpan]:
        return self.lexical.weigh(example, text)

    def vocabulary(self, examples: Sequence[Example], sources: Tensor) -> Tensor:
        weights = np.tile(self._always, (len(examples), 1))
        for row, example in zip(weights, examples, strict=True):
            row[[index for word in self.lexical.licensed_words(example) for index in self._pieces(word)]] = 1
        return torch.from_numpy(weights).scatter_(1, sources, 1.0)


class CombinedSupport:
    """Lexical evidence decides where it finds some. For other words, a confident estimator can speak up."""

    def __init__(self, lexical: LexicalSubwords, learned: LearnedSupport) -> None:
        self.lexical, self.learned = lexical, learned

    def weigh(self, example: Example, text: str) -> list[WeightedSpan]:
        words = self.lexical.weigh(example, text)
        learned = project(self.learned.weigh(example, text), [(word.start, word.end) for word in words])
        return [word._replace(weight=max(word.weight, _say(other))) for word, other in zip(words, learned, strict=True)]

    def vocabulary(self, examples: Sequence[Example], sources: Tensor) -> Tensor:
        return self.lexical.vocabulary(examples, sources).maximum(_say(self.learned.vocabulary(examples, sources)))


def _say(weight: W) -> W:
    """The estimator also trusts a corpus's habitual inventions, so it counts only when near certain, and in part."""
    return 0.4 * weight**4


def build_support(kind: str, assets: Assets, estimator: Tensor | None) -> ModelSupport | None:
    """The source that the `support` setting names. `estimator` holds the frozen features if it has a learned part."""
    if estimator is None:
        return None if kind == "none" else LexicalSubwords(assets)
    learned = LearnedSupport(estimator, Featuriser(assets.tokenizer, assets.wording))
    return learned if kind == "learned" else CombinedSupport(LexicalSubwords(assets), learned)
