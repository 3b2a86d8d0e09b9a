"""Training and writing on a real GPU. Without one these are skipped."""

import pytest
import torch

import dsg

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

SMALL = {"width": 32, "feed_forward": 64, "state_width": 48, "encoder_layers": 1, "decoder_layers": 1}
SMALL |= {"vocabulary_size": 400, "estimator_width": 32, "max_tokens": 512, "lr": 0.01, "updates": 300, "clean": False}


@pytest.mark.parametrize("preset", ["hvmha", "dsg", "s2s", "mgcn", "ldgcn-gc", "table"])
def test_a_model_learns_on_the_gpu_and_writes_alike_on_the_cpu(preset, toy, tmp_path):
    model, test = dsg.train(toy[:400], tmp_path / "model", preset=preset, device="cuda", **SMALL), toy[400:]
    assert next(model.network.parameters()).is_cuda
    texts = model.generate(test)
    named = [example.triples[0].head in text for example, text in zip(test, texts, strict=True)]
    assert sum(named) >= 0.8 * len(test), texts
    on_cpu = dsg.load(tmp_path / "model", "cpu").generate(test)
    assert sum(map(str.__eq__, texts, on_cpu)) >= 0.8 * len(test)
    assert all(model.generate(test, sampling=True))
    assert model.explain(test[0], texts[0]).attention
