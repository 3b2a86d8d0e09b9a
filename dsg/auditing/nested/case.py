"""One text under review against a nested record."""

from typing import NamedTuple

from dsg.auditing.nested.record import Leaf, Record
from dsg.data.example import Example
from dsg.support.reading import RELATION, VALUE, Mention, Reading
from dsg.text.clauses import Clauses
from dsg.text.values import Value, find_values
from dsg.text.words import Span

# An error; a doubt that is likelier wrong than right, and so unsupported; any other doubt.
ERROR, LIKELY, DOUBT = range(3)


class Fault(NamedTuple):
    """Words `[first, stop)` are at fault, and with them the `claim` that they are part of."""

    first: int
    stop: int
    kind: str
    leaf: Leaf | None = None
    reason: str | None = None
    grade: int = ERROR
    claim: Span | None = None


class Case:
    """`settled` marks the words that a check has decided, on which the flat reading no longer counts."""

    def __init__(self, example: Example, reading: Reading) -> None:
        self.example, self.reading, self.words = example, reading, reading.words
        self.record = Record(example)
        self.clauses = Clauses(reading.words)
        self.keys = [item.key for item in reading.words.items]
        self.values: list[Value] = find_values(reading.words)
        self.settled = [False] * len(self.keys)
        self.faults: list[Fault] = []
        self._mentions: dict[int, list[Mention]] = {}
        for mention in reading.mentions:
            for at in range(mention.first, mention.stop):
                self._mentions.setdefault(at, []).append(mention)

    def mentions_at(self, index: int) -> list[Mention]:
        """The flat reading's mentions that hold a word."""
        return self._mentions.get(index, [])

    def settle(self, first: int, stop: int) -> None:
        self.settled[first:stop] = [True] * (stop - first)

    def accept(self, first: int, stop: int, *leaves: Leaf) -> None:
        """Record that the words are right, and state these leaves."""
        reading = self.reading
        self.settle(first, stop)
        reading.back(first, stop, VALUE if leaves else RELATION)
        for leaf in leaves:
            if leaf.triple is not None:
                reading.stated.add(leaf.triple)
                node = reading.evidence.tails[leaf.triple]
                reading.answered.append(Mention(first, stop, node, 1, 1 << leaf.triple, True))

    def refuse(self, fault: Fault) -> None:
        self.settle(fault.first, fault.stop)
        self.faults.append(fault)

    def is_open(self, first: int, stop: int) -> bool:
        return True not in self.settled[first:stop]

    def is_quoted(self, first: int, stop: int) -> bool:
        """Whether the record's prose has these words beside the same content word as the text."""
        pairs, keys, items = self.record.prose.pairs, self.keys, self.words.items
        start, end = self.clauses.phrase(first)
        left = first > start and not items[first - 1].function and (keys[first - 1], keys[first]) in pairs
        return left or (stop < end and not items[stop].function and (keys[stop - 1], keys[stop]) in pairs)
