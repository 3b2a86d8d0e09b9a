"""Any writer beside FORGe, a rule system, on the Wikidata inputs of GEM 2024: factual, counterfactual and fictional.

    python -m benchmarks.writing.gem24 [DATA] [--dev] [--size 30] [--skip 0] [--work DIR]
    python -m benchmarks.writing.gem24 --ratings RATINGS.tsv

The first writes inputs.jsonl, forge.txt and realiser.txt in the work folder. Add a model's texts with
`dsg generate MODEL inputs.jsonl -o model.jsonl`, and rate them blind with `writing.publishable --inputs inputs.jsonl`.
The second gives the recorded ratings for each kind of input. Develop with --dev, which draws from the other half.

DATA/gem24/wikidata.jsonl has every sixth input of the task D2T-2, each with an `id` such as D2T-2-CFA-12, its
`triples`, and FORGe's English text as `forge`.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

from benchmarks.command import run
from benchmarks.corpora import add_data_argument, find
from benchmarks.writing.publishable import recorded, table
from dsg.data import Example, read_examples, write_records
from dsg.realise.template import render

KINDS = {"FA": "Factual", "CFA": "Counterfactual", "FI": "Fictional"}


def drawn(data: Path, part: slice, dev: bool) -> list[Example]:
    """Random inputs of each kind. Those with one number are made from each other, so they share a half."""
    examples = read_examples(find(data, "gem24/wikidata.jsonl", "gem24/wikidata.jsonl.xz"))
    half = [example for example in examples if (int(example.id.rpartition("-")[2]) % 12 == 0) == dev]
    random.Random(0).shuffle(half)
    return [example for kind in KINDS for example in [each for each in half if f"-{kind}-" in each.id][part]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--size", type=int, default=30, help="inputs of each kind (default: %(default)s)")
    parser.add_argument("--skip", type=int, default=0, help="pass over so many of each kind, to draw unseen ones")
    parser.add_argument("--work", type=Path, default=Path("build/gem24"), help="default: %(default)s")
    parser.add_argument("--ratings", type=Path, help="a file that `writing.publishable record` wrote")
    args = parser.parse_args()
    if args.ratings:
        rows = recorded(args.ratings)
        for kind, name in KINDS.items():
            print(name, table([row for row in rows if f"-{kind}-" in row.id]), "", sep="\n\n")
        return
    examples = drawn(args.data, slice(args.skip, args.skip + args.size), args.dev)
    args.work.mkdir(parents=True, exist_ok=True)
    write_records([replace(example, extra={}) for example in examples], args.work / "inputs.jsonl")
    for name, texts in (("forge", [each.extra["forge"] for each in examples]), ("realiser", map(render, examples))):
        (args.work / f"{name}.txt").write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
    print(f"{args.work}: {len(examples)} inputs, and the texts of FORGe and the realiser")


if __name__ == "__main__":
    run(main)
