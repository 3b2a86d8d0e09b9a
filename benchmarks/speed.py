"""Speed against stock fairseq, CTranslate2, transformers and the first release, with the quality kept.

    python benchmarks/speed.py [DATA] [--json] [--only KEY,...] [--model FOLDER] [--pretrained FOLDER] [--rounds N]

Against fairseq and CTranslate2, the size, threads, beam and output length are equal. DSG runs with its defaults at
width 256 and 2 + 4 layers: HVMHA, copying, the soft adaptor and every scorer. One request and the quality are measured
on a default model, which is trained briefly unless one is given. The sides take turns, and each ratio is a median.
The generators write WebNLG, without the verifier. timing.pretrained says how Flan-T5 is measured, and timing.auditing
how the audit is. Run it on a quiet machine.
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
from collections.abc import Callable, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1]))  # This one is also run by its path.

import dsg
from benchmarks.command import need_packages, run
from benchmarks.corpora import add_data_argument, webnlg
from benchmarks.timing import auditing, peers
from benchmarks.timing import pretrained as speed_pretrained
from benchmarks.timing.overheads import overheads
from benchmarks.timing.quality import Quality
from benchmarks.timing.request import request_times
from dsg.data.example import Example, pairs
from dsg.devices import use_threads
from dsg.errors import check_keywords
from dsg.training.fairseq_run import user_dir

SIZE = ["--width=256", "--feed-forward=512", "--encoder-layers=2", "--decoder-layers=4", "--heads=4", "--views=431"]
TRAINING_PAIRS = 700
DEFAULT_PAIRS, DEFAULT_UPDATES = 4000, 600

Figures = dict[str, float]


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


def decode_rate(folder: Path, data: Path, device: str, int8: bool = False) -> float:
    """Sentences a second of `dsg generate` once the model is loaded: reading, featurising, search and writing."""
    model = dsg.load(folder, device, int8)
    search: dict[str, Any] = {"min_length": peers.LENGTH, "max_length": peers.LENGTH, "verify": False}
    started = time.perf_counter()
    count = dsg.generate(
        model, data / "test.jsonl", data.with_name("out.txt"), beam=peers.BEAM, batch_size=peers.BATCH, **search
    )
    return count / (time.perf_counter() - started)


class Bench:
    """The measurements, and the models that they share. Each model is made when it is first needed."""

    def __init__(self, args: argparse.Namespace, corpus: dict[str, list[Example]], work: Path) -> None:
        self.args, self.device, self.work, self.dev = args, args.device, work, corpus["dev"]
        self.pairs = pairs(corpus["train"])
        self.train = self.pairs[:: len(self.pairs) // TRAINING_PAIRS]

    def training(self) -> Figures:
        return _medians(self._rounds(self._train_both), train_ratio=("dsg_train", "fairseq_train"))

    def decoding(self) -> Figures:
        ours, theirs = self.equal_models

        def turn() -> Figures:
            stock = peers.fairseq_rate(self.work / "stock", theirs, self.device)
            return {"fairseq_decode": stock, "dsg_decode": decode_rate(ours, self.data, self.device)}

        figures = _medians(self._rounds(turn), decode_ratio=("dsg_decode", "fairseq_decode"))
        return figures | self.quality.of_batches("decode")

    def against_ctranslate2(self) -> Figures:
        ours, theirs = self.equal_models

        def turn() -> Figures:
            by_kind = peers.ctranslate2_rates(self.work / "stock", theirs, self.args.threads)
            rates = {f"ctranslate2_{kind}": rate for kind, rate in (by_kind | {"best": max(by_kind.values())}).items()}
            return rates | {f"dsg_{kind}": decode_rate(ours, self.data, "cpu", kind == "int8") for kind in by_kind}

        figures = _medians(
            self._rounds(turn),
            over_ctranslate2_ratio=("dsg_int8", "ctranslate2_best"),
            float32_over_ctranslate2_ratio=("dsg_float32", "ctranslate2_best"),
        )
        return figures | self.quality.of_batches("int8", int8=True)

    def request(self) -> Figures:
        figures = request_times(self.default_model, self.dev, self.work, self.args.rounds, self.device)
        return figures | self.quality.of_requests("request")

    def pretrained(self) -> Figures:
        return speed_pretrained.measure_decoding(self._for_pretrained)

    def pretrained_against_ctranslate2(self) -> Figures:
        return speed_pretrained.against_ctranslate2(self._for_pretrained)

    def audit(self) -> Figures:
        return auditing.against_classifier(self.args.data, self.args.threads, self.args.rounds)

    def audit_against_float32(self) -> Figures:
        return auditing.against_float32(self.args.threads)

    def overheads(self) -> Figures:
        model = dsg.load(self.equal_models[0], "cpu")
        return overheads(model, self.train, self.dev, turns=3 * self.args.rounds)

    @property
    def _for_pretrained(self) -> argparse.Namespace:
        return argparse.Namespace(**vars(self.args) | {"model": self.args.pretrained})

    @cached_property
    def default_model(self) -> Path:
        if not self.args.model:
            sample, place = self.pairs[:: len(self.pairs) // DEFAULT_PAIRS], {"device": self.device}
            dsg.train(
                sample,
                self.work / "default",
                valid=self.dev[:8],
                updates=DEFAULT_UPDATES,
                clean=False,
                verify=False,
                **place,
            )
        return self.args.model or self.work / "default"

    @cached_property
    def quality(self) -> Quality:
        return Quality(self.default_model, self.dev[::2], self.device)

    @cached_property
    def data(self) -> Path:
        """The prepared folder. Beside it go the same subwords for stock fairseq, and our estimator."""
        dsg.prepare(self.train, data := self.work / "data", valid=self.dev[:8], test=self.dev)
        peers.binarise(data, self.work / "stock")
        flags = [*_plugins(), "--arch=dsg_estimator", "--criterion=dsg_estimator"]
        train_rate(data, flags, self.work / "estimator", self.device)
        return data

    @cached_property
    def equal_models(self) -> tuple[Path, Path]:
        """Our model folder and stock fairseq's checkpoint."""
        if not (self.work / "ours").exists():
            self._train_both()
        dsg.export(self.work / "ours/checkpoint_last.pt", self.work / "model")
        return self.work / "model", self.work / "theirs/checkpoint_last.pt"

    def _train_both(self) -> Figures:
        data, ours = self.data, [*_plugins(), "--arch=hvmha", "--criterion=dsg", *SIZE, f"--dropout={peers.DROPOUT}"]
        ours.append(f"--estimator={self.work}/estimator/checkpoint_last.pt")
        theirs = [*peers.ARCHITECTURE, *([] if self.device == "cpu" else ["--fp16"])]
        return {
            "fairseq_train": train_rate(self.work / "stock", theirs, self.work / "theirs", self.device),
            "dsg_train": train_rate(data, ours, self.work / "ours", self.device),
        }

    def _rounds(self, turn: Callable[[], Figures]) -> list[Figures]:
        return [turn() for _ in range(self.args.rounds)]


