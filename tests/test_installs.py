"""slim/test_install.py tries the real slim install, which takes a minute to make."""

import subprocess
import sys
from importlib import metadata

import pytest

from dsg.errors import NotInstalled, naming_the_install
from dsg.installs import FULL_ONLY

WITHOUT_THEM = """
import sys
sys.modules.update(dict.fromkeys(sys.argv[1:]))
import dsg.analysis.report, dsg.generating.generation
import dsg.cli.audit, dsg.cli.convert, dsg.cli.evaluate, dsg.cli.generate, dsg.cli.report, dsg.cli.serve
sys.exit(dsg.cli.main(["train", "pairs.jsonl", "-o", "model"]))
"""


def test_each_package_that_is_left_out_has_its_right_module():
    found = metadata.packages_distributions()
    for package, module in FULL_ONLY.items():
        assert metadata.distribution(package).name in found[module]


def test_the_slim_commands_import_none_of_them_and_another_names_the_install(tmp_path):
    command = [sys.executable, "-c", WITHOUT_THEM, *FULL_ONLY.values()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and "`pip install .`" in done.stderr, done.stderr


def test_another_missing_module_is_not_blamed_on_the_install():
    with pytest.raises(ModuleNotFoundError) as failure, naming_the_install():
        import dsg.absent  # noqa: F401
    assert not isinstance(failure.value, NotInstalled)
