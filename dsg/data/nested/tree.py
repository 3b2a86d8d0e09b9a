"""A JSON object as a tree of named nodes, in which a list of `{name, value}` objects is an object like any other."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from dsg.data.cells import cell_text, excerpt, plain, value_text
from dsg.data.columns import fold
from dsg.data.example import FieldPath
from dsg.data.limits import MAX_DEPTH, MAX_PATH, MAX_VALUES
from dsg.data.tables.names import SUBJECT
from dsg.errors import DSGError
from dsg.text.camel import split_camel

#: Words for JSON's own structure. A key made of them wraps its content, and says nothing about it.
WRAPPERS = frozenset(
    word + ending
    for word in (
        *("attribute", "attr", "properties", "prop", "field", "value", "param", "spec", "specification", "detail"),
        *("data", "info", "meta", "metadata", "item", "list", "result", "response", "payload"),
    )
    for ending in ("", "s")
)
_FIELD_NAMES = ("name", "key", "label")
_BESIDE_A_VALUE = frozenset({"value", "unit", "units", "id", "type"})


@dataclass
class Node:
    """A leaf has no `children`. A list's members have no `name`."""

    name: str
    path: FieldPath
    value: Any = None
    children: "list[Node] | None" = None
    is_list: bool = False

    @property
    def text(self) -> str:
        """A leaf's value; empty for an unknown one."""
        return value_text(self.value)

    @property
    def is_wrapper(self) -> bool:
        """Whether this is an object whose fields belong to the object round it."""
        return self.children is not None and not self.is_list and WRAPPERS.issuperset(fold(self.name).split())

    def fields(self) -> "Iterator[Node]":
        """An object's children, and then those of its wrappers."""
        children = [] if self.is_list else self.children or []
        yield from (child for child in children if not child.is_wrapper)
        yield from (field for child in children if child.is_wrapper for field in child.fields())

    def walk(self) -> "Iterator[Node]":
        """This node and all below it, in the order of the data."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children or ())


def tree_of(data: Mapping[str, Any]) -> Node:
    """The root, whose path is empty."""
    return _Builder().node("", FieldPath(), data)


@lru_cache(maxsize=4096)
def _words(key: str) -> str:
    """`outdoorSeating` and `outdoor_seating` as two words, while `WiFi` and `pH` stay as they are."""
    if len(key) > 4 and " " not in key and (spaced := split_camel(key, acronyms=True)) != key:
        key = re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower(), spaced)
    return " ".join(key.replace("_", " ").split())


def _below(path: FieldPath, label: str, *steps: Any) -> FieldPath:
    """A path goes on with a label or, failing that, the first step's index."""
    text = f"{path}[{steps[0]}]" if not label else f"{path}.{label}" if path else label
    if len(text) > MAX_PATH:
        raise DSGError(f"the path {excerpt(text)} is over the limit of {MAX_PATH:,} characters. Shorten its keys.")
    return FieldPath(text, (*path.steps, *steps))


def _name_key(item: Any) -> Any:
    """The key that holds a field's name, if `item` is a field."""
    if not isinstance(item, dict):
        return None
    others = [key for key in item if fold(str(key)) not in _BESIDE_A_VALUE]
    is_field = len(others) == 1 and fold(str(others[0])) in _FIELD_NAMES
    return others[0] if is_field and not isinstance(plain(item[others[0]]), list | dict) else None


def _are_fields(items: list[Any]) -> bool:
    return all(map(_name_key, items)) and any(fold(str(key)) == "value" for item in items for key in item)


def _section_keys(item: Any) -> tuple[Any, Any] | None:
    """The keys of a heading and of its fields, if `item` has only these. With a `name`, it is a thing instead."""
    if not isinstance(item, dict) or len(item) != 2:
        return None
    heading, body = sorted(item, key=lambda key: not isinstance(item[key], str))
    if not isinstance(item[heading], str) or not item[heading][:1].isalpha():
        return None
    is_thing = fold(str(heading)) in SUBJECT and fold(str(heading)) != "title"
    fields = plain(item[body])
    has_fields = isinstance(fields, list) and (not fields or _are_fields(list(map(plain, fields))))
    return (heading, body) if has_fields and not is_thing else None


class _Builder:
    def __init__(self) -> None:
        self._count = 0

    def node(self, name: str, path: FieldPath, value: Any) -> Node:
        value = value if isinstance(value, str) else plain(value)
        if not isinstance(value, list | dict):
            return Node(name, path, value)
        self._count += len(value)
        if self._count > MAX_VALUES:
            raise DSGError(f"`data` is over the limit of {MAX_VALUES:,} values. Split it.")
        if len(path.steps) >= MAX_DEPTH:
            raise DSGError(f"`data` is nested over the limit of {MAX_DEPTH} levels. Flatten it.")
        if isinstance(value, dict):
            return Node(name, path, children=[self._keyed(path, key, item) for key, item in value.items()])
        items = list(map(plain, value))
        if _are_fields(items):
            return Node(name, path, children=[self._field(path, index, item) for index, item in enumerate(items)])
        sections = list(filter(None, map(_section_keys, items)))
        if len(sections) == len(items) and any(len(item[keys[1]]) for item, keys in zip(items, sections, strict=True)):
            children = [self._labelled(path, index, items[index], *keys) for index, keys in enumerate(sections)]
            return Node(name, path, children=children)
        members = [self.node("", _below(path, "", index), item) for index, item in enumerate(items)]
        return Node(name, path, children=members, is_list=True)

    def _keyed(self, path: FieldPath, key: Any, value: Any) -> Node:
        return self.node(_words(str(key)), _below(path, str(key) or '""', key), value)

    def _labelled(self, path: FieldPath, index: int, item: dict[Any, Any], label_key: Any, value_key: Any) -> Node:
        label = " ".join(cell_text(item[label_key]).split())
        steps = (index, value_key) if value_key in item else (index,)
        return self.node(_words(label), _below(path, label, *steps), item.get(value_key))

    def _field(self, path: FieldPath, index: int, item: dict[Any, Any]) -> Node:
        name_key = _name_key(item)
        value_key = next((key for key in item if fold(str(key)) == "value"), "value")
        field = self._labelled(path, index, item, name_key, value_key)
        others = [key for key in item if key not in (name_key, value_key) and plain(item[key]) is not None]
        if not others:
            return field
        name, field.name, whole = field.name, "", FieldPath(field.path, (*path.steps, index))
        return Node(name, whole, children=[field, *(self._keyed(whole, key, item[key]) for key in others)])
