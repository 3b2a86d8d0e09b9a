"""The generator, with one architecture for each preset, and the estimator."""

import logging
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import Any

import torch
from fairseq.models import BaseFairseqModel, register_model, register_model_architecture

from dsg.devices import choose_device
from dsg.errors import DSGError
from dsg.generating.model import Model
from dsg.models.adaptors import Loss, adapted_loss
from dsg.models.bfloat16 import use_bfloat16
from dsg.models.estimator import Estimator
from dsg.models.mixed import train_in_bfloat16
from dsg.models.pretrained import load_backbone_weights
from dsg.models.tuning import add_lora, frozen_names
from dsg.settings import EstimatorSettings, ModelSettings, SearchSettings, Settings
from dsg.training.export import ESTIMATOR_ARCH, frozen_estimator
from dsg.training.presets import PRESETS
from fairseq_plugins.flags import given_flags

logger = logging.getLogger(__name__)


@register_model("dsg_generator")
class GeneratorModel(BaseFairseqModel):
    """Holds the frozen estimator in its own state, so a checkpoint decodes without it.

    With LoRA its state leaves out the frozen backbone, which is a hundred times the size of the rest.
    """

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.dsg, self.network = model, model.network
        self.register_buffer("estimator", model.estimator)
        self._unsaved = {f"network.{name}" for name in frozen_names(model.network) if model.settings.lora}

    def state_dict(self, *args: Any, **options: Any) -> Any:
        state = super().state_dict(*args, **options)
        for name in self._unsaved:
            del state[options.get("prefix", "") + name]
        return state

    def load_state_dict(self, state_dict: dict[str, torch.Tensor], *args: Any, **options: Any) -> Any:
        kept = {name: value for name, value in super().state_dict().items() if name in self._unsaved}
        return super().load_state_dict(kept | state_dict, *args, **options)

    @staticmethod
    def add_args(parser: ArgumentParser) -> None:
        ModelSettings.add_flags(parser)
        parser.add_argument("--estimator", metavar="CHECKPOINT", help="a trained estimator, for learned support")

    @classmethod
    def build_model(cls, args: Namespace, task: Any) -> "GeneratorModel":
        settings, features = ModelSettings().updated(vars(args)), None
        if settings.lora and not task.assets.backbone:
            raise DSGError(
                "--lora needs a backbone. Give a folder from `dsg prepare --backbone`, and --arch pretrained."
            )
        if settings.needs_estimator and hasattr(args, "estimator_shape"):
            features = torch.zeros(args.estimator_shape)  # These flags come from a checkpoint, which fills it.
        elif settings.needs_estimator:
            if not getattr(args, "estimator", None):
                raise DSGError(
                    f"--support {settings.support} needs --estimator. Train one with --arch {ESTIMATOR_ARCH}."
                )
            features = frozen_estimator(args.estimator, task.assets)
            args.estimator_shape = list(features.shape)
        model = Model(settings, SearchSettings().updated(vars(args)), task.assets, features)
        if task.assets.backbone and (settings.lora or not task.from_checkpoint):
            load_backbone_weights(model.network, task.assets.tokenizer, task.assets.backbone)
        if settings.lora:
            add_lora(model.network, settings.lora)
        device = choose_device("cpu" if task.args.cpu else "auto")
        if settings.halved:
            use_bfloat16(model.network, device)
        elif settings.bfloat16 and not task.decoding:
            train_in_bfloat16(model.network, device)
        return cls(model)

    def forward(self, batch: dict[str, torch.Tensor], adaptor: str, smoothing: float) -> Loss:
        return adapted_loss(self.network, batch, adaptor, smoothing, self.network.pad)


def _fill_from_preset(preset: Settings, args: Namespace) -> None:
    if (
        getattr(args, "support", None) is None
        and preset.model.support == "both"
        and not getattr(args, "estimator", None)
    ):
        logger.info("No --estimator was given, so the support is lexical.")
        args.support = "lexical"
    for group in (preset.model, preset.loss, preset.search):
        vars(args).update(vars(group.updated(given_flags(args))))


for _name, _preset in PRESETS.items():
    register_model_architecture("dsg_generator", _name.replace("-", "_"))(partial(_fill_from_preset, _preset))


@register_model(ESTIMATOR_ARCH)
class EstimatorModel(BaseFairseqModel):
    def __init__(self, estimator: Estimator) -> None:
        super().__init__()
        self.estimator = estimator

    @staticmethod
    def add_args(parser: ArgumentParser) -> None:
        EstimatorSettings.add_flags(parser)

    @classmethod
    def build_model(cls, args: Namespace, task: Any) -> "EstimatorModel":
        return cls(Estimator(EstimatorSettings().updated(vars(args)), len(task.target_dictionary)))

    def forward(self, source: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
        return self.estimator(source, target)


@register_model_architecture(ESTIMATOR_ARCH, ESTIMATOR_ARCH)
def _fill_estimator(args: Namespace) -> None:
    vars(args).update(vars(EstimatorSettings().updated(vars(args))))
