"""torch's fused AdamW, and a learning-rate schedule that fits the length of the run."""

import math
import time
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable
from typing import Any

import torch
from fairseq.optim import LegacyFairseqOptimizer, register_optimizer
from fairseq.optim.lr_scheduler import LegacyFairseqLRScheduler, register_lr_scheduler

from dsg.errors import DSGError
from dsg.settings import Schedule
from dsg.training.soap import Soap

# fairseq's clock for --stop-time-hours runs while the data is loaded, and a scheduler is built only after that.
_IMPORTED = time.monotonic()


@register_optimizer("dsg_adam")
class TorchAdam(LegacyFairseqOptimizer):
    """The update of fairseq's `adam` with betas (0.9, 0.98), in one fused pass in place of a Python loop."""

    def __init__(self, args: Namespace, params: Iterable[torch.Tensor]) -> None:
        super().__init__(args)
        kind = Soap if getattr(args, "soap", False) else torch.optim.AdamW
        self._optimizer = kind(params, fused=True, **self.optimizer_config)

    @staticmethod
    def add_args(parser: ArgumentParser) -> None:
        parser.add_argument("--weight-decay", type=float, default=Schedule.weight_decay, help="decoupled weight decay")
        parser.add_argument("--soap", action=BooleanOptionalAction, help="run Adam in the eigenbasis of the gradients")

    @property
    def optimizer_config(self) -> dict[str, Any]:
        return {"lr": self.args.lr[0], "betas": (0.9, 0.98), "weight_decay": self.args.weight_decay}

    def clip_grad_norm(self, max_norm: float, aggregate_norm_fn: Any = None) -> torch.Tensor:
        # Dot products are several times quicker than torch's norm on a CPU, and most updates need no scaling.
        grads = [parameter.grad.flatten() for parameter in self.params if parameter.grad is not None]
        norm = torch.stack([grad.dot(grad) for grad in grads]).sum().sqrt()
        if 0 < max_norm < norm:
            self.multiply_grads(max_norm / (norm + 1e-6))
        return norm


@register_lr_scheduler("dsg")
class FittedSchedule(LegacyFairseqLRScheduler):
    """Warms up for a share of `--max-update`, then decays.

    With `--stop-time-hours`, a run that falls far behind lowers its rate with the time left, so that it ends settled.
    """

    def __init__(self, args: Namespace, optimizer: Any) -> None:
        super().__init__(args, optimizer)
        if not args.max_update:
            raise DSGError("--lr-scheduler dsg needs --max-update.")
        self.started = _IMPORTED

    @staticmethod
    def add_args(parser: ArgumentParser) -> None:
        parser.add_argument("--warmup", type=float, default=Schedule.warmup, help="share of the updates that warm up")
        parser.add_argument("--decay", choices=("linear", "inverse-sqrt"), default=Schedule.decay)

    def step_update(self, num_updates: int) -> float:
        args, update = self.args, num_updates + 1
        warmup = max(1, round(args.warmup * args.max_update))
        if update <= warmup:
            share = update / warmup
        elif args.decay == "linear":
            share = (args.max_update + 1 - update) / (args.max_update + 1 - warmup)
        else:
            share = math.sqrt(warmup / update)
        if args.stop_time_hours and args.decay == "linear":
            share = min(share, 3 * (1 - (time.monotonic() - self.started) / (3600 * args.stop_time_hours)))
        self.optimizer.set_lr(args.lr[0] * max(share, 1e-6))
        return self.optimizer.get_lr()

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"seconds": time.monotonic() - self.started}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(state_dict)
        self.started = time.monotonic() - state_dict["seconds"]
