"""fairseq's own programs with our user directory, as a researcher runs them."""

import json
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
import sacrebleu
import torch

import dsg
from dsg.data import Example, Triple, read_outputs, write_records
from dsg.data.records import to_record
from dsg.errors import DSGError
from dsg.training.fairseq_run import user_dir

SMALL = ["--width=32", "--feed-forward=32", "--decoder-layers=1", "--max-tokens=512", "--no-epoch-checkpoints"]
FUSED = ["--optimizer=dsg_adam", "--lr-scheduler=dsg", "--lr=3e-3"]
STOCK = ["--optimizer=adam", "--lr-scheduler=inverse_sqrt", "--warmup-updates=10", "--lr=3e-3"]


def program(name, *arguments):
    return [str(Path(sys.executable).with_name(name)), *map(str, arguments)]


def run(command, given=None):
    """fairseq 0.10 logs to standard error, and 0.12 to standard output."""
    done = subprocess.run(
        command, input=given, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", timeout=600
    )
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
    plugins = run(program("dsg", "user-dir")).strip()
    common = [folder / "data", "--user-dir", plugins, "--task=dsg", "--cpu", "--log-format=simple"]
    return lambda name, *flags: program(f"fairseq-{name}", *common, *flags)


@pytest.fixture(scope="module")
def logs(folder, fairseq):
    estimator = ["--arch=dsg_estimator", "--criterion=dsg_estimator", "--estimator-width=16", "--max-tokens=2048"]
    run(fairseq("train", *estimator, *FUSED, "--max-update=10", f"--save-dir={folder}/estimator"))
    flags = ["--arch=hvmha", "--views=422", "--criterion=dsg", f"--estimator={folder}/estimator/checkpoint_last.pt"]
    flags += [*SMALL, *STOCK, f"--save-dir={folder}/generator", "--log-interval=1", "--beam=2", "--max-length=25"]
    flags += ["--best-checkpoint-metric=bleu", "--maximize-best-checkpoint-metric"]
    flags += ["--support=learned"]  # Lexical support gives 1 to all that so short a run can say.
    logs = [run(fairseq("train", *flags, "--max-update=30"))]
    shutil.copy(folder / "generator/checkpoint_last.pt", folder / "generator/earlier.pt")
    flags += ["--eval-bleu", '--eval-bleu-args={"beam": 3, "max_len_a": 1.2, "max_len_b": 10}']
    flags += ["--eval-bleu-detok=moses", "--eval-bleu-remove-bpe", "--eval-bleu-print-samples"]
    logs.append(run(fairseq("train", *flags, "--max-update=45")))
    (folder / "estimator").rename(folder / "moved")
    return logs


@pytest.fixture(scope="module")
def model(logs, folder):
    run(program("dsg", "export", folder / "generator/checkpoint_last.pt", "-o", folder / "model"))
    return dsg.load(folder / "model")


@pytest.fixture(scope="module")
def unverified(model):
    """fairseq's commands never verify, though the exported model does by default."""
    assert model.search_settings.verify
    return partial(model.generate, verify=False)


@pytest.fixture(scope="module")
def hub(logs, folder):
    from fairseq.models import BaseFairseqModel

    return lambda *names: BaseFairseqModel.from_pretrained(
        str(folder / "generator"), ":".join(names), str(folder / "data"), user_dir=str(user_dir())
    )


def texts_in(log):
    """Each input's texts, in the order of the ids."""
    found = {}
    for number, text in re.findall(r"^D-(\d+)\t\S+\t(.*)", log, re.M):
        found.setdefault(int(number), []).append(text)
    return [found[number] for number in sorted(found)]


def wita_line(example):
    return " KBSEP ".join(f"{head} RELATION_{relation} {tail}" for head, relation, tail in example.triples)


def test_training_resumes_and_validates_by_bleu(logs):
    assert [int(re.search(r"num_updates=(\d+)", log)[1]) for log in logs] == [1, 31]
    assert 0 < float(re.findall(r"\| bleu ([\d.]+)", logs[1])[-1]) < 100
    assert re.search(r"example reference: \w+ \w+ is a", logs[1])


