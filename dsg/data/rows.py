"""Gives users their own rows back, with our columns added."""

import pickle
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any

from dsg.data.cells import is_hidden, json_text
from dsg.data.example import Example
from dsg.data.nested.record import DATA
from dsg.data.records import with_ignored
from dsg.data.streams import plain_name
from dsg.data.tables.delimited import write_delimited
from dsg.data.tables.facts import Layout, Row
from dsg.data.tables.names import CHOICE, MARKED, PREFIX
from dsg.data.tables.table import HiddenRow, Sheet, Style
from dsg.errors import DSGError
from dsg.files import StrPath, scratch_file


def is_table_path(path: StrPath) -> bool:
    """Whether `write_rows` can write this kind of file."""
    return plain_name(path).suffix.lower() in (".csv", ".tsv") or str(path).lower().endswith(".xlsx")


def write_rows(
    path: StrPath,
    examples: Iterable[Example],
    added: Iterable[Mapping[str, Any]],
    sheets: Iterable[Sheet] = (),
    *,
    only_used: bool = False,
) -> int:
    """Write each example's row as typed, then its dict of `added` columns; return the number of examples.

    Examples that came from no table get `id`, `triples` and `text`, and nested ones their other keys too. An added
    `id` is left out, lists are written as JSON, and an added name that the table has already gets `dsg_` before it.
    A workbook gets `sheets` after that of the rows. The file appears only when it is whole.

    Hidden rows and columns stay hidden in a workbook, and are left out of CSV unless the user named them.
    With `only_used`, as for training data, nothing that is hidden, private or ignored is written.
    """
    if not is_table_path(path):
        raise DSGError(f"{path}: rows can be written as .csv, .tsv or .xlsx. Choose one of these suffixes.")
    can_hide = plain_name(path).suffix.lower() == ".xlsx"
    header: dict[str, str] = {}
    ours: dict[str, None] = {}
    layouts: dict[int, Layout] = {}
    count = 0
    # The header comes first in the file, but any row may bring a new column.
    with scratch_file(path) as spool:
        for example, more in zip(examples, added, strict=True):
            if isinstance(row := example.extra, Row):
                layouts[id(row.layout)] = row.layout
                typed, cells = _own_row(row, only_used, can_hide)
                header |= typed
            else:
                cells = _cells(example if only_used else with_ignored(example))
                header |= {key: key for key in cells}
            ours |= dict.fromkeys(key for key in more if key != "id")
            pickle.dump((row.number if isinstance(row, Row) else 0, cells, dict(more)), spool)
            count += 1
        hidden = {key for layout in layouts.values() for key in layout.hidden_columns}
        last = next(reversed(layouts.values()), None)
        hidden_rows = deque(last.hidden_rows if last and len(layouts) == 1 and can_hide and not only_used else ())

        def rows() -> Iterator[list[Any]]:
            yield [*header.values(), *(_free_name(key, header) for key in ours)]
            for number, cells, more in _unspool(spool, count):
                while hidden_rows and hidden_rows[0][0] < number:
                    yield HiddenRow(map(hidden_rows.popleft()[1].get, header))
                yield [*map(cells.get, header), *map(more.get, ours)]
            yield from (HiddenRow(map(cells.get, header)) for _, cells in hidden_rows)

        hidden_columns = [index for index, key in enumerate(header) if key in hidden]
        write_table(path, rows(), last.style if last else None, sheets, hidden_columns)
    return count


def _own_row(row: Row, only_used: bool, can_hide: bool) -> tuple[Mapping[str, str], Mapping[str, Any]]:
    """The part of a table's header that is written, and the row's cells."""
    header, roles = row.layout.header, row.layout.roles
    if not only_used:
        dropped = set() if can_hide else row.layout.hidden_columns.intersection(roles.withheld)
        return {key: name for key, name in header.items() if key not in dropped} if dropped else header, row.cells
    dropped = {*roles.withheld, *roles.ignored} - {MARKED}
    cells = {key: cell for key, cell in row.cells.items() if key not in dropped and not is_hidden(cell)}
    # A column that the user ignored by name stays, empty, so that the same flags read the export.
    return {key: name for key, name in header.items() if key not in dropped - roles.refused}, cells | row.redacted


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
    path: StrPath,
    rows: Iterable[Sequence[Any]],
    style: Style | None = None,
    sheets: Iterable[Sheet] = (),
    hidden_columns: Iterable[int] = (),
) -> None:
    """Write plain rows, the header first, as .csv, .tsv or .xlsx."""
    style = style or Style()
    suffix = plain_name(path).suffix.lower()
    if suffix == ".xlsx":
        from dsg.data.tables.workbook_writer import write_workbook  # openpyxl is slow to import.

        write_workbook(path, rows, sheets, hidden_columns)
    else:
        # Where a spreadsheet saves semicolons, it also expects them.
        delimiter = "\t" if suffix == ".tsv" else ";" if style.delimiter == ";" else ","
        write_delimited(path, rows, style._replace(delimiter=delimiter))
