"""CSV and TSV."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any

from dsg.data.cells import cell_text, excerpt, guard_formula, unguard_formula
from dsg.data.columns import Columns
from dsg.data.limits import MAX_LINE
from dsg.data.streams import Stream
from dsg.data.tables.table import SAMPLE_ROWS, Grid, Style, Table, table_of_grid
from dsg.errors import DSGError
from dsg.files import StrPath, atomic_text

_DELIMITERS = ",\t;|"
_DECLARATION = re.compile(r'"?sep=([,;|\t])"?\s*', re.IGNORECASE)


def read_delimited(stream: Stream, columns: Columns) -> Table:
    """Stream a table whose separator is a comma, a tab, a semicolon or a bar."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    lines = stream.lines(ends=True)
    first = list(islice(lines, SAMPLE_ROWS))
    if first and (declared := _DECLARATION.fullmatch(first[0])):
        delimiter, first[0] = declared[1], "\n"
    elif stream.suffix in (".tsv", ".tab") and any("\t" in line for line in first):
        delimiter = "\t"
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(first, candidate))
    # `a, "b, c"` needs the spaces skipped; elsewhere they belong to the cell as typed.
    spaced = any(f'{delimiter} "' in line for line in first) or all(
        line.count(delimiter) == line.count(f"{delimiter} ") > 0 for line in first[:1]
    )
    grid = _split(stream.name, _Lines(chain(first, lines)), delimiter, spaced)
    # We write UTF-8 only, which a spreadsheet that saved another encoding knows by its byte-order mark.
    return table_of_grid(stream.name, grid, columns, Style(delimiter, stream.has_bom or bool(stream.encoding)))


def _regularity(lines: list[str], delimiter: str) -> tuple[float, int]:
    """The share of the lines that a separator splits into rows of one width, and that width.

    Lines are counted because a cell may hold many, each as regular as `head | relation | tail`.
    """
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        ends = [(0, 0), *((reader.line_num, len(row)) for row in reader)]
    except csv.Error:
        return 0, 0
    if len(lines) == SAMPLE_ROWS and len(ends) > 2:
        ends.pop()  # The sample may end inside this row.
    widths = Counter(width for (start, _), (end, width) in pairwise(ends) if width for _ in range(start, end))
    return max(((count / widths.total(), width) for width, count in widths.items() if width > 1), default=(0, 0))


class _Lines:
    """Feeds `csv.reader`, and keeps the lines of the current row so that they can be read again."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self._returned: deque[str] = deque()
        self._size = 0
        self.row: list[str] = []
        self.number = 1

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else next(self._lines)
        self.row.append(line)
        self._size += len(line)
        if self._size > MAX_LINE:
            raise csv.Error(f"a row is over the limit of {MAX_LINE:,} characters")
        return line

    def end_row(self, length: int) -> None:
        """Finish a row of `length` lines, and give the others back."""
        self._returned.extendleft(reversed(self.row[length:]))
        self.number += length
        self.row, self._size = [], 0


def _split(name: str, lines: _Lines, delimiter: str, spaced: bool) -> Grid:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    while True:
        place = f"{name}, line {lines.number}"
        try:
            cells = next(reader)
            lines.end_row(len(lines.row))
        except StopIteration:
            return
        except csv.Error as error:
            if delimiter != "\t":
                raise DSGError(
                    f"{place}: {excerpt(lines.row[0])} starts a broken row ({error}). "
                    'Close each quoted value, and write a quote inside one as "".'
                ) from error
            # Programs that join cells with tabs seldom quote them, so a quote there is part of the text.
            cells = lines.row[0].rstrip("\r\n").split("\t")
            lines.end_row(1)
        if not (len(cells) == 1 and cells[0].startswith("```")):
            yield place, [unguard_formula(cell) for cell in cells]


def write_delimited(path: StrPath, rows: Iterable[Sequence[Any]], style: Style) -> None:
    """Write rows atomically. Cells that a spreadsheet would take for formulas get an apostrophe."""
    with atomic_text(path) as file:
        file.write("\ufeff" if style.has_bom else "")
        csv.writer(file, delimiter=style.delimiter).writerows(
            [guard_formula(cell_text(cell)) for cell in row] for row in rows
        )
