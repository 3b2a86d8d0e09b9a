"""Quality of the graph and table generators. Budgets are in updates, so a run repeats on any machine.

    python benchmarks/generators.py SUITE [DATA] [--dev] [--updates N] [--limit N] [--systems A,B] [--corpus PATH]
                                          [--steered]

webnlg       GCN, MGCN and its variants, DCGCN and LDGCN, on the seen categories
entdesc      GCN and MGCN on --corpus, a folder from `wita build --task entdesc`
amr          DCGCN, LDGCN and HVMHA on The Little Prince, or on a --corpus that holds train.amr, valid.amr and test.amr
stocks       the table model on invented Chinese commentary, split by date and scored over characters
weathergov   the table model on forecasts
distractors  the same with four records of other forecasts in each table
chart2text   the table model on tables of under 100 cells whose captions have at most 80 words

Choose settings with --dev, which scores the validation split. --limit cuts every split, for a trial.
--steered decodes with the coverage, repetition and whole-name terms at their default strengths.
"""

import argparse
import random
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import stocks
from command import run
from corpora import add_data_argument, find, unpacked, webnlg
from scipy.sparse import csr_array
from systems import Runner, System
from tabulate import tabulate
from weathergov import weathergov

import dsg
from dsg.data import Example
from dsg.metrics import compare
from dsg.settings import SearchSettings

Splits = list[list[Example]]
"""Training, validation and test."""

_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")

_STEERED = {name: getattr(SearchSettings(), name) for name in ("coverage", "repetition", "whole_names")}
_MGCN = {
    "gcn": {"preset": "gcn"},
    **{f"mgcn-{way}": {"preset": "mgcn", "aggregation": way} for way in ("sum", "average", "cnn")},
    "mgcn-delexicalised": {"preset": "mgcn", "delexicalise": True},
}
_LDGCN = {name: {"preset": name} for name in ("dcgcn", "ldgcn-gc", "ldgcn-wt")}
_TABLES = {
    "baseline": {"preset": "table", "link": False, "selector": False},
    "link": {"preset": "table", "selector": False},
    "link-selector": {"preset": "table"},
}


def _webnlg(args: argparse.Namespace) -> Splits:
    corpus = webnlg(args.data)
    return [corpus["train"], corpus["dev"], corpus["seen"]]


def _corpus(args: argparse.Namespace, suffix: str = "jsonl") -> Splits:
    if not args.corpus:
        raise dsg.DSGError("This suite needs --corpus: a folder from `wita build --task entdesc`.")
    return [dsg.read_examples(args.corpus / f"{name}.{suffix}") for name in ("train", "valid", "test")]


def _amr(args: argparse.Namespace) -> Splits:
    prince = (find(args.data, f"amr/amr-bank-struct-v1.6-{name}.txt") for name in ("training", "dev", "test"))
    return _corpus(args, "amr") if args.corpus else list(map(dsg.read_examples, prince))


def _stocks(args: argparse.Namespace) -> Splits:
    with tempfile.TemporaryDirectory() as folder:
        stocks.write_days(stocks.trading_days(1200), path := Path(folder, "days.csv"))
        days = dsg.read_examples(path)
    return [days[:1000], days[1000:1100], days[1100:]]


def _weathergov(args: argparse.Namespace, distractors: int = 0) -> Splits:
    train, test = weathergov(args.data, distractors)
    random.Random(0).shuffle(train)
    return [train[150:], train[:150], test]


def _chart2text(args: argparse.Namespace) -> Splits:
    with unpacked(args.data, "numeric/dataset", "numeric/chart2text.tar.xz") as folder:
        charts = dsg.read_examples(folder) + dsg.read_examples(folder / "multiColumn")
    charts = [chart for chart in charts if len(chart.triples) < 100 and len(chart.texts[0].split()) <= 80]
    random.Random(0).shuffle(charts)
    return [charts[750:], charts[500:750], charts[:500]]


