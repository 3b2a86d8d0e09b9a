"""What the recurrent, graph and table presets must all do."""

import numpy as np
import pytest
import torch

import dsg
from dsg.data import Example, Triple
from dsg.features.batches import collate
from dsg.generating import model_folder
from dsg.models.adaptors import adapted_loss
from dsg.settings import LossSettings
from dsg.training.pairs import Pairs

ODD = [
    Example("", (Triple("Orra", "height", "-1,204.50 m"), Triple("", "near", "Orra"), Triple("Łódź", "near", ""))),
    Example("", (), labels={"a": "Alone"}, root="a"),
    Example("", (Triple("x", "", "x"), Triple("x", "is", "y")), labels={"y": ""}, root="nowhere", topics=("x", "z")),
]
SYSTEMS = {name: (name, {}) for name in ("s2s", "gcn", "mgcn", "dcgcn", "ldgcn-gc", "ldgcn-wt", "table")}
SYSTEMS["delexicalised"] = "mgcn", {"delexicalise": True}
SYSTEMS["no-global-node"] = "ldgcn-gc-paper", {"decoder_layers": 2, "relu_dropout": 0.0}
SYSTEMS["no-grid"] = "table", {"grid": False}
SYSTEMS["mixed"] = "mgcn", {"decoder": "lstm", "decoder_layers": 1}


@pytest.fixture(scope="module", params=SYSTEMS)
def model(request, small, toy):
    preset, overrides = SYSTEMS[request.param]
    return small(preset, toy[:60], **overrides, support="both", max_length=8)


@pytest.fixture
def inputs(toy):
    return [*toy[100:103], *ODD]


def test_padding_and_batch_mates_change_nothing(model, inputs):
    featuriser, pad = model.featuriser, model.network.pad
    texts = [" and ".join(map(example.label, example.nodes())) for example in inputs]
    items = [
        featuriser(example) | {"target": np.array(featuriser.target(example, text).ids)}
        for example, text in zip(inputs, texts, strict=True)
    ]
    batch = collate(items, pad)
    for item, together in zip(items, model.network(batch, batch["target"]).nll, strict=True):
        own = collate([item], pad)
        alone = model.network(own, own["target"]).nll[0]
        assert alone.isfinite().all()
        torch.testing.assert_close(together[: len(alone)], alone, atol=1e-4, rtol=1e-4)
    steered = {"rebalance": 0.3, "coverage": 1.5, "whole_names": 2.0}
    assert model.generate(inputs, **steered) == model.generate(inputs, batch_size=1, **steered)


def test_the_search_gives_its_outputs_the_scores_that_training_does(model, inputs, monkeypatch):
    monkeypatch.setattr(model.featuriser, "restore", lambda example, ids: ids)
    batch = collate(list(map(model.featuriser, inputs)), model.network.pad)
    plain = model.search_settings.updated({"faithfulness": 0.0})
    for example, found in zip(inputs, model.search(inputs, batch, plain), strict=True):
        alone = collate([model.featuriser(example)], model.network.pad)
        nll = model.network(alone, torch.tensor([found[-1].tokens])).nll
        assert -nll.sum().item() == pytest.approx(found[-1].totals[-1], abs=1e-3)


@pytest.mark.parametrize("adaptor", ["soft", "hard", "attention"])
def test_each_adaptor_lowers_the_loss_and_reaches_every_weight(model, toy, adaptor):
    lexical, network = model.assets.lexical, model.network
    items = Pairs(toy[:12], model.featuriser, LossSettings(), model.steering, lexical).epoch(1, 1)
    batch = collate(items, network.pad)
    batch["weights"] *= 0.4
    adapted, plain = (adapted_loss(network, batch, name, 0.1, network.pad).loss for name in (adaptor, "none"))
    assert adapted < 0.9 * plain
    assert all(gradient.isfinite().all() for gradient in torch.autograd.grad(adapted, list(network.parameters())))


def test_rebalancing_keeps_out_a_word_that_the_network_prefers(model, inputs, monkeypatch):
    (planted,) = model.assets.tokenizer.encode("famous").ids
    step, lean = model.network.step, 15 * (torch.arange(len(model.assets.tokenizer.pieces)) == planted)
    monkeypatch.setattr(model.network, "step", lambda state, tokens: step(state, tokens) + lean)
    monkeypatch.setattr(model, "steering", model.steering.lexical)
    plain, steered = ("".join(model.generate(inputs, rebalance=strength)) for strength in (0.0, 5.0))
    assert "famous" in plain and "famous" not in steered


def test_a_saved_model_writes_the_same_and_explains_itself(model, inputs, tmp_path):
    model_folder.save(model, tmp_path / "model", {})
    assert dsg.load(tmp_path / "model").generate(inputs) == model.generate(inputs)
    assert len(dsg.load(tmp_path / "model", int8=True).generate(inputs)) == len(inputs)
    explanation = model.explain(ODD[0], "Orra is 1,204.50 m high.")
    assert "".join(explanation.target).replace(" ", "") == "Orrais1,204.50mhigh."
    assert np.sum(explanation.attention, axis=1) == pytest.approx(1, abs=1e-4)
