"""Puts the start-up file that lets fairseq 0.10.0 import into site-packages. All else is in pyproject.toml."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithHook(build_py):
    def run(self) -> None:
        super().run()
        # An editable wheel takes nothing from build_lib; its root is the install command's install_lib.
        root = self.get_finalized_command("install").install_lib if self.editable_mode else self.build_lib
        Path(root, "dsg_fairseq_hook.pth").write_text("import dsg_fairseq_hook; dsg_fairseq_hook.install()\n")


if __name__ == "__main__":  # slim/setup.py takes the class from here.
    setup(cmdclass={"build_py": BuildWithHook})
