"""The manual's `sh` and `python` blocks run as they stand, and its links lead somewhere."""

import csv
import doctest
import os
import re
import runpy
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from dsg.data import write_records

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}

every_page = pytest.mark.parametrize(
    "page",
    [*PAGES, ROOT / "CHANGELOG.md", ROOT / "benchmarks/README.md", ROOT / "verifier/README.md"],
    ids=lambda page: str(page.relative_to(ROOT)),
)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page != TUTORIAL and blocks(page, "(?:sh|python)")], ids=lambda page: page.stem
)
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


@pytest.mark.real_verifier
def test_the_readme_prints_what_it_shows():
    [session] = blocks(ROOT / "README.md", "pycon")
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(session, {}, "README", None, 0))
    assert result.attempted and not result.failed


def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path):
    """Its training is cut short here, so the output is compared only up to there."""
    with_outputs = runpy.run_path(str(ROOT / "scripts/update_tutorial.py"))["with_outputs"]
    shown = re.sub(r"--updates \d+", "--updates 5", TUTORIAL.read_text(encoding="utf-8"))
    printed = with_outputs(shown, tmp_path)
    assert printed.split("dsg train")[0] == shown.split("dsg train")[0], "run scripts/update_tutorial.py"
    assert (tmp_path / "report.html").exists()


@every_page
def test_linked_files_and_benchmarks_exist(page):
    text = page.read_text(encoding="utf-8")
    paths = [page.parent / link for link in re.findall(r"\]\((?!https?:|@)([^)#]+)", text)]
    paths += [ROOT / path for path in re.findall(r"\b(?:benchmarks|scripts)/[\w/]+\.\w+", text)]
    assert [path for path in paths if not path.exists()] == []
    modules = re.findall(r"(?:-m benchmarks\.|`)((?:audit|writing|builder|timing)\.\w+)[ `\n]", text)
    assert [name for name in modules if not find_spec(f"benchmarks.{name}")] == []


@every_page
def test_linked_headings_exist(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text(encoding="utf-8")):
        headings = re.findall(r"^#+ (.*)", (page.parent / (file or page.name)).read_text(encoding="utf-8"), re.M)
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], file
