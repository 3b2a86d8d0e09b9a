"""The suite of AMR graphs."""

import argparse

from corpora import find
from suite import Splits, Suite
from systems import System

import dsg

_SYSTEMS = [System(name, {"preset": name, "updates": 500}) for name in ("dcgcn", "ldgcn-gc", "ldgcn-wt", "hvmha-cpu")]


def _amr(args: argparse.Namespace) -> Splits:
    if args.corpus:
        return [dsg.read_examples(args.corpus / f"{name}.amr") for name in ("train", "valid", "test")]
    names = "training", "dev", "test"
    return [dsg.read_examples(find(args.data, f"amr/amr-bank-struct-v1.6-{name}.txt")) for name in names]


SUITES = {"amr": Suite(_amr, _SYSTEMS, "amr")}
