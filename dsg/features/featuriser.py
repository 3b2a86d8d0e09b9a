"""An example's data as a sequence of units: linearised triples, or the nodes of its Levi graph."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dsg.data import Example
from dsg.errors import DSGError
from dsg.features.slots import SlottedSubwords, Whole
from dsg.features.tokenizer import Encoding, Tokenizer
from dsg.realise.wording import Wording
from dsg.settings import NEEDS_SLOTS
from dsg.text.camel import relation_words

Features = dict[str, np.ndarray]

WORD = re.compile(r"[^\W_]+(?:[.,]\d+)*|\S")

# The rows of `layout`. For each position: the pieces before and after it in its word and in its unit, the unit's
# number and the unit's role. A unit's tag is a word of its own that comes before the unit's first piece.
WORD_BEFORE, WORD_AFTER, UNIT_BEFORE, UNIT_AFTER, UNIT, ROLE = range(6)
# Roles. An entity's is the sum of HEAD and TAIL as they apply.
HEAD, TAIL, RELATION, ROLES = 1, 2, 4, 5


class Unit(NamedTuple):
    """An entity, or one occurrence of a relation, and the triples that it belongs to."""

    words: str
    role: int
    triples: Sequence[int]


def with_slots(tokenizer: Tokenizer) -> SlottedSubwords:
    """The tokenizer, if it has slots."""
    if not isinstance(tokenizer, SlottedSubwords):
        raise DSGError(NEEDS_SLOTS)
    return tokenizer


class Featuriser:
    """Linearised triples: head, relation and tail of each in turn, and a closing EOS."""

    delexicalise = False

    def __init__(self, tokenizer: Tokenizer, wording: Wording) -> None:
        self.tokenizer = tokenizer
        self.wording = wording
        self.slots = tokenizer.slots if isinstance(tokenizer, SlottedSubwords) else range(0)
        self.spell = lru_cache(maxsize=1 << 14)(self._spell)

    def __call__(self, example: Example) -> Features:
        """`tokens` [n] and `layout` [6, n]."""
        return self._lay_out(example, list(self.units(example)))

    @property
    def slotted(self) -> SlottedSubwords:
        """The tokenizer, for those who need its slots."""
        return with_slots(self.tokenizer)

    def whole(self, example: Example) -> Whole:
        """What single ids stand for in this example. Delexicalising, that is the root and its topics, or each node."""
        if not self.delexicalise:
            return {}
        nodes = example.nodes()
        keys = [key for key in (example.root, *example.topics) if key and key in nodes] or nodes
        names = dict.fromkeys(self.wording.node(example.label(key)).strip() for key in keys)
        return dict(zip(filter(None, names), self.slots, strict=False))

    def target(self, example: Example, text: str) -> Encoding:
        """A text as the network writes it for this example."""
        whole = self.whole(example)
        return self.slotted.encode_whole(text, whole) if whole else self.tokenizer.encode(text)

    def restore(self, example: Example, ids: list[int]) -> list[int]:
        """What the network wrote for this example, in subwords alone."""
        return self.slotted.restore(ids, self.whole(example)) if self.slots else ids

    def units(self, example: Example) -> Iterator[Unit]:
        """The units in source order."""
        for number, (head, relation, tail) in enumerate(example.triples):
            yield Unit(self.wording.node(example.label(head)), HEAD, [number])
            yield Unit(relation_words(relation), RELATION, [number])
            yield Unit(self.wording.node(example.label(tail)), TAIL, [number])
        yield from self._lone_nodes(example)

    def _lone_nodes(self, example: Example) -> Iterator[Unit]:
        linked = {key for head, _, tail in example.triples for key in (head, tail)} if example.labels else ()
        return (Unit(self.wording.node(label), 0, []) for key, label in example.labels.items() if key not in linked)

    def _lay_out(self, example: Example, units: Sequence[Unit]) -> Features:
        blocks = [self.spell(unit.words, unit.role == RELATION) for unit in units]
        whole = self.whole(example)
        for number, unit in enumerate(units if whole else ()):
            if unit.role != RELATION and (slot := whole.get(unit.words.strip())):
                blocks[number] = np.array([[self.tokenizer.entity, slot], [0, 0], [0, 0], [0, 0], [1, 0]])
        return self._joined(blocks, units)

    def _joined(self, blocks: Sequence[np.ndarray], units: Sequence[Unit]) -> Features:
        blocks = [*blocks, np.array([[self.tokenizer.eos], [0], [0], [0], [0]])]
        table = np.concatenate(blocks, axis=1)
        numbers = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        roles = np.array([*(unit.role for unit in units), RELATION])[numbers]
        return {"tokens": table[0], "layout": np.vstack([table[1:], numbers, roles])}

    def _spell(self, words: str, is_relation: bool) -> np.ndarray:
        """A unit's tokens above its first four rows of `layout`: [5, pieces + 1]."""
        ids, offsets = self.tokenizer.encode(words)
        word_at = {at: word.start() for word in WORD.finditer(words) for at in range(*word.span())}
        owners = [word_at.get(end - 1) for _, end in offsets]
        before, after = [0] * len(ids), [0] * len(ids)
        for at in range(1, len(ids)):
            before[at] = (before[at - 1] + 1) * (owners[at] == owners[at - 1])
            after[-at - 1] = (after[-at] + 1) * (owners[-at] == owners[-at - 1])
        tag = self.tokenizer.relation if is_relation else self.tokenizer.entity
        return np.array([[tag, *ids], [0, *before], [0, *after], [0, *range(len(ids))], range(len(ids), -1, -1)])


