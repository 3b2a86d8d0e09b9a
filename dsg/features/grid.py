"""A table laid out for `--grid`: each header once, and on each token its row, its column and how its cell compares."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dsg.data import Example
from dsg.data.grid import Cell, Grid
from dsg.features.featuriser import Features
from dsg.features.slots import NUMBER, Whole, plain_number
from dsg.features.table import END, RARE_NAME, RARE_VALUE, SUBJECT, TableFeaturiser
from dsg.features.tokenizer import Encoding, Tokenizer
from dsg.realise.wording import Wording
from dsg.text.camel import relation_words

# The rows of `marks`, each of which has under MARKS values: the cell's rank in its column, whether it is above the one
# before it and the earliest, its row's place, its column's number, and whether the token starts or ends its unit.
RANK, TREND, PLACE, ORDINAL, EDGE, KINDS_OF_MARK = range(6)
MARKS = 16
# The rows of `places`: the token's row and column, from 1, and what it is a word of.
ROW, COLUMN, PART = range(3)
OTHER, NAME, HEADER, VALUE, AMOUNT = range(5)
# Follows a number that the text writes as prose does, `1,200.5` for the table's `1200.50`. It is the one idle id.
TIDY = 0


class _Unit(NamedTuple):
    field: int
    words: str
    part: int
    row: int = 0
    column: int = 0
    marks: tuple[int, ...] = (0, 0, 0, 0)


def tidy(number: str) -> str:
    """A number with commas between its thousands, and no zeros at the end of its fraction."""
    whole, point, fraction = (plain := plain_number(number)).partition(".")
    return re.sub(r"\B(?=(?:\d{3})+$)", ",", whole) + point + fraction if whole.isdigit() else plain


class GridFeaturiser(TableFeaturiser):
    """A header is spelled out where its column first comes, unless its field alone can stand for it."""

    def __init__(self, tokenizer: Tokenizer, wording: Wording) -> None:
        super().__init__(tokenizer, wording)
        self._is_word = np.array([not piece or any(map(str.isalnum, piece)) for piece in tokenizer.pieces])
        self._is_word[: self.slots.start] &= np.array(tokenizer.pieces[: self.slots.start]) != ""
        self._lowered = lru_cache(maxsize=1 << 12)(self._lower)

    def __call__(self, example: Example) -> Features:
        """`tokens` [n], `cells` [3, n], `marks` [5, n] and `places` [3, n]."""
        whole, columns = self.whole(example), []
        for unit in self._units(example):
            tokens = list(self._tokens(unit.field, unit.words, whole))
            for at, (index, field, sign, size) in enumerate(tokens):
                edge = (at == 0) + 2 * (at == len(tokens) - 1)
                is_word = sign > 0 if unit.part == AMOUNT else self._is_word[index]
                columns.append(
                    (index, field, sign, size, *unit.marks, edge, unit.row, unit.column, unit.part * is_word)
                )
        table = np.array([*columns, (self.tokenizer.eos, END, *[0] * 10)]).T
        return {"tokens": table[0], "cells": table[1:4], "marks": table[4:9], "places": table[9:]}

    def target(self, example: Example, text: str) -> Encoding:
        whole = self.whole(example)
        numbers = {index: words for words, index in whole.items() if NUMBER.fullmatch(words)}
        ids, offsets = [], []
        for index, (start, end) in zip(*self.slotted.encode_whole(text, whole), strict=True):
            is_tidied = index in numbers and numbers[index] != text[start:end] == tidy(numbers[index])
            ids += [index, TIDY] if is_tidied else [index]
            offsets += [(start, end)] * (1 + is_tidied)
        return Encoding(ids, offsets)

    def restore(self, example: Example, ids: list[int]) -> list[int]:
        filled, spelled = {index: words for words, index in self.whole(example).items()}, []
        for index, after in zip(ids, [*ids[1:], None], strict=False):
            if words := filled.get(index):
                spelled += self.tokenizer.encode(
                    tidy(words) if after == TIDY and NUMBER.fullmatch(words) else words
                ).ids
            elif index != TIDY:
                spelled.append(index)
        return spelled

    def whole(self, example: Example) -> Whole:
        headers = map(self._header, dict.fromkeys(triple.relation for triple in example.triples))
        return self._whole([*(self._words(example.label(key)) for key in example.nodes()), *headers])

    def _units(self, example: Example) -> Iterator[_Unit]:
        grid, columns, before = Grid(example), dict[str, int](), ""
        firsts = {cell.row: cell for cell in reversed(grid.cells.values())}
        for place, (head, relation, tail) in enumerate(example.triples):
            row, cell, name = grid.rows[head], grid.cells.get(place), relation_words(relation)
            where = _place(row, len(grid.names)) + 7 * grid.is_series if head else 0
            is_new, column = relation not in columns, columns.setdefault(relation, len(columns) + 1)
            ordinal = 0 if name in self.fields else min(column, MARKS - 1)
            if is_new and (name not in self.fields or len(grid.columns.get(relation, ())) > 1):
                yield _Unit(RARE_NAME, self._header(relation), HEADER, 0, column, (0, 0, 0, ordinal))
            if head and head != before:
                marks = (*_comparisons(grid, firsts.get(row)), where, 0)
                yield _Unit(SUBJECT, self._words(example.label(head)), NAME, row + 1, 0, marks)
            before, words = head, self._words(example.label(tail))
            words, part = words if head or " " not in words else self._lowered(words), AMOUNT if cell else VALUE
            marks = (*_comparisons(grid, cell), where, ordinal)
            yield _Unit(self.fields.get(name, RARE_VALUE), words, part, (row + 1) * bool(head), column, marks)
        yield from (_Unit(SUBJECT, unit.words, OTHER) for unit in self._lone_nodes(example))

    def _header(self, relation: str) -> str:
        """An identifier in words. A header that is prose already keeps its capitals, as in `GDP in U.S. dollars`."""
        return (
            self._lowered(relation)
            if " " in relation or (relation.isalpha() and relation[0].isupper())
            else relation_words(relation)
        )

    def _lower(self, words: str) -> str:
        """A title or header without its opening capital, if that is on a common word and starts no name."""
        first, *rest = words.split(" ", 2)
        is_common = first.istitle() and len(self.tokenizer.encode(first.lower()).ids) == 1
        return words[0].lower() + words[1:] if is_common and not (rest and rest[0].istitle()) else words


def _place(before: int, count: int) -> int:
    """From 1 to 7: the first three, the middle, and the last three."""
    after = count - 1 - before
    return 1 + before if before < 3 and before <= after else 7 - min(after, 3)


def _comparisons(grid: Grid, cell: Cell | None) -> tuple[int, int]:
    if cell is None or len(column := grid.columns[cell.column]) < 2:
        return 0, 0
    higher, earlier = grid.rank(cell), grid.before(cell)
    rank = _place(higher, higher + 1 + grid.rank(cell, -1))
    if earlier is None:
        return rank, 0
    last, ever = ((cell.value > other.value) - (cell.value < other.value) for other in (earlier, column[-1]))
    return rank, 5 + 3 * last + ever
