"""The suite of paragraphs that describe an entity."""

import argparse
import re
from collections.abc import Sequence

import numpy as np

import dsg
from benchmarks.generators.suite import Splits, Suite
from benchmarks.systems import System
from dsg.auditing.demands import Demands
from dsg.data import Example
from dsg.generating.planning.descriptions import read_descriptions
from dsg.generating.planning.learning import learn_planner
from dsg.generating.planning.paragraphs import subject_in
from dsg.generating.planning.pruning import parser
from dsg.generating.planning.sentence_pairs import sentence_pairs
from dsg.realise import realise
from dsg.realise.template import render
from dsg.realise.wording import Wording
from dsg.support.lexical import match

_SYSTEMS = [
    System("pretrained", {"preset": "pretrained"}),
    System("mgcn-clean", {"preset": "mgcn", "clean": True, "updates": 400}, {"beam": 5, "lenpen": 1.0}),
]
# Several words twice in a row, or one word three times, whatever commas or "and" stand between.
_LOOP = re.compile(r"\b(\w+(?: \w+){1,40}) \1\b|\b(\w+) \2 \2\b")


def _corpus(args: argparse.Namespace) -> Splits:
    if not args.corpus:
        raise dsg.DSGError("This suite needs --corpus: a folder from `wita build --task entdesc`.")
    return [dsg.read_examples(args.corpus / f"{name}.jsonl") for name in ("train", "valid", "test")]


def _realised(train: Sequence[Example], test: Sequence[Example]) -> dict[str, list[str]]:
    """`dsg generate template`, and the same for the facts that a model would be given."""
    descriptions, wording = read_descriptions(train, Wording.learn(train)), Wording()
    sentences = [pair for pairs in sentence_pairs(descriptions, parser()) for pair in pairs]
    chosen = Demands(planner=learn_planner(descriptions, sentences)).spoken
    planned = [realise(chosen(each), wording, subject_in(each, wording)) for each in test]
    return {"realiser": list(map(render, test)), "realiser-planned": planned}


def _columns(test: Sequence[Example], texts: Sequence[str]) -> dict[str, str]:
    """Facts are the distinct values of the triples that the audit finds stated."""
    readings = list(map(match, test, texts))
    words = (" ".join(item.folded for item in each.words.items if item.folded != "and") for each in readings)
    return {
        "Sentences": f"{np.mean([len(each.words.sentences()) for each in readings]):.1f}",
        "Facts": f"{np.mean([len({each.data.tails[at] for at in each.stated}) for each in readings]):.1f}",
        "Texts with a loop": str(sum(bool(_LOOP.search(each)) for each in words)),
    }


SUITES = {"entdesc": Suite(_corpus, _SYSTEMS, "entdesc", columns=_columns, baselines=_realised)}
