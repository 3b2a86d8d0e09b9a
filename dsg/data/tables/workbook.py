"""Reads Excel workbooks."""

import logging
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import to_excel
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from dsg.data.cells import Formatted, cell_text, is_hidden
from dsg.data.columns import Columns, fold
from dsg.data.number_formats.sections import parse
from dsg.data.places import Oddities
from dsg.data.streams import Stream
from dsg.data.tables.names import REVIEW_SHEET
from dsg.data.tables.sheet_layout import SheetLayout, read_layout
from dsg.data.tables.table import SAMPLE_ROWS, Grid, Table, table_of_grid
from dsg.errors import DSGError
from dsg.files import printable

logger = logging.getLogger(__name__)

# openpyxl's copies of two built-in formats lack their separators.
_MENDED_FORMATS = {BUILTIN_FORMATS[44]: BUILTIN_FORMATS[44].replace(")_(", ");_("), BUILTIN_FORMATS[47]: "mm:ss.0"}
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
            with zipfile.ZipFile(file) as archive:
                stream.check_unpacked(sum(member.file_size for member in archive.infolist()))
            sheet = _choose_sheet(_load(file, results=False), stream.name, columns.sheet)
            merged, hidden_rows, hidden_columns = _layout(sheet)
        grid = _fill_merged(_grid(file, sheet, stream.name), merged)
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
        with zipfile.ZipFile(file) as archive:
            stream.check_unpacked(sum(member.file_size for member in archive.infolist()))
        return list(_load(file, results=False).sheetnames)


@contextmanager
def open_sheets(stream: Stream) -> Iterator[Iterator[tuple[str, Grid]]]:
    """Each sheet's title and all its cells, whether they are hidden or not."""
    with stream.seekable() as file:
        with _reading(stream.name):
            with zipfile.ZipFile(file) as archive:
                stream.check_unpacked(sum(member.file_size for member in archive.infolist()))
            sheets = _load(file, results=False).worksheets

        def grid(sheet: Any) -> Grid:
            with _reading(stream.name):
                yield from _fill_merged(_grid(file, sheet, stream.name), _layout(sheet).merged)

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


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        """openpyxl's own drops each `x005F_`, after which text cannot be told from an escape."""
        if part := self.package.find(SHARED_STRINGS):
            with self.archive.open(part.PartName[1:]) as xml:
                for _, node in iterparse(xml):
                    if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                        self.shared_strings.append(Text.from_tree(node).content)
                        node.clear()


def _load(file: IO[bytes], results: bool) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They concern styles and drawings.
        reader = _Reader(file, read_only=True, data_only=results, keep_links=False)
        reader.read()
    for sheet in reader.wb.worksheets:
        sheet.reset_dimensions()  # Some programs record too small a size, which would cut the table.
    return reader.wb


def _choose_sheet(book: Any, name: str, wanted: str | None) -> Any:
    if wanted is not None:
        for sheet in book.worksheets:
            if fold(sheet.title) == fold(wanted):
                return sheet
        raise DSGError(f"{name} has no sheet {wanted!r}. Its sheets are: {printable(', '.join(book.sheetnames))}.")
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if hidden := printable(", ".join(sheet.title for sheet in book.worksheets if sheet not in visible)):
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


def _width(sheet: Any) -> int:
    rows = islice(sheet.iter_rows(values_only=True), SAMPLE_ROWS)
    return max((sum(value is not None for value in row) for row in rows), default=0)


def _grid(file: IO[bytes], sheet: Any, name: str) -> Grid:
    oddities = Oddities()
    results = None
    with _reading(name):
        for number, row in enumerate(sheet.iter_rows(), 1):
            place = _place(name, number)
            # Formulas and their results take a pass each, so the second starts only at the first formula.
            if results is None and any(cell.data_type == "f" for cell in row):
                results = _load(file, results=True)[sheet.title].iter_rows(min_row=number)
            values = []
            for cell, result in zip(row, row if results is None else next(results), strict=True):
                if cell.data_type == "f" and result.value is None and result.data_type == "n":
                    oddities.add(place, "a formula has no saved result and is read as text. Open and save the file.")
                    values.append(getattr(cell.value, "text", cell.value))
                else:
                    values.append(value := _value(result))
                    if is_hidden(value):
                        oddities.add(place, "a cell that its format hides is left out. Change the format to use it.")
            yield place, values
    oddities.warn()


def _layout(sheet: Any) -> SheetLayout:
    with sheet._get_source() as xml:
        return read_layout(xml)


def _fill_merged(grid: Grid, merged: dict[int, list[tuple[range, int]]]) -> Grid:
    """A cell that spans several rows holds for each of them, but is stored only in the first."""
    spanning: dict[int, tuple[Any, int]] = {}
    for number, (place, cells) in enumerate(grid, 1):
        spanning = {index: span for index, span in spanning.items() if span[1] >= number}
        row = dict(enumerate(cells))
        if any(cell is not None for cell in cells):
            row |= {index: value for index, (value, _) in spanning.items()}
        spanning |= {span.start: (row.get(span.start), bottom) for span, bottom in merged.get(number, ())}
        yield place, [row.get(index) for index in range(max(row, default=-1) + 1)]


def _value(cell: Any) -> Any:
    if cell.value is None:
        return None
    code = _MENDED_FORMATS.get(cell.number_format, cell.number_format)
    if isinstance(cell.value, str):
        text = _ESCAPE.sub(lambda match: bytes.fromhex("".join(match.groups(""))).decode("utf-16-be"), cell.value)
        if is_hidden(Formatted(text, code)):
            return Formatted(text, code)
        has_affix = '"' in code or "\\" in code
        return cell_text(Formatted(text, code)) if has_affix and text.strip() and cell.data_type != "e" else text
    # openpyxl takes the letters before a quoted semicolon for a date's.
    if ";" in code and cell.data_type == "d" and not any("t" in section.shape for section in parse(code)):
        return Formatted(to_excel(cell.value, cell.parent.parent.epoch), code)
    return cell.value if code == "General" else Formatted(cell.value, code)
