"""A sheet's merged cells and its hidden rows and columns, which openpyxl's streaming mode does not give."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import IO, NamedTuple

from openpyxl.utils import range_boundaries

from dsg.data.limits import MAX_COLUMNS

_TAG = re.compile(rb"<(?:\w+:)?(row|col|mergeCell)(?=[\s/>])([^<>]*)>")
_ATTRIBUTE = re.compile(rb"""(\w+)\s*=\s*["']([^"']*)""")


class SheetLayout(NamedTuple):
    """Rows are counted from 1, and columns from 0."""

    #: For each row, the merged cells that start in it, as (columns, last row).
    merged: dict[int, list[tuple[range, int]]]
    hidden_rows: set[int]
    hidden_columns: set[int]


def read_layout(xml: IO[bytes]) -> SheetLayout:
    """Scan a sheet's XML."""
    layout, row = SheetLayout(defaultdict(list), set(), set()), 0
    for name, attributes in _tags(xml):
        if name == b"row":
            row = int(float(attributes.get(b"r", row + 1)))
            if _is_hidden(attributes, b"ht"):
                layout.hidden_rows.add(row)
        elif name == b"col" and _is_hidden(attributes, b"width"):
            layout.hidden_columns.update(range(int(attributes[b"min"]) - 1, min(int(attributes[b"max"]), MAX_COLUMNS)))
        elif name == b"mergeCell" and b":" in attributes[b"ref"]:
            left, top, right, bottom = range_boundaries(attributes[b"ref"].decode())
            layout.merged[top].append((range(left - 1, right), bottom))
    return layout


def _tags(xml: IO[bytes]) -> Iterator[tuple[bytes, dict[bytes, bytes]]]:
    cut = b""
    while chunk := xml.read(2**20):
        text = cut + chunk
        yield from ((name, dict(_ATTRIBUTE.findall(attributes))) for name, attributes in _TAG.findall(text))
        last = text[text.rfind(b"<") :]
        cut = b"" if b">" in last else last[: 2**16]


def _is_hidden(attributes: dict[bytes, bytes], size: bytes) -> bool:
    """Dragging a row or a column shut hides it too."""
    return attributes.get(b"hidden") in (b"1", b"true") or float(attributes.get(size) or 1) == 0
