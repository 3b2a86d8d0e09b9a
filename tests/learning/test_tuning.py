"""A tiny random DeBERTa goes the whole way: tuned in torch, saved, and run in ONNX Runtime."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file

import dsg
from dsg.auditing.evidence import Evidence
from dsg.auditing.verifier.adapter import Adapter
from dsg.auditing.verifier.runtime import Runtime
from dsg.auditing.verifier.trained import TrainedVerifier
from dsg.auditing.verifier.windows import Windows
from dsg.learning import tuning
from dsg.learning.network import Network
from tests.stand_ins import tiny_encoder

ROW = {"name": "Orra", "colour": "red", "material": "steel"}


def test_it_learns_a_toy_task(tiny, taught):
    def judged(verifier):
        texts = [f"Orra is {each}." for each in ("red and made of steel", "blue and made of steel")]
        pairs = dsg.audit([ROW | {"text": text} for text in texts], verifier=verifier)
        return [([pair.text[each.start : each.end] for each in pair.errors], pair.omitted) for pair in pairs]

    assert judged(taught) == [([], []), (["blue"], [0])]
    assert judged(TrainedVerifier(Adapter(tiny.encoder, tiny.network().weights(), tiny.graph), "")) != judged(taught)


def test_it_learns_which_fact_a_word_speaks_of(taught):
    pair = dsg.Auditor(verifier=taught).check(ROW, "Orra is red and made of glass.")
    assert pair.explain(*pair.errors) == "glass (wrong word; material is steel)"


def test_a_stopped_run_resumes_to_the_same_weights(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "_SECONDS_BETWEEN_SAVES", -1)
    rounds, drawn = tiny.rounds(4), []

    def draw(number):
        drawn.append(number)
        if drawn == [0, 1, 2]:
            raise KeyboardInterrupt
        return rounds.draw(number)

    tuning.tune(whole := tiny.network(), rounds, 1e-2, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        tuning.tune(tiny.network(), replace(rounds, draw=draw), 1e-2, tmp_path / "stopped")
    tuning.tune(resumed := tiny.network(), replace(rounds, draw=draw), 1e-2, tmp_path / "stopped")
    assert drawn == [0, 1, 2, 2, 3]
    assert all(torch.equal(each, whole.own_parameters()[name]) for name, each in resumed.own_parameters().items())


def largest_difference(adapter, kettles):
    """Between torch and ONNX Runtime, as a share of the largest output, on a short window and a long one."""
    folder, network = adapter.encoder.folder(), Network.of(adapter).eval()
    runtime, windows, differences = Runtime(adapter, folder), Windows(str(folder / "tokenizer.json")), []
    for times in (1, 12):
        window = windows(Evidence(kettles[0].facts, f"{kettles[1].text} " * times))[0]
        ids, tags = (torch.tensor(each[None]).long() for each in (window.ids, window.tags))
        expected = network(network.vectors(ids), tags)[0].detach().numpy()
        differences.append(np.abs(runtime(window) - expected).max() / np.abs(expected).max())
    return max(differences)


def test_onnx_runtime_gives_what_torch_gives(taught, kettles):
    assert largest_difference(Adapter.load(taught), kettles) < 1e-4


def test_8_bit_weights_change_little(tmp_path, kettles):
    network = Network(encoder := tiny_encoder(tmp_path, width=128), layers=1)
    graph = network.graph()
    for each in network.adapted(4).own_parameters().values():
        torch.nn.init.normal_(each, std=0.1)
    assert 1e-4 < largest_difference(Adapter(encoder, network.weights(), graph), kettles) < 0.05


def test_a_few_huge_channels_do_not_drown_the_rest(tmp_path, kettles):
    weights = load_file(path := (encoder := tiny_encoder(tmp_path, width=128)).folder() / "model.safetensors")
    layer = "deberta.encoder.layer.0"
    for name in ("weight", "bias"):
        weights[f"{layer}.intermediate.dense.{name}"][:4] *= 300
    weights[f"{layer}.output.dense.weight"][:, :4] /= 300
    save_file(weights, path, {"format": "pt"})
    graph = (network := Network(encoder, layers=1)).graph()
    assert 1e-4 < largest_difference(Adapter(encoder, network.adapted(4).weights(), graph), kettles) < 0.05


def test_an_opinion_depends_on_no_other_text_or_number_of_threads(taught, kettles):
    texts = [Evidence(kettles[0].facts, each.text) for each in kettles] + [Evidence([], "Orra."), Evidence([], "")]
    alone = TrainedVerifier(Adapter.load(taught), "", 1)
    assert TrainedVerifier(Adapter.load(taught), "", 3)(texts) == [alone([each])[0] for each in texts]


def test_it_reads_no_other_language_and_says_so_once(taught, caplog):
    text = "Der Orra ist ein roter Wasserkocher, und er ist aus Stahl gemacht."
    pairs = dsg.audit([ROW | {"text": text}] * 2, verifier=taught)
    assert [pair.verdict != "pass" and not pair.chances for pair in pairs] == [True, True]
    assert caplog.text.count("reads only English") == 1


def test_auditing_with_it_imports_no_torch(taught, tmp_path):
    code = "import sys; from dsg.cli import main; main(['audit', '-', '--verifier', sys.argv[1]])"
    code += "; assert not {'torch', 'transformers'} & set(sys.modules)"
    table = "name,colour,material,text\nOrra,red,steel,Orra is blue and made of steel.\n"
    options = {"env": os.environ | {"HF_ASSETS_CACHE": str(tmp_path)}, "capture_output": True, "text": True}
    done = subprocess.run([sys.executable, "-c", code, taught], input=table, **options)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["verdict"] == "fail" and list(tmp_path.rglob("*.onnx"))
