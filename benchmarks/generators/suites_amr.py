"""The suite of AMR graphs."""

import argparse
from collections.abc import Sequence

import dsg
from benchmarks.corpora import find
from benchmarks.generators.suite import Splits, Suite
from benchmarks.systems import System
from dsg.data import Example
from dsg.metrics import compare
from dsg.training.amr_agreement import agrees

PRETRAINED = System("pretrained", {"preset": "pretrained", "updates": 180})
LDGCN = System("ldgcn-gc", {"preset": "ldgcn-gc", "updates": 300, "beam": 5, "lenpen": 1.0})


def _amr(args: argparse.Namespace) -> Splits:
    if args.corpus:
        return [dsg.read_examples(args.corpus / f"{name}.amr") for name in ("train", "valid", "test")]
    names = "training", "dev", "test"
    return [dsg.read_examples(find(args.data, f"amr/amr-bank-struct-v1.6-{name}.txt")) for name in names]


def _columns(test: Sequence[Example], texts: Sequence[str]) -> dict[str, str]:
    """The protocol splits at spaces, as The Little Prince is tokenised. For a --corpus that is not, read the 13a."""
    scores = compare({"": list(texts)}, test, "amr", metrics=["bleu", "chrf++"], tokenizer="13a", resamples=0).systems[
        ""
    ]
    agreeing = sum(map(agrees, test, texts)) / len(test)
    return {"BLEU, 13a": f"{scores['bleu']:.1f}", "chrF++": f"{scores['chrf++']:.1f}", "Agree": f"{agreeing:.0%}"}


SUITES = {"amr": Suite(_amr, [LDGCN, PRETRAINED], "amr", columns=_columns)}
