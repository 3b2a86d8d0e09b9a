"""A scorer for English "a" and "an". A small model picks the article before it knows which word it will copy."""

import re

import torch
from torch import Tensor

from dsg.features.tokenizer import Tokenizer
from dsg.search.seams import Selection

# Only beginnings whose sound is certain: not "European", "one", "hour", "union" or the letters of "an MP".
_VOWEL = re.compile(r" (?:[aAiI]|[eo]$|[eE][^uUw]|[oO][^nNu])")
_CONSONANT = re.compile(r" (?:[bcdfgjklmnpqrstvwzBCDGJKPQTVWZ]|[FLMNRSY][a-z])")


class ArticleTable:
    """Which subwords are articles, and which cannot follow each, for one vocabulary."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.clashes = {
            index: torch.tensor([bool(wrong.match(other)) for other in tokenizer.pieces], dtype=torch.float32)
            for index, piece in enumerate(tokenizer.pieces)
            if (wrong := {" a": _VOWEL, " an": _CONSONANT}.get(piece))
        }


class Articles:
    """Penalises a word that does not go with the article before it, so that the beam's other article wins."""

    def __init__(self, table: ArticleTable, penalty: float, device: torch.device) -> None:
        self.penalties = {index: penalty * clashes.to(device) for index, clashes in table.clashes.items()}

    def step(self, tokens: Tensor, scores: Tensor) -> None:
        for index, penalties in self.penalties.items():
            scores[tokens == index] -= penalties

    def select(self, selection: Selection) -> None:
        """It has no state."""
