"""fairseq's own programs with our user directory, as a researcher runs them."""

import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
import torch

import dsg
from dsg.data import read_outputs, write_records
from dsg.errors import DSGError

SMALL = ["--width=32", "--feed-forward=32", "--decoder-layers=1", "--max-tokens=512", "--no-epoch-checkpoints"]
FUSED = ["--optimizer=dsg_adam", "--lr-scheduler=dsg", "--lr=3e-3"]
STOCK = ["--optimizer=adam", "--lr-scheduler=inverse_sqrt", "--warmup-updates=10", "--lr=3e-3"]


def program(name, *arguments):
    return [str(Path(sys.executable).with_name(name)), *map(str, arguments)]


def run(command):
    """fairseq 0.10 logs to standard error, and 0.12 to standard output."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stdout[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory, toy):
    folder = tmp_path_factory.mktemp("stock")
    write_records(toy[:400], folder / "train.jsonl")
    write_records(toy[400:420], folder / "test.jsonl")
    run(program("dsg", "prepare", folder / "train.jsonl", "--test", folder / "test.jsonl", "-o", folder / "data"))
    return folder


@pytest.fixture(scope="module")
def fairseq(folder):
    user_dir = run(program("dsg", "user-dir")).strip()
    common = [folder / "data", "--user-dir", user_dir, "--task=dsg", "--cpu", "--log-format=simple"]
    return lambda name, *flags: program(f"fairseq-{name}", *common, *flags)


@pytest.fixture(scope="module")
def logs(folder, fairseq):
    estimator = ["--arch=dsg_estimator", "--criterion=dsg_estimator", "--estimator-width=16", "--max-tokens=2048"]
    run(fairseq("train", *estimator, *FUSED, "--max-update=10", f"--save-dir={folder}/estimator"))
    flags = ["--arch=hvmha", "--views=422", "--criterion=dsg", f"--estimator={folder}/estimator/checkpoint_last.pt"]
    flags += [*SMALL, *STOCK, f"--save-dir={folder}/generator", "--log-interval=1", "--beam=2", "--max-length=25"]
    flags += ["--best-checkpoint-metric=bleu", "--maximize-best-checkpoint-metric"]
    flags += ["--support=learned"]  # Lexical support gives 1 to all that so short a run can say.
    logs = [run(fairseq("train", *flags, f"--max-update={updates}")) for updates in (30, 45)]
    (folder / "estimator").rename(folder / "moved")
    return logs


def test_training_resumes_and_validates_by_bleu(logs):
    assert [int(re.search(r"num_updates=(\d+)", log)[1]) for log in logs] == [1, 31]
    assert 0 < float(re.findall(r"\| bleu ([\d.]+)", logs[1])[-1]) < 100


def test_fairseq_generate_rebalances_and_agrees_with_the_exported_model(logs, folder, fairseq):
    checkpoint = folder / "generator/checkpoint_last.pt"
    steered, plain = (
        run(fairseq("generate", f"--path={checkpoint}", "--batch-size=7", f"--rebalance={strength}"))
        for strength in (5, 0)
    )
    (folder / "log.txt").write_text(steered)
    run(program("dsg", "export", checkpoint, "-o", folder / "model"))
    model = dsg.load(folder / "model")

    assert (model.settings.views, model.settings.support, model.search_settings.beam) == ("422", "learned", 2)
    assert read_outputs(folder / "log.txt") == model.generate(folder / "test.jsonl", rebalance=5.0)
    lowered, usual = (list(map(float, re.findall(r"^H-\d+\t(\S+)", log, re.M))) for log in (steered, plain))
    assert len(lowered) == 20 and all(low < high for low, high in zip(lowered, usual, strict=True))


def test_fairseqs_flag_against_repeats_reaches_our_search(logs, folder, fairseq, tmp_path):
    checkpoint, flags = folder / "generator/checkpoint_last.pt", ["--no-repeat-ngram-size=1", "--min-len=20"]
    (tmp_path / "log.txt").write_text(run(fairseq("generate", f"--path={checkpoint}", *flags)))
    dsg.export(checkpoint, tmp_path / "model")
    generate = partial(dsg.load(tmp_path / "model").generate, folder / "test.jsonl", min_length=20)
    assert read_outputs(tmp_path / "log.txt") == generate(no_repeat_ngram_size=1) != generate()


def test_export_names_what_is_wrong(logs, folder, toy, tmp_path):
    checkpoint = folder / "generator/checkpoint_last.pt"
    (tmp_path / "half.pt").write_bytes(checkpoint.read_bytes()[:5000])
    dsg.prepare(toy[:50], tmp_path / "other")
    for path, data, message in [
        (folder / "moved/checkpoint_last.pt", None, "is an estimator"),
        (tmp_path / "half.pt", None, "not a whole fairseq checkpoint"),
        (checkpoint, tmp_path / "other", "other subwords"),
        (checkpoint, tmp_path / "nowhere", "--data"),
    ]:
        with pytest.raises(DSGError, match=message):
            dsg.export(path, tmp_path / "model", data=data)
    assert not (tmp_path / "model").exists()


def test_two_gloo_ranks_take_the_steps_of_one_process_with_two_batches(folder, fairseq, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    flags = ["--arch=s2st", "--criterion=dsg", *SMALL, *FUSED, "--dropout=0", "--max-update=6"]
    shared = [
        "--distributed-world-size=2",
        "--distributed-backend=gloo",
        "--distributed-no-spawn",
        "--ddp-backend=no_c10d",
    ]
    shared += [f"--distributed-init-method=file://{folder}/rendezvous", f"--save-dir={folder}/two"]
    ranks = [subprocess.Popen(fairseq("train", *flags, *shared, f"--distributed-rank={rank}")) for rank in range(2)]
    try:
        assert [rank.wait(timeout=300) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    run(fairseq("train", *flags, "--update-freq=2", f"--save-dir={folder}/one"))

    weights = []
    for name in ("one", "two"):
        dsg.export(folder / name / "checkpoint_last.pt", folder / f"{name}-model")
        weights.append(dsg.load(folder / f"{name}-model").network.output.weight)
    assert torch.allclose(*weights, atol=2e-4)
