"""The record: an example as one JSON object."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from dsg.data.cells import cell_text, excerpt, plain
from dsg.data.columns import Columns, fold
from dsg.data.example import Example
from dsg.data.triples import to_triples
from dsg.errors import DSGError
from dsg.files import StrPath, atomic_text

KEYS = frozenset({"id", "triples", "text", "texts", "labels", "root", "topics"})


def from_record(record: Mapping[str, Any], default_id: str, columns: Columns | None = None) -> Example:
    """Build an example from a decoded record. `columns` may name other keys for the text and the id."""
    own: dict[str, Any] = {}
    extra: dict[str, Any] = {}
    for key, value in record.items():
        name = key if key in KEYS else fold(str(key))
        if name in KEYS and (name == key or name not in record):
            own[name] = value
        else:
            extra[key] = value
    if "triples" not in own and "labels" not in own:
        raise DSGError(f"this record has no `triples`, only {excerpt(list(record))}. Add the key; [] stands for none.")
    texts = to_texts(own.get("texts")) or to_texts(own.get("text"))
    if columns and columns.text:
        texts = to_texts(_named(record, columns.text))
    identifier = _named(record, columns.id) if columns and columns.id else own.get("id")
    return Example(
        id=cell_text(identifier) or default_id,
        triples=to_triples(own.get("triples")),
        texts=texts,
        labels={str(key): cell_text(text) for key, text in _typed(own, "labels", dict).items() if text is not None},
        root=cell_text(own.get("root")) or None,
        topics=tuple(map(cell_text, _typed(own, "topics", list))),
        extra=extra,
    )


def to_texts(value: Any) -> tuple[str, ...]:
    """One text or a list of them, exactly as given. Blank ones are no texts."""
    if isinstance(value, str):
        return (value,) if value.strip() else ()
    value = plain(value)
    values = value if isinstance(value, list) else [value]
    if any(isinstance(plain(text), list | dict) for text in values):
        raise DSGError(f"the text is {excerpt(value)}. Give a string or a list of strings.")
    return tuple(text for text in map(cell_text, values) if text.strip())


def _named(record: Mapping[str, Any], name: str) -> Any:
    return record.get(name, next((value for key, value in record.items() if fold(str(key)) == fold(name)), None))


def _typed(own: Mapping[str, Any], key: str, kind: type) -> Any:
    value = plain(own.get(key))
    if value is not None and not isinstance(value, kind):
        raise DSGError(f"`{key}` is {excerpt(value)}. Give {'an object' if kind is dict else 'a list'}.")
    return value or kind()


def to_record(example: Example) -> dict[str, Any]:
    """The JSON object for an example."""
    record: dict[str, Any] = {"id": example.id, "triples": [list(triple) for triple in example.triples]}
    if len(example.texts) == 1:
        record["text"] = example.texts[0]
    elif example.texts:
        record["texts"] = list(example.texts)
    optional = {"labels": dict(example.labels), "root": example.root, "topics": list(example.topics)}
    record |= {key: value for key, value in optional.items() if value}
    return record | {key: value for key, value in example.extra.items() if key not in KEYS}


def write_records(examples: Iterable[Example], path: StrPath) -> int:
    """Write examples atomically as JSON lines, and return their number."""
    encoder = json.JSONEncoder(ensure_ascii=False, default=_encodable)
    count = 0
    with atomic_text(path) as file:
        for example in examples:
            file.write(encoder.encode(to_record(example)) + "\n")
            count += 1
    return count


def _encodable(value: Any) -> Any:
    simple = plain(value)
    return cell_text(value) if simple is value else simple
