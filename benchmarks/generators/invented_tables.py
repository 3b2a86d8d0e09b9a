"""Two invented tasks for the table model, each made for one of its parts. A text is a few of its table's numbers."""

import random
from collections.abc import Sequence

from dsg.data import Example, Triple


def routes(count: int, fields: int = 100, seed: int = 0) -> list[Example]:
    """For the link. Each field has one that follows it, and a text goes three such steps from the table's first cell.

    The other cells come in any order, and six of the ten are off the route.
    """
    chance, examples = random.Random(seed), []
    ring = chance.sample(range(fields), fields)
    for _ in range(count):
        start = chance.randrange(fields)
        first, *route = (ring[(start + step) % fields] for step in range(4))
        others = chance.sample([field for field in ring if field not in (first, *route)], 6)
        cells = dict(zip([first, *chance.sample(route + others, 9)], _numbers(chance, 10), strict=True))
        examples.append(_example(cells, [first, *route]))
    return examples


def needles(count: int, fields: int = 60, seed: int = 0) -> list[Example]:
    """For the selector. A tenth of the fields are worth saying, and a table has two of those among 40 cells.

    A text gives them in the table's order, so no field tends to follow another.
    """
    chance, examples, worthy = random.Random(seed), [], fields // 10
    for _ in range(count):
        chosen = chance.sample(range(worthy), 2) + chance.sample(range(worthy, fields), 38)
        cells = dict(zip(chance.sample(chosen, 40), _numbers(chance, 40), strict=True))
        examples.append(_example(cells, [field for field in cells if field < worthy]))
    return examples


def exact_share(examples: Sequence[Example], texts: Sequence[str]) -> float:
    """The share of the texts that equal their reference."""
    return sum(text == example.texts[0] for example, text in zip(examples, texts, strict=True)) / len(texts)


def _numbers(chance: random.Random, count: int) -> list[str]:
    return [f"{number // 10}.{number % 9 + 1}" for number in chance.sample(range(1000, 9990, 10), count)]


def _example(cells: dict[int, str], said: Sequence[int]) -> Example:
    triples = tuple(Triple("", f"field {field}", value) for field, value in cells.items())
    return Example("", triples, (" ".join(cells[field] for field in said),))