@dataclass(frozen=True)
class Suite:
    splits: Callable[[argparse.Namespace], Splits]
    systems: Mapping[str, Mapping[str, Any]]
    updates: int
    protocol: str = "e2e"
    tokenizer: str | None = None
    search: Mapping[str, Any] = field(default_factory=dict)
    """Chosen on the validation split."""


SUITES = {
    "webnlg": Suite(_webnlg, _MGCN | _LDGCN, 1000, "webnlg"),
    "entdesc": Suite(_corpus, _MGCN, 1200, "entdesc", search={"min_length": 110, "no_repeat_ngram_size": 4}),
    "amr": Suite(_amr, _LDGCN | {"hvmha": {"preset": "hvmha-cpu"}}, 500, "amr"),
    "stocks": Suite(_stocks, _TABLES | {"no-lookahead": {"preset": "table", "lookahead": 0}}, 600, tokenizer="zh"),
    "weathergov": Suite(_weathergov, _TABLES, 4000, search={"beam": 5}),
    "distractors": Suite(lambda args: _weathergov(args, 4), _TABLES, 4000, search={"beam": 5}),
    "chart2text": Suite(_chart2text, _TABLES, 2500, search={"beam": 5, "lenpen": 2.0, "no_repeat_ngram_size": 10}),
}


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
    audits = compare(shown, test, suite.protocol, metrics=["faithfulness", "length"], resamples=0).systems
    for system, texts in shown.items():
        row: dict[str, Any] = {"System": system, "Parameters": "", "Minutes": ""} | costs.get(system, {})
        row |= {"BLEU": "", "ROUGE-L": "", "Backed numbers": f"{backed_share(test, texts):.1%}"}
        length = np.mean(list(map(len, texts))) if suite.tokenizer == "zh" else audits[system]["length"]
        row |= {"Coverage": f"{audits[system]['coverage']:.1%}", "Length": f"{length:.1f}"}
        if own := scores.get(system):
            row["BLEU"] = "{:.1f} ({:.1f} to {:.1f})".format(own["bleu"], *own.intervals["bleu"])
            row["ROUGE-L"] = f"{own['rouge_l']:.3f}"
        if name == "stocks":
            days = [{relation: tail for _, relation, tail in example.triples} for example in test]
            row |= {f"Right {kind}": f"{share:.1%}" for kind, share in stocks.accuracy(days, texts).items()}
        rows.append(row)
    return tabulate(rows, "keys", "github", disable_numparse=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=SUITES)
    add_data_argument(parser)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--steered", action="store_true")
    parser.add_argument("--updates", type=int, metavar="N")
    parser.add_argument("--limit", type=int, metavar="N")
    parser.add_argument("--systems", metavar="A,B", help="default: all of the suite's")
    parser.add_argument("--corpus", type=Path, metavar="PATH")
    Runner.add_arguments(parser, "generators")
    args = parser.parse_args()
    suite = SUITES[args.suite]
    names, updates = args.systems.split(",") if args.systems else list(suite.systems), args.updates or suite.updates
    if not set(names) <= set(suite.systems):
        parser.error(f"--systems cannot be {args.systems}. Choose from {', '.join(suite.systems)}.")
    train, valid, test = (split[: args.limit] for split in suite.splits(args))
    args.work /= "-".join(map(str, filter(None, [args.suite, args.corpus and args.corpus.resolve().name, args.limit])))

    runner, test = Runner(args, train, valid), valid if args.dev else test
    runs, costs = {"nearest text": nearest_texts(train, test)}, {}
    search = {**suite.search, **(_STEERED if args.steered else {})}
    for name in names:
        system = System(f"{name}-{updates}", {**suite.systems[name], "updates": updates}, search)
        (runs[name],) = runner.outputs(system, test)
        costs[name] = runner.cost(system)
    print(table(runs, costs, test, args.suite))


if __name__ == "__main__":
    run(main)