class GroupedFeaturiser(Featuriser):
    """Linearised triples, where a run of triples names its shared head once."""

    def units(self, example: Example) -> Iterator[Unit]:
        heads = [None, *(triple.head for triple in example.triples)]
        for unit in super().units(example):
            if unit.role != HEAD or heads[unit.triples[0]] != heads[unit.triples[0] + 1]:
                yield unit


class _GraphFeaturiser(Featuriser):
    """Adds `members` [units, triples], which says which triples hold which unit."""

    def __call__(self, example: Example) -> Features:
        units = list(self.units(example))
        members = np.zeros((len(units) + 1, max(len(example.triples), 1)), dtype=np.float32)
        for number, unit in enumerate(units):
            members[number, unit.triples] = 1
        return self._lay_out(example, units) | {"members": members}


class GroupedGraphFeaturiser(_GraphFeaturiser, GroupedFeaturiser):
    """The grouped triples, where each naming of an entity belongs to every triple that has it."""

    def units(self, example: Example) -> Iterator[Unit]:
        holding: dict[str, list[int]] = {}
        for number, (head, _, tail) in enumerate(example.triples):
            for key in (head, tail):
                holding.setdefault(key, []).append(number)
        for unit in super().units(example):
            if unit.role in (HEAD, TAIL):
                head, _, tail = example.triples[unit.triples[0]]
                unit = unit._replace(triples=holding[head if unit.role == HEAD else tail])
            yield unit


class LeviFeaturiser(_GraphFeaturiser):
    """Each entity once and each relation afresh."""

    def units(self, example: Example) -> Iterator[Unit]:
        roles: dict[str, int] = {}
        triples: dict[str, list[int]] = {}
        for number, (head, _, tail) in enumerate(example.triples):
            for key, role in ((head, HEAD), (tail, TAIL)):
                if key:
                    roles[key] = roles.get(key, 0) | role
                    triples.setdefault(key, []).append(number)
        for number, (head, relation, tail) in enumerate(example.triples):
            if head in roles:
                yield Unit(self.wording.node(example.label(head)), roles.pop(head), triples[head])
            yield Unit(relation_words(relation), RELATION, [number])
            if tail in roles:
                yield Unit(self.wording.node(example.label(tail)), roles.pop(tail), triples[tail])
        yield from self._lone_nodes(example)
