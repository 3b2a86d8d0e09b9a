"""How `dsg generate` grows with the number and size of its inputs, and how fast a loaded model answers one request.

    python benchmarks/scaling.py MODEL [DATA] [--most N] [--threads N]

MODEL is a model of WITA, such as build/wita/quick-1 from `wita_quality.py quick`.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from command import run
from corpora import add_data_argument, wita_noisy

import dsg
from dsg.data import Example, Triple, write_records
from dsg.devices import use_threads
from dsg.inference.model import Model


def distinct_inputs(examples: Sequence[Example], count: int) -> Iterator[Example]:
    """Real inputs, each with a number of its own in its heads, so that no cache can stop growing for lack of news."""
    for number, example in enumerate(islice(cycle(examples), count)):
        triples = tuple(triple._replace(head=f"{triple.head} {number}") for triple in example.triples)
        yield replace(example, id=str(number), triples=triples, texts=())


def command_cost(model: Path, inputs: Iterator[Example], threads: int) -> tuple[float, float]:
    """Seconds and peak megabytes of the whole command. A beam of 1 and short texts keep the longest run short."""
    with tempfile.TemporaryDirectory() as folder:
        write_records(inputs, f"{folder}/inputs.jsonl")
        flags = [model, f"{folder}/inputs.jsonl", "-o", f"{folder}/texts.txt", f"--threads={threads}"]
        flags += ["--beam=1", "--max-length=12"]
        started = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen([sys.executable, "-m", "dsg.cli", "generate", *flags]).pid, 0)
    if status:
        sys.exit("dsg generate failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def growth(model: Model, examples: Sequence[Example]) -> None:
    """One input at a time, with the output held to a set length."""
    facts = list(dict.fromkeys(triple[1:] for example in examples for triple in example.triples))
    texts = [example.texts[0] for example in examples]
    pieces = sum(len(model.assets.tokenizer.encode(text).ids) for text in texts) / len(" ".join(texts).split())
    for count, words in [(3, 15), (10, 15), (30, 15), (100, 15), (3, 50), (3, 150), (3, 500), (100, 500)]:
        triples = [Triple(examples[0].triples[0].head, *fact) for fact in facts[:count]]
        describe = partial(model.describe, triples, min_length=round(words * pieces), max_length=round(words * pieces))
        print(f"{count:4} triples, {words:4} words: {min(seconds(describe) for _ in range(2)):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", metavar="MODEL", type=Path)
    add_data_argument(parser)
    parser.add_argument("--most", type=int, default=100_000, help="inputs in the longest run")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    examples = dsg.read_examples(wita_noisy(args.data))

    # These come first: a child's peak memory starts at its parent's.
    for count in (args.most // 100, args.most // 10, args.most):
        taken, memory = command_cost(args.model, distinct_inputs(examples, count), args.threads)
        print(f"{count:7} inputs: {taken:.0f} s, {memory:.0f} MB", flush=True)
    use_threads(args.threads)
    model = dsg.load(args.model, "cpu")
    latencies = [seconds(partial(model.describe, example.triples)) for example in examples[:101]][1:]
    median, slow = 1000 * statistics.median(latencies), 1000 * statistics.quantiles(latencies, n=20)[-1]
    print(f"One request: median {median:.0f} ms, 95th percentile {slow:.0f} ms")
    growth(model, examples)


if __name__ == "__main__":
    run(main)
