"""An example as a flat table: content tokens that each carry a field, with every number as one token."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from dsg.data import Example
from dsg.features.featuriser import Features, Featuriser
from dsg.features.slots import NUMBER, Whole, plain_number
from dsg.features.tokenizer import Tokenizer
from dsg.realise.wording import Wording
from dsg.text.camel import relation_words
from dsg.text.chinese import HAN
from dsg.text.values.date_forms import chinese_day

# The rows of `cells`. A token that is no number has 0 for its sign and its magnitude.
FIELD, SIGN, MAGNITUDE = range(3)
POSITIVE, NEGATIVE, ZERO, SIGNS = range(1, 5)
MAGNITUDES = 64
# The fields that every table has: the closing EOS, a row's name, and the name and the value of a rare column.
END, SUBJECT, RARE_NAME, RARE_VALUE, OWN_FIELDS = range(5)

_WHOLE = re.compile(rf"{NUMBER.pattern}|^[{HAN}]{{2,}}$")
_MINUS = re.compile(r"(?<![\w%])[-−–] ?[$€£¥]?$")


def magnitude(number: str) -> int:
    """A bucket from 1, with four for each power of ten from 0.001. A comma that parts no thousands is a point."""
    digits = ".".join(re.split("[.,]", plain_number(number))[:2])
    return 1 + int(4 * (3 + math.log10(min(max(float(digits or 0), 1e-3), 1e12))))


class TableFeaturiser(Featuriser):
    """A triple is a cell, and its relation is the field. A run of cells names its shared head once."""

    def __init__(self, tokenizer: Tokenizer, wording: Wording) -> None:
        super().__init__(tokenizer, wording)
        self.fields = {name: number for number, name in enumerate(self.slotted.symbols.fields, OWN_FIELDS)}
        self._values = lru_cache(maxsize=1 << 14)(self._find_values)

    def __call__(self, example: Example) -> Features:
        """`tokens` [n] and `cells` [3, n]."""
        whole, columns = self.whole(example), list[tuple[int, int, int, int]]()
        for field, words in self._cells(example):
            columns += self._tokens(field, words, whole)
        table = np.array([*columns, (self.tokenizer.eos, END, 0, 0)]).T
        return {"tokens": table[0], "cells": table[1:]}

    def whole(self, example: Example) -> Whole:
        """Numbers and Chinese names. One that is a subword stays that subword, and the others get the slots."""
        return self._whole(words for _, words in self._cells(example))

    def _whole(self, cells: Iterable[str]) -> Whole:
        values = dict(value for words in cells for value in self._values(words))
        slotted = zip((value for value, piece in values.items() if piece is None), self.slots, strict=False)
        return {value: piece for value, piece in values.items() if piece is not None} | dict(slotted)

    def _tokens(self, field: int, words: str, whole: Whole) -> Iterator[tuple[int, int, int, int]]:
        """The id, field, sign and magnitude of each token of a cell."""
        own = {value: whole[value] for value, _ in self._values(words) if value in whole}
        for index, (start, end) in zip(*self.slotted.encode_whole(words, own), strict=True):
            if index in own.values() and NUMBER.fullmatch(number := words[start:end]):
                sign = NEGATIVE if _MINUS.search(words[max(start - 4, 0) : start]) else POSITIVE
                yield index, field, sign if number.strip("0.,") else ZERO, magnitude(number)
            elif index in own.values() or self.tokenizer.pieces[index]:
                yield index, field, 0, 0

    def _find_values(self, words: str) -> list[tuple[str, int | None]]:
        spelled = ((value, self.tokenizer.encode(value).ids) for value in _WHOLE.findall(words))
        return [(value, ids[0] if len(ids) == 1 else None) for value, ids in spelled]

    def _cells(self, example: Example) -> Iterator[tuple[int, str]]:
        before = ""
        for head, relation, tail in example.triples:
            if head != before:
                yield SUBJECT, self._words(example.label(before := head))
            if (name := relation_words(relation)) not in self.fields:
                yield RARE_NAME, name
            yield self.fields.get(name, RARE_VALUE), self._words(example.label(tail))
        yield from ((SUBJECT, unit.words) for unit in self._lone_nodes(example))

    def _words(self, label: str) -> str:
        return (self.slotted.symbols.chinese and chinese_day(label)) or self.wording.node(label)
