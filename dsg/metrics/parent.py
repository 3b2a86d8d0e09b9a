"""PARENT (Dhingra et al. 2019) with the word-overlap model: n-grams count if the reference or the data entails them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dsg.data import Example
from dsg.metrics.base import Column, ReferenceMetric, ratio
from dsg.metrics.tokens import Ngram, common_length, ngrams_up_to

_ORDER = 4
_EPSILON = 1e-5


class _Text(NamedTuple):
    """A text's n-grams, the share of each one's tokens that the data holds, and how much of the data it says."""

    counts: list[Counter[Ngram]]
    entailed: dict[Ngram, float]
    table_recall: float


class Parent(ReferenceMetric):
    """Means of each example's F-score, precision and recall, against the reference that gives the best F-score."""

    columns = (
        Column("parent", "PARENT", ".3f"),
        Column("parent_precision", "PARENT P", ".3f"),
        Column("parent_recall", "PARENT R", ".3f"),
    )
    width = 4

    def compare(self, example: Example, references: list[str], outputs: list[str]) -> Iterator[Sequence[float]]:
        values = (f"{head} {tail}" for head, _, tail in example.labelled_triples())
        records = [tokens for value in values if (tokens := self._tokens(value))]
        table = {token for record in records for token in record}
        targets = [_read(self._tokens(text), records, table) for text in references]
        for output in outputs:
            written = _read(self._tokens(output), records, table)
            candidates = (_score(written, target, self.setting.parent_lambda) for target in targets)
            yield *max(candidates, key=lambda scores: scores[0]), 1

    def signature(self) -> str:
        weight = self.setting.parent_lambda
        return f"parent-lambda:{'heuristic' if weight is None else weight}"

    def _tokens(self, text: str) -> list[str]:
        return self.protocol.tokens(text.lower().replace("_", " "))


def _read(tokens: list[str], records: list[list[str]], table: set[str]) -> _Text:
    counts = ngrams_up_to(tokens, _ORDER)
    entailed = {gram: sum(map(table.__contains__, gram)) / len(gram) for order in counts for gram in order}
    said = sum(common_length(record, tokens) / len(record) for record in records)
    return _Text(counts, entailed, ratio(said, len(records)))


def _score(written: _Text, target: _Text, weight: float | None) -> tuple[float, float, float]:
    """F-score, precision and recall. `weight` is the table's part in the recall; None sets it from the reference."""
    precisions, recalls = [], []
    for ours, theirs in zip(written.counts, target.counts, strict=True):
        shared = ours & theirs
        recalled = sum(count * written.entailed[gram] for gram, count in shared.items())
        entailed = sum(count * written.entailed[gram] for gram, count in ours.items())
        wanted = sum(count * target.entailed[gram] for gram, count in theirs.items())
        precisions.append(ratio(shared.total() + entailed - recalled, ours.total()))
        recalls.append(recalled / wanted if wanted else 1.0)
    if weight is None:
        weight = 1 - target.table_recall
    precision = _geometric_mean(precisions)
    recall = (_geometric_mean(recalls) or _EPSILON) ** (1 - weight) * (written.table_recall or _EPSILON) ** weight
    return 2 * precision * recall / (precision + recall + 1e-8), precision, recall


def _geometric_mean(values: list[float]) -> float:
    """Zeros are smoothed, except the unigrams'."""
    return (values[0] * math.prod(value or _EPSILON for value in values[1:])) ** (1 / len(values))
