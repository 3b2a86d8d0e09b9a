"""A folder with one table for each text."""

import logging
from collections.abc import Iterator
from pathlib import Path

from dsg.data.cells import cell_text
from dsg.data.columns import Columns
from dsg.data.example import Example, Triple
from dsg.data.formats import declared_format, open_table
from dsg.data.places import at
from dsg.data.records import to_texts
from dsg.data.screen import left_out_message
from dsg.data.streams import files_in, open_stream
from dsg.data.tables.table import visible_rows
from dsg.data.triples import check_count
from dsg.errors import DSGError
from dsg.files import printable

logger = logging.getLogger(__name__)

_SUFFIXES = (".csv", ".tsv", ".xlsx")


def table_files(folder: Path) -> list[tuple[Path, Path, Path]]:
    """Each table with where its text and its title would be, with 2 before 10.

    The text of `X.csv` is `X.txt` and its title `X.title`. Those of `data/X.csv` are `captions/X.txt` and
    `titles/X.txt`, as in Chart2Text. Tables outside `data` count only if one of them has a text.
    """
    if nested := files_in(folder / "data", _SUFFIXES):
        return [(path, folder / f"captions/{path.stem}.txt", folder / f"titles/{path.stem}.txt") for path in nested]
    files = [(path, path.with_suffix(".txt"), path.with_suffix(".title")) for path in files_in(folder, _SUFFIXES)]
    return files if any(text.is_file() for _, text, _ in files) else []


def read_table_folder(folder: Path, columns: Columns) -> Iterator[Example]:
    """One example for each table. A cell gives the triple (first cell of its row, its column's name, the cell)."""
    for path, *companions in table_files(folder):
        text, title = (_read_text(companion, columns.encoding) for companion in companions)
        triples = [Triple("", "title", title)] if title else []
        with open_stream(path, columns.encoding) as stream:
            kind = declared_format(stream)
            if kind is None:
                raise DSGError(f"{path} is no table. Save it as CSV.")
            with open_table(stream, kind, Columns(sheet=columns.sheet)) as table:
                hidden = [key for key in table.header if key in table.hidden_columns and not columns.names(key)]
                if hidden:
                    logger.warning("warning: %s: %s", table.name, left_out_message(hidden, "hidden"))
                for place, row in visible_rows(table).rows:
                    cells = [(key, cell_text(row.get(key)).strip()) for key in table.header if key not in hidden]
                    head = cells.pop(0)[1] if len(cells) > 1 else ""
                    triples += [Triple(head, key, cell) for key, cell in cells if cell]
                    with at(place):
                        check_count(len(triples))
        yield Example(printable(path.stem), tuple(triples), to_texts(text))


def _read_text(path: Path, encoding: str | None) -> str:
    if not path.is_file():
        return ""
    with open_stream(path, encoding) as stream:
        return " ".join(word for line in stream.lines() for word in line.split())
