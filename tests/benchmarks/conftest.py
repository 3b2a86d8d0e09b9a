import importlib
import logging
import runpy
import sys

import pytest


@pytest.fixture
def load():
    return lambda name: importlib.import_module(f"benchmarks.{name}")


@pytest.fixture
def script(monkeypatch, tmp_path, caplog):
    """Runs a benchmark's command line in an empty folder, whose `data` is the folder of public data."""
    monkeypatch.setenv("DSG_DATA", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.getLogger("dsg").level, "dsg")  # A script changes it, and this puts it back afterwards.

    def run(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, *map(str, arguments)])
        monkeypatch.delitem(sys.modules, f"benchmarks.{name}", raising=False)  # Or runpy warns.
        runpy.run_module(f"benchmarks.{name}", run_name="__main__")

    return run
