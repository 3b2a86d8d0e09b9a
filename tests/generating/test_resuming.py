"""An interrupted `dsg generate` goes on where it stopped, to the bytes of an unbroken run."""

import logging
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import pytest

import dsg
from dsg.generating import generation
from dsg.generating.job import Job

MODEL = Path(__file__).parents[1] / "fixtures/v2/table-model"
HEADER = "SKU,Product name,Colour,Material,Capacity,Price,Dishwasher safe,Supplier code\n"


def table(rows, colour="red"):
    return HEADER + "".join(f"{n},Orra{n} Mug,{colour},steel,{200 + n} ml,${n % 50}.25,no,K-1\n" for n in range(rows))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(table(10))
    Path("own.jinja").write_text("{{ subject }} is {{ colour }}.")


@pytest.fixture
def run(monkeypatch):
    """Generates in chunks of four, and gives the number of rows that it wrote anew. It can stop after `most`."""
    monkeypatch.setattr(generation, "_CHUNK", 4)
    write = Job.__call__

    def generate(model, output="out.jsonl", most=None, **options):
        done = []

        def counted(job, rows):
            if len(done) == most:
                raise KeyboardInterrupt
            done.extend(rows)
            return write(job, rows)

        monkeypatch.setattr(Job, "__call__", counted)
        if most is None:
            dsg.generate(model, "rows.csv", output, **options)
        else:
            with pytest.raises(KeyboardInterrupt):
                dsg.generate(model, "rows.csv", output, **options)
        return len(done)

    return generate


def content(path):
    return list(openpyxl.load_workbook(path).active.values) if path.endswith("xlsx") else Path(path).read_bytes()


def hidden():
    return [name for name in os.listdir() if name.startswith(".")]


@pytest.mark.parametrize(
    ("model", "suffix", "options"),
    [
        ("template", "txt", {}),
        ("template", "xlsx", {}),
        ("own.jinja", "csv", {"fallback": "template"}),
        (MODEL, "jsonl", {"int8": True, "max_length": 20}),
        (MODEL, "tsv", {"nbest": 2, "sampling": True}),
    ],
)
def test_a_resumed_run_writes_only_the_rest_and_reports_the_whole(run, caplog, model, suffix, options):
    caplog.set_level(logging.INFO, "dsg")
    run(model, f"whole.{suffix}", **options)
    said = list(caplog.messages)
    run(model, output := f"out.{suffix}", most=4, **options)
    assert run(model, output, most=4, **options) == 4 and not os.path.exists(output)
    caplog.clear()
    assert run(model, output, **options) == 2
    assert content(output) == content(f"whole.{suffix}") and not hidden()
    assert sorted(caplog.messages) == sorted([*said, "Resuming: 8 rows are done."])


def test_a_loaded_model_resumes_until_a_weight_changes(run):
    run(dsg.load(MODEL), most=8)
    model = dsg.load(MODEL)
    assert run(model) == 2
    run(model, most=8)
    model.network.output.weight.data[-1, -1] += 0.01
    assert run(model) == 10


@pytest.mark.parametrize(
    "options",
    [
        {"beam": 2},
        {"int8": True},
        {"nbest": 2},
        {"required": "Price"},
        {"fallback": "template"},
        {"batch_size": 1},
        {"ignore_columns": "Colour"},
    ],
)
def test_work_with_other_options_is_not_used(run, options):
    run(MODEL, most=8)
    assert run(MODEL, **options) == 10 and not hidden()


@pytest.mark.parametrize(
    ("model", "file", "old", "new", "anew"),
    [
        ("template", "rows.csv", "Orra0 Mug,red", "Orra0 Mug,tan", 10),
        ("template", "rows.csv", "Orra5 Mug,red", "Orra5 Mug,tan", 6),
        ("own.jinja", "own.jinja", " is ", " was ", 10),
        ("model", "model/model.json", '"beam": 5', '"beam": 2', 10),
        ("model", "model/assets.json", '"Supplier code": false', '"Colour": false', 10),
    ],
)
def test_work_from_a_file_that_has_changed_is_not_used(run, model, file, old, new, anew):
    shutil.copytree(MODEL, "model")
    run(model, most=8)
    Path(file).write_text(Path(file).read_text().replace(old, new))
    assert run(model) == anew
    run(model, "whole.jsonl")
    assert content("out.jsonl") == content("whole.jsonl")


def test_work_that_another_verifier_judged_is_not_used(run):
    def believing(questions):
        return [0.9] * len(questions)

    stored = shutil.copytree(MODEL.parents[1] / "v1/review/learned", Path("ours")) / "verifier.json"
    run("template", most=8, verifier="ours")
    assert run("template", verifier="ours") == 2
    run("template", most=8, verifier="ours")
    stored.write_text(stored.read_text().replace("Tolby", "Leith"))
    assert run("template", verifier="ours") == 10
    run("template", most=8, verifier=believing)  # Nothing tells whether a function is still the same.
    assert not hidden()


@pytest.mark.parametrize(("number", "model"), [(signal.SIGKILL, MODEL), (signal.SIGINT, "template")])
def test_a_killed_command_resumes(number, model):
    Path("rows.csv").write_text(table(520 if model == MODEL else 1500))
    command = [sys.executable, "-m", "dsg.cli", "generate", model, "rows.csv", "--no-verify", "-o"]
    subprocess.run([*command, "whole.jsonl"], check=True, capture_output=True)
    entries = Path(".out.jsonl.journal/entries.jsonl")
    with subprocess.Popen(
        [*command, "out.jsonl"],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores Ctrl-C.
    ) as process:
        while not (entries.exists() and entries.read_bytes().count(b"\n") > 1):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
    assert process.returncode in (-9, 130) and not os.path.exists("out.jsonl")
    done = subprocess.run([*command, "out.jsonl"], check=True, capture_output=True, text=True)
    assert "Resuming: " in done.stderr
    assert content("out.jsonl") == content("whole.jsonl") and not hidden()
