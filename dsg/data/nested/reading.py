"""Reads a file or collection of nested records."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from dsg.data.cells import excerpt, plain
from dsg.data.columns import Columns, fold
from dsg.data.example import Example
from dsg.data.nested.prose import column_of
from dsg.data.nested.record import DATA, Nested, is_nested
from dsg.data.nested.rewriting import Steps, with_values
from dsg.data.nested.selection import find
from dsg.data.nested.tree import Node
from dsg.data.notation import Notation
from dsg.data.places import at
from dsg.data.records import from_nested, from_record
from dsg.data.screen import Screen
from dsg.data.tables.names import CHOICE, MARKED
from dsg.data.tables.roles import choose_subject, choose_text_and_id, list_names
from dsg.data.tables.table import Table, table_of_objects
from dsg.errors import DSGError
from dsg.files import printable

logger = logging.getLogger(__name__)


def learned_as_a_column(columns: Columns) -> bool:
    """Whether the model was trained on a table with the column `data`, and so knows relations such as `data price`."""
    return bool(columns.saved and DATA in (columns.saved.facts or ()))


def holds_nested(table: Table, columns: Columns) -> bool:
    """Whether the rows are nested records. They are a table where the user or the model takes facts from its keys."""
    nested = [row for row in table.sample if is_nested(row)]
    if not nested:
        return False
    if any(fold(key) == "triples" for key in table.header):
        return True
    if any(plain(row.get(DATA)) is not None for row in table.sample if not is_nested(row)):
        return False
    beside = {fold(key) for key in table.header if key not in (DATA, MARKED)}
    inside = {fold(str(key)) for row in nested for key in row[DATA]}
    saved = columns.saved.facts or () if columns.saved else ()
    takes_keys = any(fold(name) in beside - inside for name in (*saved, *(columns.facts or ())))
    return not (takes_keys or learned_as_a_column(columns) or DATA in columns.ignore)


def nested_examples(table: Table, columns: Columns, screen: Screen) -> Iterator[Example]:
    """One example for each record, which may also hold `triples` instead."""
    _check_names(table, columns)
    columns = _with_subject(table, _with_text_and_id(table, columns))
    for (record, example), settled in Notation(table.name).settle(_examples_as_typed(table, columns, screen)):
        if settled:
            example = from_record({**record, DATA: with_values(record[DATA], settled)}, example.id, columns)
        yield example


def _examples_as_typed(
    table: Table, columns: Columns, screen: Screen
) -> Iterator[tuple[tuple[Mapping[str, Any], Example], list[tuple[Steps, str, str]]]]:
    """Each record with its example, and the steps, field and value of each fact that is a string."""
    is_told = False
    for place, record, default_id in table.with_default_ids():
        with at(place):
            if not is_nested(record):
                yield (record, from_record(_with_facts(record), default_id, columns)), []
                continue
            nested = Nested(record, columns)
            example = from_nested(nested, default_id, columns)
        if not is_told:
            logger.info("%s: %s", table.name, _roles(table, nested, example))
            is_told = True
        screen.note_private(column_of(leaf.path) for leaf in nested.private)
        paths = set(example.paths)
        texts = (node for node in nested.tree.walk() if isinstance(node.value, str) and node.path in paths)
        yield (record, example), [(node.path.steps, column_of(node.path), node.text) for node in texts]


def _with_subject(table: Table, columns: Columns) -> Columns:
    """Where each `data` is a flat row without a name, it gets the subject that it would have in a table."""
    if columns.subject or columns.saved or not all(is_nested(row) and CHOICE not in row for row in table.sample):
        return columns
    rows = [row[DATA] for row in table.sample]
    if any(isinstance(plain(value), list | dict) for row in rows for value in row.values()):
        return columns
    with suppress(DSGError):  # A faulty record is refused later, with its place.
        if any(Nested(row, columns).subject() for row in table.sample):
            return columns
    kept = ({key: value for key, value in row.items() if not _is_set_aside(str(key), columns)} for row in rows)
    return replace(columns, subject=choose_subject(table_of_objects(table.name, ((table.name, row) for row in kept))))


def _is_set_aside(key: str, columns: Columns) -> bool:
    return key == columns.text or columns.ignores(key) or columns.ignores(f"{DATA}.{key}")


def _with_text_and_id(table: Table, columns: Columns) -> Columns:
    """Without `text` or `id`, the keys beside `data` get these roles as a table's columns do."""
    keys, saved = set(map(fold, table.header)), columns.saved or Columns()
    has_text = bool(columns.text or saved.text or keys & {"text", "texts"})
    has_id = bool(columns.id or saved.id or "id" in keys)
    beside = replace(table, header={key: key for key in table.header if key not in (DATA, CHOICE)})
    text, identifier = choose_text_and_id(beside, has_text)
    return replace(columns, text=columns.text or text, id=columns.id if has_id else identifier)


def _with_facts(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """A record whose `data` is null has no facts."""
    if is_nested(record) or DATA not in record or any(fold(key) == "triples" for key in record):
        return record
    if plain(record[DATA]) is not None:
        raise DSGError(f"`data` is {excerpt(record[DATA])}. Give an object, as the records before it do.")
    return {"triples": [], **record}


def _check_names(table: Table, columns: Columns) -> None:
    """Each path must be in one of the first records. A wildcard that is to be ignored need not."""
    missing = [name for name in columns.named() if fold(name) not in map(fold, table.header)]
    known: dict[str, None] = {}
    for row in filter(is_nested, table.sample):
        if not missing:
            return
        with at(table.name):
            nested = Nested(row, Columns())
        tree = nested.whole
        # An export lacks the fields that it was written without.
        missing = [name for name in missing if not find(tree, name)[0] and name not in nested.stored.named()]
        known |= {column_of(node.path): None for node in tree.walk() if node.children is None}
    for name in missing:
        if "*" in name and name in columns.ignore:
            logger.warning("warning: %s: %r matches no field of the first records.", table.name, name)
            continue
        close = [path for path in known if fold(path).endswith(f".{fold(name)}")] or get_close_matches(name, known)
        raise DSGError(
            f"{table.name} has no field {name!r}. "
            + (f"Did you mean {close[0]!r}? " if close else "")
            + f"The fields under `data` are: {list_names(known)}."
        )


def _roles(table: Table, first: Nested, example: Example) -> str:
    """As a table's line of roles, for the first record."""
    subject = first.subject()
    text = first.choice.text or next((key for key in table.header if fold(key) in ("text", "texts")), "none")
    used = {
        DATA,
        CHOICE,
        "id",
        "triples",
        "text",
        "texts",
        text,
        first.choice.id,
        subject if isinstance(subject, str) else None,
    }
    parts = {
        "text": text,
        "subject": subject.path if isinstance(subject, Node) else subject or "none (--subject-column chooses)",
        "facts": list_names(first.choice.facts or ()) or "the fields under `data`",
        "prose": _listed(column_of(passage.path) for passage in example.prose),
        "ignored": _listed([*first.choice.ignore, *(key for key in table.header if key not in used)]),
    }
    return printable("; ".join(f"{role}: {names}" for role, names in parts.items() if names))


def _listed(names: Iterable[str]) -> str:
    return list_names(dict.fromkeys(names))
