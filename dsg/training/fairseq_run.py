"""Runs fairseq's trainer in a process of its own, and reads its log."""

import json
import os
import re
import subprocess
import sys
import zipfile
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dsg.errors import DSGError

_RECORD = re.compile(r"\| (train_inner|valid) \| (\{.*\})$")


def user_dir() -> Path:
    """The folder to give to fairseq's `--user-dir`."""
    spec = find_spec("fairseq_plugins")
    if spec is None or spec.origin is None:
        raise DSGError("fairseq_plugins is not installed. Install DSG again.")
    return Path(spec.origin).parent


def only_gpu(index: int) -> dict[str, str]:
    """The environment in which this process's GPU `index` is the only one. A lone trainer ignores `--device-id`."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return {"CUDA_VISIBLE_DEVICES": visible.split(",")[index].strip() if visible else str(index)}


def run_fairseq(
    flags: Sequence[str], log: Path, environment: Mapping[str, str]
) -> Generator[dict[str, Any], None, None]:
    """Yield the trainer's progress and validation records. Closing the generator stops the trainer."""
    command = [
        sys.executable,
        "-u",
        "-m",
        "fairseq_plugins.launch",
        *flags,
        f"--user-dir={user_dir()}",
        "--log-format=json",
    ]
    last_lines: deque[str] = deque(maxlen=1)
    with (
        log.open("a", encoding="utf-8", buffering=1) as file,
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            # Threads that spin while they wait make training several times slower whenever a core is busy.
            env={
                "OMP_WAIT_POLICY": "PASSIVE",
                **os.environ,
                "LOGLEVEL": "INFO",
                "PYTHONIOENCODING": "utf-8",
                **environment,
            },
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        try:
            for line in process.stdout or ():
                file.write(line)
                if record := _RECORD.search(line):
                    yield json.loads(record[2])
                elif line.strip():
                    last_lines.append(line.strip())
            process.wait()
        finally:
            process.kill()
    if process.returncode:
        reason = "".join(last_lines) if process.returncode > 0 else f"signal {-process.returncode}; is memory short?"
        raise DSGError(
            f"Training stopped: {reason}\nThe log is {log}. The same command resumes from the last checkpoint."
        )


def whole_checkpoints(folder: Path) -> list[Path]:
    """The checkpoints that were written to their end, newest first. The others are deleted.

    fairseq writes in place and only logs a failure. A checkpoint is a zip file, whose index comes last.
    """
    for path in folder.glob("*.pt"):
        if not zipfile.is_zipfile(path):
            path.unlink()
    return sorted(folder.glob("*.pt"), key=lambda path: path.stat().st_mtime_ns, reverse=True)
