"""Finds the leaf that names a record, an object in it, or a member of a list."""

import re
from collections.abc import Container, Iterable, Sequence

from dsg.data.columns import fold
from dsg.data.nested.tree import Node
from dsg.data.tables.names import ID, SUBJECT

#: Keys that hold an object's name, and add nothing to the relation that leads to it.
NAMES = ("name", "title")
_MOMENT = re.compile(r"\d{4}-\d\d|\d\d?:\d\d|\d\d?[/.]\d\d?[/.]\d\d")
_LONGEST_LABEL = 60


def _leaves(node: Node, prose: Container[str]) -> dict[str, Node]:
    """An object's own texts, numbers and unknowns, by their folded names."""
    leaves: dict[str, Node] = {}
    for field in node.fields():
        if field.children is None and not isinstance(field.value, bool) and field.path not in prose:
            leaves.setdefault(fold(field.name), field)
    return leaves


def _first(leaves: dict[str, Node], names: Iterable[str]) -> Node | None:
    return next((leaves[name] for name in names if name in leaves), None)


def own_subject(tree: Node, prose: Container[str]) -> Node | None:
    """A field at the top that is named like a table's subject column."""
    leaves = _leaves(tree, prose)
    endings = [name for name in leaves if name.endswith(" name")]
    return _first(leaves, [*SUBJECT, *(endings if len(endings) == 1 else ())])


def inner_subject(tree: Node, prose: Container[str]) -> Node | None:
    """The name of the outermost object that has one, outside lists, unless another name is as near the top.

    A match is about neither of its teams, nor about its venue.
    """
    if any(_is_proper(leaf.value) for leaf in _leaves(tree, prose).values() if isinstance(leaf.value, str)):
        return None
    level = [tree]
    while level := [field for node in level for field in node.fields()]:
        if names := list(filter(None, (name_of(node, prose) for node in level))):
            return names[0] if len(names) == 1 else None
    return None


def name_of(node: Node, prose: Container[str]) -> Node | None:
    """An object's name, if it is known."""
    return _first({name: leaf for name, leaf in _leaves(node, prose).items() if leaf.text}, NAMES)


def member_labels(members: Sequence[Node], prose: Container[str]) -> list[Node | None]:
    """For each member, the first field that tells all of them apart: a name, or else a date, time or proper noun."""
    rows = [_leaves(member, prose) for member in members]
    for name in sorted(rows[0] if rows else (), key=lambda name: (name not in NAMES, not name.endswith(" name"))):
        if name.rpartition(" ")[2] in ID or not all(name in row for row in rows):
            continue
        texts = {row[name].text for row in rows}
        if len(texts) == len(rows) and all(map(bool if name in SUBJECT else _could_label, texts)):
            return [row[name] for row in rows]
    return [name_of(member, prose) for member in members]


def _is_proper(text: str) -> bool:
    return text[:1].isalpha() and not text[0].islower() and text.lower() not in ("yes", "no", "true", "false")


def _could_label(text: str) -> bool:
    return len(text) <= _LONGEST_LABEL and (_is_proper(text) or bool(_MOMENT.match(text)))
