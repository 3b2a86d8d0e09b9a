import pytest
import torch

from dsg.features.batches import collate
from dsg.models.adaptors import adapted_loss
from dsg.settings import LossSettings
from dsg.training.pairs import Pairs
from fairseq_plugins.halves import can_halve, in_halves


@pytest.fixture(autouse=True)
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def sample_of(model, examples):
    items = Pairs(examples, model.featuriser, LossSettings(), model.steering, model.assets.lexical).epoch(1, 1)
    batch = collate(items, model.network.pad)
    return {"batch": batch, "target": batch["target"], "nsentences": len(items), "ntokens": 99}


def update(model, sample, halved, seed=0):
    def step(sample):
        loss = adapted_loss(model.network, sample["batch"], "soft", 0.1, model.network.pad)
        loss.loss.backward()
        return loss.loss, loss.tokens, {"loss": loss.loss.item(), "ntokens": 99, "nsentences": sample["nsentences"]}

    torch.manual_seed(seed)
    model.network.train().zero_grad()
    _, size, log = in_halves(step, sample) if halved else step(sample)
    return size, log, torch.cat([parameter.grad.flatten() for parameter in model.network.parameters()])


def test_two_halves_give_the_update_of_the_whole(untrained, toy):
    model = untrained(dropout=0.0)
    sample = sample_of(model, toy[:9])
    (size, log, gradient), whole = update(model, sample, True), update(model, sample, False)
    assert size == whole[0] and log == pytest.approx(whole[1])
    torch.testing.assert_close(gradient, whole[2], atol=1e-4, rtol=1e-4)


def test_the_seed_alone_decides_the_dropout(untrained, toy):
    model = untrained(dropout=0.3)
    sample = sample_of(model, toy[:40])
    first, *again = (update(model, sample, True)[2] for _ in range(8))
    assert all(torch.equal(first, other) for other in again)
    assert not torch.equal(first, update(model, sample, True, seed=1)[2])


def test_an_update_that_needs_the_global_generator_stays_whole(untrained, toy):
    model = untrained()
    sample = sample_of(model, toy[:4])
    assert can_halve(sample, model.settings, LossSettings())
    assert not can_halve(sample, model.settings, LossSettings(adaptor="hard"))
    assert not can_halve(sample, model.settings.updated({"attention_dropout": 0.1}), LossSettings())
