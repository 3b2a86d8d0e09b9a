"""Copies of nested data with fields taken out or values replaced. Every other value keeps its path."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from dsg.data.cells import plain
from dsg.data.columns import fold
from dsg.data.nested.tree import Node

#: The keys and indexes that lead to a value.
Steps = tuple[Any, ...]

_REMOVED = object()


def with_values(data: Any, values: Mapping[Steps, Any]) -> Any:
    """A copy of the data with other values at some places. The parts that hold none of them are shared."""
    if () in values:
        return values[()]
    below: dict[Any, dict[Steps, Any]] = defaultdict(dict)
    for steps, value in values.items():
        below[steps[0]][steps[1:]] = value
    copy = plain(data).copy()
    for step, inner in below.items():
        copy[step] = with_values(copy[step], inner)
        if copy[step] is _REMOVED:
            del copy[step]
    return copy


def without(data: Mapping[str, Any], whole: Node, part: Node, also: Node | None = None) -> Mapping[str, Any]:
    """The data of the tree `whole`, with only the nodes of `part`, and the leaf `also`."""
    kept = {node.path.steps for node in part.walk()}
    if also:
        kept |= {also.path.steps[:size] for size in range(len(also.path.steps) + 1)}
    return with_values(data, dict(_gaps(whole, kept)))


def _gaps(parent: Node, kept: set[Steps]) -> Iterator[tuple[Steps, Any]]:
    """What takes the place of each node that is not kept."""
    for node in parent.children or ():
        steps = node.path.steps
        if steps in kept:
            yield from _gaps(node, kept)
        elif parent.is_list:  # The later members keep their indexes.
            yield steps, None if node.children is None else {}
        elif isinstance(steps[len(parent.path.steps)], int) or fold(str(steps[-1])) == "value":
            # A list of `{name, value}` must keep its shape to be read as one.
            yield from ((leaf.path.steps, None) for leaf in node.walk() if leaf.value is not None)
        else:
            yield steps, _REMOVED
