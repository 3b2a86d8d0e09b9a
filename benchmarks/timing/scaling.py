"""How `dsg generate` grows with the number and size of its inputs, and how fast a loaded model answers one request.

    python -m benchmarks.timing.scaling MODEL [DATA] [--most N] [--threads N]

MODEL is a default model, such as build/wita/quick-1 from `writing.wita quick`. The inputs are WITA's.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import dsg
from benchmarks.command import run
from benchmarks.corpora import add_data_argument, wita_noisy
from benchmarks.processes import Usage, measure
from dsg.data import Example, Triple, write_records
from dsg.devices import use_threads
from dsg.generating.model import Model

_SYLLABLES = ("ba", "de", "ki", "lo", "mu", "na", "pe", "ri", "so", "tu")


def distinct_inputs(examples: Sequence[Example], count: int) -> Iterator[Example]:
    """Real triples, one an input. Each gets a head of its own, so no cache stops growing for lack of news."""
    triples = cycle(triple for example in examples for triple in example.triples)
    for number, triple in enumerate(islice(triples, count)):
        name = "".join(_SYLLABLES[int(digit)] for digit in str(number)).title()
        yield Example(str(number), (triple._replace(head=name),))


def command_cost(model: Path, inputs: Iterator[Example]) -> Usage:
    """Of the whole command, on one thread. Texts of one subword keep the run short, and fill the same caches."""
    with tempfile.TemporaryDirectory() as folder:
        write_records(inputs, source := f"{folder}/inputs.jsonl")
        flags = ["-o", f"{folder}/texts.txt", "--threads=1", "--beam=1", "--max-length=1", "--no-verify"]
        return measure([sys.executable, "-m", "dsg.cli", "generate", model, source, *flags])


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
        length = round(words * pieces)
        describe = partial(model.describe, triples, min_length=length, max_length=length, verify=False)
        print(f"{count:4} triples, {words:4} words: {min(seconds(describe) for _ in range(2)):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", metavar="MODEL", type=Path)
    add_data_argument(parser)
    parser.add_argument("--most", type=int, default=100_000, help="inputs in the longest run")
    parser.add_argument("--threads", type=int, default=1, help="for the single requests")
    args = parser.parse_args()
    examples = dsg.read_examples(wita_noisy(args.data))

    # These come first: a child's peak memory starts at its parent's.
    usages = {
        count: command_cost(args.model, distinct_inputs(examples, count)) for count in (args.most // 10, args.most)
    }
    for count, usage in usages.items():
        print(f"{count:7} inputs: {usage.cpu_seconds:.0f} s of CPU, {usage.peak_megabytes:.0f} MB")
    fewer, more = (usage.peak_megabytes for usage in usages.values())
    print(f"Memory grows by {more / fewer - 1:.1%}", flush=True)
    use_threads(args.threads)
    model = dsg.load(args.model, "cpu")
    latencies = [seconds(partial(model.describe, example.triples, verify=False)) for example in examples[:101]][1:]
    median, slow = 1000 * statistics.median(latencies), 1000 * statistics.quantiles(latencies, n=20)[-1]
    print(f"One request: median {median:.0f} ms, 95th percentile {slow:.0f} ms")
    growth(model, examples)


if __name__ == "__main__":
    run(main)
