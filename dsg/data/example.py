"""The record that every part of DSG reads."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any, NamedTuple


class Triple(NamedTuple):
    """One fact. `head` and `tail` are node keys; `Example.label` gives their wording."""

    head: str
    relation: str
    tail: str


class FieldPath(str):
    """A place in nested data as people write it, such as `goals[2].minute` or `specs.Weight`.

    `steps` are the keys and indexes that lead there from `Example.data`, such as `("specs", 4, "value")`.
    """

    __slots__ = ("steps",)
    steps: tuple[Any, ...]

    def __new__(cls, text: str = "", steps: tuple[Any, ...] = ()) -> "FieldPath":
        path = super().__new__(cls, text)
        path.steps = steps
        return path


class Unknown(NamedTuple):
    """A field that is null or blank, so that a text may claim it neither way. A flat row's has an empty path."""

    head: str
    relation: str
    path: FieldPath = FieldPath()


class Passage(NamedTuple):
    """Prose in nested data: evidence, but no fact to cover."""

    head: str
    relation: str
    text: str
    path: FieldPath


class Extra(dict[str, Any]):
    """An example's `extra`, with the fields that are ignored kept apart, where no page, export or model looks."""

    #: By their keys in the record. Only `dsg convert` and a user's own rows get them back.
    ignored: Mapping[str, Any] = MappingProxyType({})


@dataclass(frozen=True)
class Example:
    """Data, and the texts that describe it (none at generation time).

    Only nested records fill `data`, `paths`, `heads` and `prose`.
    """

    id: str
    triples: tuple[Triple, ...]
    texts: tuple[str, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    root: str | None = None
    topics: tuple[str, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)
    #: The object as it was given, without the fields that are ignored or private.
    data: Mapping[str, Any] | None = field(default=None, repr=False)
    #: One for each triple.
    paths: tuple[FieldPath, ...] = field(default=(), repr=False)
    #: The object that each head stands for. The subject is first, and has the empty path.
    heads: Mapping[str, FieldPath] = field(default_factory=dict, repr=False)
    unknown: tuple[Unknown, ...] = field(default=(), repr=False)
    prose: tuple[Passage, ...] = field(default=(), repr=False)
    #: The column or key whose value was taken for the subject.
    subject_field: str = field(default="", repr=False, compare=False)

    def label(self, key: str) -> str:
        """The wording of a node."""
        return self.labels.get(key, key)

    def nodes(self) -> list[str]:
        """Node keys in order of first mention, then the nodes that only `labels` holds. Empty ends are no nodes."""
        ends = [key for head, _, tail in self.triples for key in (head, tail)]
        return [key for key in dict.fromkeys([*ends, *self.labels]) if key]

    def labelled_triples(self) -> list[Triple]:
        """The triples with wordings in place of keys."""
        return [Triple(self.label(head), relation, self.label(tail)) for head, relation, tail in self.triples]

    def keeping(self, indexes: Sequence[int]) -> "Example":
        """The example with these of its triples, in this order, and their paths."""
        paths = tuple(self.paths[index] for index in indexes) if self.paths else ()
        return replace(self, triples=tuple(self.triples[index] for index in indexes), paths=paths)

    def data_key(self) -> tuple[Any, ...]:
        """Equal for two examples exactly when their data is, in whatever order."""
        return frozenset(self.triples), frozenset(self.labels.items()), self.root, *sorted(self.prose)


def pairs(examples: Iterable[Example]) -> list[Example]:
    """One example for each text."""
    return [replace(example, texts=(text,)) for example in examples for text in example.texts]
