"""A text with its data and the weights of its words."""

from dataclasses import dataclass

from dsg.data import Example
from dsg.support.base import WeightedSpan


@dataclass(frozen=True, eq=False)
class WeightedPair:
    example: Example
    text: str
    spans: list[WeightedSpan]
