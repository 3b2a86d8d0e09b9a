"""The manual's real run works as written, and `make setup` and pip take just the Pythons that the README names."""

import hashlib
import json
import re
import shlex
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
import tomllib
from packaging.specifiers import SpecifierSet

from tests.models.test_pretrained import save_backbone

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")

# The `dsg` command, but that WITA comes from a local server and training is short.
DSG = """
import sys
from dataclasses import replace
from dsg.cli import main
from dsg.data.download import ORIGINS

url = {url!r}
ORIGINS["wita"] = replace(ORIGINS["wita"], repository="o/r", commit="c", folder="d", pinned={{}}, api=url, raw=url)
arguments = sys.argv[1:]
sys.exit(main(arguments + {length!r} * (arguments[0] == "train")))
"""


def real_run(files, folder, length):
    """Runs the manual's block in `folder`, where `files` are WITA and `dsg train` also gets the flags `length`."""
    page = (ROOT / "docs/writing.md").read_text(encoding="utf-8")
    [block] = [block for block in re.findall(r"^```shell\n(.*?)^```$", page, re.M | re.S) if "dsg download" in block]
    tree = [
        {"path": f"d/{name}", "type": "blob", "sha": hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()}
        for name, data in files.items()
    ]
    site = {f"o/r/c/d/{name}": data for name, data in files.items()}
    site["repos/o/r/git/trees/c"] = json.dumps({"tree": tree}).encode()
    for name, data in site.items():
        (folder / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "site" / name).write_bytes(data)

    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder / "site")) as server:
        dsg = shlex.join(
            [sys.executable, "-c", DSG.format(url=f"http://127.0.0.1:{server.server_port}", length=length)]
        )
        (folder / ".venv/bin").mkdir(parents=True)
        (folder / ".venv/bin/activate").write_text(f'export no_proxy=127.0.0.1\ndsg() {{ {dsg} "$@"; }}\n')
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            return subprocess.run(["bash", "-euo", "pipefail", "-c", block], cwd=folder, capture_output=True, text=True)
        finally:
            server.shutdown()


def as_wita(split, examples):
    """The published files have none, one or two spaces before a relation, and no final newline."""
    sources = [
        " KBSEP ".join(f"{head}{' ' * (n % 3)}RELATION_{relation} {tail}" for head, relation, tail in example.triples)
        for n, example in enumerate(examples)
    ]
    targets = [example.texts[0] for example in examples]
    return {f"{split}.src": "\n".join(sources).encode(), f"{split}.tgt": "\n".join(targets).encode()}


def test_the_real_run_ends_with_a_report(toy, tmp_path):
    tested = toy[40:46]
    save_backbone("t5", tmp_path / "backbone")
    flags = ["--updates", "5", "--backbone", str(tmp_path / "backbone"), "--max-length", "8"]
    done = real_run(as_wita("train", toy[:40]) | as_wita("test", tested), tmp_path, flags)
    assert done.returncode == 0, done.stderr[-2000:]
    assert "wita: 4 files, checksums verified" in done.stdout
    assert "BLEU" in done.stdout
    records = list(map(json.loads, (tmp_path / "outputs.jsonl").read_bytes().splitlines()))
    assert [record["verdict"] for record in records] == ["pass"] * len(tested)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    shown = json.loads(re.search(r'<script type="application/json" id="data">(.*?)</script>', report)[1])["examples"]
    assert [row[1] for row in shown] == [[list(triple) for triple in example.triples] for example in tested]


@pytest.mark.parametrize("minor", range(9, 16))
def test_setup_and_pip_take_only_the_pythons_that_the_readme_names(minor):
    named = re.findall(r"3\.\d+", re.search(r"You need Python (.*?)\. ", README)[1])
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert (f"3.{minor}.0" in SpecifierSet(project["requires-python"])) == (f"3.{minor}" in named)
    first_step = re.search(r"^\.venv/ready:.*\n\t@\$\(PYTHON\) -c '(.*)'$", (ROOT / "Makefile").read_text(), re.M)[1]
    code = f"import sys; sys.version_info = (3, {minor}, 0); {first_step}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    if f"3.{minor}" in named:
        assert (done.returncode, done.stderr) == (0, "")
    else:
        assert done.returncode == 1
        assert f"this is 3.{minor}." in done.stderr
