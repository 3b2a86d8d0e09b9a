"""The pretrained preset, cleaning, verifying and teaching: scores, verdicts and the fallback's share.

    python -m benchmarks.writing.verified SUITE [DATA] [--work DIR] [--only NAME ...]

wita        the pretrained preset at its defaults, on WITA as in writing.wita
small       the default preset on WITA, alone and taught by the model of `wita`
ablation    what each part gives the pretrained preset after 100 updates, on development pairs of WITA
rel2text    Rel2Text's validation set, whose relations are not in its training set
catalogue   100 and 300 rows of an invented phone catalogue (writing.phone_catalogue)
e2e         300 rows of E2E's training set, and 60 inputs of its test set

The work folder gets the models, each suite's inputs, and each system's records, which writing.publishable can put
on a blind sheet. What is there already is not made again. The shares come from yardstick.py, and not from the audit.
"""

import argparse
import json
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from tabulate import tabulate

import dsg
from benchmarks import yardstick
from benchmarks.command import run
from benchmarks.corpora import add_data_argument, e2e_test, e2e_training, rel2text, wita_noisy, wita_revised
from benchmarks.systems import Runner, System
from benchmarks.writing.phone_catalogue import phones
from benchmarks.writing.realiser import like_revised
from benchmarks.writing.wita import development_split
from dsg.data import Example, write_records
from dsg.metrics import compare

_PRETRAINED = {"preset": "pretrained"}
_SHORT = _PRETRAINED | {"updates": 100}
_UNCLEANED = _SHORT | {"clean": False, "verify": False, "name_swap": 0.0}
_PLAIN = {"verify": False, "faithfulness": 0.0}
_REBALANCED = {"verify": False, "coverage": 0.0, "repetition": 0.0, "whole_names": 0.0}
_SMALL_SET, _INPUTS = 300, 60


class Trial(NamedTuple):
    """A system, with what it learns from and is scored on."""

    system: System
    train: Any
    test: Sequence[Example]


def wita(args: argparse.Namespace) -> dict[str, Trial]:
    data, system = (wita_noisy(args.data), wita_revised(args.data)), System("wita", _PRETRAINED)
    return {
        "Pretrained": Trial(system, *data),
        "Pretrained, --no-verify": Trial(replace(system, search={"verify": False}), *data),
    }


def small(args: argparse.Namespace) -> dict[str, Trial]:
    data, alone = (wita_noisy(args.data), wita_revised(args.data)), System("small", {"updates": 3500})
    return {
        "Default": Trial(alone, *data),
        "Default, taught": Trial(System("taught", {"updates": 3500, "teacher": args.work / "wita-1"}), *data),
    }


def ablation(args: argparse.Namespace) -> dict[str, Trial]:
    train, held = development_split(dsg.read_examples(wita_noisy(args.data)))
    systems = {
        "None": System("ablation-none", _UNCLEANED | {"adaptor": "none"}, _PLAIN),
        "+ adaptor": System("ablation-adaptor", _UNCLEANED, _PLAIN),
        "+ rebalancing": System("ablation-adaptor", _UNCLEANED, _REBALANCED),
        "+ cleaning": System("ablation-cleaning", _SHORT, _REBALANCED),
        "+ coverage search": System("ablation-cleaning", _SHORT, {"verify": False}),
        "+ reranking": System("ablation-cleaning", _SHORT),
        "Coverage search, with views": System("ablation-views", _SHORT | {"backbone_views": True}, {"verify": False}),
    }
    return {name: Trial(system, train, like_revised(held)[:120]) for name, system in systems.items()}


def relations(args: argparse.Namespace) -> dict[str, Trial]:
    return {"Pretrained": Trial(System("rel2text", _PRETRAINED), *(rel2text(args.data, s) for s in ("train", "valid")))}


def catalogue(args: argparse.Namespace) -> dict[str, Trial]:
    test = dsg.read_examples(phones(_INPUTS, seed=3))
    return {
        f"{n} rows": Trial(System(f"catalogue-{n}", _PRETRAINED), phones(n, seed=0), test) for n in (100, _SMALL_SET)
    }


def e2e(args: argparse.Namespace) -> dict[str, Trial]:
    chance = random.Random(0)
    rows = [
        replace(each, texts=(chance.choice(each.texts),)) for each in chance.sample(e2e_training(args.data), _SMALL_SET)
    ]
    return {"300 rows": Trial(System("e2e", _PRETRAINED), rows, chance.sample(e2e_test(args.data), _INPUTS))}


SUITES: dict[str, Callable[[argparse.Namespace], dict[str, Trial]]] = {
    "wita": wita,
    "small": small,
    "ablation": ablation,
    "rel2text": relations,
    "catalogue": catalogue,
    "e2e": e2e,
}


def measure(args: argparse.Namespace, name: str, trial: Trial) -> list[object]:
    """A row of the table."""
    path = args.work / f"{args.suite}-{'-'.join(re.findall('[a-z0-9]+', name.lower()))}.jsonl"
    model = Runner(args, trial.train, None).model(trial.system)
    if not path.exists():
        write_records(trial.test, args.work / f"{args.suite}-inputs.jsonl")
        dsg.generate(model, trial.test, path, device=args.device, **trial.system.search)
    records = list(map(json.loads, path.read_bytes().splitlines()))
    texts = [record["text"] for record in records]
    scores = compare({name: texts}, trial.test, metrics=["bleu", "length"]).systems[name]
    bleu = "{:.1f} ({:.1f} to {:.1f})".format(scores["bleu"], *scores.intervals["bleu"])
    counts = sum(record["verdict"] == "pass" for record in records), sum(each.get("fallback", 0) for each in records)
    shares = [100 * count / len(records) for count in counts]
    minutes = Path(f"{model}.minutes").read_text()
    return [name, minutes, bleu, *yardstick.measure(trial.test, texts), scores["length"], *shares]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=SUITES)
    add_data_argument(parser)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="run only these systems")
    Runner.add_arguments(parser, "verified")
    args = parser.parse_args()
    trials = SUITES[args.suite](args)
    args.work.mkdir(parents=True, exist_ok=True)
    rows = [measure(args, name, trial) for name, trial in trials.items() if name in (args.only or trials)]
    headers = ["System", "Minutes", "BLEU", "Invented %", "Covered %", "Repeating %", "Words", "Pass %", "Fallback %"]
    print(tabulate(rows, headers, "github", floatfmt=["", ".1f", "", ".2f", *[".1f"] * 5]))


if __name__ == "__main__":
    run(main)
