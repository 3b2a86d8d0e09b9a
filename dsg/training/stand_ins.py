"""The realiser's texts as stand-ins for those that cleaning drops.

Wikipedia always says what a thing is, so every pair whose data does not say it is dropped. A model that never saw
such an input invents a class for it, or takes any value for one: "is an oil paint".
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from dsg.data import Example
from dsg.data.parts import by_head, part_of
from dsg.realise.template import render
from dsg.realise.wording import Wording

# Relations are open where so many of them, and one for so many pairs, occur in a single pair.
_FEWEST_SINGLE, _PAIRS_FOR_ONE = 10, 100


def has_open_relations(pairs: Sequence[Example]) -> bool:
    """Whether new inputs will keep bringing new relations, as a knowledge graph's do and a table's do not."""
    counts = Counter(relation for pair in pairs for relation in _relations(pair))
    return sum(count == 1 for count in counts.values()) >= max(_FEWEST_SINGLE, len(pairs) / _PAIRS_FOR_ONE)


def stand_ins(kept: Sequence[Example], dropped: Sequence[Example], most: int, wording: Wording) -> list[Example]:
    """Dropped inputs whose set of relations no kept pair has. Small sets come first, and a set's repeats later."""
    known, turns = set(map(_relations, kept)), Counter[frozenset[str]]()
    ranked = []
    # The realiser is at its most natural on the triples of one head.
    for part in (part_of(pair, max(by_head(pair), key=len)) for pair in dropped):
        if (relations := _relations(part)) not in known:
            turns[relations] += 1
            ranked.append((turns[relations] * len(relations), part))
    ranked.sort(key=lambda entry: entry[0])
    return [replace(part, texts=(render(part, wording),)) for _, part in ranked[:most]]


def _relations(pair: Example) -> frozenset[str]:
    return frozenset(triple.relation for triple in pair.triples)
