"""The suites of the table model."""

import argparse
import random
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import stocks
from corpora import unpacked
from suite import Splits, Suite
from systems import System
from weathergov import weathergov

import dsg
from dsg.data import Example

_PARTS = {"baseline": {"link": False, "selector": False}, "link": {"selector": False}, "link-selector": {}}


def _systems(updates: int, **search: Any) -> list[System]:
    return [System(name, {"preset": "table", "updates": updates, **parts}, search) for name, parts in _PARTS.items()]


def _stocks(args: argparse.Namespace) -> Splits:
    with tempfile.TemporaryDirectory() as folder:
        stocks.write_days(stocks.trading_days(1200), path := Path(folder, "days.csv"))
        days = dsg.read_examples(path)
    return [days[:1000], days[1000:1100], days[1100:]]


def _right_in_stocks(test: Sequence[Example], texts: Sequence[str]) -> dict[str, str]:
    days = [{relation: tail for _, relation, tail in example.triples} for example in test]
    return {f"Right {kind}": f"{share:.1%}" for kind, share in stocks.accuracy(days, texts).items()}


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


_NO_LOOKAHEAD = System("no-lookahead", {"preset": "table", "updates": 600, "lookahead": 0})

SUITES = {
    "stocks": Suite(_stocks, [*_systems(600), _NO_LOOKAHEAD], tokenizer="zh", columns=_right_in_stocks),
    "weathergov": Suite(_weathergov, _systems(4000, beam=5)),
    "distractors": Suite(lambda args: _weathergov(args, 4), _systems(4000, beam=5)),
    "chart2text": Suite(_chart2text, _systems(2500, beam=5, lenpen=2.0, no_repeat_ngram_size=10)),
}
