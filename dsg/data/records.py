"""Examples as JSON lines."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from dsg.data.example import Example, Triple
from dsg.errors import DSGError
from dsg.files import StrPath, atomic_text, read_lines

_KEYS = {"id", "triples", "text", "texts", "labels", "root", "topics"}


def from_record(record: Mapping[str, Any], default_id: str) -> Example:
    """Build an example from a decoded record."""
    return Example(
        id=str(record.get("id", default_id)),
        triples=tuple(Triple(*triple) for triple in record["triples"]),
        texts=tuple(record.get("texts") or ([record["text"]] if "text" in record else [])),
        labels=record.get("labels", {}),
        root=record.get("root"),
        topics=tuple(record.get("topics", ())),
        extra={key: value for key, value in record.items() if key not in _KEYS},
    )


def to_record(example: Example) -> dict[str, Any]:
    """The JSON object for an example."""
    record: dict[str, Any] = {"id": example.id, "triples": [list(triple) for triple in example.triples]}
    if len(example.texts) == 1:
        record["text"] = example.texts[0]
    elif example.texts:
        record["texts"] = list(example.texts)
    optional = {"labels": dict(example.labels), "root": example.root, "topics": list(example.topics)}
    return record | {key: value for key, value in optional.items() if value} | dict(example.extra)


def read_records(path: StrPath) -> Iterator[Example]:
    """Stream a JSON-lines file."""
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                yield from_record(json.loads(line), str(number))
            except (ValueError, KeyError, TypeError) as error:
                raise DSGError(f"{path}, line {number}: not a record ({error}).") from error


def write_records(examples: Iterable[Example], path: StrPath) -> int:
    """Write examples atomically and return their number."""
    count = 0
    with atomic_text(path) as file:
        for example in examples:
            file.write(json.dumps(to_record(example), ensure_ascii=False) + "\n")
            count += 1
    return count