def test_fairseq_validate_repeats_the_last_validation(logs, folder, fairseq):
    log = run(fairseq("validate", f"--path={folder}/generator/checkpoint_last.pt", "--max-tokens=512"))
    for name in ("loss", "nll_loss", "bleu"):
        ours, trained = (re.findall(rf"valid.* \| {name} ([\d.]+)", each)[-1] for each in (log, logs[1]))
        assert ours == trained


def test_sacrebleu_scores_the_plain_texts(unverified, folder, fairseq, toy):
    flags = [f"--path={folder}/generator/checkpoint_last.pt"]
    log = run(fairseq("generate", *flags, "--scoring=sacrebleu"))
    expected = sacrebleu.corpus_bleu(unverified(toy[400:420]), [[example.texts[0] for example in toy[400:420]]])
    assert expected.score > 0 and f"with beam=2: {expected.format()}" in log


def test_fairseq_interactive_reads_records_and_witas_form(unverified, folder, fairseq, toy):
    rows = [*toy[400:404], Example("", ()), Example("", (Triple("Łódź 北", "occupation", "judge"),))]
    lines = [json.dumps(to_record(row)) for row in rows[:2]] + [wita_line(row) for row in rows[2:]]
    flags = [f"--path={folder}/generator/checkpoint_last.pt", "--buffer-size=4", "--batch-size=3", "--nbest=3"]
    log = run(fairseq("interactive", *flags), "\n".join(lines))
    assert [texts[0] for texts in texts_in(log)] == unverified(rows, beam=3)
    assert list(map(len, texts_in(log))) == [3] * 6
    assert re.findall(r"^S-\d+\t(.*)", log, re.M) == lines


def test_translate_takes_a_line_and_either_sides_keywords(hub, model, unverified, toy):
    loaded, lines = hub("checkpoint_last.pt"), [wita_line(example) for example in toy[400:406]]
    assert loaded.translate(lines[0], verbose=True) == model.describe(toy[400], beam=5, verify=False)
    steered = unverified(toy[400:406], beam=2, min_length=20, rebalance=5.0)
    assert loaded.translate(lines, beam=2, min_len=20, rebalance=5.0) == steered != loaded.translate(lines, beam=2)
    assert len({loaded.sample(lines[0], sampling=True) for _ in range(3)}) > 1
    assert loaded.sample(lines, sampling=True, sampling_topk=1) == unverified(toy[400:406], beam=1)
    for line, keywords, message in [
        ("Bako is a judge.", {}, "holds no triples"),
        ('{"triples": [', {}, "not JSON"),
        ("a RELATION_b c RELATION_d e", {}, "has 2 words that start with RELATION_"),
        (" KBSEP ".join(lines[:1] * 1001), {}, "at most 1,000"),
        (lines[0], {"sampling_topk": 3}, "needs --sampling"),
        (lines[0], {"diverse_beam_groups": 2}, "no --diverse-beam-groups"),
    ]:
        with pytest.raises(DSGError, match=message):
            loaded.translate(line, **keywords)


def test_an_ensemble_samples_by_the_seed(hub, folder, fairseq, toy):
    names, lines = ["checkpoint_last.pt", "earlier.pt"], [wita_line(example) for example in toy[400:420]]
    path = "--path=" + ":".join(str(folder / "generator" / name) for name in names)
    flags = ["--sampling", "--beam=4", "--nbest=4", "--sampling-topp=0.9", "--temperature=0.8"]
    first, again = (texts_in(run(fairseq("generate", path, *flags))) for _ in range(2))
    assert first == again and list(map(len, first)) == [4] * 20 and sum(len(set(texts)) for texts in first) > 60

    def scores(loaded):
        return [found[0]["score"].item() for found in loaded.generate(list(map(loaded.encode, lines)), beam=2)]

    alone = scores(hub(names[0]))
    assert scores(hub(names[0], names[0])) == pytest.approx(alone, abs=1e-4)
    assert scores(hub(*names)) != pytest.approx(alone, abs=1e-2)


