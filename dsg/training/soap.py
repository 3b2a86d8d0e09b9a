"""Adam in the eigenbasis of each matrix's gradients: SOAP (Vyas et al. 2024), on the matrix's shorter side alone.

It adds under a tenth to an update and bears a higher rate. Muon would orthogonalise in every update, which at a CPU's
small batches costs half as much again as the update.
"""

from typing import Any

import torch
from torch import Tensor

# A thinner matrix gains nothing, and a wider one's eigenvectors cost too much.
_SIDES = range(32, 1025)
_MEASURE_EVERY, _MEMORY = 4, 0.92
_TURN_EVERY, _FIRST_TURNS = 32, (4, 12)


class Soap(torch.optim.AdamW):
    """Takes the arguments of `AdamW`, and is the same on all but matrices."""

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        turned = [
            (weight, weight.data, weight.grad, 1 - group["lr"] * group["weight_decay"])
            for group in self.param_groups
            for weight in group["params"]
            if weight.grad is not None and weight.dim() == 2 and min(weight.shape) in _SIDES and self.state[weight]
        ]
        # Adam is given the turned gradient and a weight of zero, so what it leaves there is the turned change.
        for weight, _, gradient, _ in turned:
            basis = _basis(self.state[weight], gradient)
            weight.data = torch.zeros_like(gradient)
            weight.grad = _turn(gradient, basis)
        super().step()
        for weight, values, gradient, decay in turned:
            weight.data = values.mul_(decay).add_(_turn(weight.data, self.state[weight]["basis"].T))
            weight.grad = gradient


def _turn(matrix: Tensor, basis: Tensor) -> Tensor:
    return matrix @ basis if matrix.shape[1] <= matrix.shape[0] else basis.T @ matrix


def _basis(state: dict[str, Any], gradient: Tensor) -> Tensor:
    """The basis for this update. When it changes, Adam's moments move into the new one."""
    step, tall = int(state["step"]), gradient if gradient.shape[1] <= gradient.shape[0] else gradient.T
    if "basis" not in state:
        state["basis"], state["covariance"] = torch.eye(tall.shape[1], device=tall.device), tall.T @ tall
    elif step % _MEASURE_EVERY == 0:
        state["covariance"].addmm_(tall.T, tall, beta=_MEMORY)
    if (step in _FIRST_TURNS or step % _TURN_EVERY == 0) and (scale := state["covariance"].trace()) > 0:
        # In float32 the solver can fail on a matrix of low rank.
        basis = torch.linalg.eigh((state["covariance"] / scale).double())[1].to(gradient.dtype)
        change, state["basis"] = state["basis"].T @ basis, basis
        state["exp_avg"] = _turn(state["exp_avg"], change)
        state["exp_avg_sq"] = _turn(state["exp_avg_sq"], change.square())
    return state["basis"]
