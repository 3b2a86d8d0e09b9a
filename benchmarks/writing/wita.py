"""Quality on WITA: trained on the 5,000 noisy pairs, scored on 200 revised ones.

    python -m benchmarks.writing.wita score|quick|default|table [DATA] [--dev] [--work DIR]
                                      [--outputs NAME=FILE ...]

score       no training: the templates, and the files of --outputs
quick       15 minutes of the default preset without cleaning, with its search varied
default     30 minutes of the default preset without cleaning, and the sweep of --faithfulness
table       the DSG paper's systems and then our additions, 2,000 updates a run (14 runs of 5 to 10 minutes)

Invented words, entities covered and outputs that repeat come from yardstick.py, which shares no code with the product.
The work folder gets each system's outputs, and the pairs as train.jsonl and test.jsonl, for `dsg train`, `generate` and
`report`. A file of --outputs has a text for each pair of test.jsonl, or for each line of WITA's test.src.

Choose settings with --dev: it holds 600 noisy pairs out and scores the better-supported half, since the other
references say too much.
"""

import argparse
import random
import re
import statistics
from collections.abc import Sequence

from tabulate import tabulate

import dsg
from benchmarks import yardstick
from benchmarks.baselines import one_sentence
from benchmarks.command import run
from benchmarks.corpora import add_data_argument, for_revised, wita_noisy, wita_revised
from benchmarks.systems import Runner, System
from dsg.auditing.concluding import audit_pair
from dsg.cli.scoring import named_outputs
from dsg.data import Example, read_outputs, write_records
from dsg.metrics import compare
from dsg.realise.template import render_plain

_UNCLEANED = {"clean": False, "verify": False}
_EQUAL = _UNCLEANED | {"updates": 2000}
_PAPER = _EQUAL | {"preset": "dsg"}
_GRAPH = _PAPER | {"encoder": "hvmha"}
_NO_COVERAGE = {"coverage": 0.0, "repetition": 0.0, "whole_names": 0.0, "articles": False}

SUITES: dict[str, dict[str, System]] = {
    "score": {},
    "quick": {
        "Default": System("quick", _UNCLEANED | {"minutes": 15}),
        "--int8": System("quick", _UNCLEANED | {"minutes": 15}, int8=True),
        "--rebalance 0": System("quick", _UNCLEANED | {"minutes": 15}, {"rebalance": 0.0}),
        "--faithfulness 0": System("quick", _UNCLEANED | {"minutes": 15}, {"faithfulness": 0.0}),
    },
    "default": {
        "Default": System("default", _UNCLEANED | {"minutes": 30}),
        **{
            f"--faithfulness {x:g}": System("default", _UNCLEANED | {"minutes": 30}, {"faithfulness": x})
            for x in (0, 0.5, 2, 4)
        },
    },
    "table": {
        "S2S": System("s2s", _EQUAL | {"preset": "s2s"}),
        "S2ST": System("s2st", _PAPER | {"adaptor": "none"}, {"rebalance": 0.0}, seeds=3),
        "DSG-A": System("dsg-a", _EQUAL | {"preset": "s2st", "adaptor": "attention"}),
        "DSG-H": System("dsg-h", _PAPER | {"adaptor": "hard"}),
        "DSG": System("dsg", _PAPER, seeds=3),
        "DSG without RBS": System("dsg", _PAPER, {"rebalance": 0.0}, seeds=3),
        "DSG without SA": System("s2st", _PAPER | {"adaptor": "none"}, seeds=3),
        "DSG + HVMHA": System("graph", _GRAPH),
        "+ lexical support": System("lexical", _GRAPH | {"support": "both", "rebalance": 0.3}),
        "+ trimmed pairs": System("all", _EQUAL, _NO_COVERAGE, seeds=3),
        "+ coverage search (default)": System("all", _EQUAL, seeds=3),
    },
}


def development_split(noisy: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """4,400 pairs to train on, and the 300 best supported of the other 600."""
    shuffled = random.Random(0).sample(noisy, len(noisy))
    held = sorted(shuffled[:600], key=lambda example: audit_pair(example, example.texts[0]).unsupported_share)
    return shuffled[600:], held[:300]


def table(runs: Sequence[tuple[str, list[str]]], test: Sequence[Example]) -> str:
    """A row for each system, with means over its seeds."""
    rows = []
    for name, scores in compare(runs, test, metrics=["bleu", "parent", "length"]).systems.items():
        low, high = scores.intervals["bleu"]
        shares = map(statistics.mean, zip(*(yardstick.measure(test, seed.texts) for seed in scores.runs), strict=True))
        bleu = f"{scores['bleu']:.1f} ({low:.1f} to {high:.1f})"
        rows.append([name, len(scores.runs), bleu, scores["parent"], *shares, scores["length"]])
    headers = ["System", "Seeds", "BLEU", "PARENT", "Invented %", "Covered %", "Repeating %", "Words"]
    return tabulate(rows, headers, "github", floatfmt=["", "", "", ".3f", ".2f", ".1f", ".1f", ".1f"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=SUITES)
    add_data_argument(parser)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--outputs", nargs="+", default=[], metavar="NAME=FILE", help="one name's files are its seeds")
    Runner.add_arguments(parser, "wita")
    args = parser.parse_args()
    train, test = dsg.read_examples(wita_noisy(args.data)), wita_revised(args.data)
    if args.dev:
        args.work, (train, test) = args.work / "dev", development_split(train)
    given = [(name, read_outputs(file)) for name, file in named_outputs(args.outputs)]
    if not args.dev:
        given = [(name, for_revised(texts, test)) for name, texts in given]
    args.work.mkdir(parents=True, exist_ok=True)
    write_records(train, args.work / "train.jsonl")
    write_records(test, args.work / "test.jsonl")

    runner, runs = Runner(args, train, None), [("Plain wording", [render_plain(example) for example in test])]
    runs.append(("Ten-line template", list(map(one_sentence, test))))
    for name, system in SUITES[args.suite].items():
        runs += [(name, texts) for texts in runner.outputs(system, test)]
    for number, (name, texts) in enumerate(runs):
        path = args.work / f"{args.suite}-{number}-{'-'.join(re.findall(r'[A-Za-z0-9.]+', name)).lower()}.txt"
        path.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
    print(table(runs + given, test))


if __name__ == "__main__":
    run(main)
