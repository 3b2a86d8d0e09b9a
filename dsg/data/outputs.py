"""A system's outputs, one for each input."""

import logging
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from dsg.data.cells import cell_text, excerpt
from dsg.data.columns import Columns, fold
from dsg.data.example import Example
from dsg.data.formats import Format, declared_format, open_table
from dsg.data.matching import match_rows
from dsg.data.streams import open_stream, source_name
from dsg.data.tables.names import GENERATED, PREFIX
from dsg.data.tables.roles import list_names
from dsg.data.tables.table import Table
from dsg.errors import DSGError
from dsg.files import StrPath

logger = logging.getLogger(__name__)

_TABLES = (Format.JSON, Format.DELIMITED, Format.WORKBOOK, Format.PARQUET)
_JSON_LINE = re.compile(rb'\{\s*"[^"]*"\s*:')
_LOG_LINE = re.compile(r"([STHDP])-(\d{1,9})\t(.*)")
_HYPOTHESIS = re.compile(r"(-?(?:\d+\.?\d*(?:e[-+]?\d+)?|inf)|nan)(?:\t(.*))?")


class _Outputs(NamedTuple):
    """Texts in the file's order. `rows` are the rows that hold them, by folded names, if the file is a table."""

    texts: list[str]
    rows: Sequence[Mapping[str, Any]] = ()


def read_outputs(path: StrPath, counts: Collection[int] = ()) -> list[str]:
    """Read plain lines, a `fairseq-generate` log, or the JSON lines or table that `dsg generate` wrote.

    A blank line is an empty output, unless it ends the file and is beyond one of the `counts` that are expected.
    """
    return _read(path, counts).texts


def read_outputs_for(path: StrPath, choices: Mapping[int, Sequence[Example]]) -> list[str]:
    """A file's outputs in the order of the rows that they are for. `choices` has those rows, by their number.

    If no choice has as many rows as there are outputs, these come in the file's order, for the caller to refuse.
    """
    texts, rows = _read(path, choices)
    if not rows or len(texts) not in choices:
        return texts
    order = match_rows(choices[len(texts)], rows, source_name(path), is_part=len(texts) < max(choices))
    return [texts[index] for index in order]


def outputs_for(outputs: StrPath | Iterable[str], examples: Sequence[Example]) -> list[str]:
    """A system's texts, one for each example and in their order, from a file or as given."""
    if isinstance(outputs, str | os.PathLike):
        texts, name = read_outputs_for(outputs, {len(examples): examples}), f" in {outputs}"
    else:
        texts, name = [cell_text(output) for output in outputs], ""
    if len(texts) != len(examples):
        raise DSGError(
            f"There are {len(texts):,} outputs{name} for {len(examples):,} rows of data. "
            "Give one output for each row, in order; an empty line stands for a missing one."
        )
    if empty := sum(not text.strip() for text in texts):
        logger.warning("warning: %s of the %s outputs%s are empty.", f"{empty:,}", f"{len(texts):,}", name)
    return texts


def _read(path: StrPath, counts: Collection[int]) -> _Outputs:
    with open_stream(path) as stream:
        kind = declared_format(stream) or (Format.JSON if _JSON_LINE.match(stream.head) else None)
        if kind in _TABLES:
            with open_table(stream, kind, Columns(text=GENERATED)) as table:
                return _table_outputs(table, kind is Format.JSON)
        lines = list(stream.lines())
    return _Outputs(_log_outputs(lines, stream.name) or _without_padding(lines, counts))


def _without_padding(lines: list[str], counts: Collection[int]) -> list[str]:
    if not counts or len(lines) in counts:
        return lines
    filled = next((number for number in range(len(lines), 0, -1) if lines[number - 1].strip()), 0)
    return lines[: min((count for count in counts if filled <= count <= len(lines)), default=filled)]


def _table_outputs(table: Table, is_json: bool) -> _Outputs:
    if not table.sample:
        return _Outputs([])
    # The newest of our columns is the last. A table's `text` is the reference, unless there is no data beside it.
    keys = [key for key in table.header if re.fullmatch(f"({fold(PREFIX)} )*{GENERATED}", fold(key))]
    if not keys and (is_json or {fold(key) for key in table.header} <= {"id", "text"}):
        keys = [key for key in table.header if fold(key) == "text"]
    if not keys:
        raise DSGError(
            f"{table.name} has no `{'text' if is_json else GENERATED}` to take the outputs from, "
            f"only {list_names(table.header)}. Give the outputs that name, or save them one a line in a .txt file."
        )
    outputs, rows = [], []
    for place, row in table.rows:
        output = row.get(keys[-1])
        if (is_json and keys[-1] not in row) or isinstance(output, list | dict):
            raise DSGError(f"{place}: {excerpt(dict(row))} needs one string in `{keys[-1]}`.")
        # A row that was hidden in the data got no output. One that a filter has hidden since then has one.
        if place not in table.hidden_places or cell_text(output):
            outputs.append(cell_text(output))
            rows.append({fold(key): cell for key, cell in row.items() if key != keys[-1]})
    return _Outputs(outputs, rows)


def _log_outputs(lines: Iterable[str], name: str) -> list[str]:
    """The best hypothesis for each id: detokenised (D) where the log has that, otherwise H. Empty if it is no log."""
    best: dict[str, dict[int, tuple[float, str]]] = {"D": {}, "H": {}}
    last = 0
    for line in filter(None, map(_LOG_LINE.fullmatch, lines)):
        kind, number = line[1], int(line[2])
        last = max(last, number)
        if kind in best and (hypothesis := _HYPOTHESIS.fullmatch(line[3])):
            score = float(hypothesis[1])
            if number not in best[kind] or score > best[kind][number][0]:
                best[kind][number] = score, hypothesis[2] or ""
    found = best["D"] or best["H"]
    if found and len(found) <= last:
        first = next(number for number in range(last + 1) if number not in found)
        raise DSGError(
            f"{name} lacks the outputs for {last + 1 - len(found):,} of the ids 0 to {last}, first for {first}. "
            "fairseq-generate was stopped, skipped long inputs or wrote one shard: run it again on all the data."
        )
    return [found[number][1] for number in sorted(found)]
