"""The data folder that the fairseq task reads."""

import logging
import random
from pathlib import Path
from typing import Any, NamedTuple

import torch

from dsg.data import Columns, Example, Source, columns_of, input_files, read_examples, write_records
from dsg.data.example import pairs
from dsg.data.keywords import COLUMN_KEYWORDS, ColumnChoice, take_columns
from dsg.errors import DSGError, checked
from dsg.features.featuriser import Featuriser, LeviFeaturiser
from dsg.files import StrPath, atomic_folder, check_output_folder, refuse_overwrite
from dsg.inference.assets import Assets
from dsg.inference.sizes import check_size, row_place
from dsg.models.building import build_featuriser, build_network
from dsg.settings import DataSettings, ModelSettings, names_of

logger = logging.getLogger(__name__)

_SPLITS = ("train.jsonl", "valid.jsonl", "test.jsonl")
_HELD_OUT_SHARE, _HELD_OUT_MOST = 0.03, 500


@checked(passes_on=[*names_of(DataSettings), *COLUMN_KEYWORDS])
def prepare(
    data: Source,
    output: StrPath,
    *,
    valid: Source | None = None,
    test: Source | None = None,
    columns: ColumnChoice = None,
    overwrite: bool = False,
    **settings: Any,
) -> None:
    """Learn the subwords and write the splits for `fairseq-train` and `fairseq-generate`."""
    columns, chosen = take_columns(columns, settings), DataSettings().updated(settings)
    check_output_folder(output, (*_SPLITS, *Assets.FILES), overwrite)
    for name in _SPLITS:
        refuse_overwrite(
            Path(output, name),
            [file for source in (data, valid, test) if source is not None for file in input_files(source)],
        )
    write_prepared(read_corpus(data, valid, columns, test), output, chosen)


class Corpus(NamedTuple):
    """What is prepared."""

    splits: list[list[Example]]
    """Training, validation and perhaps test."""
    roles: Columns | None
    sources: list[tuple[Source, list[Example], bool]]
    """Each source, all its rows in their own order, and whether a model will read their texts."""

    def check_sizes(self, featuriser: Featuriser | None = None) -> None:
        """Refuse the first row that is too large."""
        for source, examples, texts in self.sources:
            for number, example in enumerate(examples, 1):
                check_size(example, row_place(source, number), featuriser, texts=texts)


def read_corpus(data: Source, valid: Source | None, columns: Columns, test: Source | None = None) -> Corpus:
    """Read the splits. Without `valid`, some of `data` is held out."""
    sources = [(data, read_examples(data, columns, need_texts=True), True)]
    train = _usable(sources[0][1], "training")
    roles = columns_of(train)
    if valid is None:
        splits = hold_out(train)
    else:
        sources.append((valid, read_examples(valid, columns.with_saved(roles), need_texts=True), True))
        splits = [train, _usable(sources[-1][1], "validation")]
    if test is not None:
        sources.append((test, read_examples(test, columns.with_saved(roles)), False))
        splits.append(sources[-1][1])
    corpus = Corpus(splits, roles, sources)
    corpus.check_sizes()
    return corpus


def write_prepared(corpus: Corpus, output: StrPath, settings: DataSettings, model: ModelSettings | None = None) -> None:
    """Write the splits, with what is learned from the first. `model` is the network that will read them, if known."""
    with atomic_folder(output) as folder:
        assets = Assets.learn(pairs(corpus.splits[0]), settings, corpus.roles)
        featuriser: Featuriser = LeviFeaturiser(assets.tokenizer, assets.wording)
        if model:
            with torch.device("meta"):  # Only its shape is needed.
                network = build_network(model, assets.tokenizer, assets.backbone)
            featuriser = build_featuriser(network, model, assets.tokenizer, assets.wording)
        corpus.check_sizes(featuriser)
        assets.save(folder)
        for name, examples in zip(_SPLITS, corpus.splits, strict=False):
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
