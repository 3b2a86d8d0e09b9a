"""The record: an example as one JSON object."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from dsg.data.cells import cell_text, excerpt, json_text, plain
from dsg.data.columns import Columns, fold
from dsg.data.example import Example, Extra, Unknown
from dsg.data.nested.record import DATA, Nested, is_nested
from dsg.data.tables.names import CHOICE, UNKNOWN
from dsg.data.triples import to_triples
from dsg.errors import DSGError
from dsg.files import StrPath, atomic_text

KEYS = frozenset({"id", "triples", "text", "texts", "labels", "root", "topics", UNKNOWN})
_NESTED_KEYS = frozenset({"id", "triples", "text", "texts", DATA})


def from_record(record: Mapping[str, Any], default_id: str, columns: Columns | None = None) -> Example:
    """Build an example from a decoded record. `columns` may name other keys for the text and the id."""
    if is_nested(record):
        return from_nested(Nested(record, columns or Columns()), default_id, columns or Columns())
    own, extra = _split(record, KEYS)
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
        unknown=tuple(map(_to_unknown, _typed(own, UNKNOWN, list))),
    )


def _to_unknown(item: Any) -> Unknown:
    parts = plain(item)
    if not isinstance(parts, list) or len(parts) != 2:
        raise DSGError(f"`{UNKNOWN}` holds {excerpt(item)}. Give a list of [head, relation].")
    return Unknown(cell_text(parts[0]), cell_text(parts[1]))


def from_nested(nested: Nested, default_id: str, columns: Columns) -> Example:
    """Build an example from a record that holds `data`."""
    own, extra = _split(nested.record, _NESTED_KEYS)
    texts = to_texts(own.get("texts")) or to_texts(own.get("text"))
    identifier = cell_text(own.get("id"))
    # A choice that was stored only fills a gap, since a record is written with its text and id in their own keys.
    if nested.choice.text and (columns.text not in (None, nested.stored.text) or not texts):
        texts = to_texts(nested.value(nested.choice.text))
    if nested.choice.id and (columns.id not in (None, nested.stored.id) or not identifier):
        identifier = cell_text(nested.value(nested.choice.id))
    return nested.example(identifier or default_id, texts, extra)


def _split(record: Mapping[str, Any], keys: frozenset[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Our keys, in any spelling, and the others."""
    own: dict[str, Any] = {}
    extra: dict[str, Any] = {}
    for key, value in record.items():
        name = key if key in keys else fold(str(key))
        if name in keys and (name == key or name not in record):
            own[name] = value
        else:
            extra[key] = value
    return own, extra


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
    """The JSON object for an example. A nested one keeps its `data`, unless its triples have been changed since."""
    texts: dict[str, Any] = {"text": example.texts[0]} if example.texts else {}
    if len(example.texts) > 1:
        texts = {"texts": list(example.texts)}
    if example.data is not None:
        extra = {key: value for key, value in example.extra.items() if key not in _NESTED_KEYS}
        nested = {"id": example.id, DATA: example.data, **texts, **extra}
        again = from_record(nested, example.id)
        if (again.triples, again.data_key(), again.topics) == (example.triples, example.data_key(), example.topics):
            return nested
    record: dict[str, Any] = {"id": example.id, "triples": [list(triple) for triple in example.triples], **texts}
    optional: dict[str, Any] = {"labels": dict(example.labels), "root": example.root, "topics": list(example.topics)}
    optional[UNKNOWN] = [[head, relation] for head, relation, _ in example.unknown]
    record |= {key: value for key, value in optional.items() if value}
    return record | {key: value for key, value in example.extra.items() if key not in KEYS}


def with_ignored(example: Example) -> Example:
    """The example with the fields that were ignored, marked so that they stay ignored when its record is read."""
    if not isinstance(example.extra, Extra) or not (ignored := dict(example.extra.ignored)):
        return example
    data = example.data if example.data is None else ignored.pop(DATA, example.data)
    choice = Columns.from_json(example.extra.get(CHOICE) or {})
    choice = replace(choice, ignore=tuple(dict.fromkeys([*choice.ignore, *ignored])))
    stored = {CHOICE: choice.to_short_json()} if choice != Columns() else {}
    return replace(example, data=data, extra={**example.extra, **ignored, **stored})


def write_records(examples: Iterable[Example], path: StrPath) -> int:
    """Write examples atomically as JSON lines, and return their number."""
    encoder = json.JSONEncoder(ensure_ascii=False, default=_encodable)
    count = 0
    with atomic_text(path) as file:
        for example in examples:
            record = to_record(example)
            file.write((encoder.encode(record) if "triples" in record else json_text(record)) + "\n")
            count += 1
    return count


def _encodable(value: Any) -> Any:
    simple = plain(value)
    return cell_text(value) if simple is value else simple
