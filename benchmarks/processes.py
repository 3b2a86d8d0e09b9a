"""Measures one run of a command."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

Argument = str | Path


class Usage(NamedTuple):
    """CPU time includes the command's own children. The peak is at least the calling process's."""

    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float


def measure(command: Sequence[Argument], exit_code: int = 0, threads: int | None = 1) -> Usage:
    """Run a command on so many BLAS threads, or as it chooses, discarding its output."""
    environment = os.environ | dict.fromkeys(
        ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS") if threads else (), str(threads)
    )
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) != exit_code:
            log.seek(0)
            raise SystemExit(f"{' '.join(map(str, command))} did not exit with {exit_code}:\n{log.read()[-2000:]}")
    return Usage(usage.ru_utime + usage.ru_stime, wall_seconds, usage.ru_maxrss / 1024)
