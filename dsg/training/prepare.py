"""The data folder that the fairseq task reads."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dsg.data import Columns, Example, Source, columns_of, input_files, read_examples, write_records
from dsg.data.example import pairs
from dsg.errors import DSGError
from dsg.files import StrPath, atomic_folder, check_output_folder, refuse_overwrite
from dsg.inference.assets import Assets
from dsg.settings import DataSettings, check_names

logger = logging.getLogger(__name__)

_SPLITS = ("train.jsonl", "valid.jsonl", "test.jsonl")
_HELD_OUT_SHARE, _HELD_OUT_MOST = 0.03, 500


def prepare(
    data: Source,
    output: StrPath,
    *,
    valid: Source | None = None,
    test: Source | None = None,
    columns: Columns | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> None:
    """Learn the subwords and write the splits for `fairseq-train` and `fairseq-generate`."""
    check_names(settings, DataSettings)
    check_output_folder(output, (*_SPLITS, *Assets.FILES), overwrite)
    for name in _SPLITS:
        refuse_overwrite(
            Path(output, name),
            [file for source in (data, valid, test) if source is not None for file in input_files(source)],
        )
    splits, roles = read_splits(data, valid, columns)
    if test is not None:
        splits.append(read_examples(test, (columns or Columns()).with_saved(roles)))
    write_prepared(splits, output, DataSettings().updated(settings), roles)


def read_splits(
    data: Source, valid: Source | None, columns: Columns | None
) -> tuple[list[list[Example]], Columns | None]:
    """The training and validation examples, and the roles of their columns."""
    train = _usable(read_examples(data, columns, need_texts=True), "training")
    roles = columns_of(train)
    if valid is None:
        return hold_out(train), roles
    held = read_examples(valid, (columns or Columns()).with_saved(roles), need_texts=True)
    return [train, _usable(held, "validation")], roles


def write_prepared(
    splits: Sequence[list[Example]], output: StrPath, settings: DataSettings, roles: Columns | None
) -> None:
    """Write train, valid and perhaps test, with what is learned from the first."""
    with atomic_folder(output) as folder:
        Assets.learn(pairs(splits[0]), settings, roles).save(folder)
        for name, examples in zip(_SPLITS, splits, strict=False):
            write_records(examples, folder / name)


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


def _usable(examples: list[Example], split: str) -> list[Example]:
    usable = [example for example in examples if example.nodes() and any(map(str.strip, example.texts))]
    if not usable:
        raise DSGError(f"None of the {len(examples)} {split} rows has both data and a text.")
    if len(usable) < len(examples):
        logger.warning(
            "Left out %d of %d %s rows that lack data or a text.", len(examples) - len(usable), len(examples), split
        )
    return usable
