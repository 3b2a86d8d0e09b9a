"""The examples of a page, in the compact form that its script reads."""

import heapq
from collections.abc import Iterable, Sequence
from typing import Any

from dsg.data import Example, Triple
from dsg.support.marks import REASONS, Part, parts
from dsg.support.pair import PairAudit

Json = Any

#: A page with more rows has them packed, so that it opens quickly and is small enough to mail.
MOST_PLAIN_ROWS = 5_000
_PAGE_SIZE = 20  # As in browser.js.


def example_data(example: Example, texts: Iterable[Json], other_references: Sequence[str] = ()) -> Json:
    """One row. Nodes that no triple holds come after the triples, so that indexes keep their meaning."""
    linked = {key for head, _, tail in example.triples for key in (head, tail)}
    lone = [Triple(label, "", "") for key, label in example.labels.items() if key not in linked]
    return [example.id, example.labelled_triples() + lone, list(texts), other_references]


def text_data(system: int, audit: PairAudit, parent: float | None = None) -> Json:
    """One text of the system with that index, in the order of `unpackText` in cards.js."""
    shares = round(audit.unsupported_share, 4), round(audit.coverage, 4)
    score = None if parent is None else round(parent, 3)
    return [system, [_compact(part) for part in parts(audit)], audit.omitted, *shares, audit.words, score]


def browser_data(systems: Sequence[tuple[str, str]], examples: list[Json]) -> dict[str, Json]:
    """What every page's script needs. `systems` has each one's name (it may be empty) and its colour's style class.

    Of many examples, `examples` keeps the first page, to show while the browser unpacks all of them from `packed`.
    """
    data = {"systems": systems, "examples": examples, "reasons": REASONS}
    if len(examples) <= MOST_PLAIN_ROWS:
        return data

    def unsupported(example: Json) -> float:
        return max(share for system, _, _, share, *_ in example[2] if systems[system][1] != "reference")

    return data | {"examples": heapq.nlargest(_PAGE_SIZE, examples, key=unsupported), "packed": examples}


def _compact(part: Part) -> Json:
    if part.invented or part.repeated:
        return part
    return part[:2] if part.triples else part.text
