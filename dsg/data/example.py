"""The record that every part of DSG reads."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple


class Triple(NamedTuple):
    """One fact. `head` and `tail` are node keys; `Example.label` gives their wording."""

    head: str
    relation: str
    tail: str


@dataclass(frozen=True)
class Example:
    """Data, and the texts that describe it (none at generation time)."""

    id: str
    triples: tuple[Triple, ...]
    texts: tuple[str, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    root: str | None = None
    topics: tuple[str, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)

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

    def data_key(self) -> tuple[Any, ...]:
        """Equal for two examples exactly when their data is, in whatever order."""
        return frozenset(self.triples), frozenset(self.labels.items()), self.root


def pairs(examples: Iterable[Example]) -> list[Example]:
    """One example for each text."""
    return [replace(example, texts=(text,)) for example in examples for text in example.texts]
