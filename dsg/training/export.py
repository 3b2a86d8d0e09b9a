"""From fairseq's checkpoints to model folders."""

import argparse
import os
import pickle
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from dsg.errors import DSGError, checked, conform
from dsg.files import StrPath, check_output_folder
from dsg.generating import model_folder
from dsg.generating.assets import Assets
from dsg.generating.model import Model
from dsg.models.estimator import Estimator
from dsg.models.pretrained import load_backbone_weights
from dsg.models.tuning import add_lora
from dsg.settings import EstimatorSettings, LossSettings, ModelSettings, SearchSettings, names_of

ESTIMATOR_ARCH = "dsg_estimator"


@checked()
def export(
    checkpoint: StrPath | Iterable[StrPath], output: StrPath, *, data: StrPath | None = None, overwrite: bool = False
) -> None:
    """Write a model folder from a checkpoint, or the average of several. `data` is the prepared folder if it moved."""
    check_output_folder(output, model_folder.FILES, overwrite)
    paths = [checkpoint] if isinstance(checkpoint, str | os.PathLike) else list(checkpoint)
    if not paths:
        raise DSGError("There is no checkpoint to export. Give one or more.")
    *others, checkpoint = (conform(path, StrPath, "A checkpoint") for path in paths)
    flags, state, history = _read(checkpoint)
    weights = _averaged(state["model"], flags, others)
    if flags.get("arch") == ESTIMATOR_ARCH:
        raise DSGError(
            f"{checkpoint} is an estimator. Train a generator with `--estimator {checkpoint}` and export that."
        )
    folder = Path(data or flags["data"])
    if not Assets.are_in(folder):
        raise DSGError(f"The prepared folder is not at {folder}. Say where it is with --data.")
    assets = Assets.load(folder)
    _check_subwords(checkpoint, flags, assets)
    check_backbone(checkpoint, flags, assets)
    model = Model(ModelSettings().updated(flags), SearchSettings().updated(flags), assets, weights.get("estimator"))
    if model.settings.lora and assets.backbone:
        load_backbone_weights(model.network, assets.tokenizer, assets.backbone)
        tuner = add_lora(model.network, model.settings.lora)
        model.network.load_state_dict(model.network.state_dict() | _under("network.", weights))
        tuner.merge_and_unload()
    else:
        model.network.load_state_dict(_under("network.", weights))
    model_folder.save(model, output, history | LossSettings.given(flags))


def frozen_estimator(checkpoint: StrPath, assets: Assets) -> Tensor:
    """The features of the estimator in a checkpoint."""
    flags, state, _ = _read(checkpoint)
    if flags.get("arch") != ESTIMATOR_ARCH:
        raise DSGError(f"{checkpoint} is not an estimator. Train one with `--arch {ESTIMATOR_ARCH}`.")
    _check_subwords(checkpoint, flags, assets)
    estimator = Estimator(EstimatorSettings().updated(flags), len(assets.tokenizer.pieces))
    estimator.load_state_dict(_under("estimator.", state["model"]))
    return estimator.freeze()


class Progress(NamedTuple):
    """Where training stood when it wrote a checkpoint."""

    updates: int
    seconds: float
    is_best: bool


def progress(checkpoint: StrPath) -> Progress:
    """How far a checkpoint had come, and whether it had the best held-out score so far."""
    _, state, history = _read(checkpoint)
    extra = state["extra_state"]
    is_best = extra["val_loss"] is not None and extra["val_loss"] == extra.get("best")
    return Progress(history["updates"], extra["previous_training_time"], is_best)


def _read(checkpoint: StrPath) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """A checkpoint's flags, whole content and training history."""
    if not Path(checkpoint).is_file():
        raise DSGError(f"There is no file {checkpoint}. Give a checkpoint that fairseq-train wrote.")
    # Not the context manager: on leaving, it would take this permission from fairseq too.
    torch.serialization.add_safe_globals([argparse.Namespace])
    with Path(checkpoint).open("rb") as file:
        try:
            state = torch.load(file, map_location="cpu", weights_only=True)
            flags = vars(state["args"] or state["cfg"]["model"])  # fairseq 0.12 keeps them in `cfg`.
            history = {"updates": state["optimizer_history"][-1]["num_updates"], "seed": flags["seed"]}
        except (RuntimeError, OSError, pickle.UnpicklingError, EOFError, LookupError, TypeError) as error:
            raise DSGError(f"{checkpoint} is not a whole fairseq checkpoint. Try an earlier one.") from error
    if "subwords_digest" not in flags:
        raise DSGError(f"{checkpoint} was not trained with `--task dsg`.")
    return flags, state, history


def _averaged(weights: dict[str, Tensor], flags: dict[str, Any], others: list[StrPath]) -> dict[str, Tensor]:
    """A running mean, which leaves frozen weights exactly as they are."""
    for count, path in enumerate(others, 2):
        other, state, _ = _read(path)
        for name in ("subwords_digest", "backbone_digest", "arch", "seed", "estimator_shape", *names_of(ModelSettings)):
            if other.get(name) != flags.get(name):
                raise DSGError(f"{path} is of another run: its {name} differs. Average the checkpoints of one run.")
        weights = {name: value.lerp(state["model"][name], 1 / count) for name, value in weights.items()}
    return weights


def _check_subwords(checkpoint: StrPath, flags: dict[str, Any], assets: Assets) -> None:
    if flags["subwords_digest"] != assets.tokenizer.digest:
        raise DSGError(f"{checkpoint} was trained with other subwords. Use the prepared folder that it was trained on.")


def check_backbone(checkpoint: StrPath, flags: dict[str, Any], assets: Assets) -> None:
    """Refuse to put a checkpoint's LoRA on other base weights. Backbones of one family share their subwords."""
    trained, given = flags.get("backbone_digest"), assets.backbone and assets.backbone.digest
    if flags.get("lora") and trained and given and trained != given:
        raise DSGError(f"{checkpoint} was trained on another backbone. Use the prepared folder that it was trained on.")


def _under(prefix: str, weights: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): value for name, value in weights.items() if name.startswith(prefix)}
