"""E2E's meaning representations: `name[The Vaults], eatType[pub]`."""

import re

from dsg.data.cells import excerpt
from dsg.data.triples import check_count
from dsg.errors import DSGError

# A value may hold commas, and brackets one level deep.
_ATTRIBUTE = re.compile(r"([^\[\],;]+)\[([^\[\]]*(?:\[[^\[\]]*\][^\[\]]*)*)\][\s,;]*")


def parse_attributes(text: str) -> list[tuple[str, str]]:
    """The (attribute, value) pairs of a list, in order. An attribute may repeat."""
    text = text.strip()
    check_count(text.count("[") // 2)
    pairs, position = [], 0
    while position < len(text):
        if not (match := _ATTRIBUTE.match(text, position)):
            raise DSGError(f"{excerpt(text[position:])} is not `attribute[value]`. Check its brackets and commas.")
        pairs.append((match[1].strip(), match[2].strip()))
        position = match.end()
    return pairs
