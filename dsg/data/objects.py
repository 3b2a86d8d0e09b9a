"""The objects of a JSON or JSON-lines file."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

from dsg.data.cells import TypedFloat, excerpt, plain
from dsg.data.columns import fold
from dsg.data.envelopes import keys_of_rows
from dsg.data.limits import MAX_DEPTH, MAX_DOCUMENT, MAX_LINE
from dsg.data.streams import Stream
from dsg.errors import DSGError
from dsg.files import printable

logger = logging.getLogger(__name__)

#: Objects, each with its place in the input.
Objects = Iterator[tuple[str, Mapping[str, Any]]]

_DECODER = json.JSONDecoder(parse_float=TypedFloat, strict=False)
_FILLED = re.compile(r"[^\s\ufeff]")
_SURROGATE = re.compile(r"\\u[dD]")


def read_objects(stream: Stream) -> Objects:
    """Stream JSON lines, or read JSON that spans lines: one value that holds the rows, or one for each."""
    if stream.head.startswith(b"[") or stream.head.split(b"\n")[0].split(b"\r")[0].strip() == b"{":
        yield from _read_document(stream, "")
        return
    lines = stream.lines(ends=True, limit=MAX_DOCUMENT if stream.suffix == ".json" else MAX_LINE)
    filled = ((number, line) for number, line in enumerate(lines, 1) if not line.isspace())
    if (first := next(filled, None)) is None:
        return
    number, line = first
    is_open = line.rstrip().endswith(("[", "{", ",")) and not line.rstrip().endswith("},")
    is_open |= stream.suffix == ".json" and not line.rstrip().endswith("}")
    second = None if is_open else next(filled, None)
    if is_open or (second is None and stream.suffix != ".jsonl"):
        yield from _read_document(stream, "\n" * (number - 1) + line)
    else:
        for number, line in chain([first], [second] if second else [], filled):
            yield as_object(decode_json(line, stream.name, number), f"{stream.name}, line {number}")


def _read_document(stream: Stream, start: str) -> Objects:
    text = start + stream.read(MAX_DOCUMENT + 1)
    if len(text) > MAX_DOCUMENT:
        raise DSGError(
            f"{stream.name} is one JSON value of over {MAX_DOCUMENT:,} characters. Save it as JSON lines, which stream."
        )
    values = _decode_all(text, stream.name, 1)
    first = list(islice(values, 2))
    if len(first) == 1:
        yield from rows_of(first[0][1], stream.name)
        return
    for line, value in chain(first, values):
        place = f"{stream.name}, line {line}"
        yield from rows_of(value, place) if isinstance(value, list) else [as_object(value, place)]


def _decode_all(text: str, name: str, line: int) -> Iterator[tuple[int, Any]]:
    """Values that follow one another, as `jq` prints them, each with the line on which it starts."""
    start = counted = 0
    while found := _FILLED.search(text, start):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        value, start = _decode_at(text, counted, name, line)
        yield line, value


def decode_json(text: str, name: str, line: int) -> Any:
    """The JSON value that starts at a `line` of the input `name`. Numbers keep the spelling that they were given."""
    found = _FILLED.search(text)
    value, end = _decode_at(text, found.start() if found else 0, name, line)
    if more := _FILLED.search(text, end):
        raise _not_json(json.JSONDecodeError("Extra data", text, more.start()), name, line, 0)
    return value


def _decode_at(text: str, start: int, name: str, line: int) -> tuple[Any, int]:
    """The value at `text[start]`, which is on that `line`, and where it ends."""
    too_deep = f"{name}, line {line}: nested over the limit of {MAX_DEPTH} levels. Flatten the data."
    try:
        value, end = _DECODER.raw_decode(text, start)
        if text.count("[", start, end) + text.count("{", start, end) > MAX_DEPTH and _depth(value) > MAX_DEPTH:
            raise DSGError(too_deep)
        if _SURROGATE.search(text, start, end):
            json.dumps(value, ensure_ascii=False).encode()
    except RecursionError as error:
        raise DSGError(too_deep) from error
    except UnicodeEncodeError as error:
        half = error.object[error.start]
        raise DSGError(f"{name}, line {line}: {half!a} is half a character. Remove it or add its pair.") from error
    except json.JSONDecodeError as error:
        raise _not_json(error, name, line, start) from error
    except ValueError as error:
        raise DSGError(f"{name}, line {line}: a number is too long. Put it in quotes.") from error
    return value, end


def _not_json(error: json.JSONDecodeError, name: str, line: int, start: int) -> DSGError:
    text = error.doc.rstrip()
    line += text.count("\n", start, error.pos)
    near = excerpt(text[max(error.pos - 20, 0) : error.pos + 20])
    return DSGError(
        f"{name}, line {line}: not JSON ({error.msg}, near {near}). "
        "Give one whole object a line, or one list of objects."
    )


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, list | dict)]:
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
        depth += 1
    return depth


def as_object(value: Any, place: str) -> tuple[str, Mapping[str, Any]]:
    """Check that a row is an object."""
    if not isinstance(value, Mapping):
        raise DSGError(
            f'{place}: {excerpt(value)} is not an object. Give one like {{"triples": [...], "text": "..."}}.'
        )
    return place, value


def rows_of(value: Any, name: str) -> Objects:
    """The rows in a list of objects, an object round such a list, an object of columns, or one lone row."""
    if isinstance(value, Mapping):
        value = _unwrap({key: plain(item) for key, item in value.items()}, name)
    for number, row in enumerate(value if isinstance(value, list) else [value], 1):
        yield as_object(row, f"{name}, item {number}")


def _unwrap(whole: dict[str, Any], name: str) -> list[Any]:
    if _is_one_record(whole):
        return [whole]
    if lists := [key for key, rows in whole.items() if _starts_with(rows, Mapping)]:
        if not (tables := keys_of_rows(whole, lists)):
            return [whole]
        if len(tables) > 1:
            raise DSGError(f"{name} holds several lists of rows ({', '.join(tables)}). Give one of them.")
        if others := printable(", ".join(str(key) for key in whole if key not in tables)):
            logger.info("%s: the rows are under %r. The keys beside it are passed over: %s", name, tables[0], others)
        return whole[tables[0]]
    if _starts_with(whole.get("columns"), str) and _starts_with(whole.get("data"), list):  # pandas' orient="split"
        if any(not isinstance(row, list) or len(row) != len(whole["columns"]) for row in whole["data"]):
            raise DSGError(f"{name}: a row of `data` does not have one value for each of `columns`.")
        return [dict(zip(map(str, whole["columns"]), row, strict=True)) for row in whole["data"]]
    values = list(whole.values())
    if all(isinstance(value, dict) for value in values):
        # pandas writes {column: {row number: value}}. Otherwise the outer keys are ids.
        indexes = dict.fromkeys(index for value in values for index in value)
        if all(str(index).isdigit() for index in indexes):
            return [{key: column.get(index) for key, column in whole.items()} for index in indexes]
        return [{"id": key, **row} for key, row in whole.items()]
    if all(isinstance(value, list) for value in values):
        if len({len(column) for column in values}) > 1:
            raise DSGError(f"{name} holds columns of different lengths. Give each column one value for each row.")
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    return [whole]


def _is_one_record(whole: Mapping[str, Any]) -> bool:
    """A record's `triples` is a list of triples; a column of that name is a list of such lists.

    A record's `data` is an object; a column of that name, as pandas writes it, has row numbers for keys.
    """
    if any(isinstance(whole.get(key), str) for key in ("eid", "webnlg_id")):  # one of WebNLG's rows on the hub
        return True
    if isinstance(data := whole.get("data"), Mapping):
        is_numbered = data and all(str(key).isdigit() for key in data)
        if not (is_numbered and all(isinstance(value, dict) for value in whole.values())):
            return True
    triples: Any = next((value for key, value in whole.items() if fold(str(key)) == "triples"), None)
    is_column = _starts_with(triples, list) and (not triples[0] or _starts_with(triples[0], list | tuple | Mapping))
    return isinstance(triples, list) and not is_column


def _starts_with(value: Any, kind: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], kind)
