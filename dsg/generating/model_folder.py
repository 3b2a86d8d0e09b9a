"""Models on disk: safetensors and JSON, so loading one runs no code and needs no fairseq."""

from pathlib import Path
from typing import Any

import msgspec
from safetensors import SafetensorError
from safetensors.torch import load_file, load_model, save_file
from torch import nn

from dsg.devices import Device, choose_device
from dsg.errors import DSGError, checked
from dsg.files import StrPath, atomic_folder
from dsg.files.stored import read_stored, write_stored
from dsg.generating.assets import Assets
from dsg.generating.model import Model
from dsg.models.bfloat16 import large_layers, use_bfloat16
from dsg.settings import MODEL_FILE, ModelSettings, SearchSettings

_VERSION = 2
_WEIGHTS, _ESTIMATOR = "weights.safetensors", "estimator.safetensors"
FILES = (MODEL_FILE, _WEIGHTS, _ESTIMATOR, *Assets.FILES)


class _Stored(msgspec.Struct):
    model: ModelSettings
    search: SearchSettings
    training: dict[str, Any] = {}


def save(model: Model, path: StrPath, training: dict[str, Any]) -> None:
    """Write a model folder atomically. `training` records how it was made, for people to read."""
    with atomic_folder(path) as folder:
        model.assets.save(folder)
        try:
            # Tied weights are listed once. `save_model` would note their other names, in an order that varies.
            tensors = dict(model.network.named_parameters()) | dict(model.network.named_buffers())
            for name, layer in large_layers(model.network) if model.settings.halved else ():
                tensors[f"{name}.weight"] = layer.weight.detach().bfloat16()
            save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, folder / _WEIGHTS)
            if model.estimator is not None:
                save_file({"features": model.estimator}, folder / _ESTIMATOR)
        except SafetensorError as error:
            raise DSGError(f"{path} could not be written: {error}") from error
        write_stored(folder / MODEL_FILE, _Stored(model.settings, model.search_settings, training), _VERSION)


@checked()
def load(path: StrPath, device: Device = "auto", int8: bool = False) -> Model:
    """Open a model folder. `int8` trades a little accuracy for speed on a CPU."""
    folder = Path(path)
    if not (folder / MODEL_FILE).is_file():
        remedy = (
            "Turn a checkpoint into one with `dsg export`." if folder.suffix == ".pt" else "`dsg train` writes one."
        )
        raise DSGError(f"{folder} is not a model folder: it has no {MODEL_FILE}. {remedy}")
    where = choose_device("cpu" if int8 and device == "auto" else device)
    if int8 and where.type != "cpu":
        raise DSGError("--int8 runs on a CPU only. Leave it out, or use --device cpu.")
    stored, assets = read_stored(folder / MODEL_FILE, _Stored, _VERSION), Assets.load(folder)
    try:
        estimator = load_file(folder / _ESTIMATOR)["features"] if stored.model.needs_estimator else None
        model = Model(stored.model, stored.search, assets, estimator)
        load_model(model.network, folder / _WEIGHTS)
    except (SafetensorError, RuntimeError, KeyError, FileNotFoundError) as error:
        reason = " ".join(str(error).split())[:200]
        raise DSGError(
            f"The weights in {folder} are missing or damaged ({reason}). Copy or export it again."
        ) from error
    model.network.to(where)
    if int8:
        model.use_int8()
    elif model.settings.halved:
        use_bfloat16(model.network, where)
    elif where.type == "cpu" and not model.use_runtime():
        _store_by_columns(model.network)
    return model


def _store_by_columns(network: nn.Module) -> None:
    """The same weights, laid out so that a CPU multiplies them with a step's few rows about 7% faster."""
    for layer in network.modules():
        if isinstance(layer, nn.Linear) and layer.bias is not None:
            layer.weight.data = layer.weight.data.T.contiguous().T
