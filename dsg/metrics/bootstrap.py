"""Bootstrap intervals and paired tests."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np

from dsg.metrics.base import Array, Metric
from dsg.metrics.corpus import Input

_TAILS = (0.025, 0.975)
_BLOCK = 50


class Estimate(NamedTuple):
    """A score, its value in each resample, and its standard deviation over seeds."""

    value: float
    resamples: Array
    deviation: float = 0.0

    def interval(self) -> tuple[float, float]:
        """The 95% percentile interval."""
        low, high = np.quantile(self.resamples, _TAILS)
        return float(low), float(high)

    def p_value(self, other: "Estimate") -> float:
        """Two-sided: how often the resampled difference strays from the observed one as far as that is from zero."""
        difference = self.value - other.value
        strays = np.abs(self.resamples - other.resamples - difference) >= abs(difference) - 1e-9
        return (int(strays.sum()) + 1) / (len(strays) + 1)


def estimate(
    runs: Sequence[Mapping[Metric, Array]], inputs: Sequence[Input], resamples: int, seed: int
) -> list[dict[str, Estimate]]:
    """Each run's scores from its [rows, width] statistics. All runs see the same draws, which pairs them."""
    statistics = np.hstack([table for run in runs for table in run.values()])
    totals = np.vstack([statistics.sum(axis=0), *_resampled_sums(statistics, inputs, resamples, seed)])
    results: list[dict[str, Estimate]] = [{} for _ in runs]
    for run, result in zip(runs, results, strict=True):
        for metric in run:
            own, totals = np.hsplit(totals, [metric.width])
            scores = np.array([metric.scores(row) for row in own.tolist()])  # [1 + resamples, columns]
            for column, values in zip(metric.columns, scores.T, strict=True):
                result[column.key] = Estimate(float(values[0]), values[1:])
    return results


def pool(seeds: Sequence[Mapping[str, Estimate]], generator: np.random.Generator) -> Mapping[str, Estimate]:
    """The mean over seeds. Each resample draws the seeds anew, so that intervals and tests allow for their spread."""
    if len(seeds) == 1:
        return seeds[0]
    count = len(next(iter(seeds[0].values())).resamples)
    drawn = generator.integers(len(seeds), size=(len(seeds), count))
    pooled = {}
    for key in seeds[0]:
        values = [seed[key].value for seed in seeds]
        resamples = np.take_along_axis(np.array([seed[key].resamples for seed in seeds]), drawn, axis=0)
        pooled[key] = Estimate(fmean(values), resamples.mean(axis=0), stdev(values))
    return pooled


def _resampled_sums(statistics: Array, inputs: Sequence[Input], resamples: int, seed: int) -> list[Array]:
    """Blocks of [resamples, width] sums. The rows of one input are drawn together, as they are not independent."""
    by_input = np.array([statistics[rows].sum(axis=0) for rows, _ in inputs])
    generator, count = np.random.default_rng(seed), len(inputs)
    blocks = []
    for done in range(0, resamples, _BLOCK):
        draws = generator.integers(count, size=(min(_BLOCK, resamples - done), count))
        blocks.append(np.array([np.bincount(draw, minlength=count) for draw in draws], dtype=float) @ by_input)
    return blocks
