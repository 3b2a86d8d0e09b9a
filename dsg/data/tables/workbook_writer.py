"""Writes Excel workbooks."""

import errno
import re
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Any

import openpyxl
from lxml.etree import SerialisationError
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.writer.excel import ExcelWriter

from dsg.data.cells import Formatted, cell_text, excerpt, plain
from dsg.data.tables.table import HiddenRow, Sheet
from dsg.errors import DSGError
from dsg.files import StrPath, atomic_path
from dsg.files.failures import write_error

_MAX_ROWS = 1_048_576
_MAX_CELL = 32_767
_NOT_IN_XML = r"\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff"
# An underscore is escaped too, where it would be read as the start of an escape.
_ESCAPED = re.compile(rf"[{_NOT_IN_XML}]|_(?=x[0-9A-Fa-f]{{4}}[_{_NOT_IN_XML}])")


def write_workbook(
    path: StrPath, rows: Iterable[Sequence[Any]], sheets: Iterable[Sheet] = (), hidden_columns: Iterable[int] = ()
) -> None:
    """Write rows atomically. Numbers and dates keep their types and formats, and text is never a formula."""
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"
    for index in hidden_columns:
        sheet.column_dimensions[get_column_letter(index + 1)].hidden = True
    # `book.save` would leave its archive open when a write fails.
    with (
        atomic_path(path) as temporary,
        temporary.open("wb") as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        try:
            for number, row in enumerate(rows, 1):
                if number > _MAX_ROWS:
                    raise DSGError(f"{path}: a sheet holds only {_MAX_ROWS:,} rows. Write .csv instead.")
                if isinstance(row, HiddenRow):
                    sheet.row_dimensions[number].hidden = True
                sheet.append([_cell(sheet, value, f"{path}, row {number}") for value in row])
            for further in sheets:
                _fill(book.create_sheet(further.title), further, path)
            ExcelWriter(book, archive).save()
        except SerialisationError as error:  # lxml's own word for the system's error, such as IO_ENOSPC.
            raise write_error(getattr(errno, str(error).removeprefix("IO_"), errno.EIO), path) from error
        finally:
            for each in book.worksheets:
                with suppress(Exception):  # It is closed already, or its file has failed.
                    each.close()


def _fill(sheet: Any, content: Sheet, path: StrPath) -> None:
    sheet.freeze_panes, sheet.sheet_properties.tabColor = "A2", "C00000"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(content.widths))}{len(content.rows)}"
    for column, width in enumerate(content.widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    for index, choices in content.choices.items():
        column_range = "{0}2:{0}{1}".format(get_column_letter(index + 1), _MAX_ROWS)
        listed = DataValidation(type="list", formula1=f'"{",".join(choices)}"', allow_blank=True, sqref=column_range)
        sheet.data_validations.append(listed)
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    for number, row in enumerate(content.rows, 1):
        values = (_cell(sheet, value, f"{path}, {content.title}, row {number}") for value in row)
        cells = [value if value is None or isinstance(value, Cell) else WriteOnlyCell(sheet, value) for value in values]
        for cell in filter(None, cells):
            cell.alignment = wrapped
            if number == 1:
                cell.font = bold
        sheet.append(cells)


def _cell(sheet: Any, value: Any, place: str) -> Any:
    if isinstance(value, Formatted):
        cell = _cell(sheet, value.value, place)
        cell = cell if isinstance(cell, Cell) else WriteOnlyCell(sheet, cell)
        cell.number_format = value.number_format
        return cell
    value = plain(value)
    if value is None or value == "":
        return None
    if _fits_a_cell(value):
        return value
    text = _ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", cell_text(value))
    if len(text) > _MAX_CELL:
        raise DSGError(f"{place}: {excerpt(text)} is over a cell's {_MAX_CELL:,} characters. Write .csv instead.")
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"
    return cell


def _fits_a_cell(value: Any) -> bool:
    """Excel keeps 15 digits, and knows no time zones and no day before 1900."""
    if isinstance(value, int | float):
        return abs(value) < 1e15
    if isinstance(value, date) and value.year < 1900:
        return False
    if isinstance(value, datetime | time):
        return value.tzinfo is None
    return isinstance(value, date | timedelta)
