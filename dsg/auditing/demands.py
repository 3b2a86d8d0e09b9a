"""Which fields a text must state, and which it may leave out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import lru_cache
from itertools import zip_longest
from typing import Protocol

from dsg.data.columns import matches_wildcard
from dsg.data.example import Example, FieldPath, Triple
from dsg.data.nested.prose import column_of
from dsg.data.nested.selection import EXACT, closeness
from dsg.data.parts import connected_parts, part_of
from dsg.errors import DSGError
from dsg.support.facts.index import DataIndex
from dsg.text.words import spaced


class Planner(Protocol):
    """What is needed here of the content planner in `dsg.generating.planning`."""

    def chosen(self, example: Example, required: Sequence[int] = ()) -> set[int]: ...

    def sentences(self, example: Example) -> list[list[int]]: ...


@dataclass(frozen=True)
class Demands:
    """Fields by name or path, in any case and spacing, or with `*`. The more exact name wins, and then `required`."""

    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    unspoken: Mapping[str, bool] = field(default_factory=dict)
    """Fields that a model never learned to say: at all or, where True, when their value is "no". They are optional."""
    strays: bool = True
    """Whether a model says the triples that have no link to the subject. If not, they are listed as omitted."""
    planner: Planner | None = None
    """Chooses among the facts of a large graph. The others are optional."""
    seldom: Mapping[str, bool] = field(default_factory=dict)
    """Fields that a model is given but need not say, since many of its training texts did not. True is as above."""

    def __post_init__(self) -> None:
        if both := set(map(_plain, self.required)) & set(map(_plain, self.optional)):
            raise DSGError(f"The field {min(both)!r} is both --required and --optional. Choose one.")

    def of(self, example: Example) -> tuple[list[int], list[int]]:
        """The triples that are required, and those that are optional."""
        required: list[int] = []
        optional: list[int] = []
        for index, (relation, path) in enumerate(_fields(example) if self.required or self.optional else ()):
            must, may = (_closest(relation, path, names) for names in (self.required, self.optional))
            if must or may:
                (required if must >= may else optional).append(index)
        return required, sorted({*optional, *self.unsaid(example), *self._among(self.seldom, example)})

    def with_required_prose(self, example: Example) -> Example:
        """A passage is only evidence, unless it is required: then it is one more triple, which a text must state."""
        wanted = [each for each in example.prose if _closest(each.relation, each.path, self.required)]
        if not wanted:
            return example
        return replace(
            example,
            triples=(*example.triples, *(Triple(head, relation, text) for head, relation, text, _ in wanted)),
            paths=(*example.paths, *(each.path for each in wanted)),
            prose=tuple(each for each in example.prose if each not in wanted),
        )

    def spoken(self, example: Example) -> Example:
        """What a model is given of an example: not its unspoken fields or strays, unless it has no others."""
        unsaid = set(self.unsaid(example))
        if not self.strays and (strays := [index for part in connected_parts(example)[1:] for index in part]):
            unsaid |= set(strays) - set(self.of(example)[0])
        said = [index for index in range(len(example.triples)) if index not in unsaid] if unsaid else []
        return part_of(example, said) if said else example

    def sentences(self, example: Example) -> list[Example]:
        """The facts of `spoken`, as one input for each planned sentence. Without a planner they are a single input."""
        spoken = self.spoken(example)
        groups = self.planner.sentences(spoken) if self.planner else []
        return [part_of(spoken, group) for group in groups] if groups[1:] else [spoken]

    def unsaid(self, example: Example) -> list[int]:
        """The triples that the planner passes over, or of the unspoken fields, bar those that are required."""
        if self.planner:
            required = replace(self, planner=None).of(example)[0]
            return sorted(set(range(len(example.triples))) - self.planner.chosen(example, required))
        return self._among(self.unspoken, example)

    def _among(self, names: Mapping[str, bool], example: Example) -> list[int]:
        found = [index for index, triple in enumerate(example.triples) if triple.relation in names]
        answers, fields = (DataIndex(example).answers, list(_fields(example))) if found else ({}, [])
        return [
            index
            for index in found
            if not _closest(*fields[index], self.required)
            and (not names[fields[index][0]] or answers.get(index) is False)
        ]


def check_fields(examples: Sequence[Example], names: Mapping[str, Sequence[str]]) -> None:
    """Refuse a name that no row has: a misspelt requirement could never fail. `names` are by who gave them."""
    if not any(names.values()):
        return
    fields = dict.fromkeys(each for example in examples for each in _fields(example))
    fields |= dict.fromkeys((each.relation, each.path) for example in examples for each in example.unknown)
    fields |= dict.fromkeys((each.relation, each.path) for example in examples for each in example.prose)
    for giver, given in names.items():
        for name in given:
            if not any(_closest(*each, (name,)) for each in fields):
                known = list(dict.fromkeys(column_of(path) if path else relation for relation, path in fields))
                close = "".join(f" Did you mean {each!r}?" for each in get_close_matches(name, known, 1))
                raise DSGError(f"{giver}: no row has a field {name!r}.{close} The fields are {', '.join(known[:30])}.")


def _fields(example: Example) -> Iterator[tuple[str, FieldPath | None]]:
    return zip_longest((triple.relation for triple in example.triples), example.paths)


@lru_cache(maxsize=1 << 12)
def _plain(name: str) -> str:
    return " ".join(spaced(name).casefold().split())


def _closest(relation: str, path: FieldPath | None, names: tuple[str, ...]) -> int:
    """0 where no name fits a field, and otherwise the higher, the more exactly one does."""
    own, patterns = _plain(relation), list(map(_plain, names))
    by_path = max((closeness(path, name) for name in names), default=0) if path else 0
    return EXACT if own in patterns else max(by_path, any(matches_wildcard(own, pattern) for pattern in patterns))
