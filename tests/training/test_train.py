import json
import logging
import subprocess
import sys
import time

import pytest

import dsg
from dsg.data import Example, write_records
from dsg.errors import DSGError
from dsg.training.run import Stage
from dsg.training.stage import Pace

SMALL = {"width": 32, "feed_forward": 64, "encoder_layers": 1, "decoder_layers": 1, "max_tokens": 512, "lr": 0.01}
# A checkpoint then falls every 23 updates. One at the end of an epoch would get no file of its own.
SMALL |= {"vocabulary_size": 400, "estimator_width": 32, "updates": 276, "threads": 1}


@pytest.fixture(scope="module")
def plain(toy, tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "model"
    dsg.train(toy[:360], path, preset="s2st", **SMALL)
    return path


@pytest.mark.parametrize("preset", ["dsg", "hvmha"])
def test_dsg_says_fewer_planted_words_than_the_plain_model_and_no_less_of_the_data(toy, plain, tmp_path, preset):
    test = toy[360:]
    steered = dsg.train(toy[:360], tmp_path / "model", preset=preset, **SMALL).generate(test, verify=False)
    unsteered = dsg.load(plain).generate(test)

    painters = sum(example.triples[0].tail == "painter" for example in test)
    assert sum("famous" in text for text in unsteered) > 0.7 * painters
    assert sum("famous" in text for text in steered) < 0.2 * painters
    whole = [all(node in text for node in example.nodes()) for example, text in zip(test, steered, strict=True)]
    assert sum(whole) > 0.85 * len(test)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model"]


def test_a_killed_run_resumes_past_a_torn_checkpoint_to_the_same_model(toy, plain, tmp_path, caplog):
    data, model, work = tmp_path / "toy.jsonl", tmp_path / "model", tmp_path / "model.training"
    write_records(toy[:360], data)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL.items()]
    with subprocess.Popen(
        [sys.executable, "-m", "dsg.cli", "train", data, "-o", model, "--preset=s2st", *flags]
    ) as first:
        while len(list(work.glob("generator/checkpoint_*_*.pt"))) < 2 and first.poll() is None:
            time.sleep(0.02)
        with pytest.raises(DSGError, match="Another `dsg train`"):
            dsg.train(data, model, preset="s2st", **SMALL)
        first.kill()
    time.sleep(1)
    assert not model.exists()
    (work / "generator/checkpoint_last.pt").write_bytes(b"PK\x03\x04 torn")

    with pytest.raises(DSGError, match="other data or settings"):
        dsg.train(data, model, preset="s2st", **SMALL, seed=2)
    with caplog.at_level(logging.INFO, "dsg"):
        dsg.train(data, model, preset="s2st", **SMALL)
    assert "Resuming the generator" in caplog.text and "left" in caplog.text
    assert (model / "weights.safetensors").read_bytes() == (plain / "weights.safetensors").read_bytes()


@pytest.mark.parametrize(("select", "seconds"), [("loss", None), ("last", 1e-3)], ids=["updates", "minutes"])
def test_a_run_killed_at_its_last_checkpoint_makes_no_further_update(toy, tmp_path, monkeypatch, select, seconds):
    folder, follow, run = tmp_path / "model.training/generator", Stage._follow, Stage.run

    def killed(stage, flags, updates):
        follow(stage, flags, updates)
        dsg.export(folder / f"checkpoint_{'last' if seconds else 'best'}.pt", tmp_path / "unbroken")
        if not seconds:  # While the numbered checkpoint was being copied.
            (folder / "checkpoint_best.pt").write_bytes(b"PK\x03\x04 torn")
            (folder / "checkpoint_last.pt").unlink()
        raise KeyboardInterrupt

    monkeypatch.setattr(Stage, "run", lambda stage, updates, _: run(stage, updates, seconds))
    monkeypatch.setattr(Stage, "_follow", killed)
    options = SMALL | {"preset": "s2st", "updates": 20, "select": select}
    with pytest.raises(KeyboardInterrupt):
        dsg.train(toy, tmp_path / "model", **options)
    monkeypatch.setattr(Stage, "_follow", follow)
    dsg.train(toy, tmp_path / "model", **options)
    assert json.loads((tmp_path / "model/model.json").read_text())["training"]["updates"] == (1 if seconds else 20)
    assert len({(tmp_path / name / "weights.safetensors").read_bytes() for name in ("model", "unbroken")}) == 1


