import math

import numpy as np
import pytest
import torch

from dsg.features.batches import collate
from dsg.models.adaptors import adapted_loss, thin
from dsg.models.estimator import Estimator, estimator_losses
from dsg.models.layers import dropout
from dsg.models.learned_support import LearnedSupport
from dsg.settings import EstimatorSettings

PAD = 1


def softplus(x):
    return math.log1p(math.exp(x))


def test_the_estimators_losses_on_a_worked_example():
    source, target, negative = map(torch.tensor, ([[7, 8, 7, PAD]], [[7, 9, PAD]], [[9, 5, PAD]]))
    # Columns: the target, then the negative. The large entries all lie on padding.
    matrix = torch.tensor([[[2, 0, 50, 1, -1, 50], [0, 1, 50, 3, 0, 50], [1, -2, 50, 0, 1, 50], [50] * 6]]).float()
    losses = estimator_losses(matrix, source, target, negative, PAD)

    s7, s9, s5 = (math.log(sum(map(math.exp, column))) for column in ([2, 0, 1], [0, 1, -2], [-1, 0, 1]))
    margin = softplus(-s7) + softplus(-s9) + softplus(s5)  # The negative 9 is in the true text, so it is left out.
    consistency = -(2 - s7) - (1 - s7)  # The source holds 7 twice.
    concentration = 1 / (1 + math.exp(-2))
    assert [loss.item() for loss in losses] == pytest.approx([margin, consistency, concentration])
    assert losses.total.item() == pytest.approx(margin + 0.05 * consistency + concentration)


def test_the_frozen_estimator_gives_the_sigmoid_of_the_best_match(untrained, toy):
    featuriser = untrained(encoder="transformer").featuriser
    estimator = Estimator(EstimatorSettings(estimator_width=16), len(featuriser.tokenizer.pieces))
    support = LearnedSupport(estimator.freeze(), featuriser)
    batch = collate([featuriser(example) for example in toy[:2]], PAD)
    source, ids = batch["tokens"][:1, batch["mask"][0]], featuriser.tokenizer.encode("is a baker").ids

    expected = estimator(source, torch.tensor([ids]))[0].amax(0).sigmoid().tolist()
    assert [span.weight for span in support.weigh(toy[0], "is a baker")] == pytest.approx(expected, abs=1e-5)
    assert support.vocabulary(toy[:2], batch["tokens"])[0, ids].tolist() == pytest.approx(expected, abs=1e-5)


def stepwise(model, example, target):
    """Log-probabilities [m, vocabulary] from the decoding path."""
    state = model.network.start(collate([model.featuriser(example)], PAD))
    previous = [model.assets.tokenizer.start, *target[:-1]]
    return torch.cat([model.network.step(state, torch.tensor([[token]]))[0] for token in previous])


@pytest.fixture
def weighted(toy, toy_assets):
    targets = [[*toy_assets.tokenizer.encode(example.texts[0]).ids, 2] for example in toy[:2]]
    return [
        (example, target, np.linspace(0, 1, len(target), dtype="f"))
        for example, target in zip(toy, targets, strict=False)
    ]


def batch_of(model, weighted):
    return collate([model.featuriser(e) | {"target": np.array(t), "weights": w} for e, t, w in weighted], PAD)


@pytest.mark.parametrize("adaptor", ["none", "soft", "attention"])
@torch.no_grad()
def test_the_adapted_loss_is_the_weighted_sum_of_smoothed_token_losses(untrained, weighted, adaptor):
    model, expected = untrained(copy=False), 0.0
    for example, target, weights in weighted:
        if adaptor == "attention":
            attention = model.network(collate([model.featuriser(example)], PAD), torch.tensor([target]), True).attention
            assert attention.sum(2) == pytest.approx(1, abs=1e-5)
            weights = attention[0].amax(1)
        for row, token, weight in zip(stepwise(model, example, target), target, weights, strict=True):
            expected += (1 if adaptor == "none" else weight) * (0.9 * -row[token] + 0.1 / len(row) * -row.sum())
    loss = adapted_loss(model.network, batch_of(model, weighted), adaptor, 0.1, PAD)
    assert loss.loss.item() == pytest.approx(float(expected), rel=1e-4)
    assert loss.tokens == sum(len(target) for _, target, _ in weighted)


@pytest.mark.parametrize("overrides", [{}, {"encoder": "transformer", "pre_norm": False, "tie_embeddings": False}])
@torch.no_grad()
def test_with_copying_training_and_decoding_agree_on_one_distribution(untrained, weighted, overrides):
    model = untrained(**overrides)
    batch = batch_of(model, weighted)
    for (example, target, _), nll in zip(weighted, model.network(batch, batch["target"]).nll, strict=True):
        rows = stepwise(model, example, target)
        assert rows.exp().sum(1) == pytest.approx(1, abs=1e-4)
        assert nll[: len(target)].tolist() == pytest.approx((-rows[range(len(target)), target]).tolist(), abs=1e-4)


def test_the_hard_adaptor_deletes_a_token_by_its_own_weight():
    target = torch.tensor([[7, 8, 9, 2], [7, 2, PAD, PAD]])
    weights = torch.tensor([[1.0, 0, 1, 1], [0, 1, 0, 0]])
    assert thin(target, weights, PAD).tolist() == [[7, 9, 2], [2, PAD, PAD]]
    torch.manual_seed(0)
    assert (thin(torch.full((1, 4000), 7), torch.full((1, 4000), 0.3), PAD) == 7).sum() == pytest.approx(1200, abs=100)


@torch.no_grad()
def test_the_hard_adaptor_is_the_plain_loss_of_the_thinned_text(untrained, weighted):
    model, (example, target, _) = untrained(), weighted[0]
    weights = np.array([1, 0, *[1] * (len(target) - 2)], dtype="f")
    hard = adapted_loss(model.network, batch_of(model, [(example, target, weights)]), "hard", 0.1, PAD)
    plain = adapted_loss(
        model.network, batch_of(model, [(example, [target[0], *target[2:]], weights)]), "none", 0.1, PAD
    )
    assert hard == plain


def test_dropout_drops_its_share_in_every_lane_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(20_001, 4), 0.3, training=True)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([0.3] * 4, abs=0.015)
    assert dropped.max().item() == pytest.approx(1 / 0.7)
    assert dropout(torch.ones(3), 0.3, training=False).tolist() == [1, 1, 1]
