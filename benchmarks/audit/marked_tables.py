"""Reads the invented tables in tables/, which a model wrote and labelled.

In a text, `{right|wrong|kind}` marks a place for an error. A row's `swap` places change together, and any other alone.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.audit.planting import Planted, edited
from dsg.data import Example, read_examples

_MARK = re.compile(r"\{([^{|}]*)\|([^{|}]*)\|(\w+)\}")
_KINDS = {"swap": "swapped fields", "flip": "flipped yes/no"}


class MarkedRow(NamedTuple):
    """A faithful pair, and the same with each of its errors, by kind."""

    clean: Example
    errors: list[tuple[str, Planted]]


def marked_rows(part: str) -> list[MarkedRow]:
    """The rows of every table in `development` or `held_out`."""
    paths = sorted((Path(__file__).parents[1] / "tables" / part).glob("*.tsv"))
    return [_unmarked(example) for path in paths for example in read_examples(path)]


def _unmarked(example: Example) -> MarkedRow:
    clean = replace(example, texts=(_MARK.sub(r"\1", example.texts[0]),))
    groups: dict[tuple[str, int], list[tuple[int, int, str]]] = {}
    shift = 0
    for mark in _MARK.finditer(example.texts[0]):
        (right, wrong, kind), start = mark.groups(), mark.start() - shift
        groups.setdefault((kind, 0 if kind == "swap" else start), []).append((start, start + len(right), wrong))
        shift += len(mark[0]) - len(right)
    return MarkedRow(clean, [(_KINDS.get(kind, kind), edited(clean, edits)) for (kind, _), edits in groups.items()])
