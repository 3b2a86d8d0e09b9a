"""Quality of the graph and table generators. Budgets are in updates, so a run repeats on any machine.

    python -m benchmarks.generators SUITE [DATA] [--dev] [--updates N] [--limit N] [--systems A,B] [--corpus PATH]

webnlg       GCN, MGCN, DCGCN and LDGCN on the seen categories, each also with a plain search
rings        GCN and MGCN on an invented task that only the kinds of edge can solve
entdesc      the pretrained preset and MGCN on --corpus, a folder from `wita build --task entdesc`
amr          LDGCN and the pretrained preset on The Little Prince, or on a --corpus of train.amr, valid.amr, test.amr
stocks       the table model on invented Chinese commentary, split by date and scored over characters
chart2text   the table model on tables of under 100 cells whose captions have at most 80 words
routes       tiny table models on an invented task for the link
needles      the same for the selector

Choose settings with --dev, which scores the validation split. --limit cuts every split, for a trial.
The work folder gets the models, their texts, and 60 random test inputs as sample.jsonl. To rate a model with and
without the verifier, run `dsg generate` on those, and then `writing.publishable --inputs sample.jsonl`.
"""

import argparse
import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from tabulate import tabulate

from benchmarks.command import run
from benchmarks.corpora import add_data_argument
from benchmarks.generators import suites_amr, suites_entdesc, suites_graphs, suites_tables
from benchmarks.systems import Runner
from dsg.data import Example, write_records
from dsg.metrics import compare

SUITES = suites_graphs.SUITES | suites_entdesc.SUITES | suites_amr.SUITES | suites_tables.SUITES

_SAMPLE = 60
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


def nearest_texts(train: Sequence[Example], test: Sequence[Example]) -> list[str]:
    """For each input, the text of the training input with the highest Jaccard overlap in the words of its fields."""
    columns: dict[tuple[str, str], int] = {}
    cells = {
        (row, columns.setdefault((relation, word), len(columns)))
        for row, example in enumerate([*train, *test])
        for head, relation, tail in example.labelled_triples()
        for word in f"{head} {tail}".split()
    }
    words = csr_array((np.ones(len(cells)), np.array([*cells]).T), shape=(len(train) + len(test), len(columns)))
    known, asked = words[: len(train)], words[len(train) :]
    shared = (asked @ known.T).toarray()
    overlaps = shared / np.maximum(asked.sum(1)[:, None] + known.sum(1) - shared, 1)
    return [train[row].texts[0] for row in overlaps.argmax(1)]


def backed_share(examples: Sequence[Example], texts: Sequence[str]) -> float:
    """The share of the texts' numbers that stand in their data, signs apart."""

    def numbers(text: str) -> list[float]:
        return [float(number.replace(",", "")) for number in _NUMBER.findall(text)]

    backed = []
    for example, text in zip(examples, texts, strict=True):
        known = {number for triple in example.labelled_triples() for part in triple for number in numbers(part)}
        backed += [number in known for number in numbers(text)]
    return sum(backed) / max(len(backed), 1)


def table(runs: Mapping[str, list[str]], costs: Mapping[str, dict[str, str]], test: list[Example], name: str) -> str:
    """A row for each system, and one for the references, which are not scored against themselves."""
    suite, rows = SUITES[name], []
    scores = compare(runs, test, suite.protocol, metrics=["bleu", "rouge_l"], tokenizer=suite.tokenizer).systems
    shown = {"references": [example.texts[0] for example in test], **runs}
    audits = compare(shown, test, suite.protocol, metrics=["faithfulness", "length"], resamples=0, learn=True).systems
    for system, texts in shown.items():
        row: dict[str, Any] = {"System": system, "Parameters": "", "Minutes": ""} | costs.get(system, {})
        row |= {"BLEU": "", "ROUGE-L": "", "Backed numbers": f"{backed_share(test, texts):.1%}"}
        length = np.mean(list(map(len, texts))) if suite.tokenizer == "zh" else audits[system]["length"]
        row |= {"Coverage": f"{audits[system]['coverage']:.1%}", "Length": f"{length:.1f}"}
        if own := scores.get(system):
            row["BLEU"] = "{:.1f} ({:.1f} to {:.1f})".format(own["bleu"], *own.intervals["bleu"])
            row["ROUGE-L"] = f"{own['rouge_l']:.3f}"
        rows.append(row | dict(suite.columns(test, texts)))
    return tabulate(rows, "keys", "github", disable_numparse=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=SUITES)
    add_data_argument(parser)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--updates", type=int, metavar="N")
    parser.add_argument("--limit", type=int, metavar="N")
    parser.add_argument("--systems", metavar="A,B", help="default: all of the suite's")
    parser.add_argument("--corpus", type=Path, metavar="PATH")
    Runner.add_arguments(parser, "generators")
    args = parser.parse_args()
    suite = SUITES[args.suite]
    systems = {system.name: system for system in suite.systems}
    names = args.systems.split(",") if args.systems else list(systems)
    if not set(names) <= set(systems):
        parser.error(f"--systems cannot be {args.systems}. Choose from {', '.join(systems)}.")
    train, valid, test = (split[: args.limit] for split in suite.splits(args))
    args.work /= "-".join(map(str, filter(None, [args.suite, args.corpus and args.corpus.resolve().name, args.limit])))

    runner, test = Runner(args, train, valid), valid if args.dev else test
    runs, costs = {"nearest text": nearest_texts(train, test), **suite.baselines(train, test)}, {}
    for name in names:
        system = systems[name]
        if args.updates:
            training = {**system.training, "updates": args.updates}
            system = replace(system, model=f"{system.model}-{args.updates}", training=training)
        (runs[name],) = runner.outputs(system, test)
        costs[name] = runner.cost(system)
    for name, texts in runs.items():
        runner.keep(f"{name}-{args.updates}" if args.updates else name, texts)
    write_records(random.Random(0).sample(test, min(_SAMPLE, len(test))), args.work / "sample.jsonl")
    print(table(runs, costs, test, args.suite))


if __name__ == "__main__":
    run(main)
