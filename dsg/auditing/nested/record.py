"""A nested record's leaves, by what they are called, the column that they are in and the member that they belong to."""

import re
from collections import Counter
from functools import cached_property, lru_cache
from heapq import nlargest

from msgspec import Struct

from dsg.data.example import Example, FieldPath
from dsg.data.nested.prose import column_of
from dsg.data.tables.names import ID
from dsg.support.facts.labels import Name, field_of, name_of
from dsg.text.values import Date, Quantity, Value, find_values
from dsg.text.values.agreement import CLOSE, agreement
from dsg.text.words import Span, Word, Words, spaced

_STEP = re.compile(r"(?<!\d)\.(?! )|\.(?![\d ])")
# Of a sentence of prose, the verifier reads so many words.
_LONGEST = 60
_INDEX = re.compile(r"\[(?:\d+|\*)]")


class Column(Struct, frozen=True, gc=False):
    """A path with `*` for the members of lists. `name` is its last key, and `group` the one before."""

    path: str
    name: str
    group: str
    parent: str
    own: tuple[Word, ...]
    shared: tuple[Word, ...]


@lru_cache(maxsize=1 << 12)
def _column(path: str) -> Column:
    path = column_of(path)
    *above, name = (" ".join(spaced(step).split()) for step in _STEP.split(_INDEX.sub("", path)))
    if not name and above:
        name = above.pop()
    group = above[-1] if above else ""
    return Column(path, name, group, ".".join(above), _content(name), _content(group))


def _content(name: str) -> tuple[Word, ...]:
    return tuple(item for item in Words(name).items if not item.function or item.folded == "out")


@lru_cache(maxsize=1 << 13)
def _quantity(text: str, name: str) -> Quantity | None:
    first, *others = name_of(text).values
    if others or not isinstance(first, Quantity) or first.amount is None:
        return None
    return first._replace(units=first.units or field_of(name).units)


@lru_cache(maxsize=1 << 13)
def _above(path: str) -> tuple[str, ...]:
    return tuple(path[: step.start()] for step in _STEP.finditer(path))


class Leaf(Struct, frozen=True, gc=False):
    """One field. A null one has no `triple`. `member` is the path of the list's member that holds it, if one does."""

    triple: int | None
    path: FieldPath
    column: Column
    member: str
    text: str
    value: Name

    @property
    def quantity(self) -> Quantity | None:
        """The value, if it is one number."""
        return _quantity(self.text, self.column.name) if self.value.figure else None

    @property
    def is_year(self) -> bool:
        is_dated = any(item.folded in ("year", "date", "season", "time") for item in self.column.own)
        return is_dated and len(self.text) == 4 and self.text.isdecimal() and self.text[0] in "12"

    def __str__(self) -> str:
        return f"{self.path} is {self.text or 'unknown'}"


class Record:
    """`members` holds the leaves of each member of a list, or of each of several named objects of one shape."""

    def __init__(self, example: Example) -> None:
        self.example = example
        entries: list[tuple[int | None, FieldPath, str]] = [
            (index, path, example.label(triple.tail))
            for index, (triple, path) in enumerate(zip(example.triples, example.paths, strict=False))
            if not (triple.tail.startswith("#") and example.heads.get(triple.tail) == path)
        ]
        entries += [(None, unknown.path, "") for unknown in example.unknown]
        self.lists = _lists(example)
        owners = {member: name for name, members in self.lists.items() for member in members}
        self.leaves: list[Leaf] = []
        self.members: dict[str, list[Leaf]] = {member: [] for member in owners}
        self.columns: dict[str, list[Leaf]] = {}
        for triple, path, text in entries:
            above = [owner for owner in _above(path) if owner in owners]
            member = above[-1] if above else ""
            general = owners[member] + path[len(member) :] if member else path
            leaf = Leaf(triple, path, _column(general), member, text, name_of(text))
            self.leaves.append(leaf)
            self.columns.setdefault(leaf.column.path, []).append(leaf)
            for owner in above:
                self.members[owner].append(leaf)
        self.by_triple = {leaf.triple: leaf for leaf in self.leaves if leaf.triple is not None}

    @cached_property
    def inner(self) -> dict[str, set[str]]:
        """Each member, with the members of the lists inside it."""
        return {member: {member, *(leaf.member for leaf in leaves)} for member, leaves in self.members.items()}

    @cached_property
    def series(self) -> dict[str, list[tuple[Leaf, Quantity]]]:
        """The columns of numbers."""
        found = {
            path: [(leaf, quantity) for leaf in leaves if (quantity := leaf.quantity)]
            for path, leaves in self.columns.items()
            if (leaves[0].member or "[*]" in path) and not leaves[0].is_year and not _is_id(leaves[0].column)
        }
        return {path: numbers for path, numbers in found.items() if numbers}

    @cached_property
    def prose(self) -> "Prose":
        return _prose(tuple(passage.text for passage in self.example.prose))


def _is_id(column: Column) -> bool:
    return bool(column.own) and column.own[-1].folded in ID


def _lists(example: Example) -> dict[str, list[str]]:
    """The paths of the members of each list of objects. Named objects side by side, such as two teams, are one too."""
    lists: dict[str, list[str]] = {}
    shapes: dict[str, set[str]] = {}
    for triple in example.triples:
        shapes.setdefault(triple.head, set()).add(triple.relation)
    for path in example.heads.values():
        if path.endswith("]"):
            lists.setdefault(column_of(path), []).append(path)
    named = {
        path: frozenset(shapes[head])
        for head, path in example.heads.items()
        if head in shapes and path and "[" not in path
    }
    twins = Counter((path.rpartition(".")[0], shape) for path, shape in named.items())
    for path, shape in named.items():
        if twins[parent := path.rpartition(".")[0], shape] > 1:
            lists.setdefault(f"{column_of(parent)}[*]", []).append(path)
    return lists


class Prose:
    """The words of a record's passages, read as one text."""

    def __init__(self, passages: tuple[str, ...]) -> None:
        self.words = Words("\n".join(passages))
        self.sequence = [item.key for item in self.words.items]
        self.keys = set(self.sequence)

    def has(self, item: Word) -> bool:
        return not self.keys.isdisjoint((item.key, item.folded.removesuffix("s"), f"{item.folded}s"))

    @cached_property
    def sentences(self) -> list[tuple[Span, set[str]]]:
        """The characters and the content words' keys of each sentence."""
        words = self.words
        spans = words.sentences()
        return [
            (
                words.span(first, min(stop, first + _LONGEST)),
                {item.key for item in words.items[first:stop] if not item.function},
            )
            for first, stop in spans
        ]

    def about(self, keys: set[str], most: int = 1) -> str:
        """The sentences that have most of some keys."""
        best = nlargest(most, self.sentences, key=lambda sentence: len(keys & sentence[1]))
        return " ".join(self.words.text[slice(*span)] + "." for span, own in sorted(best) if keys & own)

    @cached_property
    def pairs(self) -> set[tuple[str, str]]:
        """The keys of neighbouring words."""
        return set(zip(self.sequence, self.sequence[1:], strict=False))

    @cached_property
    def values(self) -> list[Value]:
        return find_values(self.words)

    def has_figure(self, said: Value) -> bool:
        if isinstance(said, Quantity):
            return any(isinstance(each, Quantity) and agreement(said, each) >= CLOSE for each in self.values)
        days = [day for each in self.values if isinstance(each, Date) for day in each.readings]
        return any(one.follows_from(day) for one in said.readings for day in days)


# Several texts are often written about one record.
_prose = lru_cache(maxsize=16)(Prose)
