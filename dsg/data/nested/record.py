"""One nested record, and the choice of its fields."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dsg.data.cells import cell_text, plain
from dsg.data.columns import Columns, fold
from dsg.data.example import Example, Extra
from dsg.data.nested.facts import FlattenedTree
from dsg.data.nested.heads import inner_subject, own_subject
from dsg.data.nested.prose import prose_paths
from dsg.data.nested.rewriting import without
from dsg.data.nested.selection import find, select, without_private
from dsg.data.nested.tree import Node, tree_of
from dsg.data.tables.names import CHOICE, MARKED, SUBJECT

DATA = "data"
_EVERYTHING = f"{DATA}.*"


def is_nested(record: Mapping[str, Any]) -> bool:
    """Whether a record's facts are the object under `data`."""
    if not isinstance(record.get(DATA), Mapping):
        return False
    has_lone_nodes = isinstance(record.get("labels"), dict) and "root" in record
    return not has_lone_nodes and all(plain(record[key]) is None for key in record if fold(str(key)) == "triples")


class Nested:
    """A record read with the user's choice of fields, the record's own and a model's, in that order."""

    def __init__(self, record: Mapping[str, Any], columns: Columns) -> None:
        self.record = record
        data = record[DATA]
        has_marks = isinstance(plain(data.get(MARKED)), list)
        self.whole = tree_of({key: value for key, value in data.items() if key != MARKED} if has_marks else data)
        self.stored = Columns.from_json(record.get(CHOICE) or {})
        self.choice = self._choose(columns)
        #: `whole` without the leaves that are `private`.
        self.tree, self.private = without_private(self.whole, replace(self.choice, ignore=()).named())
        self._prose = prose_paths(self.tree)

    def _choose(self, given: Columns) -> Columns:
        layers = [given, self.stored]
        if saved := given.saved:
            is_ours = saved.facts and all(name.startswith(f"{DATA}.") for name in saved.facts)
            layers.append(saved if is_ours else Columns())
        facts = next((layer.facts for layer in layers if layer.facts is not None), None)
        inherited = [name for layer in layers[1:] for name in layer.ignore if name not in (given.facts or ())]
        text = [given.text] if given.text and self.key_beside(given.text) is None else []  # It must not back itself.
        return Columns(
            text=next((layer.text for layer in layers if layer.text), None),
            subject=next((layer.subject for layer in layers if layer.subject), None),
            id=next((layer.id for layer in layers if layer.id), None),
            facts=None if facts == (_EVERYTHING,) else facts,
            ignore=tuple(dict.fromkeys([*inherited, *given.ignore, *text])),
        )

    def key_beside(self, name: str) -> str | None:
        """The record's key of that name, other than `data`."""
        keys = [key for key in self.record if key != DATA]
        return name if name in keys else next((key for key in keys if fold(str(key)) == fold(name)), None)

    def value(self, name: str) -> Any:
        """What a key beside `data` holds or, failing that, the leaves under a path."""
        if (key := self.key_beside(name)) is not None:
            return self.record[key]
        values = [leaf.value for node in find(self.tree, name)[0] for leaf in node.walk() if leaf.children is None]
        return values[0] if len(values) == 1 else values or None

    def subject(self) -> Node | str | None:
        """The leaf that names what the record is about, or the key beside `data` that does."""
        if name := self.choice.subject:
            leaves = [node for node in find(self.tree, name)[0] if node.children is None]
            return leaves[0] if leaves else self._subject_beside(name)
        tree = select(self.tree, None, [name for name in self.choice.ignore if "*" not in name])
        beside = (self._subject_beside(name) for name in SUBJECT if name not in map(fold, self.choice.ignore))
        return own_subject(tree, self._prose) or next(filter(None, beside), None) or inner_subject(tree, self._prose)

    def _subject_beside(self, name: str) -> str | None:
        key = self.key_beside(name)
        return None if key is None or isinstance(plain(self.record[key]), list | dict) else key

    def example(self, identifier: str, texts: tuple[str, ...], extra: Mapping[str, Any]) -> Example:
        """The example, given the parts that every record has."""
        source = self.subject()
        leaf = source if isinstance(source, Node) else None
        subject = cell_text(self.record[source]).strip() if isinstance(source, str) else leaf.text if leaf else ""
        chosen = select(self.tree, self.choice.facts, self.choice.ignore)
        facts = FlattenedTree(chosen, subject, leaf, self._prose)
        choice = self.choice.to_short_json()
        carried = Extra({**extra, CHOICE: choice} if choice else extra)
        data = given = self.record[DATA]
        if chosen is not self.whole:
            data = without(given, self.whole, chosen, leaf)
            carried.ignored = {DATA: without(given, self.whole, self.tree)}
        return Example(
            identifier,
            tuple(facts.triples),
            texts,
            facts.labels,
            extra=carried,
            data=data,
            paths=tuple(facts.paths),
            heads=facts.heads,
            unknown=tuple(facts.unknown),
            prose=tuple(facts.prose),
            subject_field=leaf.name if leaf and subject and len(facts.heads) == 1 else "",
        )


def saved_choice(example: Example) -> Columns:
    """What a model keeps. Each path starts with `data.`, which tells it from a table's column named `data`."""
    choice = Columns.from_json(example.extra.get(CHOICE) or {})
    facts = [_EVERYTHING if name == DATA else name for name in choice.facts or [DATA]]
    return replace(choice, facts=tuple(f"{DATA}.{name.removeprefix(f'{DATA}.')}" for name in facts))
