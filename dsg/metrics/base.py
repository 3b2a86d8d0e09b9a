"""What all metrics share: statistics for each row first, and scores from their sums, so that resampling is cheap."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dsg.auditing.auditor import Auditor
from dsg.data import Example
from dsg.metrics.corpus import Corpus, Input
from dsg.metrics.protocols import Protocol

Array = NDArray[np.float64]


class Column(NamedTuple):
    """One score: its JSON key, its heading, and how to print and rank it."""

    key: str
    title: str
    format: str
    better: int = 1
    """1 if higher is better, -1 if lower is, 0 if neither."""

    def show(self, value: float) -> str:
        """A value as tables print it."""
        return format(value, self.format)


@dataclass(frozen=True)
class Setting:
    """All that a metric may depend on, apart from the outputs."""

    corpus: Corpus
    protocol: Protocol
    parent_lambda: float | None = 0.5
    auditor: Auditor | None = None


class Metric(ABC):
    """One or more scores that come from the same statistics."""

    columns: ClassVar[tuple[Column, ...]]
    width: ClassVar[int]
    """The number of statistics of a row."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.protocol = setting.protocol

    @abstractmethod
    def statistics(self, runs: Sequence[Sequence[str | None]]) -> Array:
        """[runs, rows, width] for lists of outputs. A row that cannot be scored gets zeros."""

    def scores(self, totals: Sequence[float]) -> Sequence[float]:
        """A value for each column from summed statistics. By default these are sums, then a count to divide by."""
        return [ratio(total, totals[-1]) for total in totals[:-1]]

    def signature(self) -> str:
        """The settings of this metric that the protocol's signature leaves out."""
        return ""


class ReferenceMetric(Metric):
    """A metric that prepares each input's references once, however many rows and systems share them."""

    @abstractmethod
    def compare(self, example: Example, references: list[str], outputs: list[str]) -> Iterator[Sequence[float]]:
        """The statistics of each of several outputs for one input."""

    def inputs(self) -> Iterator[Input]:
        """The inputs that have references, with those that the protocol uses."""
        for rows, references in self.setting.corpus.inputs:
            if references:
                yield Input(rows, references[: self.protocol.reference_slots])

    def statistics(self, runs: Sequence[Sequence[str | None]]) -> Array:
        examples = self.setting.corpus.examples
        table = np.zeros((len(runs), len(examples), self.width))
        for rows, references in self.inputs():
            places: dict[str, list[tuple[int, int]]] = {}
            for run, outputs in enumerate(runs):
                for row in rows:
                    if (output := outputs[row]) is not None:
                        places.setdefault(output, []).append((run, row))
            results = self.compare(examples[rows[0]], references, list(places))
            for shared, result in zip(places.values(), results, strict=True):
                for place in shared:
                    table[place] = result
        return table


def ratio(part: float, whole: float) -> float:
    """`part / whole`, or 0 if there is no whole."""
    return part / whole if whole else 0.0
