"""Gives users their own rows back, with our columns added."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import IO, Any

from dsg.data.cells import json_text
from dsg.data.example import Example
from dsg.data.nested.record import CHOICE, DATA
from dsg.data.streams import plain_name
from dsg.data.tables.delimited import write_delimited
from dsg.data.tables.facts import Row
from dsg.data.tables.names import PREFIX
from dsg.data.tables.table import Sheet, Style
from dsg.errors import DSGError
from dsg.files import StrPath, scratch_file


def is_table_path(path: StrPath) -> bool:
    """Whether `write_rows` can write this kind of file."""
    return plain_name(path).suffix.lower() in (".csv", ".tsv") or str(path).lower().endswith(".xlsx")


def write_rows(
    path: StrPath, examples: Iterable[Example], added: Iterable[Mapping[str, Any]], sheets: Iterable[Sheet] = ()
) -> int:
    """Write each example's row as typed, then its dict of `added` columns; return the number of rows.

    Examples that came from no table get `id`, `triples` and `text`, and nested ones their other keys too. An added
    `id` is left out, lists are written as JSON, and an added name that the table has already gets `dsg_` before it.
    A workbook gets `sheets` after that of the rows. The file appears only when it is whole.
    """
    if not is_table_path(path):
        raise DSGError(f"{path}: rows can be written as .csv, .tsv or .xlsx. Choose one of these suffixes.")
    header: dict[str, str] = {}
    ours: dict[str, None] = {}
    style, count = Style(), 0
    # The header comes first in the file, but any row may bring a new column.
    with scratch_file(path) as spool:
        for example, more in zip(examples, added, strict=True):
            if isinstance(example.extra, Row):
                cells, style = example.extra.cells, example.extra.layout.style
                header |= example.extra.layout.header
            else:
                cells = _cells(example)
                header |= {key: key for key in cells}
            ours |= dict.fromkeys(key for key in more if key != "id")
            pickle.dump((cells, dict(more)), spool)
            count += 1
        names = [*header.values(), *(_free_name(key, header) for key in ours)]
        rows = ([*map(cells.get, header), *map(more.get, ours)] for cells, more in _unspool(spool, count))
        write_table(path, chain([names], rows), style, sheets)
    return count


def _cells(example: Example) -> dict[str, Any]:
    cells: dict[str, Any] = {"id": example.id, "triples": example.labelled_triples()}
    if example.texts:
        cells["text"] = example.texts[0] if len(example.texts) == 1 else example.texts
    if example.data is None:
        return cells
    return cells | {DATA: json_text(example.data)} | {k: v for k, v in example.extra.items() if k != CHOICE}


def _free_name(name: str, header: Mapping[str, str]) -> str:
    taken = {key.casefold() for key in header}
    while name.casefold() in taken:
        name = PREFIX + name
    return name


def _unspool(spool: IO[bytes], count: int) -> Iterator[Any]:
    spool.seek(0)
    return (pickle.load(spool) for _ in range(count))


def write_table(
    path: StrPath, rows: Iterable[Sequence[Any]], style: Style | None = None, sheets: Iterable[Sheet] = ()
) -> None:
    """Write plain rows, the header first, as .csv, .tsv or .xlsx."""
    style = style or Style()
    suffix = plain_name(path).suffix.lower()
    if suffix == ".xlsx":
        from dsg.data.tables.workbook_writer import write_workbook  # openpyxl is slow to import.

        write_workbook(path, rows, sheets)
    else:
        # Where a spreadsheet saves semicolons, it also expects them.
        delimiter = "\t" if suffix == ".tsv" else ";" if style.delimiter == ";" else ","
        write_delimited(path, rows, style._replace(delimiter=delimiter))
