"""Reads the pairs of a training run, and splits them."""

import logging
import random
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from dsg.data import Columns, Example, Source, columns_of, read_examples
from dsg.errors import DSGError
from dsg.features.featuriser import Featuriser
from dsg.generating.planning.planner import ContentPlanner
from dsg.generating.sizes import check_size, row_place

logger = logging.getLogger(__name__)

_HELD_OUT_SHARE, _HELD_OUT_MOST = 0.03, 500


class Corpus(NamedTuple):
    """What is prepared."""

    splits: list[list[Example]]
    """Training, validation and perhaps test."""
    roles: Columns | None
    sources: list[tuple[Source, list[Example], bool]]
    """Each source, all its rows in their own order, and whether a model will read their texts."""
    held_out: Sequence[Example] = ()
    """The validation rows as they were read."""
    unspoken: Mapping[str, bool] = MappingProxyType({})
    strays: bool = True
    planner: ContentPlanner | None = None
    seldom: Mapping[str, bool] = MappingProxyType({})

    def check_sizes(self, featuriser: Featuriser | None = None) -> None:
        """Refuse the first row that is too large."""
        for source, examples, texts in self.sources:
            for number, example in enumerate(examples, 1):
                check_size(example, row_place(source, number), featuriser, texts=texts)


def read_corpus(
    data: Source, valid: Source | None, columns: Columns, test: Source | None = None, taught: bool = False
) -> Corpus:
    """Read the splits. Without `valid`, some of `data` is held out. Rows that will be `taught` need no text."""
    sources = [(data, read_examples(data, columns, need_texts=not taught), True)]
    train = _usable(sources[0][1], "training", need_texts=not taught)
    roles = columns_of(train)
    if valid is None:
        splits = hold_out(train)
    else:
        sources.append((valid, read_examples(valid, columns.with_saved(roles), need_texts=True), True))
        splits = [train, _usable(sources[-1][1], "validation")]
    if test is not None:
        sources.append((test, read_examples(test, columns.with_saved(roles)), False))
        splits.append(sources[-1][1])
    corpus = Corpus(splits, roles, sources, splits[1])
    corpus.check_sizes()
    return corpus


def hold_out(examples: list[Example]) -> list[list[Example]]:
    """Split off some examples, the same ones whatever the training seed. Rows with equal data stay together."""
    keys = list(dict.fromkeys(example.data_key() for example in examples))
    if len(keys) < 2:
        raise DSGError("All the training rows hold the same data, so none can be held out. Give more rows, or --valid.")
    held = set(random.Random(0).sample(keys, max(1, min(round(_HELD_OUT_SHARE * len(keys)), _HELD_OUT_MOST))))
    splits: list[list[Example]] = [[], []]
    for example in examples:
        splits[example.data_key() in held].append(example)
    logger.info("Holding out %d of %d rows for validation.", len(splits[1]), len(examples))
    return splits


def _usable(examples: list[Example], split: str, need_texts: bool = True) -> list[Example]:
    usable = [
        example for example in examples if example.nodes() and (not need_texts or any(map(str.strip, example.texts)))
    ]
    if not usable:
        raise DSGError(f"None of the {len(examples)} {split} rows has both data and a text.")
    if len(usable) < len(examples):
        logger.warning(
            "Left out %d of %d %s rows that lack data or a text.", len(examples) - len(usable), len(examples), split
        )
    return usable
