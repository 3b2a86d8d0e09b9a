"""The graphs in ONNX Runtime against the modules that they mirror."""

import copy
import os

import pytest
import torch

import dsg
from dsg.data import Example, Triple
from dsg.devices import using_threads
from dsg.generating import model_folder
from dsg.models import int8
from tests.models.stepping import assert_same_steps, batch_of, with_random_biases

SHAPES = {
    "default": {},
    "published": {"encoder": "transformer", "copy": False, "pre_norm": False, "tie_embeddings": False},
    "other encoder": {"encoder": "lstm"},
    "odd": {"views": "011", "heads": 1, "encoder_layers": 1, "decoder_layers": 3, "pre_norm": False},
}
REPEATS = Example("r", (Triple("Bako Bako", "near", "Bako"), Triple("Łódź", "near", "1,100")))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("beams", [[1] * 36, [3] * 70, [4, 4, 2, 2, 5, 5]])
def test_each_step_scores_as_the_network_does(untrained, toy, shape, beams, monkeypatch):
    monkeypatch.setattr("dsg.models.runtime._READ_TOGETHER", 80)
    assert_same_steps(with_random_biases(untrained(**SHAPES[shape])), [*toy[:4], REPEATS], beams)


@pytest.fixture
def loaded(untrained, tmp_path):
    model_folder.save(untrained(), tmp_path / "model", {})
    return dsg.load(tmp_path / "model", "cpu")


@pytest.mark.parametrize("search", [{}, {"beam": 20}, {"sampling": True}, {"no_repeat_ngram_size": 2}])
def test_a_loaded_model_and_its_copy_write_the_plain_texts_without_torchs_decoder(
    loaded, untrained, toy, search, monkeypatch
):
    plain = untrained().generate(toy[:6], **search)
    monkeypatch.delattr(type(loaded.network), "step")
    assert loaded.generate(toy[:6], **search) == copy.copy(loaded).generate(toy[:6], **search) == plain


def test_weights_that_change_after_loading_are_used(loaded, untrained, toy):
    before, other = loaded.generate(toy[:3]), with_random_biases(untrained())
    loaded.network.load_state_dict(other.network.state_dict())
    assert loaded.generate(toy[:3]) == other.generate(toy[:3]) != before


def test_a_long_source_and_another_decoder_are_left_to_torch(loaded, untrained, monkeypatch):
    triples = [("Bako", "near", f"Orra {number}") for number in range(50)]
    monkeypatch.setattr(loaded._runtime._encoding, "run", None)
    assert loaded.describe(triples) == untrained().describe(triples)
    assert not untrained(decoder="lstm").use_runtime()


@pytest.mark.parametrize("overrides", [{}, {"encoder": "lstm", "decoder": "lstm"}])
@torch.no_grad()
def test_int8_needs_none_of_torchs_engines(untrained, toy, monkeypatch, overrides):
    monkeypatch.delattr(torch.ao.quantization, "quantize_dynamic")
    model = with_random_biases(untrained(**overrides))
    batch, tokens = batch_of(model, toy[:4]), torch.full((4, 1), model.network.first)
    model.use_int8()
    plain, quick = (decoder.step(decoder.start(batch), tokens) for decoder in (model.network, model._int8))
    assert 1e-3 < (plain - quick).abs().mean() < 0.05


@torch.no_grad()
def test_int8_layers_give_the_same_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(int8, "_SMALLEST_SHARED", 0)
    torch.manual_seed(0)
    network, x, found = torch.nn.Sequential(torch.nn.Linear(64, 1000)), torch.randn(2, 64, 5).mT, []
    for threads in (1, 3):
        with using_threads(threads):
            found.append((quick := int8.int8_copy(network))(x))
    assert found[0].equal(found[1]) and 0 < (found[0] - network(x)).abs().max() < 0.05
    assert quick(x[:, :0]).shape == (2, 0, 1000)


def test_the_runtime_is_told_to_report_nothing(untrained, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    assert untrained().use_runtime() and os.environ["ORT_DISABLE_TELEMETRY"] == "1"