MEASURES: dict[str, Callable[[Bench], Figures]] = {
    "audit_ratio": Bench.audit,
    "audit_same_verdict": Bench.audit_against_float32,
    "train_ratio": Bench.training,
    "decode_ratio": Bench.decoding,
    "over_ctranslate2_ratio": Bench.against_ctranslate2,
    "request_ratio": Bench.request,
    "pretrained_ratio": Bench.pretrained,
    "pretrained_over_ctranslate2_ratio": Bench.pretrained_against_ctranslate2,
    "overheads": Bench.overheads,
}
NEED_CTRANSLATE2 = ["over_ctranslate2_ratio", "pretrained_over_ctranslate2_ratio"]
ON_CPU_ONLY = {"audit_ratio", "audit_same_verdict", "overheads", *NEED_CTRANSLATE2}


def _plugins() -> list[str]:
    return [f"--user-dir={user_dir()}", "--task=dsg", "--optimizer=dsg_adam", "--lr-scheduler=dsg", "--max-update=1000"]


def _medians(rounds: list[Figures], **ratios: tuple[str, str]) -> Figures:
    figures = {f"{name}_per_second": [each[name] for each in rounds] for name in rounds[0]}
    figures |= {name: [each[ours] / each[theirs] for each in rounds] for name, (ours, theirs) in ratios.items()}
    return {name: statistics.median(values) for name, values in figures.items()}


def _chosen(only: str | None, device: str) -> list[str]:
    """Without `only`, all that this machine can measure."""
    possible = [key for key in MEASURES if device == "cpu" or key not in ON_CPU_ONLY]
    keys = only.split(",") if only else possible
    check_keywords(keys, possible, "key")
    if set(NEED_CTRANSLATE2) & set(keys):
        if only:
            need_packages("ctranslate2")
        elif not find_spec("ctranslate2"):
            print("ctranslate2 is not installed, so the ratios to it are left out.", file=sys.stderr)
            keys = [key for key in keys if key not in NEED_CTRANSLATE2]
    return keys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--only", metavar="KEY,...", help=f"any of {', '.join(MEASURES)}")
    parser.add_argument("--model", type=Path, metavar="FOLDER", help="a default model of WebNLG, to save training one")
    parser.add_argument("--pretrained", type=Path, metavar="FOLDER", help="a tuned one, for pretrained_ratio's quality")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    args = parser.parse_args()
    keys, corpus = _chosen(args.only, args.device), webnlg(args.data)
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = str(args.threads)
    use_threads(args.threads)
    logging.getLogger("dsg").setLevel(logging.ERROR)  # Every text is meant to stop at the length limit.
    results: Figures = {}
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(args, corpus, Path(work))
        for key in keys:
            figures = {name: round(value, 3) for name, value in MEASURES[key](bench).items()}
            print(figures, file=sys.stderr)
            results |= figures
    print(json.dumps(results) if args.json else "\n".join(f"{name:40}{value}" for name, value in results.items()))


if __name__ == "__main__":
    run(main)
