"""Examples that hold some of another's triples."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from dsg.data.example import Example


def part_of(example: Example, indexes: Sequence[int]) -> Example:
    """These triples, with only their own nodes."""
    part = example.keeping(indexes)
    nodes = {key for head, _, tail in part.triples for key in (head, tail)}
    labels = {key: label for key, label in example.labels.items() if key in nodes}
    root, topics = example.root if example.root in nodes else None, tuple(key for key in example.topics if key in nodes)
    return replace(part, labels=labels, root=root, topics=topics)


def by_head(example: Example) -> list[list[int]]:
    """The triples of each head, in order of first mention."""
    groups: dict[str, list[int]] = defaultdict(list)
    for index, triple in enumerate(example.triples):
        groups[triple.head].append(index)
    return list(groups.values())


def connected_parts(example: Example) -> list[list[int]]:
    """The triples in groups that have no link to each other, with the subject's first.

    Two heads are linked where one is a value of the other. Sharing a value, as two films share a genre, is no link.
    """

    def name(key: str) -> str:
        return " ".join(key.replace("_", " ").casefold().split())

    groups = {name(head): {name(head)} for head, _, _ in example.triples}
    for head, _, tail in example.triples:
        if name(tail) in groups and (joined := groups[name(head)]) is not (other := groups[name(tail)]):
            joined |= other
            groups.update(dict.fromkeys(other, joined))
    parts: dict[int, list[int]] = defaultdict(list)
    for index, triple in enumerate(example.triples):
        parts[id(groups[name(triple.head)])].append(index)
    return sorted(
        parts.values(), key=lambda part: (all(example.triples[i].head != example.root for i in part), -len(part))
    )
