import importlib
import subprocess
import sys

import pytest

from dsg.moved import MOVED


@pytest.mark.parametrize("old", MOVED)
def test_a_released_import_path_gives_the_moved_module(old):
    assert importlib.import_module(old) is importlib.import_module(MOVED[old])
    assert importlib.import_module(old).__name__ == MOVED[old]


def test_released_import_statements_work_in_a_fresh_process():
    code = "from dsg.support.values.dates import Day; from dsg import presets; print(Day.__module__, presets.DEFAULT)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "dsg.text.values.dates hvmha\n"
