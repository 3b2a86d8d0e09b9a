"""An example's triples as rows and columns of numbers, with what a claim about them needs: ranks, and order in time."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from dsg.data.example import Example
from dsg.text.values.moments import Moment, moment

_AMOUNT = re.compile(r"(?P<signs>[^\w]{0,3}?)(?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:[.,]\d+)?)\D{0,12}")


class Cell(NamedTuple):
    """A number in a table."""

    row: int
    column: str
    value: float


def amount(cell: str) -> float | None:
    """The value of a cell that is one number, perhaps with a sign, a currency or a short unit."""
    if not (match := _AMOUNT.fullmatch(cell.strip())):
        return None
    digits = re.sub(r",(?=\d{3}\b)", "", match["digits"]).replace(",", ".")
    return -float(digits) if set(match["signs"]) & set("-−–") else float(digits)


class Grid:
    """Each head is a row, and each relation a column. In a series, whose rows are times, the latest row is first."""

    def __init__(self, example: Example) -> None:
        heads = list(dict.fromkeys(triple.head for triple in example.triples))
        named = list(filter(None, heads))
        times = dict(zip(named, _times([example.label(head) for head in named]), strict=False))
        self.is_series = bool(times)
        named.sort(key=lambda head: times.get(head, ()), reverse=True)
        self.rows = {head: row for row, head in enumerate([*named, ""])}
        """The row of each head. The triples without a head come last."""
        self.names = [example.label(head) for head in named]
        self.moments = [times[head][0] for head in named] if times else []
        self.cells: dict[int, Cell] = {}
        """The triples that hold a number, by their places."""
        self.columns: dict[str, list[Cell]] = {}
        for place, (head, relation, tail) in enumerate(example.triples):
            if (value := amount(example.label(tail))) is not None:
                self.cells[place] = Cell(self.rows[head], relation, value)
        for cell in sorted(self.cells.values()):
            self.columns.setdefault(cell.column, []).append(cell)

    def rank(self, cell: Cell, sign: int = 1) -> int:
        """How many cells of its column are higher, or with a `sign` of -1 lower."""
        return sum(sign * other.value > sign * cell.value for other in self.columns[cell.column])

    def before(self, cell: Cell) -> Cell | None:
        """In a series, the cell of its column that comes just before it in time."""
        earlier = (other for other in self.columns[cell.column] if other.row > cell.row)
        return next(earlier, None) if self.is_series else None


def _times(names: Sequence[str]) -> list[tuple[Moment, int]]:
    """What sorts the rows of a series, or nothing. Rows of one time keep the direction in which the table runs."""
    moments = [found for name in names if (found := moment(name))]
    if len(moments) < len(names) or len(set(moments)) < 2:
        return []
    steps = {1 if after > before else -1 for before, after in pairwise(moments) if after != before}
    if len(steps) > 1 and len(set(moments)) < len(moments):
        return []
    return [(each, min(steps) * place) for place, each in enumerate(moments)]
