"""Each command of `dsg` as a whole process, start-up included, on a small input and a large one.

    python -m benchmarks.timing.commands [DATA] [--only NAME ...] [--model FOLDER] [--scale X]

The rows are WebNLG's training pairs, and a table holds made-up products. Without --model, `generate` uses the model of
the large `train`. Each figure is the wall time and the peak memory of one run, so use a quiet machine.
`timing.serving` times `dsg serve`, and `builder.speed` the commands of `wita`.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.command import run
from benchmarks.corpora import add_data_argument
from benchmarks.processes import measure
from benchmarks.timing.command_inputs import make
from dsg.errors import check_keywords


class Work(NamedTuple):
    """`arguments` may name {pairs}, {texts}, {csv}, {xlsx}, {model}, {out} and the {size}."""

    arguments: str
    small: int
    large: int
    unit: str = "rows"


WORK = {
    "convert, CSV": Work("convert {csv} -o {out}.jsonl", 1, 50_000),
    "convert, workbook": Work("convert {xlsx} -o {out}.jsonl", 1, 50_000),
    "audit": Work("audit {pairs} -o {out}.jsonl", 1, 200),
    "audit --no-verify": Work("audit {pairs} --no-verify -o {out}.jsonl", 1, 5000),
    "evaluate": Work("evaluate {texts} --data {pairs}", 1, 5000),
    "report": Work("report {pairs} {texts} -o {out}.html", 1, 100),
    "report --no-verify": Work("report {pairs} {texts} --no-verify -o {out}.html", 1, 5000),
    "prepare": Work("prepare {pairs} -o {out}", 50, 5000),
    "train": Work("train {pairs} -o {out} --updates {updates} --no-verify", 50, 1000, "rows, an update for each 20"),
    "generate template": Work("generate template {pairs} --no-verify -o {out}.txt", 1, 5000),
    "generate --no-verify": Work("generate {model} {pairs} --no-verify -o {out}.txt", 1, 200),
    "generate, one long text": Work(
        "generate {model} {row} --no-verify --min-length {size} --max-length {size} -o {out}.txt", 30, 700, "subwords"
    ),
    "generate --verify": Work("generate {model} {pairs} --verify -o {out}.txt", 1, 20),
    "learn": Work("learn {pairs} -o {out}", 4, 30),
}


class _Names(dict[str, object]):
    """The names in a command. A file is made when it is first named."""

    def __init__(self, file: Callable[[str, int], Path], size: int, **known: object) -> None:
        super().__init__(size=size, updates=max(1, size // 20), **known)
        self._file, self._size = file, size

    def __missing__(self, name: str) -> Path:
        suffix = {"pairs": "jsonl", "row": "jsonl", "texts": "txt"}.get(name, name)
        return self._file(suffix, 1 if name == "row" else self._size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="the first words of commands, such as audit")
    parser.add_argument("--model", type=Path, metavar="FOLDER", help="a model of WebNLG for `generate`")
    parser.add_argument("--scale", type=float, default=1, help="multiply the large sizes by this")
    args = parser.parse_args()
    commands = {name: work.arguments.split()[0] for name, work in WORK.items()}
    check_keywords(args.only or [], list(dict.fromkeys(commands.values())), "command")
    wanted = set(args.only or commands.values())
    wanted |= {"train"} if "generate" in wanted and not args.model else set()
    # A child starts with its parent's peak memory, so another process makes the files.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as maker:

        def file(suffix: str, count: int) -> Path:
            if not (path := Path(folder, f"{count}.{suffix}")).exists():
                maker.submit(make, args.data, path, count).result()
            return path

        dsg, model = [sys.executable, "-m", "dsg.cli"], args.model
        measure([*dsg, "audit", file("jsonl", 1)], threads=None)  # Only the first run of all merges the verifier.
        print("| Command | Small | Large | Sizes |\n|---|---|---|---|")
        for number, (name, work) in enumerate(WORK.items()):
            if commands[name] not in wanted:
                continue
            sizes, figures = (work.small, max(work.small + 1, round(args.scale * work.large))), []
            for size in sizes:
                names = _Names(file, size, model=model, out=Path(folder, f"out{number}-{size}"))
                usage = measure([*dsg, *(each.format_map(names) for each in work.arguments.split())], threads=None)
                figures.append(f"{usage.wall_seconds:.1f} s, {usage.peak_megabytes:.0f} MB")
                print(f"{name}, {size}: {usage.cpu_seconds:.1f} s of CPU", file=sys.stderr)
            model = model or (names["out"] if name == "train" else None)
            print(f"| `{name}` | {' | '.join(figures)} | {sizes[0]:,} and {sizes[1]:,} {work.unit} |", flush=True)


if __name__ == "__main__":
    run(main)