def test_checkpoints_are_averaged_by_export_as_by_fairseqs_script(hub, folder, toy, tmp_path):
    paths = [folder / "generator/earlier.pt", folder / "generator/checkpoint_last.pt"]
    dsg.export(paths, tmp_path / "model")
    state, other = map(torch.load, paths)
    state["model"] = {name: (value + other["model"][name]) / 2 for name, value in state["model"].items()}
    torch.save(state, folder / "generator/average.pt")
    loaded, model = hub("average.pt"), dsg.load(tmp_path / "model")
    torch.testing.assert_close(model.network.state_dict(), loaded.models[0].network.state_dict())
    assert loaded.translate([wita_line(example) for example in toy[400:406]], 2) == model.generate(
        toy[400:406], verify=False
    )
    with pytest.raises(DSGError, match="of another run: its arch differs"):
        dsg.export([folder / "moved/checkpoint_last.pt", *paths], tmp_path / "mixed")


def test_fairseq_generate_rebalances_and_agrees_with_the_exported_model(model, unverified, folder, fairseq):
    checkpoint = folder / "generator/checkpoint_last.pt"
    steered, plain = (
        run(fairseq("generate", f"--path={checkpoint}", "--batch-size=7", f"--rebalance={strength}"))
        for strength in (5, 0)
    )
    (folder / "log.txt").write_text(steered)
    assert (model.settings.views, model.settings.support, model.search_settings.beam) == ("422", "learned", 2)
    assert read_outputs(folder / "log.txt") == unverified(folder / "test.jsonl", rebalance=5.0)
    lowered, usual = (list(map(float, re.findall(r"^H-\d+\t(\S+)", log, re.M))) for log in (steered, plain))
    assert len(lowered) == 20 and all(low < high for low, high in zip(lowered, usual, strict=True))


def test_fairseqs_flag_against_repeats_reaches_our_search(unverified, folder, fairseq, tmp_path):
    checkpoint, flags = folder / "generator/checkpoint_last.pt", ["--no-repeat-ngram-size=1", "--min-len=20"]
    (tmp_path / "log.txt").write_text(run(fairseq("generate", f"--path={checkpoint}", *flags)))
    generate = partial(unverified, folder / "test.jsonl", min_length=20)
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


# fairseq spawns a process for each GPU that it counts. 0.10 counts them only if it also picks a port.
AS_IF_TWO_GPUS = """
import argparse, torch
from fairseq_cli.train import cli_main

if __name__ == "__main__":
    torch.cuda.device_count = lambda: 2
    argparse.Namespace.distributed_num_procs = 2
    cli_main()
"""


def test_two_spawned_ranks_take_the_steps_of_one_process_with_two_batches(folder, fairseq, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    flags = ["--arch=s2st", "--criterion=dsg", *SMALL, *FUSED, "--dropout=0", "--max-update=6"]
    flags += ["--eval-bleu", "--max-length=12"]
    shared = ["--distributed-world-size=2", "--distributed-backend=gloo", "--ddp-backend=no_c10d", "--num-workers=1"]
    shared += [f"--distributed-init-method=file://{folder}/rendezvous", f"--save-dir={folder}/two"]
    (folder / "spawn.py").write_text(AS_IF_TWO_GPUS)
    assert "training on 2 devices" in run([sys.executable, folder / "spawn.py", *fairseq("train", *flags, *shared)[1:]])
    run(fairseq("train", *flags, "--update-freq=2", f"--save-dir={folder}/one"))

    weights = []
    for name in ("one", "two"):
        dsg.export(folder / name / "checkpoint_last.pt", folder / f"{name}-model")
        weights.append(dsg.load(folder / f"{name}-model").network.output.weight)
    assert torch.allclose(*weights, atol=2e-4)
