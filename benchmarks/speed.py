"""Training and decoding speed against stock fairseq, at equal size, threads, beam and output length, on WebNLG.

    python benchmarks/speed.py [DATA] [--json] [--rounds N] [--threads N] [--device cuda]

DSG runs with its defaults at width 256 and 2 + 4 layers: HVMHA, copying, the soft adaptor and every scorer. The two
sides take turns, and each ratio is the median over the rounds. Run it on a quiet machine.
"""

import argparse
import json
import logging
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import speed_peers as peers
from command import run
from corpora import add_data_argument, webnlg
from speed_overheads import overheads

import dsg
from dsg.data.example import Example, pairs
from dsg.devices import use_threads
from dsg.training.fairseq_run import user_dir

SIZE = ["--width=256", "--feed-forward=512", "--encoder-layers=2", "--decoder-layers=4", "--heads=4", "--views=431"]
TRAINING_PAIRS = 700


def train_rate(data: Path, flags: Sequence[str], save: Path, device: str) -> float:
    """Target tokens a second over the whole of the second epoch, with the work that starts it."""
    common = ["--max-tokens=1024", "--max-epoch=2", "--lr=1e-3", "--clip-norm=1", "--disable-validation"]
    common += ["--save-interval=2", "--no-epoch-checkpoints", "--restore-file=none", f"--save-dir={save}"]
    common += ["--log-format=json", "--log-interval=1", "--num-workers=0", "--distributed-world-size=1"]
    common += ["--required-batch-size-multiple=1", *(["--cpu"] if device == "cpu" else [])]
    updates = []
    command = peers.program("fairseq-train", data, *flags, *common)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        for line in process.stdout or ():
            if record := re.search(r"train_inner \| (\{.*\})", line):
                updates.append((time.perf_counter(), json.loads(record[1])))
    if process.returncode:
        sys.exit(f"fairseq-train failed: {line}")
    started = max(at for at, record in updates if record["epoch"] == 1)
    return sum(float(record["wpb"]) for _, record in updates if record["epoch"] == 2) / (updates[-1][0] - started)


def decode_rate(work: Path, device: str, int8: bool = False) -> float:
    """Sentences a second of `dsg generate` once the model is loaded: reading, featurising, search and writing."""
    model = dsg.load(work / "model", device, int8)
    lengths = {"min_length": peers.LENGTH, "max_length": peers.LENGTH}
    started = time.perf_counter()
    count = dsg.generate(
        model, work / "data/test.jsonl", work / "out.txt", beam=peers.BEAM, batch_size=peers.BATCH, **lengths
    )
    return count / (time.perf_counter() - started)


def measure(corpus: dict[str, list[Example]], work: Path, rounds: int, threads: int, device: str) -> dict[str, float]:
    everything = pairs(corpus["train"])
    train = everything[:: len(everything) // TRAINING_PAIRS]
    dsg.prepare(train, work / "data", valid=corpus["dev"][:8], test=corpus["dev"])
    peers.binarise(work / "data", work / "stock")
    plugins = [
        f"--user-dir={user_dir()}",
        "--task=dsg",
        "--optimizer=dsg_adam",
        "--lr-scheduler=dsg",
        "--max-update=1000",
    ]
    train_rate(
        work / "data", [*plugins, "--arch=dsg_estimator", "--criterion=dsg_estimator"], work / "estimator", device
    )
    ours = [*plugins, "--arch=hvmha", "--criterion=dsg", *SIZE, f"--dropout={peers.DROPOUT}"]
    ours.append(f"--estimator={work}/estimator/checkpoint_last.pt")
    theirs = [*peers.ARCHITECTURE, *([] if device == "cpu" else ["--fp16"])]
    stock = work / "stock", work / "theirs/checkpoint_last.pt"

    rates = defaultdict(list)
    for _ in range(rounds):
        rates["fairseq_train"].append(train_rate(work / "stock", theirs, work / "theirs", device))
        rates["dsg_train"].append(train_rate(work / "data", ours, work / "ours", device))
        dsg.export(work / "ours/checkpoint_last.pt", work / "model", overwrite=True)
        rates["fairseq_decode"].append(peers.fairseq_rate(*stock, device))
        rates["dsg_decode"].append(decode_rate(work, device))
        if device == "cpu":
            rates["int8_decode"].append(decode_rate(work, device, int8=True))
            if find_spec("ctranslate2"):
                rates["ctranslate2_decode"].append(peers.ctranslate2_rate(*stock, threads))
        print({name: round(values[-1], 1) for name, values in rates.items()}, file=sys.stderr)

    results = {f"{name}_per_second": statistics.median(values) for name, values in rates.items()}
    for name, values in rates.items():
        system, _, task = name.partition("_")
        if system != "fairseq":
            ratios = [value / peer for value, peer in zip(values, rates[f"fairseq_{task}"], strict=True)]
            results[f"{task if system == 'dsg' else system}_ratio"] = statistics.median(ratios)
    if device == "cpu":
        results |= overheads(dsg.load(work / "model", device), train, corpus["dev"], turns=7 * rounds)
    return {name: round(value, 3) for name, value in results.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    args = parser.parse_args()
    corpus = webnlg(args.data)
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = str(args.threads)
    use_threads(args.threads)
    logging.getLogger("dsg").setLevel(logging.ERROR)  # Every text is meant to stop at the length limit.
    with tempfile.TemporaryDirectory() as work:
        results = measure(corpus, Path(work), args.rounds, args.threads, args.device)
    print(json.dumps(results) if args.json else "\n".join(f"{name:32}{value}" for name, value in results.items()))


if __name__ == "__main__":
    run(main)
