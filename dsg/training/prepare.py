"""The data folder that the fairseq task reads."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from dsg.auditing.opening import open_verifier
from dsg.data import Example, Source, input_files, write_records
from dsg.data.example import pairs
from dsg.data.keywords import COLUMN_KEYWORDS, ColumnChoice, take_columns
from dsg.errors import DSGError, checked
from dsg.features.featuriser import Featuriser, LeviFeaturiser
from dsg.files import StrPath, atomic_folder, check_output_folder, refuse_overwrite
from dsg.generating.assets import Assets
from dsg.generating.phrasing import Phrasing
from dsg.models.building import build_featuriser, build_network
from dsg.settings import DataSettings, ModelSettings, names_of
from dsg.training.cleaning import Verifying, verified_weights
from dsg.training.corpus import Corpus, read_corpus
from dsg.training.curation import cleaned

_SPLITS = ("train.jsonl", "valid.jsonl", "test.jsonl")


@checked(passes_on=[*names_of(DataSettings), *COLUMN_KEYWORDS])
def prepare(
    data: Source,
    output: StrPath,
    *,
    valid: Source | None = None,
    test: Source | None = None,
    columns: ColumnChoice = None,
    overwrite: bool = False,
    verify: bool = False,
    **settings: Any,
) -> None:
    """Learn the subwords and write the splits for `fairseq-train` and `fairseq-generate`. `verify` helps `clean`."""
    columns, chosen = take_columns(columns, settings), DataSettings().updated(settings)
    if verify and not chosen.clean:
        raise DSGError("--verify helps to clean the pairs, and that is off. Add --clean.")
    check_output_folder(output, (*_SPLITS, *Assets.FILES), overwrite)
    for name in _SPLITS:
        refuse_overwrite(
            Path(output, name),
            [file for source in (data, valid, test) if source is not None for file in input_files(source)],
        )
    corpus = read_corpus(data, valid, columns, test)
    write_prepared(cleaned(corpus, chosen, Verifying(open_verifier()) if verify else None), output, chosen)


def write_prepared(corpus: Corpus, output: StrPath, settings: DataSettings, model: ModelSettings | None = None) -> None:
    """Write the splits, with what is learned from the first. `model` is the network that will read them, if known."""
    with atomic_folder(output) as folder:
        assets = Assets.learn(pairs(corpus.splits[0]), settings, corpus.roles)
        assets = replace(assets, unspoken=dict(corpus.unspoken), seldom=dict(corpus.seldom))
        assets = replace(assets, strays=corpus.strays, planner=corpus.planner)
        if corpus.roles and settings.clean:  # Open relations have too many wordings for any corpus to show.
            assets = replace(assets, phrasing=_phrasing(pairs(corpus.splits[0])))
        featuriser: Featuriser = LeviFeaturiser(assets.tokenizer, assets.wording)
        if model:
            with torch.device("meta"):  # Only its shape is needed.
                network = build_network(model, assets.tokenizer, assets.backbone)
            featuriser = build_featuriser(network, model, assets.tokenizer, assets.wording)
        corpus.check_sizes(featuriser)
        assets.save(folder)
        for name, examples in zip(_SPLITS, corpus.splits, strict=False):
            write_records(examples, folder / name)


def _phrasing(train: Sequence[Example]) -> Phrasing:
    return Phrasing.learn((pair, [span[:2] for span in verified_weights(pair, pair.texts[0])]) for pair in train)
