"""Keeps private and ignored fields out of examples, whatever their format, and says what was left out."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from dsg.data.columns import Columns, fold, matches_wildcard
from dsg.data.example import Example, Extra, Triple
from dsg.data.private import is_private, may_be_private
from dsg.data.tables.leaves import leaves
from dsg.data.tables.names import CHOICE, MARKED
from dsg.files import printable

logger = logging.getLogger(__name__)

_REASONS = {"hidden": "hidden in the workbook", "private": "a credential or a personal identification number"}


def left_out_message(names: Sequence[str], reason: str) -> str:
    """Tell the user of fields that are `hidden` or `private`, and how to use one all the same."""
    listed = ", ".join(names[:40]) + (f" and {len(names) - 40:,} more" if len(names) > 40 else "")
    return printable(f'left out, as {_REASONS[reason]}: {listed}. To use one, name it: --columns "*,{names[0]}".')


def holds_private(key: str, value: Any) -> bool:
    """Whether any part of a value is private."""
    return any(may_be_private(*leaf.names) and is_private(leaf.names, leaf.text) for leaf in leaves((key,), value))


def _private_names(head: str, names: Sequence[str]) -> Sequence[str]:
    """In a table of settings, `Password | value | …`, it is the head that says what the value is."""
    return [head] if len(names) == 1 and fold(names[0]) == "value" else names


class Screen:
    """The choice of fields for one input. `apply` acts on triples, and a table's reader asks `admits` for its cells."""

    def __init__(self, name: str, columns: Columns) -> None:
        self.name, self.columns = name, columns
        #: Whether the input has no columns, so that `columns.facts` chooses among its relations.
        self.chooses_relations = False
        #: Whether the reader has asked `admits` for each fact.
        self.has_asked = False
        self._private: dict[str, None] = {}
        self._seen: set[str] = set()

    def admits(self, head: str, names: Sequence[str], text: str, column: str | None = None) -> bool:
        """Whether a value may be a fact. `names` make up its relation. `column` has been given its role already."""
        columns = self.columns
        if (columns.ignore or columns.facts) and (relation := " ".join(names)) != column:
            self._seen.add(relation)
            if columns.ignores(relation) or (self.chooses_relations and not self._is_chosen(relation)):
                return False
        names = _private_names(head, names)
        if not may_be_private(*names) or not is_private(names, text):
            return True
        asked = [" ".join(names), *(name for name in names if may_be_private(name))]
        if any(each.names(name) for each in (columns, columns.saved) if each for name in asked):
            return True
        self.note_private([" ".join(names)])
        return False

    def _is_chosen(self, relation: str) -> bool:
        facts = self.columns.facts
        return facts is None or any(matches_wildcard(fold(relation), fold(pattern)) for pattern in facts)

    def note_private(self, names: Iterable[str]) -> None:
        """Count fields among those to tell the user of."""
        self._private |= dict.fromkeys(name for name in names if not self.columns.ignores(name))

    def permission(self, triples: Iterable[Triple]) -> dict[str, Any]:
        """The key by which an example keeps its private facts when it is read again, if it has any."""
        if not self.columns.named() and not self.columns.saved:
            return {}
        fields = ((_private_names(head, [relation]), tail) for head, relation, tail in triples)
        named = dict.fromkeys(names[0] for names, tail in fields if may_be_private(*names) and is_private(names, tail))
        return {CHOICE: {"facts": ["*", *named]}} if named else {}

    def apply(self, examples: Iterable[Example]) -> Iterator[Example]:
        """The examples without what is private or ignored, among their triples and their other keys."""
        for example in examples:
            if example.data is None and not self.has_asked:
                example = self._screen_triples(example)
            yield self._screen_extra(example) if example.extra else example
        self._report()

    def _screen_triples(self, example: Example) -> Example:
        stored = Columns.from_json(example.extra[CHOICE]) if example.extra.get(CHOICE) else None
        kept: list[Triple] = []
        labelled = example.labelled_triples() if example.labels else example.triples
        for triple, (head, relation, tail) in zip(example.triples, labelled, strict=True):
            is_permitted = stored and stored.names(_private_names(head, [relation])[0])
            if self.admits(head, [relation], "" if is_permitted else tail):
                kept.append(triple)
        unknown = tuple(each for each in example.unknown if self.admits(each.head, [each.relation], ""))
        if len(kept) < len(example.triples) or len(unknown) < len(example.unknown):
            # A table's row as typed, which `extra` may hold, still has what is left out here.
            example = _with_triples(replace(example, unknown=unknown, extra=dict(example.extra)), kept)
        permission = self.permission(example.labelled_triples()) if self.columns.facts or self.columns.saved else {}
        if permission and permission[CHOICE] != example.extra.get(CHOICE):
            example = replace(example, extra={**example.extra, **permission})
        return example

    def _screen_extra(self, example: Example) -> Example:
        """A record's other keys travel into exports, so they are screened too."""
        others = {str(key): value for key, value in example.extra.items() if key not in (CHOICE, MARKED)}
        if not others:
            return example
        self._seen.update(others)
        stored = Columns.from_json(example.extra[CHOICE]) if example.extra.get(CHOICE) else Columns()
        private = [key for key, value in others.items() if holds_private(key, value) and not self.columns.names(key)]
        ignored = [key for key in others if self.columns.ignores(key) or stored.ignores(key)]
        ignored = [key for key in ignored if key not in private and key != stored.subject]
        if not private and not ignored:
            return example
        self.note_private(private)
        extra = Extra({key: value for key, value in example.extra.items() if str(key) not in (*private, *ignored)})
        earlier: Mapping[str, Any] = example.extra.ignored if isinstance(example.extra, Extra) else {}
        extra.ignored = {**earlier, **{key: others[key] for key in ignored}}
        return replace(example, extra=extra)

    def _report(self) -> None:
        if self._private:
            logger.warning("warning: %s: %s", self.name, left_out_message(list(self._private), "private"))
        if not self.chooses_relations:
            return
        for flag, names in (("--columns", self.columns.facts or ()), ("--ignore-columns", self.columns.ignore)):
            for name in names:
                if not any(matches_wildcard(fold(relation), fold(name)) for relation in self._seen):
                    logger.warning(
                        "warning: %s has no relation %r, which %s names. Check its spelling.", self.name, name, flag
                    )


def _with_triples(example: Example, kept: Sequence[Triple]) -> Example:
    """A node that only the other triples held goes with them, since its label may be the value."""
    nodes = {key for head, _, tail in kept for key in (head, tail)} or {head for head, _, _ in example.triples[:1]}
    gone = {key for head, _, tail in example.triples for key in (head, tail)} - nodes
    labels = {key: label for key, label in example.labels.items() if key not in gone}
    return replace(
        example,
        triples=tuple(kept),
        labels=labels if kept else {key: example.label(key) for key in nodes if key} | labels,
        root=None if example.root in gone else example.root,
        topics=tuple(key for key in example.topics if key not in gone),
    )
