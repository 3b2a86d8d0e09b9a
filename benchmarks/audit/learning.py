"""What `dsg learn` adds to `dsg audit`, on texts about records that it has not seen.

    python -m benchmarks.audit.learning [DATA] [--most-texts N] [--only businesses phones weather]

It learns from the marks on two of every three records, and audits the texts about the third.
"""

import argparse
import tempfile
import time
from pathlib import Path

import dsg
from benchmarks.audit.nested import SETS, held_out, scores
from benchmarks.command import run
from benchmarks.corpora import add_data_argument, find
from dsg.data import Example


def measure(name: str, examples: list[Example], folder: Path, most_texts: int) -> None:
    unseen = [pair.example for pair in held_out(dsg.audit(examples, verify=False).pairs)]
    seen = [example for example in examples if example.id not in {each.id for each in unseen}]
    print(f"{name}, {len(seen)} texts to learn from, {len(unseen)} to audit")
    print(f"  not learned: {scores(dsg.audit(unseen, verify=True).pairs)}", flush=True)
    started = time.perf_counter()
    learned = dsg.learn(seen, folder / "learned", most_texts=most_texts)
    print(f"{learned}\n  That took {(time.perf_counter() - started) / 60:.1f} minutes.")
    print(f"  learned from the marks: {scores(dsg.audit(unseen, verifier=learned).pairs)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("--only", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--most-texts", type=int, default=400, help="as for dsg learn")
    args = parser.parse_args()
    for name in args.only:
        with tempfile.TemporaryDirectory() as folder:
            path = find(args.data, f"spans/{name}.jsonl", f"spans/{name}.jsonl.xz")
            measure(name, dsg.read_examples(path), Path(folder), args.most_texts)


if __name__ == "__main__":
    run(main)
