"""From fairseq's checkpoints to model folders."""

import argparse
import pickle
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from dsg.errors import DSGError, checked
from dsg.files import StrPath, check_output_folder
from dsg.inference import model_folder
from dsg.inference.assets import Assets
from dsg.inference.model import Model
from dsg.models.estimator import Estimator
from dsg.settings import EstimatorSettings, LossSettings, ModelSettings, SearchSettings

ESTIMATOR_ARCH = "dsg_estimator"


@checked()
def export(checkpoint: StrPath, output: StrPath, *, data: StrPath | None = None, overwrite: bool = False) -> None:
    """Write a model folder. `data` is the prepared folder, if it has moved since training."""
    check_output_folder(output, model_folder.FILES, overwrite)
    flags, state, history = _read(checkpoint)
    weights = state["model"]
    if flags.get("arch") == ESTIMATOR_ARCH:
        raise DSGError(
            f"{checkpoint} is an estimator. Train a generator with `--estimator {checkpoint}` and export that."
        )
    folder = Path(data or flags["data"])
    if not Assets.are_in(folder):
        raise DSGError(f"The prepared folder is not at {folder}. Say where it is with --data.")
    assets = Assets.load(folder)
    _check_subwords(checkpoint, flags, assets)
    model = Model(ModelSettings().updated(flags), SearchSettings().updated(flags), assets, weights.get("estimator"))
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


def _check_subwords(checkpoint: StrPath, flags: dict[str, Any], assets: Assets) -> None:
    if flags["subwords_digest"] != assets.tokenizer.digest:
        raise DSGError(f"{checkpoint} was trained with other subwords. Use the prepared folder that it was trained on.")


def _under(prefix: str, weights: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): value for name, value in weights.items() if name.startswith(prefix)}
