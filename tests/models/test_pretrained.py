"""Tiny backbones with random weights, saved as a user's own folder would be."""

import json
import pickle
import re
import shutil
import string
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import huggingface_hub
import pytest
import tokenizers
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

import dsg
from dsg.devices import packed
from dsg.errors import DSGError
from dsg.features.batches import collate
from dsg.generating import model_folder
from dsg.generating.assets import Assets
from dsg.generating.model import Model
from dsg.models import bfloat16
from dsg.models.pretrained import load_backbone_weights
from dsg.models.runtime import Runtime
from dsg.models.tuning import add_lora
from dsg.settings import DataSettings, SearchSettings
from dsg.training.fairseq_run import run_fairseq
from dsg.training.presets import PRESETS
from dsg.training.stage import Stage
from tests.models.stepping import assert_same_steps, batch_of, with_random_biases

WORDS = ["▁", "▁is", "▁a", "▁from", "▁famous", "▁painter", "▁sailor", "▁baker", "▁judge", "▁occupation", "▁(", "ło"]
PIECES = ["<pad>", "</s>", "<unk>", *WORDS, *string.ascii_letters, *".,:|()"]
IDS = {"vocab_size": len(PIECES) + 3, "pad_token_id": 0, "eos_token_id": 1, "decoder_start_token_id": 0}
T5 = {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 4}
BART = {"d_model": 32, "max_position_embeddings": 128, "init_std": 0.2}
for side in ("encoder", "decoder"):
    BART |= {f"{side}_layers": 1, f"{side}_ffn_dim": 32, f"{side}_attention_heads": 2}


def save_backbone(kind, folder, seed=0):
    torch.manual_seed(seed)
    own = tokenizers.Tokenizer(tokenizers.models.Unigram([(piece, -1.0) for piece in PIECES], unk_id=2))
    own.normalizer = tokenizers.normalizers.NFKC()
    own.pre_tokenizer, own.decoder = tokenizers.pre_tokenizers.Metaspace(), tokenizers.decoders.Metaspace()
    special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    transformers.PreTrainedTokenizerFast(tokenizer_object=own, **special).save_pretrained(folder)
    config = transformers.BartConfig(**BART, **IDS)
    if kind != "bart":
        activation = "relu" if kind == "t5" else "gated-gelu"
        config = transformers.T5Config(**T5, **IDS, tie_word_embeddings=kind == "t5", feed_forward_proj=activation)
    model = transformers.AutoModelForSeq2SeqLM.from_config(config).eval()
    if kind == "untied":
        model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.shared.weight))
    model.save_pretrained(folder)
    return model


