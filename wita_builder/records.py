"""The records of a corpus, and the shards that hold them until they are selected and split."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from wita_builder.store.base import Entity
from wita_builder.wikipedia.lead import Lead
from wita_builder.wikipedia.marks import Span


class Node(NamedTuple):
    """An item or property, or with no `id` a date, quantity or text."""

    label: str
    id: str = ""


class Fact(NamedTuple):
    """A triple that knows its ids."""

    head: Node
    relation: Node
    tail: Node


class Pair(msgspec.Struct, array_like=True, gc=False):
    """A record as its JSON line, with what selection reads. `subject` is the item's id, or else the title."""

    line: bytes
    subject: str
    names: list[str]
    recall: float
    words: int
    triples: int


class PairShard(msgspec.Struct):
    """What a batch of leads gave."""

    pairs: list[Pair]
    counts: dict[str, int]


def make_pair(
    lead: Lead,
    subject: Entity | None,
    facts: Sequence[Fact],
    mentions: Mapping[Span, Node],
    recall: float,
    topics: Sequence[Node] | None = None,
    **extra: Any,
) -> Pair:
    """Write a record. With `topics`, it is rooted at the subject."""
    keys: dict[Node, str] = {}
    taken: set[str] = set()
    for node in dict.fromkeys(end for fact in facts for end in (fact.head, fact.tail)):
        # The city and the state of São Paulo are two nodes that read alike.
        keys[node] = f"{node.label} ({node.id or 'value'})" if node.label in taken else node.label
        taken.add(node.label)
    subject_key = subject.id if subject else lead.title
    record: dict[str, Any] = {
        "id": subject_key,
        "triples": [[keys[head], relation.label, keys[tail]] for head, relation, tail in facts],
        "text": lead.text,
    }
    if labels := {key: node.label for node, key in keys.items() if key != node.label}:
        record["labels"] = labels
    if subject and topics is not None:
        record |= {"root": keys[Node(subject.label, subject.id)], "topics": [keys[topic] for topic in topics]}
    record |= {
        "title": lead.title,
        "page_id": lead.page_id,
        "revision_id": lead.revision_id,
        "subject": subject.id if subject else None,
        "triple_ids": [[node.id or None for node in fact] for fact in facts],
        "mentions": [
            {"start": start, "end": end, "text": lead.text[start:end], "node": keys[node], "id": node.id or None}
            for (start, end), node in sorted(mentions.items())
        ],
        "entity_recall": round(recall, 4),
        **extra,
    }
    names = [lead.title, lead.title.partition(" (")[0], *([subject.label] if subject else [])]
    line = msgspec.json.encode(record) + b"\n"
    return Pair(line, subject_key, list(dict.fromkeys(names)), recall, len(lead.text.split()), len(facts))
