"""The ways in which people write triples down."""

import ast
import json
import re
from typing import Any

from dsg.data.cells import cell_text, excerpt, plain
from dsg.data.example import Triple
from dsg.data.limits import MAX_TRIPLES
from dsg.errors import DSGError

#: Names for the three parts, as keys of an object or as columns of a table.
PART_NAMES = (
    ("head", "relation", "tail"),
    ("subject", "predicate", "object"),
    ("subject", "property", "object"),
    ("subject", "relation", "object"),
)
_BAR = re.compile(r"(?<!\S)\|(?!\S)")


def check_count(count: int) -> None:
    """Refuse more triples than one example may hold. A parser may pass a lower bound, to refuse early."""
    if count > MAX_TRIPLES:
        raise DSGError(f"the example is over the limit of {MAX_TRIPLES:,} triples. Split it.")


def split_triple(text: str) -> Triple:
    """Read `head | relation | tail`. Further bars belong to the tail."""
    parts = _BAR.split(text, maxsplit=2)
    if len(parts) != 3:
        parts = text.split("|")
    if len(parts) != 3:
        raise DSGError(f"{excerpt(text)} is not a triple. Write it as `head | relation | tail`.")
    return Triple(*(part.strip() for part in parts))


def to_triples(value: Any) -> tuple[Triple, ...]:
    """Read a list of triples, or a cell that holds such a list or one `head | relation | tail` a line."""
    value = _parse_cell(value) if isinstance(value, str) else plain(value)
    if value is None:
        return ()
    if not isinstance(value, list):
        raise DSGError(f"the triples are {excerpt(value)}. Give a list of [head, relation, tail].")
    check_count(len(value))
    return tuple(map(_to_triple, value))


def _parse_cell(text: str) -> Any:
    if not text.lstrip().startswith("["):
        return [line for line in text.splitlines() if line.strip()]
    check_count(text.count(",") // 30)
    try:
        try:
            return json.loads(text, parse_float=str)
        except ValueError:
            return ast.literal_eval(text.strip())  # pandas writes lists to CSV as Python does.
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError) as error:
        raise DSGError(f"{excerpt(text)} is not a list of [head, relation, tail]. Write it as JSON.") from error


def _to_triple(item: Any) -> Triple:
    if type(item) is list and len(item) == 3 and type(item[0]) is type(item[1]) is type(item[2]) is str:
        return Triple(item[0].strip(), item[1].strip(), item[2].strip())
    if isinstance(item, str):
        return split_triple(item)
    parts = plain(item)
    if isinstance(parts, dict):
        named = {str(key).lower(): part for key, part in parts.items()}
        parts = next(([named[name] for name in names] for names in PART_NAMES if named.keys() >= set(names)), None)
    if not isinstance(parts, list) or len(parts) != 3 or any(isinstance(plain(part), list | dict) for part in parts):
        raise DSGError(f"{excerpt(item)} is not a triple. Give [head, relation, tail].")
    return Triple(*(cell_text(part).strip() for part in parts))
