"""One `describe` of 3 triples and 15 words, against the first release, for speed.py.

Each side runs this file in a process of its own, so its top imports nothing that the release lacks.
"""

import io
import json
import logging
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import dsg
from dsg.data import Example
from dsg.errors import DSGError

RELEASE = "7fccfec"
TRIPLES, WORDS, REQUESTS, TURN = 3, 15, 50, 5
CLONE = Path(__file__).resolve().parents[2]


def request_times(model: Path, examples: Sequence[Example], work: Path, rounds: int, device: str) -> dict[str, float]:
    """The sides take turns of a few requests, on the same weights. No input comes twice, unless they run out."""
    texts, tokenizer = [example.texts[0] for example in examples], dsg.load(model, device).assets.tokenizer
    length = round(WORDS * sum(len(tokenizer.encode(text).ids) for text in texts) / len(" ".join(texts).split()))
    inputs = [example.triples for example in examples if len(example.triples) == TRIPLES] * (1 + rounds)
    sides = {"release": (_release(work / "release"), _as_released(model, work / "released")), "dsg": (CLONE, model)}
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    with ExitStack() as stack:
        servers = {name: stack.enter_context(_server(*side, length, device)) for name, side in sides.items()}
        for start in range(0, TURN + rounds * REQUESTS, TURN):
            for name, server in servers.items():
                print(json.dumps(inputs[start : start + TURN]), file=server.stdin, flush=True)
                seconds[name] += json.loads(server.stdout.readline() or sys.exit(f"The {name} side failed."))
    before, now = (values[TURN:] for values in seconds.values())  # The first turn warms up.
    return {
        "release_request_ms": 1000 * statistics.median(before),
        "dsg_request_ms": 1000 * statistics.median(now),
        "request_ratio": statistics.median(old / new for old, new in zip(before, now, strict=True)),
    }


def _release(folder: Path) -> Path:
    archive = subprocess.run(["git", "-C", CLONE, "archive", RELEASE, "dsg"], capture_output=True, check=False)
    if archive.returncode:
        raise DSGError(f"request_ratio needs the commit {RELEASE}. Run: git fetch --unshallow")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as packed:
        packed.extractall(folder, filter="data")
    return folder


def _as_released(model: Path, folder: Path) -> Path:
    """The release refuses a later format, though it can read a default model: it skips the keys that it lacks."""
    shutil.copytree(model, folder, dirs_exist_ok=True)
    for path in folder.glob("*.json"):
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"format_version": 1}))
    return folder


def _server(code: Path, model: Path, length: int, device: str) -> subprocess.Popen:
    command = [sys.executable, __file__, str(code), str(model), str(length), device]
    environment = os.environ | {"PYTHONPATH": str(code)}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment)


def _serve(code: str, folder: str, length: str, device: str) -> None:
    if not Path(dsg.__file__).resolve().is_relative_to(Path(code).resolve()):
        sys.exit(f"Python took DSG from {dsg.__file__}, and not from {code}.")
    logging.getLogger("dsg").setLevel(logging.ERROR)  # Every text is meant to stop at the length limit.
    model = dsg.load(folder, device)
    for line in sys.stdin:
        seconds = []
        for triples in json.loads(line):
            started = time.perf_counter()
            model.describe(triples, min_length=int(length), max_length=int(length))
            seconds.append(time.perf_counter() - started)
        print(json.dumps(seconds), flush=True)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
