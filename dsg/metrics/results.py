"""What an evaluation returns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dsg.auditing.auditor import Auditor
from dsg.auditing.pair import PairAudit
from dsg.data import Example
from dsg.errors import DSGError
from dsg.metrics.base import Array, Column, Metric
from dsg.metrics.bootstrap import Estimate


@dataclass(frozen=True, repr=False)
class Run:
    """One set of outputs, with a text for each row that was scored."""

    texts: Sequence[str | None]
    audits: Sequence[PairAudit | None]
    """Empty unless the `faithfulness` metric was asked for."""
    statistics: Mapping[Metric, Array]

    def per_example(self, key: str) -> list[float]:
        """One score for each row. A row that lacks the references that the score needs gets 0."""
        for metric, table in self.statistics.items():
            for place, column in enumerate(metric.columns):
                if column.key == key:
                    return [metric.scores(row)[place] for row in table.tolist()]
        known = ", ".join(column.key for metric in self.statistics for column in metric.columns)
        raise DSGError(f"There is no score {key!r} in this evaluation. It has {known}.")


class Scores(Mapping[str, float]):
    """One system's scores by key. With several seeds they are means.

    `intervals` are the bootstrap's, `deviations` are standard deviations over the seeds, and `p_values` come from the
    paired test against the baseline. Each is empty where it does not apply.
    """

    def __init__(
        self,
        runs: list[Run],
        estimates: Mapping[str, Estimate],
        signature: str,
        baseline: Mapping[str, Estimate] | None = None,
    ) -> None:
        self.runs = runs
        self.signature = signature
        self._values = {key: estimate.value for key, estimate in estimates.items()}
        resampled = {key: estimate for key, estimate in estimates.items() if len(estimate.resamples)}
        self.intervals = {key: estimate.interval() for key, estimate in resampled.items()}
        self.deviations = {key: estimate.deviation for key, estimate in estimates.items() if len(runs) > 1}
        self.p_values = {key: estimate.p_value(baseline[key]) for key, estimate in resampled.items() if baseline}

    def __getitem__(self, key: str) -> float:
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Scores({', '.join(f'{key}={value:.4g}' for key, value in self.items())})"

    def per_example(self, key: str) -> list[float]:
        """One score for each row, as a mean over the seeds."""
        return [sum(row) / len(row) for row in zip(*(run.per_example(key) for run in self.runs), strict=True)]

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        optional = {"intervals": self.intervals, "deviations": self.deviations, "p_values": self.p_values}
        details = {key: value for key, value in optional.items() if value}
        return {**self, **details, "seeds": len(self.runs), "signature": self.signature}


@dataclass(frozen=True, repr=False)
class Comparison:
    """Several systems' scores on the same rows."""

    examples: list[Example]
    columns: list[Column]
    systems: dict[str, Scores]
    references: Scores | None
    """The scores that need no reference, for the first reference of each row."""
    baseline: str | None
    signature: str
    auditor: Auditor
    """What the audits were made with."""

    def to_dict(self) -> dict[str, Any]:
        """The JSON form. A lone system's scores stand at the top level."""
        systems: dict[str, Any] = {name: scores.to_dict() for name, scores in self.systems.items()}
        result = next(iter(systems.values())) if len(systems) == 1 else {"systems": systems, "baseline": self.baseline}
        if self.references:
            result["references"] = dict(self.references)
        return result | {"examples": len(self.examples), "signature": self.signature}
