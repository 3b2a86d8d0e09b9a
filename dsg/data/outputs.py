"""A system's outputs, one for each input."""

import re
from collections.abc import Collection, Iterable

from dsg.data.cells import cell_text, excerpt
from dsg.data.columns import Columns, fold
from dsg.data.formats import Format, declared_format, open_table
from dsg.data.streams import open_stream
from dsg.data.tables.names import GENERATED, PREFIX
from dsg.data.tables.roles import list_names
from dsg.data.tables.table import Table
from dsg.errors import DSGError
from dsg.files import StrPath

_TABLES = (Format.JSON, Format.DELIMITED, Format.WORKBOOK, Format.PARQUET)
_JSON_LINE = re.compile(rb'\{\s*"[^"]*"\s*:')
_LOG_LINE = re.compile(r"([STHDP])-(\d{1,9})\t(.*)")
_HYPOTHESIS = re.compile(r"(-?(?:\d+\.?\d*(?:e[-+]?\d+)?|inf)|nan)(?:\t(.*))?")


def read_outputs(path: StrPath, counts: Collection[int] = ()) -> list[str]:
    """Read plain lines, a `fairseq-generate` log, or the JSON lines or table that `dsg generate` wrote.

    A blank line is an empty output, unless it ends the file and is beyond one of the `counts` that are expected.
    """
    with open_stream(path) as stream:
        kind = declared_format(stream) or (Format.JSON if _JSON_LINE.match(stream.head) else None)
        if kind in _TABLES:
            with open_table(stream, kind, Columns(text=GENERATED)) as table:
                return _table_outputs(table, kind is Format.JSON)
        lines = list(stream.lines())
    return _log_outputs(lines, stream.name) or _without_padding(lines, counts)


def _without_padding(lines: list[str], counts: Collection[int]) -> list[str]:
    if not counts or len(lines) in counts:
        return lines
    filled = next((number for number in range(len(lines), 0, -1) if lines[number - 1].strip()), 0)
    return lines[: min((count for count in counts if filled <= count <= len(lines)), default=filled)]


def _table_outputs(table: Table, is_json: bool) -> list[str]:
    if not table.sample:
        return []
    # The newest of our columns is the last. A table's `text` is the reference, unless there is no data beside it.
    keys = [key for key in table.header if re.fullmatch(f"({fold(PREFIX)} )*{GENERATED}", fold(key))]
    if not keys and (is_json or {fold(key) for key in table.header} <= {"id", "text"}):
        keys = [key for key in table.header if fold(key) == "text"]
    if not keys:
        raise DSGError(
            f"{table.name} has no `{'text' if is_json else GENERATED}` to take the outputs from, "
            f"only {list_names(table.header)}. Give the outputs that name, or save them one a line in a .txt file."
        )
    outputs = []
    for place, row in table.rows:
        output = row.get(keys[-1])
        if (is_json and keys[-1] not in row) or isinstance(output, list | dict):
            raise DSGError(f"{place}: {excerpt(dict(row))} needs one string in `{keys[-1]}`.")
        outputs.append(cell_text(output))
    return outputs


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
