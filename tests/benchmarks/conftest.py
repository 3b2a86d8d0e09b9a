import importlib
import logging
import runpy
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "benchmarks"


@pytest.fixture
def load(monkeypatch):
    """Imports a module of benchmarks/ as its neighbours do."""
    monkeypatch.syspath_prepend(FOLDER)
    return importlib.import_module


@pytest.fixture
def script(load, monkeypatch, tmp_path, caplog):
    """Runs a benchmark's command line in an empty folder, whose `data` is the folder of public data."""
    monkeypatch.setenv("DSG_DATA", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.getLogger("dsg").level, "dsg")  # A script changes it, and this puts it back afterwards.

    def run(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, *map(str, arguments)])
        runpy.run_path(str(FOLDER / name), run_name="__main__")

    return run
