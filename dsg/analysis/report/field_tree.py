"""Nested data in the shape in which it was given, for a page."""

from typing import Any

from dsg.data import Example
from dsg.data.nested.tree import Node, tree_of


def field_tree(example: Example) -> Any:
    """The subject and the top fields of nested data. Fields that were ignored stay off the page.

    A field starts with what it adds to its parent's path. A leaf goes on with its triple's index, its prose, or None
    if it is unknown. A group goes on with its fields, and then the index of its own triple or what it is called.
    """
    if example.data is None:
        return None
    leaves: dict[tuple[Any, ...], int | str | None] = {field.path.steps: None for field in example.unknown}
    leaves |= {passage.path.steps: passage.text for passage in example.prose}
    leaves |= {path.steps: index for index, path in enumerate(example.paths)}
    names = {path.steps: example.label(key) for key, path in example.heads.items()}

    def fields(parent: Node) -> list[Any]:
        kept = []
        for node in parent.children or ():
            step, steps = str(node.path[len(parent.path) :]), node.path.steps
            if inner := fields(node):
                kept.append([step, inner, leaves.get(steps, names.get(steps, ""))])
            elif steps in leaves:
                kept.append([step, leaves[steps]])
        return kept

    return [names.get((), ""), fields(tree_of(example.data))]
