"""An example's data, indexed for reading a text against it."""

from collections.abc import Iterable

from dsg.data.example import Example
from dsg.support.facts.labels import Field, Name, field_of, name_of


def members(bits: int, most: int = 16) -> list[int]:
    """The first `most` members of a bit set. The limit keeps a word that hundreds of nodes share from costing more."""
    if not bits & (bits - 1):
        return [bits.bit_length() - 1] if bits else []
    found: list[int] = []
    while bits and len(found) < most:
        found.append(first_of(bits))
        bits &= bits - 1
    return found


def first_of(bits: int) -> int:
    """The lowest member of a bit set that is not empty."""
    return (bits & -bits).bit_length() - 1


class DataIndex:
    """Nodes are numbered by their distinct wordings, triples by their place. Sets of either are an integer's bits."""

    def __init__(self, example: Example) -> None:
        numbers: dict[str, int] = {}
        triples = example.labelled_triples() if example.labels else example.triples
        self.heads = [numbers.setdefault(head, len(numbers)) for head, _, _ in triples]
        self.tails = [numbers.setdefault(tail, len(numbers)) for _, _, tail in triples]
        for label in example.labels.values():
            numbers.setdefault(label, len(numbers))
        self.labels = list(numbers)
        self.names: list[Name] = list(map(name_of, numbers))
        self.relations = [relation for _, relation, _ in triples]
        self.fields: list[Field] = list(map(field_of, self.relations))

        self.as_head, self.as_tail = [0] * len(numbers), [0] * len(numbers)
        self.pointing: dict[str, int] = {}
        self.naming: dict[str, int] = {}
        self.answers: dict[int, bool] = {}
        self.allowed: set[str] = set()
        self.times: list[tuple[int, tuple[int, ...]]] = []
        for triple, (head, tail, field) in enumerate(zip(self.heads, self.tails, self.fields, strict=True)):
            if (answer := self._answer(triple)) is not None:
                self.answers[triple] = answer
                # `status: Out of stock` answers a question that its relation does not ask.
                if self.labels[tail].lower().endswith(("stock", "sold out")):
                    field = self.fields[triple] = field_of(f"stock {self.relations[triple]}")
                self.allowed |= field.topic
            self.as_head[head] |= 1 << triple
            self.as_tail[tail] |= 1 << triple
            self.allowed |= field.allowed
            _add(self.pointing, field.pointers, 1 << triple)
        for node, name in enumerate(self.names):
            if name.values:
                self.allowed.update([item.key for item in name.surface if not item.digits])
                self.times += [(node, readings) for readings in name.times]
            if name.answer is None or self.as_head[node]:
                _add(self.naming, name.index, 1 << node)

    @property
    def subject(self) -> int:
        """The head of the most triples."""
        return max(self.heads, key=list(map(int.bit_count, self.as_head)).__getitem__)

    def _answer(self, triple: int) -> bool | None:
        """The value of a yes/no field. Spreadsheets also write 1 and 0."""
        label = self.labels[self.tails[triple]]
        if label in ("0", "1") and self.fields[triple].asks:
            return label == "1"
        return self.names[self.tails[triple]].answer


def _add(sets: dict[str, int], keys: Iterable[str], member: int) -> None:
    for key in keys:
        sets[key] = sets[key] | member if key in sets else member
