"""The seam between a source of support and whatever uses it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from dsg.data.example import Example


class WeightedSpan(NamedTuple):
    """Characters `[start, end)` of a text, and how far the data backs them, from 0 to 1."""

    start: int
    end: int
    weight: float


class Support(Protocol):
    """Rates the words of a text against an example's data."""

    def weigh(self, example: Example, text: str) -> list[WeightedSpan]:
        """Ordered, disjoint spans that cover every word of `text`. Characters outside them count as supported."""


def project(spans: Sequence[WeightedSpan], offsets: Sequence[tuple[int, int]]) -> list[float]:
    """Give each token, in text order, the lowest weight among the spans that it touches, or 1 if it touches none."""
    weights, first = [], 0
    for start, end in offsets:
        while first < len(spans) and spans[first].end <= start:
            first += 1
        weight, index = 1.0, first
        while index < len(spans) and spans[index].start < end:
            weight = min(weight, spans[index].weight)
            index += 1
        weights.append(weight)
    return weights
