"""The manual's `sh` and `python` blocks run as they stand, and its links lead somewhere."""

import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dsg.data import write_records

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "(?:sh|python)")], ids=lambda page: page.stem)
def test_the_commands_run(page, toy, tmp_path):
    examples = toy[:40]
    write_records(examples, tmp_path / "pairs.jsonl")
    (tmp_path / "outputs.txt").write_text("".join(f"{example.texts[0]}\n" for example in examples))
    with open(tmp_path / "products.csv", "w", newline="") as file:
        rows = [[f"{n:03}", f"Orra {n}", "red", 10 + n, f"The Orra {n} is red and costs {10 + n}."] for n in range(40)]
        csv.writer(file).writerows([["SKU", "Name", "Colour", "Price", "Description"], *rows])
    shutil.copytree(ROOT / "tests/fixtures/v1/model", tmp_path / "model")

    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, runner in RUNNERS.items():
        script = "\n".join(blocks(page, language))
        done = subprocess.run([*runner, script], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-2000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_linked_files_and_benchmarks_exist(page):
    text = page.read_text(encoding="utf-8")
    paths = [page.parent / link for link in re.findall(r"\]\((?!https?:)([^)#]+)", text)]
    paths += [ROOT / path for path in re.findall(r"\b(?:benchmarks|scripts)/\w+\.\w+", text)]
    assert [path for path in paths if not path.exists()] == []
