"""An example's data, indexed for reading a text against it."""

from collections.abc import Iterator

from dsg.data.example import Example
from dsg.support.labels import Field, Name, field_of, name_of


def members(bits: int, most: int = 16) -> Iterator[int]:
    """The first `most` members of a bit set. The limit keeps a word that hundreds of nodes share from costing more."""
    while bits and most:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits, most = bits ^ lowest, most - 1


class Evidence:
    """Nodes are numbered by their distinct wordings, triples by their place. Sets of either are the bits of an integer."""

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
        self.answers: dict[int, bool] = {}
        for triple, field in enumerate(self.fields):
            if (answer := self._answer(triple)) is not None:
                self.answers[triple] = answer
                # `status: Out of stock` answers a question that its relation does not ask.
                if self.labels[self.tails[triple]].lower().endswith(("stock", "sold out")):
                    field = self.fields[triple] = field_of(f"stock {self.relations[triple]}")
            self.as_head[self.heads[triple]] |= 1 << triple
            self.as_tail[self.tails[triple]] |= 1 << triple
            for key in field.pointers:
                self.pointing[key] = self.pointing.get(key, 0) | 1 << triple

        self.naming: dict[str, int] = {}
        self.allowed: set[str] = set().union(*[field.allowed for field in self.fields])
        for node, name in enumerate(self.names):
            if name.values:
                self.allowed.update(item.key for item in name.surface if not item.digits)
            if name.answer is None or self.as_head[node]:
                for key in name.index:
                    self.naming[key] = self.naming.get(key, 0) | 1 << node

    def _answer(self, triple: int) -> bool | None:
        """The value of a yes/no field. Spreadsheets also write 1 and 0."""
        label = self.labels[self.tails[triple]]
        if label in ("0", "1") and self.fields[triple].asks:
            return label == "1"
        return self.names[self.tails[triple]].answer
