"""An example's triples as rows and columns of numbers, with what a claim about them needs: ranks, and order in time."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from dsg.data.example import Example
from dsg.text.locales import MONTHS

Moment = tuple[int, int, int]
"""A year, a month and a day. What is not given is 0, and a quarter or a half counts as its last month."""

MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS)
YEAR = r"(?<![\d.,])(?:1[6-9]|2[01])\d\d(?![.,]?\d)"

_AMOUNT = re.compile(r"(?P<signs>[^\w]{0,3}?)(?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:[.,]\d+)?)\D{0,12}")
_ISO = re.compile(rf"({YEAR})-(0[1-9]|1[0-2])(?:-(\d\d))?(?!\d)")
_SHORT_YEAR = re.compile(rf"(?:['’]|\b(?:{MONTH}|[QH]\d|FY) ?|^(?=\d\d/\d\d\b))(\d\d)\b")
_PART = re.compile(r"\b(?:([QHS]) ?([1-4])|([1-4])([QH]))(?!\d)")
_DAY = re.compile(rf"\b(\d\d?) (?:{MONTH})|(?:{MONTH}) (\d\d?)\b(?=.*\d)")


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


def moment(name: str) -> Moment | None:
    """When a row such as `2019*`, `Q3 '07`, `Dec 19`, `2018/19` or `2020-03-01` is."""
    if iso := _ISO.search(name):
        return int(iso[1]), int(iso[2]), int(iso[3] or 0)
    if found := re.search(YEAR, name):
        year = int(found[0])
    elif found := _SHORT_YEAR.search(re.sub(r"\d\d?, ", "", name)):
        year = int(found[1]) + (2000 if int(found[1]) < 60 else 1900)
    else:
        return None
    if part := _PART.search(name):
        return year, int(part[2] or part[3]) * (3 if "Q" in part[0] else 6), 0
    month, day = re.search(rf"\b(?:{MONTH})\b", name), _DAY.search(name)
    number = 1 + [each[:3] for each in MONTHS].index(month[0][:3]) if month else 0
    return year, number, int(day[1] or day[2]) if day else 0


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
