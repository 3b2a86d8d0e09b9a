"""The generator's loss, and the three ways that support enters it."""

from typing import NamedTuple

import torch
from torch import Tensor

from dsg.features.batches import Batch
from dsg.models.network import Network


class Loss(NamedTuple):
    """Sums over a batch, to be divided by `tokens` and not by the sum of the weights."""

    loss: Tensor
    nll: Tensor
    tokens: int


def thin(target: Tensor, weights: Tensor, pad: int) -> Tensor:
    """Keep each token with its weight as the chance, and close the gaps. The closing EOS has weight 1."""
    keep = (weights > torch.rand_like(weights)) & (target != pad)
    order = (~keep).byte().argsort(dim=1, stable=True)
    return target.masked_fill(~keep, pad).gather(1, order)[:, : int(keep.sum(1).max())]


def adapted_loss(network: Network, batch: Batch, adaptor: str, smoothing: float, pad: int) -> Loss:
    """Label-smoothed cross-entropy of `batch["target"]`.

    `soft` multiplies each token's loss by `batch["weights"]`, `hard` deletes tokens by them, and `attention`
    multiplies by the most attention that the token pays to one source position.
    """
    target = thin(batch["target"], batch["weights"], pad) if adaptor == "hard" else batch["target"]
    scores = network(batch, target, attention=adaptor == "attention")
    real = target != pad
    weights = real.float()
    if adaptor == "soft":
        weights = weights * batch["weights"]
    elif adaptor == "attention":
        weights = weights * scores.attention.amax(2)
    losses = (1 - smoothing) * scores.nll + smoothing * scores.uniform
    return Loss((losses * weights).sum() + scores.penalty, (scores.nll.detach() * weights).sum(), int(real.sum()))
