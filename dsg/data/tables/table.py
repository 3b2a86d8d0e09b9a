"""A table of any format."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from dsg.data.cells import cell_text, excerpt
from dsg.data.columns import Columns
from dsg.data.objects import Objects
from dsg.data.places import Oddities
from dsg.data.tables.header import Spans, find_header
from dsg.errors import DSGError

logger = logging.getLogger(__name__)

#: How many rows are looked at to find the separator, the header and the roles.
SAMPLE_ROWS = 200

#: Rows of cells, each with its place in the file.
Grid = Iterator[tuple[str, Sequence[Any]]]


class Style(NamedTuple):
    """How a CSV file was saved, so that the spreadsheet that saved it can open ours."""

    delimiter: str = ","
    has_bom: bool = False


class Sheet(NamedTuple):
    """A further sheet of a workbook, for people to fill in. `choices` are drop-down lists, by the column's index."""

    title: str
    rows: Sequence[Sequence[Any]]
    widths: Sequence[int]
    choices: Mapping[int, Sequence[str]]


@dataclass
class Table:
    """Rows whose keys are those of `header`, which maps each to the name as typed (that may be blank, or repeat)."""

    name: str
    header: dict[str, str]
    sample: list[Mapping[str, Any]]
    rows: Objects
    style: Style = field(default_factory=Style)
    #: The keys of a workbook's hidden columns, and the places of its hidden rows. `visible_rows` leaves those rows out.
    hidden_columns: set[str] = field(default_factory=set)
    hidden_places: set[str] = field(default_factory=set)
    #: The rows that `visible_rows` has left out so far, each with the number of visible rows above it.
    hidden_rows: list[tuple[int, Mapping[str, Any]]] = field(default_factory=list)
    #: By place, the id of a row that has none of its own, where that is not the row's number.
    default_ids: dict[str, str] = field(default_factory=dict)

    def with_default_ids(self) -> Iterator[tuple[str, Mapping[str, Any], str]]:
        """Each row between its place and the id that it gets if it has none."""
        for number, (place, row) in enumerate(self.rows, 1):
            yield place, row, self.default_ids.pop(place, str(number))


class HiddenRow(list[Any]):
    """The cells of a row that a workbook writes as hidden."""


def visible_rows(table: Table) -> Table:
    """The table without its hidden rows. The others keep their numbers as ids, whichever rows a filter hides."""
    if not table.hidden_places:
        return table

    def shown() -> Objects:
        oddities = Oddities()
        for number, (place, row) in enumerate(table.rows, 1):
            if place in table.hidden_places:
                table.hidden_rows.append((number - 1 - len(table.hidden_rows), row))
                oddities.add(place, "the row is hidden or filtered out, and is left out. Unhide it to use it.")
            else:
                table.default_ids[place] = str(number)
                yield place, row
        oddities.warn()

    rows = shown()
    first = list(islice(rows, SAMPLE_ROWS))
    return replace(table, sample=[row for _, row in first], rows=chain(first, rows), hidden_places=set())


def table_of_objects(name: str, objects: Objects) -> Table:
    """A table whose columns are the objects' keys."""
    rows = ((place, {str(key): value for key, value in row.items()}) for place, row in objects)
    first = list(islice(rows, SAMPLE_ROWS))
    header = {key: key for _, row in first for key in row}
    return Table(name, header, [row for _, row in first], chain(first, rows))


def table_of_grid(
    name: str, grid: Grid, columns: Columns, style: Style | None = None, spans: Spans | None = None
) -> Table:
    """Find the header below any title rows, and pass over empty rows. A workbook has no `style`."""
    filled = ((place, cells) for place, cells in grid if any(cell_text(cell).strip() for cell in cells))
    first = list(islice(filled, SAMPLE_ROWS))
    if not first:
        return Table(name, {}, [], iter(()))
    texts = [[cell_text(cell) for cell in cells] for _, cells in first]
    names, start, stop = find_header([place for place, _ in first], texts, columns, spans or {})
    place = first[start][0]
    if start:
        title = excerpt(" ".join(texts[0]).strip())
        logger.info("%s: this is the header; the rows above it, from %s, are passed over (%d)", place, title, start)
    used = max(index for row in texts[start:] for index, text in enumerate(row, 1) if text.strip())
    header = _unique_keys(names[:used] if style else (names + [""] * used)[:used])
    rows = _keyed(chain(first[stop:], filled), list(header), style)
    sample = list(islice(rows, SAMPLE_ROWS))
    return Table(name, header, [row for _, row in sample], chain(sample, rows), style or Style())


def _unique_keys(names: list[str]) -> dict[str, str]:
    header: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        key = " ".join(name.split()) or f"column {number}"
        while key in header:
            key = f"{key} ({number})"
        header[key] = name
    return header


def _keyed(grid: Grid, keys: list[str], style: Style | None) -> Objects:
    oddities = Oddities()
    for place, cells in grid:
        beyond = [cell for cell in cells[len(keys) :] if cell_text(cell).strip()]
        if beyond and style:
            raise DSGError(
                f"{place}: {len(cells)} cells under {len(keys)} column names; {excerpt(beyond[0])} has no column. "
                f"Put double quotes round values that hold {style.delimiter!r}, or name the column."
            )
        if beyond:
            oddities.add(place, "cells to the right of the table are left out. Name their column to keep them.")
        if style and len(cells) < len(keys):
            oddities.add(place, "the row has fewer cells than the header; the last ones are taken as empty.")
        yield place, dict(zip(keys, chain(cells, repeat(None)), strict=False))
    oddities.warn()
