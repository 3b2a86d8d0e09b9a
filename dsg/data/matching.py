"""Finds, for each example, its row in a table of outputs, which may have been sorted since it was written."""

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from dsg.data.cells import cell_text, excerpt
from dsg.data.columns import fold
from dsg.data.example import Example
from dsg.data.tables.facts import Row
from dsg.errors import DSGError

logger = logging.getLogger(__name__)

# Parts of a row's key, which is its id, its subject and its facts.
_ALL, _ID, _CELLS, _FIRST_CELL = slice(None), slice(1), slice(1, None), slice(1, 2)


def match_rows(
    examples: Sequence[Example], rows: Sequence[Mapping[str, Any]], name: str, is_part: bool = False
) -> Sequence[int]:
    """The index of each example's row. There are as many `rows`, and their keys are folded.

    Rows are matched by id or, without ids, by the cells that they repeat from the data. Equal ones keep their order.
    `is_part` says that the examples are only some of the data, whose outputs may have been numbered afresh.
    """
    id_key, shared = _shared_keys(examples[0], rows[0])
    ours = [[example.id, *_cells(example, shared)] for example in examples]
    theirs = [[row.get(id_key), *(row.get(fold(key)) for key in shared)] for row in rows]
    has_ids = any(cell_text(cells[0]).strip() for cells in theirs)
    # The most cells first, to tell rows of one id or name apart; then fewer, in case some were edited.
    parts = [_ALL, _ID] if has_ids else []
    if shared and not (has_ids and _id_column(examples[0])):
        parts = [*parts[:1], _CELLS, *parts[1:], _FIRST_CELL]
    for part in parts:
        if order := _order([_key(cells[part]) for cells in ours], [_key(cells[part]) for cells in theirs]):
            return order
    if has_ids:
        return _by_number([example.id for example in examples], [cells[0] for cells in theirs], name, is_part)
    if shared:
        raise _unmatched(name, shared[0], [cells[1] for cells in ours], [cells[1] for cells in theirs])
    return range(len(rows))


def _by_number(ours: Sequence[str], theirs: Sequence[Any], name: str, is_part: bool) -> Sequence[int]:
    """Outputs whose ids are not the data's. Other programs number theirs from 0 or 1, whatever the data has."""
    ids, given = [_key([each]) for each in ours], [_key([each]) for each in theirs]
    numberings = [[_key([number]) for number in range(first, first + len(ids))] for first in (0, 1)]
    is_numbered, is_foreign = ids in numberings, set(ids).isdisjoint(given)
    if is_numbered or is_foreign or is_part:
        for first, numbers in enumerate(numberings):
            if order := _order(numbers, given):
                logger.info("%s: its ids are not those of the data, and are taken for row numbers from %d", name, first)
                return order
    if is_numbered and is_foreign:
        logger.warning("warning: %s has ids that the data lacks, so its outputs are taken in their order.", name)
        return range(len(ids))
    raise _unmatched(name, "id", ours, theirs)


def _id_column(example: Example) -> str | None:
    return example.extra.layout.roles.id if isinstance(example.extra, Row) else None


def _shared_keys(example: Example, row: Mapping[str, Any]) -> tuple[str, list[str]]:
    """The outputs' key for the id, and the data's subject and fact columns that the outputs have too."""
    own = fold(_id_column(example) or "id")
    id_key = own if own in row else "id"
    if not isinstance(example.extra, Row):
        return id_key, []
    roles = example.extra.layout.roles
    return id_key, [key for key in (roles.subject, *roles.facts) if key and fold(key) in row]


def _cells(example: Example, keys: Sequence[str]) -> list[Any]:
    return [example.extra.cells.get(key) if isinstance(example.extra, Row) else None for key in keys]


def _key(cells: Sequence[Any]) -> tuple[str, ...]:
    """A spreadsheet turns `007` into `7`."""
    texts = (cell_text(cell).strip() for cell in cells)
    return tuple(text.lstrip("0") or "0" if text.isdecimal() else text for text in texts)


def _order(wanted: Sequence[Hashable], given: Sequence[Hashable]) -> list[int] | None:
    """Where each wanted key is among the given ones, if they are the same keys."""
    places: dict[Hashable, deque[int]] = defaultdict(deque)
    for index, key in enumerate(given):
        places[key].append(index)
    order = [places[key].popleft() for key in wanted if places[key]]
    return order if len(order) == len(wanted) else None


def _unmatched(name: str, column: str, ours: Sequence[Any], theirs: Sequence[Any]) -> DSGError:
    lacking = Counter(_key([cell]) for cell in ours) - Counter(_key([cell]) for cell in theirs)
    first = next(cell_text(cell) for cell in ours if _key([cell]) in lacking)
    return DSGError(
        f"{name} has no output for {lacking.total():,} of the data's rows, first for the {column} {excerpt(first)}. "
        f"Give the outputs of this data or, to take them in their order, remove their `{column}`."
    )
