"""Reads Excel workbooks."""

import logging
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

from openpyxl.utils.datetime import to_excel

from dsg.data.cells import Formatted, cell_text, is_hidden
from dsg.data.columns import Columns, fold
from dsg.data.number_formats.sections import parse
from dsg.data.places import Oddities
from dsg.data.streams import Stream
from dsg.data.tables.names import REVIEW_SHEET
from dsg.data.tables.sheet_cells import Cell, Sheet, read_sheets
from dsg.data.tables.sheet_layout import SheetLayout, read_layout
from dsg.data.tables.table import SAMPLE_ROWS, Grid, Table, table_of_grid
from dsg.errors import DSGError
from dsg.files import printable

logger = logging.getLogger(__name__)

# What has to be escaped: controls, the underscore, non-characters and surrogate pairs. A script that wrote
# `_x0041_` without escaping it meant those seven characters.
_ESCAPE = re.compile(
    r"_x((?i:00[0189][0-9A-F]|00[57]F|FFF[EF]))_|_x((?i:D[89AB][0-9A-F]{2}))__x((?i:D[C-F][0-9A-F]{2}))_"
)


@contextmanager
def open_workbook(stream: Stream, columns: Columns) -> Iterator[Table]:
    """The table on the named sheet, or on the first visible sheet that holds one."""
    with stream.seekable() as file:
        with _reading(stream.name):
            sheet = _choose_sheet(_sheets(stream, file), stream.name, columns.sheet)
            merged, hidden_rows, hidden_columns = _layout(sheet)
        grid = _fill_merged(_grid(sheet, stream.name), merged)
        spans = {
            _place(stream.name, row): [span for span, _ in cells if len(span) > 1] for row, cells in merged.items()
        }
        table = table_of_grid(stream.name, grid, columns, spans=spans)
        table.hidden_columns = {key for index, key in enumerate(table.header) if index in hidden_columns}
        table.hidden_places = {_place(stream.name, row) for row in hidden_rows}
        yield table


def sheet_names(stream: Stream) -> list[str]:
    """The titles of a workbook's sheets."""
    with stream.seekable() as file, _reading(stream.name):
        return [sheet.title for sheet in _sheets(stream, file)]


@contextmanager
def open_sheets(stream: Stream) -> Iterator[Iterator[tuple[str, Grid]]]:
    """Each sheet's title and all its cells, whether they are hidden or not."""
    with stream.seekable() as file:
        with _reading(stream.name):
            sheets = _sheets(stream, file)

        def grid(sheet: Sheet) -> Grid:
            with _reading(stream.name):
                yield from _fill_merged(_grid(sheet, stream.name), _layout(sheet).merged)

        yield ((sheet.title, grid(sheet)) for sheet in sheets)


def _place(name: str, row: int) -> str:
    return f"{name}, row {row}"


@contextmanager
def _reading(name: str) -> Iterator[None]:
    """openpyxl reports a damaged file with whatever error its parser meets."""
    try:
        yield
    except DSGError:
        raise
    except Exception as error:
        raise DSGError(f"{name} is not a readable workbook ({error}). Save it again as .xlsx or CSV.") from error


def _sheets(stream: Stream, file: IO[bytes]) -> list[Sheet]:
    with zipfile.ZipFile(file) as archive:
        stream.check_unpacked(sum(member.file_size for member in archive.infolist()))
    return read_sheets(file)


def _choose_sheet(sheets: list[Sheet], name: str, wanted: str | None) -> Sheet:
    if wanted is not None:
        for sheet in sheets:
            if fold(sheet.title) == fold(wanted):
                return sheet
        titles = printable(", ".join(sheet.title for sheet in sheets))
        raise DSGError(f"{name} has no sheet {wanted!r}. Its sheets are: {titles}.")
    visible = [sheet for sheet in sheets if sheet.is_visible]
    if hidden := printable(", ".join(sheet.title for sheet in sheets if not sheet.is_visible)):
        if not visible:
            raise DSGError(f"{name} has only hidden sheets ({hidden}). Name one with --sheet.")
        logger.info("%s: hidden sheets are left out: %s. --sheet reads one.", name, hidden)
    widths = {sheet: _width(sheet) for sheet in visible if sheet.title != REVIEW_SHEET or len(visible) == 1}
    # A cover sheet has one or two columns of notes.
    chosen = next(sheet for sheet, width in widths.items() if width >= min(3, max(widths.values())))
    if others := [printable(sheet.title) for sheet, width in widths.items() if width and sheet is not chosen]:
        logger.warning(
            "warning: %s: reading the sheet %r, not %s. --sheet chooses.", name, chosen.title, ", ".join(others)
        )
    return chosen


def _width(sheet: Sheet) -> int:
    return max((sum(cell.value is not None for cell in row) for row in islice(sheet.rows(), SAMPLE_ROWS)), default=0)


def _grid(sheet: Sheet, name: str) -> Grid:
    oddities = Oddities()
    with _reading(name):
        for number, row in enumerate(sheet.rows(), 1):
            place, values = _place(name, number), []
            for cell in row:
                if cell.kind == "f":
                    oddities.add(place, "a formula has no saved result and is read as text. Open and save the file.")
                    values.append(cell.value)
                else:
                    values.append(value := _value(cell, sheet))
                    if is_hidden(value):
                        oddities.add(place, "a cell that its format hides is left out. Change the format to use it.")
            yield place, values
    oddities.warn()


def _layout(sheet: Sheet) -> SheetLayout:
    with sheet.open() as xml:
        return read_layout(xml)


def _fill_merged(grid: Grid, merged: dict[int, list[tuple[range, int]]]) -> Grid:
    """A cell that spans several rows holds for each of them, but is stored only in the first."""
    spanning: dict[int, tuple[Any, int]] = {}
    for number, (place, cells) in enumerate(grid, 1):
        if not spanning and number not in merged:
            yield place, cells
            continue
        spanning = {index: span for index, span in spanning.items() if span[1] >= number}
        row = dict(enumerate(cells))
        if any(cell is not None for cell in cells):
            row |= {index: value for index, (value, _) in spanning.items()}
        spanning |= {span.start: (row.get(span.start), bottom) for span, bottom in merged.get(number, ())}
        yield place, [row.get(index) for index in range(max(row, default=-1) + 1)]


def _value(cell: Cell, sheet: Sheet) -> Any:
    value, kind, code = cell
    if isinstance(value, str):
        if "_x" in value:
            value = _ESCAPE.sub(lambda match: bytes.fromhex("".join(match.groups(""))).decode("utf-16-be"), value)
        if code == "General":
            return value
        if is_hidden(Formatted(value, code)):
            return Formatted(value, code)
        has_affix = '"' in code or "\\" in code
        return cell_text(Formatted(value, code)) if has_affix and value.strip() and kind != "e" else value
    # openpyxl takes the letters before a quoted semicolon for a date's.
    if ";" in code and kind == "d" and not any("t" in section.shape for section in parse(code)):
        return Formatted(to_excel(value, sheet.epoch), code)
    return value if code == "General" else Formatted(value, code)
