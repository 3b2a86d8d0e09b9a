"""Turns a tree into triples, unknown fields and passages."""

from collections.abc import Container, Sequence
from functools import lru_cache

from dsg.data.columns import fold
from dsg.data.example import FieldPath, Passage, Triple, Unknown
from dsg.data.nested.heads import NAMES, member_labels, name_of
from dsg.data.nested.tree import WRAPPERS, Node
from dsg.data.triples import check_count


@lru_cache(maxsize=4096)
def _relation(names: tuple[str, ...]) -> str:
    """The keys from a head to a leaf, without those that add no word to the ones inside them."""
    kept: list[str] = []
    said = set(WRAPPERS)
    for name in filter(None, reversed(names)):
        if not kept or not said.issuperset(fold(name).split()):
            kept.insert(0, name)
            said.update(fold(name).split())
    return " ".join(kept)


class FlattenedTree:
    """What a tree says about `subject`. `named_by` is the leaf that gave the subject, if one did."""

    def __init__(self, tree: Node, subject: str, named_by: Node | None, prose: Container[str]) -> None:
        self.triples: list[Triple] = []
        self.paths: list[FieldPath] = []
        self.unknown: list[Unknown] = []
        self.prose: list[Passage] = []
        self.heads = {subject: tree.path}
        self.labels: dict[str, str] = {}
        self._prose_paths = prose
        self._subject_steps = named_by.path.steps if named_by else ()
        self._subject = subject
        self._spent = {self._subject_steps} if subject else set()
        self._read_children(tree, subject, ())
        if subject and not self.triples:
            self.labels[subject] = subject

    def _read_children(self, node: Node, head: str, names: tuple[str, ...]) -> None:
        if node.is_list:
            self._read_list(node.children or [], head, names)
            return
        for child in node.children or ():
            if child.children is None:
                self._read_leaf(child, head, (*names, child.name))
            elif self._holds_subject(child):
                self._read_children(child, head, ())
            elif not child.is_wrapper and (name := name_of(child, self._prose_paths)):
                self._read_thing(child, name, head, (*names, child.name))
            else:
                self._read_children(child, head, (*names, child.name))

    def _holds_subject(self, node: Node) -> bool:
        return not node.is_list and self._subject_steps[: len(node.path.steps)] == node.path.steps

    def _read_leaf(self, leaf: Node, head: str, names: tuple[str, ...]) -> None:
        if leaf.path.steps in self._spent:
            return
        if not (text := leaf.text):
            self.unknown.append(Unknown(head, _relation(names), leaf.path))
        elif leaf.path in self._prose_paths:
            self.prose.append(Passage(head, _relation(names), text, leaf.path))
        else:
            self._add(head, names, text, leaf.path)

    def _read_list(self, members: Sequence[Node], head: str, names: tuple[str, ...]) -> None:
        things = [member for member in members if member.children]
        # Inside another head, a lone member without a name has nothing to be told apart from.
        is_lone = head != self._subject and len(members) == len(things) == 1
        if is_lone and not name_of(things[0], self._prose_paths):
            self._read_children(things[0], head, names)
            return
        labels = iter(member_labels(things, self._prose_paths))
        for member in members:
            if member.children:
                self._read_thing(member, next(labels), head, names)
            elif member.children is None:
                self._read_leaf(member, head, names)

    def _read_thing(self, node: Node, label: Node | None, owner: str, names: tuple[str, ...]) -> None:
        """A head of its own. The triple that leads to it stands for the leaf that names it."""
        key = wording = label.text if label else _relation(names)
        if not label or key in self.heads:
            key = f"#{node.path}"
            while key in self.heads:
                key += "#"
            self.labels[key] = wording
        self.heads[key] = node.path
        if label:
            self._spent.add(label.path.steps)
        link = (*names, label.name) if label and fold(label.name) not in NAMES else names
        self._add(owner, link, key, (label or node).path)
        self._read_children(node, key, names if node.is_list else ())

    def _add(self, head: str, names: tuple[str, ...], tail: str, path: FieldPath) -> None:
        self.triples.append(Triple(head, _relation(names), tail))
        self.paths.append(path)
        check_count(len(self.triples))
