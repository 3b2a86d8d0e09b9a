import copy

import pytest
import torch

from dsg.training.soap import Soap


def solution(shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(1))


def problem(shape):
    """Least squares that is correlated along the shorter side, which Adam's scaling by element cannot undo."""
    torch.manual_seed(0)
    mix = torch.linalg.qr(torch.randn(min(shape), min(shape)))[0] * torch.logspace(0, -1.5, min(shape))

    def loss(weight):
        error = weight - solution(shape)
        return ((error if shape[1] <= shape[0] else error.T) @ mix).square().sum()

    return loss


def descend(loss, weight, optimiser, steps):
    for _ in range(steps):
        optimiser.zero_grad()
        loss(weight).backward()
        optimiser.step()
    return float(loss(weight.detach()))


def start(kind, shape, **options):
    weight = torch.zeros(shape, requires_grad=True)
    return weight, kind([weight], lr=0.05, betas=(0.8, 0.8), fused=True, **options)


@pytest.mark.parametrize("shape", [(32, 48), (48, 32), (32, 32)])
def test_it_comes_closer_than_adam_on_correlated_data(shape):
    runs = [start(kind, shape, weight_decay=0) for kind in (Soap, torch.optim.AdamW)]
    for run in runs:
        descend(problem(shape), *run, 150)
    ours, adams = ((weight.detach() - solution(shape)).square().mean() for weight, _ in runs)
    assert ours < 0.3 * adams


@pytest.mark.parametrize(("shape", "steps"), [((8, 48), 20), ((32, 48), 4)])
def test_it_is_adam_on_a_thin_matrix_and_before_the_first_turn(shape, steps):
    runs = [start(kind, shape, weight_decay=0.5) for kind in (Soap, torch.optim.AdamW)]
    for run in runs:
        descend(problem(shape), *run, steps)
    torch.testing.assert_close(runs[0][0], runs[1][0])


def test_a_saved_state_goes_on_alike():
    shape = 48, 32
    weight, optimiser = start(Soap, shape)
    descend(problem(shape), weight, optimiser, 14)
    other, resumed = start(Soap, shape)
    other.data.copy_(weight.data)
    resumed.load_state_dict(copy.deepcopy(optimiser.state_dict()))
    assert descend(problem(shape), other, resumed, 30) == descend(problem(shape), weight, optimiser, 30)


def test_a_matrix_without_gradient_stays_finite():
    weight, optimiser = start(Soap, (32, 32))
    descend(lambda weight: weight.sum() * 0, weight, optimiser, 6)
    assert not weight.any()