def test_minutes_fix_the_updates_from_the_measured_pace(toy, tmp_path, monkeypatch):
    measure = Stage.time_updates

    def slow_pace(stage, seconds, pairs):
        assert 0 < measure(stage, 0.2, pairs).update < 5
        return Pace(start_up=10, loading=3600, update=180)

    monkeypatch.setattr(Stage, "time_updates", slow_pace)
    dsg.train(toy, tmp_path / "model", preset="s2st", **SMALL | {"updates": None, "minutes": 120, "select": "bleu"})
    assert json.loads((tmp_path / "model/model.json").read_text())["training"]["updates"] == 18


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "nope"}, "Choose from hvmha"),
        ({"widht": 3}, "no setting 'widht'"),
        ({"minutes": 0}, "--minutes cannot be 0"),
        ({"minutes": 1, "updates": 1}, "not both"),
        ({"dropout": 1.5}, "from 0 to 0.9"),
        ({"support": "none"}, "--adaptor soft needs weights"),
        ({"device": "tpu"}, "--device cannot be"),
    ],
)
def test_a_mistake_is_named_before_any_work(toy, tmp_path, options, message):
    with pytest.raises(DSGError, match=message):
        dsg.train(toy, tmp_path / "model", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("copies", "options", "pretrained"),
    [(1, {}, True), (1, {"beam": 2}, True), (5, {}, False), (1, {"updates": 9}, False), (1, {"width": 64}, False)],
)
def test_few_pairs_get_the_pretrained_preset_unless_a_flag_says_otherwise(
    toy, tmp_path, monkeypatch, caplog, copies, options, pretrained
):
    def stop(corpus, settings, verifying):
        raise DSGError(f"backbone: {bool(settings.backbone)}, verifier: {bool(verifying)}")

    monkeypatch.setattr("dsg.training.run.cleaned", stop)
    with pytest.raises(DSGError, match=f"backbone: {pretrained}, verifier: True"):
        dsg.train(toy * copies, tmp_path / "model", **options)
    assert ("Taking --preset pretrained" in caplog.text) == pretrained


def test_nothing_is_overwritten_unasked(toy, plain, tmp_path):
    with pytest.raises(DSGError, match="--overwrite"):
        dsg.train(toy, plain)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(DSGError, match="holds other files"):
        dsg.train(toy, tmp_path, overwrite=True)


def test_rows_that_cannot_train_are_counted(toy, tmp_path, caplog):
    dsg.prepare([*toy[:20], Example("a", (), ("No data.",)), Example("b", toy[0].triples)], tmp_path / "data")
    assert "Left out 2 of 22 training rows" in caplog.text


@pytest.mark.parametrize(("visible", "device", "seen"), [(None, "cuda:1", "1"), ("5,3", 1, "3"), ("5,3", "cuda", "5")])
def test_the_trainer_sees_only_the_chosen_gpu(toy, tmp_path, monkeypatch, visible, device, seen):
    def started(command, env, **_):
        assert "--cpu" not in command and env["CUDA_VISIBLE_DEVICES"] == seen
        raise KeyboardInterrupt

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible or "")
    monkeypatch.setattr("torch.cuda.device_count", lambda: 2)
    monkeypatch.setattr("dsg.training.fairseq_run.subprocess.Popen", started)
    with pytest.raises(KeyboardInterrupt):
        dsg.train(toy[:40], tmp_path / "model", device=device, preset="hvmha")
