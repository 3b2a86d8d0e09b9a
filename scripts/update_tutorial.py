"""Runs the tutorial, and writes what each `sh` block prints into the `text` block right after it, if there is one."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
TUTORIAL = ROOT / "docs/tutorial.md"
STEP = re.compile(r"^```sh\n(?P<commands>.*?)^```\n(?P<shown>\n```text\n.*?^```\n)?", re.MULTILINE | re.DOTALL)


def with_outputs(page: str, folder: Path) -> str:
    """The page with the output of running it in `folder`."""
    shutil.copy(ROOT / "examples/shop.py", folder)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    # One thread gives the same weights whatever the number of cores. Unbuffered, the streams mix as on a terminal.
    environment = os.environ | {"PATH": path, "OMP_NUM_THREADS": "1", "PYTHONUNBUFFERED": "1"}

    def run(step: re.Match[str]) -> str:
        command = ["bash", "-euo", "pipefail", "-c", f"exec 2>&1\n{step['commands']}"]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
        if done.returncode:
            raise RuntimeError(f"{step['commands']}exited with {done.returncode}:\n{done.stdout}")
        return f"```sh\n{step['commands']}```\n\n```text\n{done.stdout}```\n" if step["shown"] else step[0]

    return STEP.sub(run, page)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        TUTORIAL.write_text(with_outputs(TUTORIAL.read_text(encoding="utf-8"), Path(scratch)), encoding="utf-8")