@pytest.fixture(scope="module", params=["t5", "untied", "bart"])
def backbone(request, toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    return save_backbone(request.param, folder), Assets.learn(toy[:20], DataSettings(backbone=str(folder)))


def start_from(assets, **overrides):
    torch.manual_seed(0)
    search = SearchSettings(beam=3, max_length=12)
    model = Model(PRESETS["pretrained"].model.updated(overrides), search, assets, None)
    load_backbone_weights(model.network, assets.tokenizer, assets.backbone)
    return model


@given(st.lists(st.text(st.characters(exclude_categories="CZ", exclude_characters="([“«"), min_size=1), max_size=4))
def test_any_text_is_spelled_and_located(backbone, words):
    tokenizer, text = backbone[1].tokenizer, " ".join(["Łódź", "(a", "½</s>)", *words])
    ids, offsets = tokenizer.encode(text)
    assert tokenizer.decode(ids) == text and tokenizer.eos not in ids
    assert {at for span in offsets for at in range(*span)} == {at for at, sign in enumerate(text) if sign != " "}


def test_before_training_the_logits_are_the_backbones_own(backbone):
    original, assets = backbone
    network = start_from(assets, copy=False).network
    source, previous = torch.tensor([[5, 9, 30, 1]]), torch.tensor([[0, 7, 20]])
    real = torch.ones_like(source, dtype=torch.bool)
    memory = network.encoder(network.source_embedding(source), {"mask": real})
    ours = network.output(network.decoder(network.target_embedding(previous), memory, real))
    expected = original(source, decoder_input_ids=previous).logits
    assert torch.allclose(ours[..., : assets.backbone.size], expected, atol=1e-4)


def test_the_search_scores_what_training_does_whatever_the_batch(backbone, toy):
    model, examples = start_from(backbone[1]), toy[:4]
    plain = model.search_settings.updated({"faithfulness": 0.0, "max_length": 0})
    batch = collate([model.featuriser(example) for example in examples], model.network.pad)
    for example, (best, *_) in zip(examples, model.search(examples, batch, plain), strict=True):
        alone = collate([model.featuriser(example)], model.network.pad)
        nll = model.network(alone, torch.tensor([best.tokens])).nll
        assert -nll.sum().item() == pytest.approx(best.totals[-1], rel=1e-3)


def test_a_model_folder_needs_no_backbone_and_takes_no_code_from_its_settings(backbone, toy, tmp_path):
    model = start_from(backbone[1])
    model_folder.save(model, tmp_path / "model", {})
    stored = json.loads((tmp_path / "model/assets.json").read_text())
    stored["backbone"]["name"] = str(tmp_path / "gone")
    stored["backbone"]["config"] |= {"auto_map": {"AutoModel": "own.Model"}, "_attn_implementation": "own"}
    (tmp_path / "model/own.py").write_text("raise SystemExit")
    (tmp_path / "model/assets.json").write_text(json.dumps(stored))

    loaded = dsg.load(tmp_path / "model")
    assert loaded.generate(toy[:3]) == model.generate(toy[:3])
    assert all(sum(row) == pytest.approx(1) for row in loaded.explain(toy[0], toy[0].texts[0]).attention)


@pytest.mark.parametrize("device", ["cpu", *["cuda"] * torch.cuda.is_available()])
def test_a_trained_backbone_copies_what_its_vocabulary_cannot_spell(device, toy, tmp_path):
    save_backbone("t5", tmp_path / "backbone")
    options = {"preset": "pretrained", "backbone": str(tmp_path / "backbone"), "updates": 220, "lr": 0.01}
    options |= {"verify": False, "name_swap": 0.5, "device": device}
    dsg.train(toy, tmp_path / "model", threads=1, **options)
    shutil.rmtree(tmp_path / "backbone")
    triples = [("Rabu Tosemi", "occupation", "baker"), ("Rabu Tosemi", "birthPlace", "Łódź")]
    assert dsg.load(tmp_path / "model", device).describe(triples) == "Rabu Tosemi is a baker from Łódź."


def test_amr_is_glossed_and_not_treated_as_noisy_facts(tmp_path, monkeypatch):
    def stop(stage, *_):
        raise KeyboardInterrupt(stage.flags)

    save_backbone("t5", tmp_path / "t5")
    graph = "# ::snt The judge is {0} .\n(j / judge :quant {0})\n\n"
    (data := tmp_path / "in.amr").write_text("".join(map(graph.format, range(40))))
    options = {"preset": "pretrained", "backbone": str(tmp_path / "t5"), "valid": data}
    with pytest.raises(DSGError, match="without views"):
        dsg.train(data, tmp_path / "model", amr_gloss=True, backbone_views=True, **options)
    monkeypatch.setattr(Stage, "run", stop)
    with pytest.raises(KeyboardInterrupt) as stopped:
        dsg.train(data, tmp_path / "model", rebalance=0.1, **options)
    assert {"--amr-gloss", "--adaptor=none", "--no-verify", "--rebalance=0.1"} <= set(stopped.value.args[0])
    prepared = tmp_path / "model.training/data"
    valid = dsg.read_examples(prepared / "valid.jsonl")
    assert len(valid) == 20

    assets = Assets.load(prepared)
    for glossed, read in ((True, "2 judge"), (False, "judge quant 2")):
        model_folder.save(start_from(assets, amr_gloss=glossed), tmp_path / str(glossed), {})
        tokens = dsg.load(tmp_path / str(glossed)).featuriser(valid[1])["tokens"]
        assert assets.tokenizer.decode(tokens.tolist()) == read


def test_lora_learns_alone_and_merges_into_the_same_scores(backbone, toy):
    model = start_from(backbone[1])
    network, names = model.network, set(model.network.state_dict())
    batch = collate([model.featuriser(toy[1])], network.pad)
    target = torch.tensor([[*model.featuriser.target(toy[1], toy[1].texts[0]).ids, 1]])
    before = network(batch, target).nll.sum()
    tuner = add_lora(network, 4)
    learning = [name for name, weight in network.named_parameters() if weight.requires_grad]
    assert {name.startswith("pointer") or "lora_" in name for name in learning} == {True}
    assert {name.split(".")[0] for name in learning} == {"encoder", "decoder", "pointer"}

    network(batch, target).nll.sum().backward()
    torch.optim.Adam([weight for name, weight in network.named_parameters() if "lora_" in name], 1e-3).step()
    tuned = network(batch, target).nll.sum()
    tuner.merge_and_unload()
    assert set(network.state_dict()) == names and tuned < before
    assert network(batch, target).nll.sum().item() == pytest.approx(tuned.item(), rel=1e-4)


def test_the_backbones_views_keep_other_triples_out(backbone):
    def first_triple(other, **settings):
        model = start_from(backbone[1], copy=False, **settings)
        example = dsg.Example("", (dsg.Triple("a", "b", "c"), dsg.Triple("d", "e", other)))
        batch = collate([model.featuriser(example)], model.network.pad)
        return model.network.encoder(model.network.source_embedding(batch["tokens"]), batch)[0, :6]

    for settings, apart in [({"backbone_views": False}, False), ({"backbone_views": True, "views": "011"}, True)]:
        assert torch.allclose(first_triple("f", **settings), first_triple("g", **settings), atol=1e-6) == apart
    everything = first_triple("f", backbone_views=True, views="100")
    assert torch.allclose(everything, first_triple("f", backbone_views=False), atol=1e-5)


def test_bfloat16_halves_the_stored_matrices_and_keeps_the_scores(backbone, toy, tmp_path, monkeypatch):
    model = start_from(backbone[1])
    model_folder.save(model, tmp_path / "whole", {})
    monkeypatch.setattr(bfloat16, "_NARROWEST", 8)
    monkeypatch.setattr(bfloat16, "has_bfloat16", lambda device: True)
    model_folder.save(model, tmp_path / "half", {})
    sizes = [(tmp_path / name / "weights.safetensors").stat().st_size for name in ("half", "whole")]
    loaded = dsg.load(tmp_path / "half", "cpu")
    assert sizes[0] < sizes[1] and torch.bfloat16 in {weight.dtype for weight in loaded.network.parameters()}
    batch, target = collate([model.featuriser(toy[1])], model.network.pad), torch.tensor([[7, 9, 1]])
    assert torch.allclose(loaded.network(batch, target).nll, model.network(batch, target).nll, rtol=0.05)
    assert loaded.generate(toy[:1])[0] == pickle.loads(pickle.dumps(loaded)).generate(toy[:1])[0]


@pytest.mark.skipif(not packed.can_pack(torch.device("cpu")), reason="needs an x86 CPU")
def test_packed_matrices_give_the_scores_and_gradients_of_plain_ones(backbone, toy, tmp_path, monkeypatch):
    monkeypatch.setattr(bfloat16, "_NARROWEST", 8)
    monkeypatch.setattr(bfloat16, "has_bfloat16", lambda device: False)
    monkeypatch.setattr(packed, "_BLOCK", 40)
    model_folder.save(start_from(backbone[1]), tmp_path / "model", {})
    fast = dsg.load(tmp_path / "model", "cpu")
    assert torch.bfloat16 in {weight.dtype for weight in fast.network.parameters()}
    monkeypatch.setattr(bfloat16, "can_pack", lambda device: False)
    plain = dsg.load(tmp_path / "model", "cpu")
    assert fast.generate(toy[:3]) == plain.generate(toy[:3])

    batch, target = collate([plain.featuriser(toy[1])], plain.network.pad), torch.tensor([[7, 9, 1]])
    found = []
    for network in (fast.network, plain.network):
        nll = network(batch, target).nll
        found.append((nll, *torch.autograd.grad(nll.sum(), network.pointer.marks.weight)))
    torch.testing.assert_close(*found, rtol=1e-3, atol=1e-4)


def test_a_halved_folder_runs_in_int8_and_pickles(backbone, toy, tmp_path, monkeypatch):
    monkeypatch.setattr(bfloat16, "_NARROWEST", 8)
    model_folder.save(start_from(backbone[1]), tmp_path / "model", {})
    monkeypatch.delattr(torch.ao.quantization, "quantize_dynamic")
    loaded = dsg.load(tmp_path / "model", int8=True)
    batch = collate([loaded.featuriser(toy[0])], loaded.network.pad)
    with torch.no_grad():
        plain, quick = (each.step(each.start(batch), torch.tensor([[0]])) for each in (loaded.network, loaded._int8))
    assert 0 < (plain.exp() - quick.exp()).abs().sum() < 0.2
    assert loaded.generate(toy[:1]) == pickle.loads(pickle.dumps(loaded)).generate(toy[:1]) != [""]


@pytest.mark.parametrize("copy", [True, False])
def test_the_runtime_steps_as_a_t5_does(backbone, toy, copy):
    model = with_random_biases(start_from(backbone[1], copy=copy))
    is_t5 = backbone[0].config.model_type == "t5"
    assert Runtime.takes(model.network, int8=True) == is_t5 and not Runtime.takes(model.network)
    if is_t5:
        if copy:
            torch.nn.init.normal_(model.network.pointer.reader.weight, std=0.3)
        assert_same_steps(model, toy[:5], [4, 2, *[3] * 40])


@torch.no_grad()
def test_in_int8_no_batch_mate_changes_a_score(backbone, toy):
    (model := start_from(backbone[1])).use_int8()
    batch, decoder = batch_of(model, toy[:4]), model._int8
    together = decoder.step(decoder.start(batch), torch.tensor([[0], [5], [6], [7]]))
    alone = decoder.step(decoder.start({key: each[:1] for key, each in batch.items()}), torch.tensor([[0]]))
    torch.testing.assert_close(alone, together[:1], atol=1e-4, rtol=0)


def test_a_backbone_that_cannot_serve_is_named(toy, tmp_path):
    transformers.GPT2Config().save_pretrained(tmp_path / "gpt")
    (tmp_path / "empty").mkdir()
    for name, message in [("gpt", "is a gpt2 model"), ("empty", "could not be loaded")]:
        with pytest.raises(DSGError, match=message):
            dsg.prepare(toy, tmp_path / "data", backbone=str(tmp_path / name))
    with pytest.raises(DSGError, match="--preset pretrained"):
        dsg.train(toy, tmp_path / "model", backbone=str(tmp_path / "gpt"))


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Publishes a new commit of `org/t5`, with new weights, in a cache that stands for the hub."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    repository = tmp_path / "hub/models--org--t5"

    def publish(commit, seed):
        model = save_backbone("t5", repository / "snapshots" / commit, seed)
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs/main").write_text(commit)
        return model

    return publish


def test_a_backbone_stays_at_the_commit_that_was_prepared(hub, toy, tmp_path):
    first = hub("a" * 40, seed=0)
    dsg.prepare(toy[:20], tmp_path / "data", backbone="org/t5")
    hub("b" * 40, seed=1)
    assets = Assets.load(tmp_path / "data")
    assert assets.backbone.revision == "a" * 40
    assert start_from(assets).network.target_embedding.weight[:9].equal(first.shared.weight[:9])
    # A folder from before there were pins still trains, on the newest commit.
    unpinned = replace(assets, backbone=replace(assets.backbone, revision=None, digest=None))
    assert not start_from(unpinned).network.target_embedding.weight[:9].equal(first.shared.weight[:9])


def test_a_lora_is_not_merged_into_other_weights(toy, tmp_path):
    save_backbone("t5", tmp_path / "t5")
    dsg.prepare(toy[:20], tmp_path / "data", backbone=str(tmp_path / "t5"))
    flags = [tmp_path / "data", "--task=dsg", "--arch=pretrained", "--criterion=dsg", "--optimizer=adam", "--cpu"]
    flags += ["--max-update=1", "--max-tokens=256", "--num-workers=0", f"--save-dir={tmp_path}"]
    list(run_fairseq(list(map(str, flags)), tmp_path / "log", {}))
    dsg.export(checkpoint := tmp_path / "checkpoint_last.pt", tmp_path / "model")

    save_backbone("t5", tmp_path / "t5", seed=1)
    with pytest.raises(DSGError, match="other weights than when the data was prepared"):
        dsg.export(checkpoint, tmp_path / "other")
    dsg.prepare(toy[:20], tmp_path / "data", backbone=str(tmp_path / "t5"), overwrite=True)
    with pytest.raises(DSGError, match="trained on another backbone"):
        dsg.export(checkpoint, tmp_path / "other")


def test_the_hub_is_not_asked_to_convert_a_bin_model(hub, toy, tmp_path, monkeypatch):
    weights, snapshot = hub("a" * 40, seed=0).state_dict(), tmp_path / "hub/models--org--t5/snapshots" / ("a" * 40)
    (snapshot / "model.safetensors").unlink()
    torch.save(weights, snapshot / "pytorch_model.bin")
    asked = []
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    monkeypatch.setattr(transformers.modeling_utils, "is_offline_mode", lambda: False)
    monkeypatch.setattr(transformers.modeling_utils, "has_file", lambda *_, **__: False)
    monkeypatch.setattr(transformers.modeling_utils, "Thread", lambda **given: asked.append(given) or Mock())
    transformers.AutoModelForSeq2SeqLM.from_pretrained("org/t5")
    assert len(asked) == 1  # Left to itself, transformers asks.
    dsg.prepare(toy[:20], tmp_path / "data", backbone="org/t5")
    assert len(asked) == 1


def test_every_loader_gets_transformers_with_conversion_off():
    imports = re.compile(r"^\s*(import|from) transformers\b", re.MULTILINE)
    files = [file for file in Path(dsg.__file__).parent.rglob("*.py") if imports.search(file.read_text("utf-8"))]
    assert [file.name for file in files] == ["hub.py"], "Use dsg.files.hub.import_transformers."
