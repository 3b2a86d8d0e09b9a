"""Turns the rows of a table into examples."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from dsg.data.cells import cell_text, plain
from dsg.data.columns import Columns
from dsg.data.e2e import parse_attributes
from dsg.data.example import Example, Triple
from dsg.data.nested.record import saved_choice
from dsg.data.places import Oddities, at
from dsg.data.records import to_texts
from dsg.data.tables.names import MARKED
from dsg.data.tables.roles import Roles
from dsg.data.tables.table import Style, Table
from dsg.data.triples import check_count, to_triples

_SPREADSHEET_ERRORS = frozenset({"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"})
_DATE_NAME = re.compile(r"(?<![a-z])(?:date|released|launched|published|founded|opened|born|died)", re.IGNORECASE)
_DAY_NUMBER = re.compile(r"[2-5]\d{4}")
_TOTALS = frozenset({"total", "totals", "grand total", "subtotal", "sum"})


@dataclass(frozen=True)
class Layout:
    """What the rows of one table share."""

    header: Mapping[str, str]
    style: Style
    roles: Roles


class Row(dict[str, Any]):
    """The `extra` of an example from a table: the ignored columns, with the whole row as typed at hand."""

    cells: Mapping[str, Any]
    layout: Layout


def columns_of(examples: Iterable[Example]) -> Columns | None:
    """The roles that were chosen when these examples were read, or None for records of triples."""
    first = next(iter(examples), None)
    if first and first.data is not None:
        return saved_choice(first)
    return first.extra.layout.roles.columns() if first and isinstance(first.extra, Row) else None


def table_examples(table: Table, roles: Roles) -> Iterator[Example]:
    """One example for each row."""
    layout = Layout(table.header, table.style, roles)
    oddities = Oddities()
    for number, (place, cells) in enumerate(table.rows, 1):
        for key in [key for key in cells if key not in table.header]:
            table.header[key] = key
            oddities.add(place, f"a key that earlier rows lack is {roles.admit(key, cells[key])}.")
        with at(place):
            example = _to_example(cells, layout, str(number))
        for problem in _problems(cells, roles):
            oddities.add(place, problem)
        yield example
    oddities.warn()


def _to_example(cells: Mapping[str, Any], layout: Layout, default_id: str) -> Example:
    roles = layout.roles
    subject = _text_of(cells, roles.subject)
    stated: list[Triple] = []
    pairs: list[tuple[str, str]] = []
    for key, relation in roles.facts.items():
        if key in roles.triple_lists:
            stated += to_triples(cells.get(key))
        elif key in roles.attribute_lists:
            pairs += parse_attributes(cell_text(cells.get(key)))
        elif not roles.statement or key not in roles.statement:
            pairs += _pairs(relation, cells.get(key))
    if roles.statement:
        pairs.insert(0, (_text_of(cells, roles.statement[0]), _text_of(cells, roles.statement[1])))
    if roles.attribute_lists and not subject and (name := next((p for p in pairs if p[0].lower() == "name"), None)):
        pairs.remove(name)
        subject = name[1]
    triples = (*stated, *(Triple(subject, relation, value) for relation, value in pairs if value))
    check_count(len(triples))

    row = Row({key: cell_text(cells[key]) for key in roles.ignored if _is_carried(cells.get(key))})
    if MARKED in row:
        with suppress(ValueError, RecursionError):
            row[MARKED] = json.loads(row[MARKED])
    row.cells, row.layout = cells, layout
    return Example(
        id=_text_of(cells, roles.id) or default_id,
        triples=triples,
        texts=_texts(cells.get(roles.text)) if roles.text else (),
        labels={subject: subject} if subject and not triples else {},
        extra=row,
    )


def _text_of(cells: Mapping[str, Any], key: str | None) -> str:
    return cell_text(cells.get(key)).strip() if key else ""


def _is_carried(value: Any) -> bool:
    """Binary and nested cells, such as pictures, stay out of the records."""
    return value is not None and not isinstance(value, bytes | dict)


def _pairs(relation: str, value: Any) -> Iterator[tuple[str, str]]:
    """A list gives a fact for each item, and an object one for each key."""
    value = value if isinstance(value, str) else plain(value)
    if isinstance(value, list):
        for item in value:
            yield from _pairs(relation, item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _pairs(f"{relation} {key}".strip(), item)
    elif (text := cell_text(value).strip()) not in _SPREADSHEET_ERRORS:
        yield relation, text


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
    if any(isinstance(value := cells.get(key), str) and value in _SPREADSHEET_ERRORS for key in roles.facts):
        yield "a cell holds a spreadsheet error such as #N/A, and gives no fact."
    for key in roles.facts:
        if isinstance(value := cells.get(key), str) and _DAY_NUMBER.fullmatch(value) and _DATE_NAME.search(key):
            yield f"{key!r} looks like a spreadsheet's day number, but is read as a number. Save it as a date."
