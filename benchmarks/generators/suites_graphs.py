"""The suites of the graph convolution models."""

import argparse
import random
from collections.abc import Sequence
from itertools import pairwise, permutations

from benchmarks.corpora import webnlg
from benchmarks.generators.suite import Splits, Suite
from benchmarks.systems import System
from dsg.data import Example, Triple

_WEBNLG_SYSTEMS = [
    system
    for name in ("gcn", "mgcn", "dcgcn", "ldgcn-gc", "ldgcn-wt")
    for system in (
        System(name, {"preset": name}),
        System(name, {"preset": name}, {"faithfulness": 0.0, "beam": 5, "lenpen": 1.0}, label=f"{name}-plain"),
    )
]

_STOPS = ("red", "blue", "green", "pink", "grey", "gold", "white", "black")
_TINY = {"width": 32, "feed_forward": 64, "state_width": 48, "max_tokens": 512, "updates": 200}
_TINY |= {"faithfulness": 0.0, "beam": 1}  # A text names one stop of five, so the search must not reward the others.
_RING_SYSTEMS = [
    System("gcn", _TINY | {"preset": "gcn"}),
    System("mgcn", _TINY | {"preset": "mgcn"}),
    System("mgcn-four-graphs", _TINY | {"preset": "mgcn", "graphs": "self,default1,reverse1,global"}),
]


def _webnlg(args: argparse.Namespace) -> Splits:
    corpus = webnlg(args.data)
    return [corpus["train"], corpus["dev"], corpus["seen"]]


def _rings(args: argparse.Namespace) -> Splits:
    """Each input is another one-way ring of `home` and four stops, and its text names the stop after `home`.

    Only the edges tell which that is: each stop is a head and a tail, the triples are shuffled, and the root, from
    which depths count, stands alone. Without direction a model must guess between two stops. With one shared
    relation node and no edges from head to tail, it must guess among four.
    """
    chance, examples = random.Random(0), []
    for number, stops in enumerate(chance.sample([*permutations(_STOPS, 4)], 1600)):
        triples = [Triple(head, "to", tail) for head, tail in pairwise(["home", *stops, "home"])]
        text = f"The first stop is {stops[0]}."
        examples.append(Example(str(number), tuple(chance.sample(triples, 5)), (text,), {"map": "map"}, "map"))
    return [examples[:1200], examples[1200:1300], examples[1300:]]


def _exact(test: Sequence[Example], texts: Sequence[str]) -> dict[str, str]:
    return {"Exact": f"{sum(text in example.texts for example, text in zip(test, texts, strict=True)) / len(test):.1%}"}


SUITES = {"webnlg": Suite(_webnlg, _WEBNLG_SYSTEMS, "webnlg"), "rings": Suite(_rings, _RING_SYSTEMS, columns=_exact)}
