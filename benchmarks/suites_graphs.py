"""The suites of the graph convolution models."""

import argparse

from corpora import webnlg
from suite import Splits, Suite
from systems import System

_SYSTEMS = [
    System("gcn", {"preset": "gcn"}),
    *(System(f"mgcn-{way}", {"preset": "mgcn", "aggregation": way}) for way in ("sum", "average", "cnn")),
    System("mgcn-delexicalised", {"preset": "mgcn", "delexicalise": True}),
    *(System(name, {"preset": name}) for name in ("dcgcn", "ldgcn-gc", "ldgcn-wt")),
]


def _webnlg(args: argparse.Namespace) -> Splits:
    corpus = webnlg(args.data)
    return [corpus["train"], corpus["dev"], corpus["seen"]]


SUITES = {"webnlg": Suite(_webnlg, _SYSTEMS, "webnlg")}
