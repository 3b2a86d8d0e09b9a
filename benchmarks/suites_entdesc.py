"""The suite of paragraphs that describe an entity."""

import argparse

from suite import Splits, Suite
from systems import System

import dsg

_SEARCH = {"min_length": 110, "no_repeat_ngram_size": 4}
_SYSTEMS = [System(name, {"preset": name, "updates": 1200}, _SEARCH) for name in ("gcn", "mgcn")]


def _corpus(args: argparse.Namespace) -> Splits:
    if not args.corpus:
        raise dsg.DSGError("This suite needs --corpus: a folder from `wita build --task entdesc`.")
    return [dsg.read_examples(args.corpus / f"{name}.jsonl") for name in ("train", "valid", "test")]


SUITES = {"entdesc": Suite(_corpus, _SYSTEMS, "entdesc")}
