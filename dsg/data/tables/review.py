"""Reads what a person has typed on an audit's review sheet, so that no command writes over it."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from dsg.data.cells import cell_text
from dsg.data.columns import fold
from dsg.data.streams import open_stream
from dsg.data.tables.names import REVIEW_SHEET
from dsg.errors import DSGError
from dsg.files import StrPath

FORMAT_VERSION = 1
#: The sheet's columns, without the remarks in brackets that some of their headings have.
COLUMNS = ("id", "severity", "words", "problem", "the data says", "sentence", "decision", "kind", "start")
_ONLY_SHOWN = ("severity", "problem")
_HEADER_WITHIN = 20


class ReviewRow(NamedTuple):
    """`cells` has a text for each of `COLUMNS`. `notes` has the filled cells of the reviewer's own columns."""

    place: str
    cells: dict[str, str]
    notes: dict[str, Any]


def read_review(path: StrPath) -> list[ReviewRow]:
    """The rows with a decision or a note, and those that were added. Rows that a filter hides count too.

    A path that is no workbook, or has no review sheet, gives none.
    """
    if not (os.path.isfile(path) and os.path.getsize(path)):
        return []
    from dsg.data.tables.workbook import open_sheets  # openpyxl is slow to import.

    found = []
    with open_stream(path) as stream, open_sheets(stream) as sheets:
        for title, grid in sheets:
            is_ours = fold(title) == fold(REVIEW_SHEET)
            above: list[tuple[str, Sequence[Any]]] = []
            for place, cells in grid:
                if {"id", "words", "sentence", "the data says"} <= set(map(_name, cells)):
                    found += typed_rows(f"{stream.name}, sheet {title!r}", cells, [*above, *grid])
                    break
                above.append((place, cells))
                if len(above) > _HEADER_WITHIN and not is_ours:
                    break
            else:
                if is_ours and (filled := [cells for _, cells in above if any(map(cell_text, cells))]):
                    _check_header(stream.name, max(filled, key=lambda cells: len({*COLUMNS} & {*map(_name, cells)})))
    return found


def typed_rows(name: str, header: Sequence[Any], grid: Iterable[tuple[str, Sequence[Any]]]) -> list[ReviewRow]:
    """The rows of a review sheet, or of a table saved from it, on which a person has worked."""
    _check_header(name, header)
    names = [_name(cell) for cell in header]
    ours = {names.index(column): column for column in COLUMNS if column in names}
    headings, seen = {}, Counter[str]()
    for at, cell in enumerate(header):
        if at not in ours and (heading := cell_text(cell).strip()):
            seen[heading] += 1
            headings[at] = heading if seen[heading] == 1 else f"{heading} ({seen[heading]})"
    rows = []
    for place, values in grid:
        filled = {at: value for at, value in enumerate(values) if cell_text(value).strip()}
        cells = dict.fromkeys(COLUMNS, "") | {ours[at]: cell_text(filled[at]).strip() for at in filled if at in ours}
        notes = {headings.get(at, f"column {at + 1}"): value for at, value in filled.items() if at not in ours}
        # The audit gives each of its own rows a kind.
        if cells["decision"] or notes or (filled and not cells["kind"]):
            rows.append(ReviewRow(place, cells, notes))
    return rows


def earlier_review(output: StrPath) -> list[ReviewRow]:
    """What a reviewer has typed in the workbook that `output` would replace. One that cannot be read is refused."""
    try:
        return read_review(output) if os.fspath(output).lower().endswith((".xlsx", ".xlsm")) else []
    except DSGError as error:
        raise DSGError(
            f"{output} may hold a reviewer's decisions, and they cannot be read, so it is not replaced. "
            f"Choose another output path, or mend or remove it. ({error})"
        ) from error


def refuse_reviewed(output: StrPath) -> None:
    """Stop a command from writing over a reviewer's decisions."""
    if earlier_review(output):
        raise DSGError(
            f"{output} holds a reviewer's decisions or notes, which only `dsg audit -o` carries over. "
            "Choose another output path."
        )


def _name(heading: Any) -> str:
    return " ".join(cell_text(heading).split()).partition(" (")[0].lower()


def _check_header(name: str, header: Sequence[Any]) -> None:
    headings = {_name(cell): cell_text(cell) for cell in reversed(header)}
    if lost := [column for column in COLUMNS if column not in (*headings, *_ONLY_SHOWN)]:
        raise DSGError(
            f"{name} has no column {lost[0]!r}. Give the workbook that `dsg audit -o FILE.xlsx` "
            f"wrote, with the columns of its sheet {REVIEW_SHEET!r} as they were."
        )
    if (version := re.search(r"\d+", headings["start"])) and int(version[0]) > FORMAT_VERSION:
        raise DSGError(f"{name} has format {version[0]}, and this DSG reads {FORMAT_VERSION}. Upgrade DSG.")
