"""Chooses the nodes of a tree by their paths."""

import operator
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from dsg.data.columns import fold, matches_wildcard
from dsg.data.example import FieldPath
from dsg.data.nested.tree import Node
from dsg.data.private import is_private, may_be_private

EXACT = 1000
_INDEX = re.compile(r"\[(\d*|\*)]")


def _dotted(path: str) -> str:
    return fold(_INDEX.sub(lambda index: f".{index[1] or '*'}", path.strip()).lstrip("."))


@lru_cache(maxsize=1 << 14)
def _spellings(path: str, steps: tuple[Any, ...]) -> frozenset[str]:
    """By the names of fields or by the JSON's own keys, with or without indexes, and with or without `data`."""
    keys = [step for step in steps if not isinstance(step, int)]
    forms = {path, _INDEX.sub("", path), ".".join(map(str, steps)), ".".join(map(str, keys))}
    return frozenset(_dotted(start + form) for form in forms for start in ("", "data.")) if steps else frozenset()


@lru_cache(maxsize=1 << 14)
def _is_like(pattern: str, spellings: frozenset[str]) -> bool:
    return any(matches_wildcard(spelling, pattern) for spelling in spellings)


def closeness(path: FieldPath, pattern: str) -> int:
    """`EXACT` for a leaf's own path. For a wildcard, or an object round the leaf, the pattern's depth. Otherwise 0."""
    pattern, spellings = _dotted(pattern), _spellings(path, path.steps)
    if pattern in spellings:
        return EXACT
    fits = _is_like(pattern, spellings) or _is_like(f"{pattern}.*", spellings)
    return 1 + pattern.removeprefix("data.").count(".") if fits else 0


def find(tree: Node, pattern: str) -> tuple[list[Node], bool]:
    """The outermost nodes that a path names, and whether it does so exactly. `*` is a wildcard only otherwise."""
    if (pattern := _dotted(pattern)) == "data":
        return [tree], True
    for is_exact in (True, False) if "*" in pattern else (True,):
        found, waiting = [], [tree]
        while waiting:
            node = waiting.pop()
            spellings = _spellings(node.path, node.path.steps)
            if pattern in spellings if is_exact else _is_like(pattern, spellings):
                found.append(node)
            else:
                waiting += reversed(node.children or ())
        if found:
            return found, is_exact
    return [], False


def select(tree: Node, facts: Sequence[str] | None, ignore: Sequence[str]) -> Node:
    """The tree with only what `facts` names, and without what `ignore` names.

    Where both name a node, an exact path beats a wildcard. Inside an ignored node, only an exact path is kept.
    """
    if facts is None and not ignore:
        return tree
    wanted, unwanted = _marks(tree, facts or ()), _marks(tree, ignore)

    def kept(node: Node, is_wanted: bool, is_ignored: bool) -> Node | None:
        is_wanted = is_wanted or id(node) in wanted
        is_named_exactly = wanted.get(id(node), False)
        is_ignored = unwanted.get(id(node), False) or (not is_named_exactly and (is_ignored or id(node) in unwanted))
        if node.children is None:
            return node if is_wanted and not is_ignored else None
        children = list(filter(None, (kept(child, is_wanted, is_ignored) for child in node.children)))
        return replace(node, children=children) if children else None

    return kept(tree, facts is None, False) or replace(tree, children=[])


def without_private(tree: Node, named: Sequence[str]) -> tuple[Node, list[Node]]:
    """The tree without its credentials and personal identification numbers, and the leaves that hold those.

    A path among `named` keeps the private field that it ends in. One that only leads towards it does not.
    """
    exact = [pattern for pattern in named if "*" not in _dotted(pattern).rpartition(".")[2]]
    wanted, private = _marks(tree, exact), list[Node]()

    def kept(node: Node, names: tuple[str, ...]) -> Node | None:
        names = (*names, node.name) if node.name else names
        if id(node) in wanted and (node.children is None or may_be_private(" ".join(names[-2:]))):
            names = ()
        if node.children is None:
            if may_be_private(*names) and is_private(names, node.text):
                private.append(node)
                return None
            return node
        children = [kept(child, names) for child in node.children]
        if all(map(operator.is_, children, node.children)):
            return node
        return replace(node, children=list(filter(None, children)))

    return kept(tree, ()) or tree, private


def _marks(tree: Node, patterns: Sequence[str]) -> dict[int, bool]:
    """For each node that is named, whether some path names it exactly."""
    found = sorted((find(tree, pattern) for pattern in patterns), key=lambda result: result[1])
    return {id(node): is_exact for nodes, is_exact in found for node in nodes}
