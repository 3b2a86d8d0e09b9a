"""The suites of the table model."""

import argparse
import random
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import dsg
from benchmarks.corpora import unpacked
from benchmarks.generators import stocks
from benchmarks.generators.invented_tables import exact_share, needles, routes
from benchmarks.generators.suite import Splits, Suite
from benchmarks.generators.table_claims import claim_columns
from benchmarks.systems import System
from dsg.data import Example

_PRESET = {"preset": "table"}
# The article's model, with none of our additions but the lookahead.
_ARTICLE = _PRESET | {"grid": False, "exact_numbers": False, "check_table": False, "max_tokens": 1024}
_ARTICLE |= {"width": 64, "state_width": 128, "vocabulary_size": 1000}
_ARTICLE |= {"soap": False, "warmup": 0.08, "weight_decay": 0.01}
_ARTICLE |= {"beam": 1, "lenpen": 1.0, "no_repeat_ngram_size": 0}
_PARTS = {"baseline": {"link": False, "selector": False}, "link": {"selector": False}, "link-selector": {}}
_TINY = {"width": 16, "state_width": 32, "vocabulary_size": 300, "slots": 48, "dropout": 0.0, "state_dropout": 0.0}
_TINY |= {"lr": 0.01, "max_length": 8}


def _systems(updates: int, **search: Any) -> list[System]:
    return [System(name, _ARTICLE | {"updates": updates, **parts}, search) for name, parts in _PARTS.items()]


def _with_and_without(part: str, updates: int, grid_updates: int, max_tokens: int) -> list[System]:
    """Tiny models, with and without --grid, that have one part or neither."""
    tiny = _ARTICLE | _TINY | _PARTS["baseline"] | {"max_tokens": max_tokens}
    return [
        System(prefix + (part if has_it else "baseline"), tiny | own | {part: has_it})
        for prefix, own in (("", {"updates": updates}), ("grid-", {"updates": grid_updates, "grid": True}))
        for has_it in (False, True)
    ]


def _invented(examples: list[Example]) -> Splits:
    return [examples[550:], examples[500:550], examples[:500]]


def _exact(test: Sequence[Example], texts: Sequence[str]) -> dict[str, str]:
    return {"Exact": f"{exact_share(test, texts):.1%}"}


def _stocks(args: argparse.Namespace) -> Splits:
    with tempfile.TemporaryDirectory() as folder:
        stocks.write_days(stocks.trading_days(1200), path := Path(folder, "days.csv"))
        days = dsg.read_examples(path)
    return [days[:1000], days[1000:1100], days[1100:]]


def _right_in_stocks(test: Sequence[Example], texts: Sequence[str]) -> dict[str, str]:
    days = [{relation: tail for _, relation, tail in example.triples} for example in test]
    return {f"Right {kind}": f"{share:.1%}" for kind, share in stocks.accuracy(days, texts).items()}


def _chart2text(args: argparse.Namespace) -> Splits:
    with unpacked(args.data, "numeric/dataset", "numeric/chart2text.tar.xz") as folder:
        charts = dsg.read_examples(folder) + dsg.read_examples(folder / "multiColumn")
    charts = [chart for chart in charts if len(chart.triples) < 100 and len(chart.texts[0].split()) <= 80]
    random.Random(0).shuffle(charts)
    return [charts[750:], charts[500:750], charts[:500]]


_NO_LOOKAHEAD = System("no-lookahead", _ARTICLE | {"updates": 600, "lookahead": 0})
_SHORT_RUN = System("table", _PRESET | {"updates": 300, "warmup": 0.04})
_CHARTS = [
    System("link-selector", _ARTICLE | {"updates": 2500}, {"beam": 5, "lenpen": 2.0, "no_repeat_ngram_size": 10}),
    System("table", _PRESET, {"check_table": False}, label="table-unchecked"),
    System("table", _PRESET),
]

SUITES = {
    "stocks": Suite(_stocks, [*_systems(600), _NO_LOOKAHEAD, _SHORT_RUN], tokenizer="zh", columns=_right_in_stocks),
    "chart2text": Suite(_chart2text, _CHARTS, columns=claim_columns),
    "routes": Suite(lambda args: _invented(routes(2050)), _with_and_without("link", 800, 100, 400), columns=_exact),
    "needles": Suite(lambda args: _invented(needles(1150)), _with_and_without("selector", 60, 30, 700), columns=_exact),
}
