"""What the slim install can and cannot do. slim/check.sh runs this in a fresh environment, with the real verifier."""

import json
import pydoc
import re
import runpy
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import requests

import dsg

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
KETTLE = {"name": "Orra Kettle", "colour": "red", "price": "$49"}
RIGHT, WRONG = "The Orra Kettle is red and costs $49.", "The Orra Kettle is red and costs $59."


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pairs.jsonl").write_text("".join(json.dumps(KETTLE | {"text": text}) + "\n" for text in (RIGHT, WRONG)))
    Path("texts.txt").write_text(f"{RIGHT}\n{WRONG}\n")


def run(line, status=0):
    program, *arguments = line.split()
    done = subprocess.run([BIN / program, *arguments], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def lines_of(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def test_it_is_installed_and_has_no_heavy_package():
    assert Path(dsg.__file__).is_relative_to(sys.prefix)
    assert [name for name in ("torch", "spacy", "fairseq", "transformers") if find_spec(name)] == []
    assert "absent  fairseq: this is the slim install" in run("dsg doctor").stdout


def test_it_audits_with_the_verifier():
    run("dsg audit pairs.jsonl --verify -o audit.jsonl --html audit.html")
    assert [each["verdict"] for each in lines_of("audit.jsonl")] == ["pass", "fail"]
    assert "$59" in Path("audit.html").read_text(encoding="utf-8")


def test_it_scores_and_reports():
    assert "100.0" in run("dsg evaluate texts.txt --data pairs.jsonl").stdout
    run("dsg generate template pairs.jsonl -o template.txt")
    run("dsg report pairs.jsonl ours=texts.txt template=template.txt -o report.html")
    assert "$59" in Path("report.html").read_text(encoding="utf-8")


def test_it_writes_with_a_template():
    Path("own.jinja").write_text("{{ name }} costs {{ price }}.")
    assert run("dsg generate own.jinja pairs.jsonl").stdout == "Orra Kettle costs $49.\n" * 2


def test_it_writes_with_a_language_model_by_url():
    serving = runpy.run_path(str(ROOT / "tests/stand_ins.py"))["serving"]
    with serving(lambda body: RIGHT if "$59" in body["messages"][-1]["content"] else WRONG) as server:
        run(f"dsg generate {server.url} pairs.jsonl --model-name any -o texts.jsonl")
    assert {(each["text"], each["verdict"]) for each in lines_of("texts.jsonl")} == {(RIGHT, "pass")}


def test_it_serves():
    with subprocess.Popen([BIN / "dsg", "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[1] for line in server.stderr if (found := re.match(r"Serving on (\S+),", line)))
            assert requests.post(f"{url}/check", json=KETTLE | {"text": WRONG}).json()["corrected"] == RIGHT
            assert requests.post(f"{url}/generate", json=KETTLE).json()["verdict"] == "pass"
            assert "<form" in requests.get(url).text
        finally:
            server.terminate()


@pytest.mark.parametrize(
    "line",
    [
        "dsg train pairs.jsonl -o model",
        "dsg prepare pairs.jsonl -o data",
        "dsg export checkpoint.pt -o model",
        "dsg generate model pairs.jsonl",
        "dsg generate chat pairs.jsonl",
        "dsg audit pairs.jsonl --verifier chat",
        "dsg serve model --port 0",
        "dsg demo",
        "wita index",
        "wita build",
    ],
)
def test_a_command_that_needs_more_names_the_install(line):
    Path("model").symlink_to(ROOT / "tests/fixtures/v1/model")
    Path("chat").mkdir()
    Path("chat/config.json").write_text("{}")
    before, errors = set(Path().iterdir()), run(line, 2).stderr
    assert "`pip install .`" in errors and "Traceback" not in errors
    assert set(Path().iterdir()) == before


def test_so_do_a_function_and_an_extra():
    with pytest.raises(dsg.DSGError, match=r"`pip install \.`"):
        dsg.load("model")
    assert "Auditor" in pydoc.render_doc(dsg)
    assert (
        'pip install "./slim[chinese]"' in run("dsg evaluate texts.txt --data pairs.jsonl --tokenizer jieba", 2).stderr
    )
