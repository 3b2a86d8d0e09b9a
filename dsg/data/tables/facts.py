"""Turns the rows of a table into examples."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from dsg.data.cells import SPREADSHEET_ERRORS, cell_text
from dsg.data.columns import Columns
from dsg.data.e2e import parse_attributes
from dsg.data.example import Example, Extra, Triple, Unknown
from dsg.data.nested.record import saved_choice
from dsg.data.notation import Notation
from dsg.data.places import Oddities, at
from dsg.data.records import to_texts
from dsg.data.screen import Screen, holds_private
from dsg.data.tables.leaves import Leaf, heads_of, leaves
from dsg.data.tables.names import MARKED
from dsg.data.tables.roles import Roles
from dsg.data.tables.table import Style, Table
from dsg.data.triples import check_count, to_triples

_DATE_NAME = re.compile(r"(?<![a-z])(?:date|released|launched|published|founded|opened|born|died)", re.IGNORECASE)
_DAY_NUMBER = re.compile(r"[2-5]\d{4}")
_TOTALS = frozenset({"total", "totals", "grand total", "subtotal", "sum"})


@dataclass(frozen=True)
class Layout:
    """What the rows of one table share. The last two fields are those of `Table`."""

    header: Mapping[str, str]
    style: Style
    roles: Roles
    hidden_columns: set[str]
    hidden_rows: Sequence[tuple[int, Mapping[str, Any]]]


class Row(Extra):
    """The `extra` of an example from a table, with the whole row as typed at hand."""

    cells: Mapping[str, Any]
    layout: Layout
    #: Its place among the visible rows, from 1.
    number: int
    #: The cells that hold a fact which is left out, each rewritten without it.
    redacted: dict[str, Any]


def columns_of(examples: Iterable[Example]) -> Columns | None:
    """The roles that were chosen when these examples were read, or None for records of triples."""
    first = next(iter(examples), None)
    if first and first.data is not None:
        return saved_choice(first)
    return first.extra.layout.roles.columns() if first and isinstance(first.extra, Row) else None


def table_examples(table: Table, roles: Roles, screen: Screen) -> Iterator[Example]:
    """One example for each row."""
    screen.has_asked = True
    notation = Notation(table.name, table.style.delimiter)
    for example, settled in notation.settle(_examples_as_typed(table, roles, screen)):
        if settled:
            triples = (each._replace(tail=settled.get(index, each.tail)) for index, each in enumerate(example.triples))
            example = replace(example, triples=tuple(triples))
        yield example


def _examples_as_typed(
    table: Table, roles: Roles, screen: Screen
) -> Iterator[tuple[Example, list[tuple[int, str, str]]]]:
    layout = Layout(table.header, table.style, roles, table.hidden_columns, table.hidden_rows)
    oddities = Oddities()
    for number, (place, cells, default_id) in enumerate(table.with_default_ids(), 1):
        for key in [key for key in cells if key not in table.header]:
            table.header[key] = key
            oddities.add(place, f"a key that earlier rows lack is {roles.admit(key, cells[key], screen.columns)}.")
        row = _row(cells, layout, number)
        with at(place):
            found = _to_example(row, screen, default_id)
        for problem in _problems(cells, roles):
            oddities.add(place, problem)
        yield found
    oddities.warn()


def _row(cells: Mapping[str, Any], layout: Layout, number: int) -> Row:
    ignored = {key: cell_text(cells[key]) for key in layout.roles.ignored if _is_carried(key, cells.get(key))}
    row = Row({MARKED: ignored.pop(MARKED)} if MARKED in ignored else {})
    if MARKED in row:
        with suppress(ValueError, RecursionError):
            row[MARKED] = json.loads(row[MARKED])
    row.cells, row.layout, row.number, row.ignored, row.redacted = cells, layout, number, ignored, {}
    return row


def _to_example(row: Row, screen: Screen, default_id: str) -> tuple[Example, list[tuple[int, str, str]]]:
    """The example, and the index, relation and value of each fact that was typed as text."""
    cells, roles = row.cells, row.layout.roles
    subject = _text_of(cells, roles.subject)
    stated = [triple for key in roles.facts if key in roles.triple_lists for triple in _stated(row, key, screen)]
    keys = dict.fromkeys([*(roles.statement or ()), *roles.facts])
    fields = [leaf for key in keys if key not in roles.triple_lists for leaf in _fields(row, key, subject, screen)]
    named = (leaf for leaf in fields if leaf.relation.lower() == "name")
    if roles.attribute_lists and not subject and (name := next(named, None)):
        fields.remove(name)
        subject = name.text
    if roles.subject in cells and not subject:
        fields.insert(0, Leaf((str(roles.subject),), None))
    known = [leaf for leaf in fields if leaf.text]
    heads, links = heads_of(subject, fields)
    placed = list(zip(heads, fields, strict=True))
    triples = (*stated, *(Triple(head, leaf.relation, leaf.text) for head, leaf in placed if leaf.text), *links)
    check_count(len(triples))
    row |= screen.permission(triples)
    example = Example(
        id=_text_of(cells, roles.id) or default_id,
        triples=triples,
        texts=_texts(cells.get(roles.text)) if roles.text else (),
        labels={subject: subject} if subject and not triples else {},
        extra=row,
        unknown=tuple(Unknown(head, leaf.relation) for head, leaf in placed if leaf.relation and not leaf.text),
        subject_field=str(roles.subject) if subject and roles.subject and not stated else "",
    )
    numbered = enumerate(known, len(stated))
    return example, [(index, leaf.relation, leaf.text) for index, leaf in numbered if isinstance(leaf.value, str)]


def _stated(row: Row, key: str, screen: Screen) -> list[Triple]:
    """The triples that a cell lists."""
    triples = to_triples(row.cells.get(key))
    kept = [each for each in triples if screen.admits(each.head, [each.relation], each.tail)]
    if len(kept) < len(triples):
        row.redacted[key] = kept
    return kept


def _fields(row: Row, key: str, subject: str, screen: Screen) -> list[Leaf]:
    """What a cell says about the row's subject."""
    cells, roles = row.cells, row.layout.roles
    relation, tail = roles.statement or (None, None)
    if key == relation or key not in cells:
        return []
    if key == tail:
        found = [Leaf((_text_of(cells, relation),), cells[key])]
    elif key in roles.attribute_lists:
        found = [Leaf((name,), value) for name, value in parse_attributes(cell_text(cells[key]))]
    else:
        found = list(leaves((roles.facts[key],), cells[key]))
    kept = [leaf for leaf in found if screen.admits(subject, leaf.names, leaf.text, roles.facts[key])]
    if len(kept) == len(found):
        return kept
    if key in roles.attribute_lists:
        row.redacted[key] = ", ".join(f"{leaf.relation}[{leaf.text}]" for leaf in kept)
    else:
        inner: dict[str, list[str]] = {}
        for leaf in kept:
            inner.setdefault(" ".join(leaf.names[1:]), []).append(leaf.text)
        row.redacted[key] = inner or None
    return kept


