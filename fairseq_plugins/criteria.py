"""The generator's loss and the estimator's."""

import math
from argparse import Namespace
from typing import Any

import torch
from fairseq import metrics
from fairseq.criterions import FairseqCriterion, register_criterion

from dsg.models.estimator import estimator_losses

Result = tuple[torch.Tensor, int, dict[str, Any]]


class _TokenCriterion(FairseqCriterion):
    """Logs each sum whose name ends in `loss` for one target token, in bits as fairseq does."""

    @classmethod
    def build_criterion(cls, args: Namespace, task: Any) -> "_TokenCriterion":
        return cls(task)

    @staticmethod
    def result(sample: dict[str, Any], tokens: int, loss: torch.Tensor, **parts: torch.Tensor) -> Result:
        log = {name: value.item() for name, value in {"loss": loss, **parts}.items()}
        return (
            loss,
            tokens,
            log | {"sample_size": tokens, "ntokens": sample["ntokens"], "nsentences": sample["nsentences"]},
        )

    @staticmethod
    def reduce_metrics(logging_outputs: list[dict[str, Any]]) -> None:
        tokens = float(sum(log.get("sample_size", 0) for log in logging_outputs))
        for name in dict.fromkeys(name for log in logging_outputs for name in log if name.endswith("loss")):
            total = float(sum(log.get(name, 0) for log in logging_outputs))
            metrics.log_scalar(name, total / max(tokens, 1) / math.log(2), tokens, round=3)

    @staticmethod
    def logging_outputs_can_be_summed() -> bool:
        return True


@register_criterion("dsg")
class AdaptedCriterion(_TokenCriterion):
    """Label-smoothed cross-entropy through the adaptor."""

    def forward(self, model: Any, sample: dict[str, Any], reduce: bool = True) -> Result:
        settings = self.task.loss_settings
        loss = model(sample["batch"], settings.adaptor, settings.label_smoothing)
        return self.result(sample, loss.tokens, loss.loss, nll_loss=loss.nll)


@register_criterion("dsg_estimator")
class EstimatorCriterion(_TokenCriterion):
    """The margin, word-consistency and concentration losses."""

    def forward(self, model: Any, sample: dict[str, Any], reduce: bool = True) -> Result:
        source, target, negative = (sample["batch"][key] for key in ("tokens", "target", "negative"))
        matrix = model(source, torch.cat([target, negative], dim=1))
        losses = estimator_losses(matrix, source, target, negative, self.padding_idx)
        parts = {f"{name}_loss": value for name, value in losses._asdict().items()}
        return self.result(sample, sample["ntokens"], losses.total, **parts)
