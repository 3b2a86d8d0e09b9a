"""A workbook's sheets and their cells.

openpyxl reads the workbook's own parts and decodes a cell. Its loop over a sheet is left out: its guard against
XML bombs makes it parse in pure Python, and it takes a pass each for the size, the formulas and their results.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import Element, iterparse
from xml.parsers import expat

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils import coordinate_to_tuple
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

_ROW, _FORMULA, _INLINE, _ITEM, _RUN, _TEXT = (
    f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("row", "f", "is", "si", "r", "t")
)
# openpyxl's copies of two built-in formats lack their separators.
_FORMATS = BUILTIN_FORMATS | {44: BUILTIN_FORMATS[44].replace(")_(", ");_("), 47: "mm:ss.0"}
_CHUNK = 1 << 14


class Cell(NamedTuple):
    """`kind` is openpyxl's letter for a type. It is `f` only for a formula without a saved result, as its text."""

    value: Any = None
    kind: str = "n"
    code: str = "General"


@dataclass(eq=False)
class Sheet:
    title: str
    is_visible: bool
    _part: str
    _reader: Any

    @property
    def epoch(self) -> Any:
        return self._reader.wb.epoch

    def open(self) -> IO[bytes]:
        """Its XML."""
        return self._reader.archive.open(self._part)

    def rows(self) -> Iterator[list[Cell]]:
        """Every row from the first, up to its last cell. The size that the sheet records is too often wrong to use."""
        book, empty, done = self._reader.wb, Cell(), 0
        codes = [_number_format(book, style.numFmtId) for style in book._cell_styles]
        parser = _Parser(
            None, self._reader.shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
        )
        with self.open() as xml:
            for element in _elements(xml, _ROW):
                number, cells = parser.parse_row(element)
                parser.row_dimensions.clear()
                if number > done:
                    yield from ([] for _ in range(done + 1, number))
                    row, done = [empty] * max((cell["column"] for cell in cells), default=0), number
                    for cell in cells:
                        if cell["value"] is not None:
                            row[cell["column"] - 1] = Cell(cell["value"], cell["data_type"], codes[cell["style_id"]])
                    yield row


def read_sheets(file: IO[bytes]) -> list[Sheet]:
    """Those that have cells, and not a chart alone."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They concern styles and drawings.
        reader = ExcelReader(file, read_only=True, keep_links=False)
        reader.read_manifest()
        reader.read_workbook()
        apply_stylesheet(reader.archive, reader.wb)
        parts = [(sheet, link) for sheet, link in reader.parser.find_sheets() if link.target in reader.valid_files]
    if strings := reader.package.find(SHARED_STRINGS):
        with reader.archive.open(strings.PartName[1:]) as xml:
            reader.shared_strings = list(map(_text, _elements(xml, _ITEM)))
    grids = [(sheet, link.target) for sheet, link in parts if "chartsheet" not in link.Type]
    return [Sheet(sheet.name, sheet.state == "visible", part, reader) for sheet, part in grids]


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Element) -> dict[str, Any]:
        if len(element) == 1 and element[0].tag == _INLINE and (place := element.get("r")):
            self.col_counter, style = coordinate_to_tuple(place)[1], int(element.get("s") or 0)
            return {"column": self.col_counter, "value": _text(element[0]), "data_type": "s", "style_id": style}
        cell = super().parse_cell(element)
        cell["style_id"] = cell["style_id"] or 0
        if (formula := element.find(_FORMULA)) is not None:
            is_unsaved = cell["value"] is None and cell["data_type"] == "n"
            if is_unsaved or formula.get("ref"):  # Other cells may share the formula of one that has a range.
                written = self.parse_formula(element)
                cell |= {"value": getattr(written, "text", written), "data_type": "f"} if is_unsaved else {}
        return cell


def _number_format(book: Any, number: int) -> str:
    own = number - BUILTIN_FORMATS_MAX_SIZE
    return book._number_formats[own] if 0 <= own < len(book._number_formats) else _FORMATS.get(number, "General")


def _text(item: Element) -> str:
    """A string with its runs, but not the hints for pronouncing it. Its escapes stay as they are."""
    return (item.findtext(_TEXT) or "") + "".join([run.findtext(_TEXT) or "" for run in item.findall(_RUN)])


def _elements(xml: IO[bytes], tag: str) -> Iterator[Element]:
    """Each is emptied when the next is asked for. A first look, up to the root, refuses any entity."""
    guard, started = expat.ParserCreate(), list[str]()
    guard.EntityDeclHandler, guard.StartElementHandler = _refuse_entity, lambda name, _: started.append(name)
    while not started and (chunk := xml.read(_CHUNK)):
        guard.Parse(chunk)
    xml.seek(0)
    for _, element in iterparse(xml):
        if element.tag == tag:
            yield element
            element.clear()


def _refuse_entity(name: str, *_: object) -> None:
    raise ValueError(f"it declares the XML entity {name}")