def _text_of(cells: Mapping[str, Any], key: str | None) -> str:
    return cell_text(cells.get(key)).strip() if key else ""


def _is_carried(key: str, value: Any) -> bool:
    """Binary and nested cells, such as pictures, stay out of the records, as does whatever is private."""
    return value is not None and not isinstance(value, bytes | dict) and not holds_private(key, value)


def _texts(value: Any) -> tuple[str, ...]:
    """A cell holds several texts as a JSON list."""
    if isinstance(value, str) and value.startswith('["') and value.endswith('"]'):
        try:
            return to_texts(json.loads(value))
        except (ValueError, RecursionError):
            pass
    return to_texts(value)


def _problems(cells: Mapping[str, Any], roles: Roles) -> Iterator[str]:
    first = next((value for value in cells.values() if isinstance(value, str) and value), "")
    if first.strip(" :").lower() in _TOTALS and not _text_of(cells, roles.text):
        yield "this looks like a row of totals, but is read as an example. Remove it if it is none."
    elif roles.subject and not _text_of(cells, roles.subject):
        yield f"{roles.subject!r} is empty, so the row's facts have no subject. Remove rows of units or notes."
    if any(isinstance(value := cells.get(key), str) and value in SPREADSHEET_ERRORS for key in roles.facts):
        yield "a cell holds a spreadsheet error such as #N/A, and gives no fact."
    for key in roles.facts:
        if isinstance(value := cells.get(key), str) and _DAY_NUMBER.fullmatch(value) and _DATE_NAME.search(key):
            yield f"{key!r} looks like a spreadsheet's day number, but is read as a number. Save it as a date."
