"""The single values in a table's cell, which in JSON or a frame may be a list or an object."""

from collections.abc import Iterator
from typing import Any

from dsg.data.cells import plain, value_text
from dsg.data.columns import fold
from dsg.data.private import may_be_private


class Leaf:
    """A value, with its column's name and the keys that lead to it from there. An unknown one has no `text`."""

    __slots__ = ("names", "relation", "text", "value")

    def __init__(self, names: tuple[str, ...], value: Any) -> None:
        self.names, self.value = names, value
        self.relation, self.text = " ".join(filter(None, names)), value_text(value)


def leaves(names: tuple[str, ...], value: Any) -> Iterator[Leaf]:
    """A list gives a leaf for each item, and an object one for each key."""
    value = value if isinstance(value, str) else plain(value)
    if isinstance(value, list):
        for item in value:
            yield from leaves(names, item)
    elif isinstance(value, dict):
        keys = {fold(str(key)): key for key in value}
        label = next((value[keys[key]] for key in ("name", "key", "label") if key in keys), None)
        # In `{"name": "Password", "value": "…"}`, only the name shows that the value is private.
        if "value" in keys and isinstance(label, str) and may_be_private(label):
            value = {label: value[keys["value"]]}
        for key, item in value.items():
            yield from leaves((*names, str(key).strip()), item)
    else:
        yield Leaf(names, value)
