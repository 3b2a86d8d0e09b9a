import copy

import pytest
import torch

from dsg.features.batches import collate
from dsg.models import bfloat16, mixed
from dsg.models.adaptors import adapted_loss
from dsg.training.pairs import Pairs, unvaried
from dsg.training.presets import PRESETS


@pytest.mark.parametrize("fast", [True, False])
def test_training_in_bfloat16_keeps_the_weights_and_nearly_the_gradients(small, toy, monkeypatch, fast):
    monkeypatch.setattr(bfloat16, "_NARROWEST", 8)
    monkeypatch.setattr(mixed, "has_bfloat16", lambda device: fast)
    model = small("hvmha-cpu", toy[:20])
    pairs = Pairs(toy[:4], model.featuriser, unvaried(PRESETS["hvmha-cpu"].loss), None, model.assets.lexical)
    plain, ours = model.network, copy.deepcopy(model.network)
    batch = collate(pairs.epoch(0, 0), plain.pad)
    mixed.train_in_bfloat16(ours, torch.device("cpu"))
    torch.testing.assert_close(ours.state_dict(), plain.state_dict(), rtol=0, atol=0)
    assert ours(batch, batch["target"]).nll.equal(plain(batch, batch["target"]).nll)

    for network in (ours, plain):
        adapted_loss(network.train(), batch, "none", 0.1, plain.pad).loss.backward()
    found, exact = (torch.cat([weight.grad.flatten() for weight in each.parameters()]) for each in (ours, plain))
    assert (found - exact).norm() < 0.1 * exact.norm()
    assert found.equal(exact) != fast
