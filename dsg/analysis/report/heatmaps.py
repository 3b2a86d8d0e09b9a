"""A model's attention and supportiveness for the outputs that most need explaining."""

from collections.abc import Sequence
from typing import Any, Protocol

from dsg.analysis.report.examples import Json
from dsg.data import Example
from dsg.support.pair import PairAudit


class Explainer(Protocol):
    """What the report needs of a model."""

    def explain(self, example: Example, text: str) -> Any:
        """`source` and `target` pieces, and `attention` and `supportiveness` (or None) as [target][source]."""


def heat_maps(model: Explainer, audits: Sequence[PairAudit | None], count: int) -> dict[int, Json]:
    """Maps, by row, for the `count` outputs with most unsupported words. Values are whole percentages."""
    usable = [(row, audit) for row, audit in enumerate(audits) if audit and audit.words and audit.example.triples]
    maps = {}
    for row, audit in sorted(usable, key=lambda item: -item[1].unsupported_share)[:count]:
        explanation = model.explain(audit.example, audit.text)
        maps[row] = {
            "source": explanation.source,
            "target": explanation.target,
            "attention": _percentages(explanation.attention),
            "supportiveness": _percentages(explanation.supportiveness) if explanation.supportiveness else None,
        }
    return maps


def _percentages(matrix: Sequence[Sequence[float]]) -> list[list[int]]:
    return [[round(100 * value) for value in row] for row in matrix]
