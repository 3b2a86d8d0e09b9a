"""Quality on WebNLG 2017, under the papers' protocol.

    python -m benchmarks.writing.webnlg SUITE [DATA] [--dev] [--updates N | --minutes N] [--work DIR]

cpu         --preset hvmha-cpu at its defaults, on the seen categories
views       that preset with the heads split 431 and with the all-global control 800, for 2,000 updates each
pretrained  --preset pretrained without what it has for noisy pairs, on the seen and the unseen categories
article     the HVMHA article's own model, with no copying or steering, for three hours
paper       the article's whole recipe and its ablations, which need --device cuda

Choose settings with --dev, which scores the development set.
"""

import argparse
from dataclasses import replace

from tabulate import tabulate

from benchmarks.command import run
from benchmarks.corpora import add_data_argument, webnlg
from benchmarks.systems import Runner, System
from dsg.metrics import compare, markdown_table

_FOR_CLEAN_PAIRS = {"clean": False, "support": "none", "adaptor": "none", "rebalance": 0.0, "name_swap": 0.0}
_PRETRAINED = {"preset": "pretrained", "lr": 1e-3, "updates": 600, "verify": False} | _FOR_CLEAN_PAIRS
_WIDER_SEARCH = {"beam": 8, "lenpen": 2.0, "coverage": 0.3, "repetition": 1.5}
# The article's schedule is for 200,000 updates, and would hardly be warm by then.
_SHORT_SCHEDULE = {"lr": 1e-3, "decay": "linear", "select": "last"}

SUITES = {
    "cpu": [System("hvmha-cpu", {"preset": "hvmha-cpu"})],
    "views": [System(f"cpu-{v}", {"preset": "hvmha-cpu", "views": v, "updates": 2000}) for v in ("431", "800")],
    "pretrained": [
        System("pretrained", _PRETRAINED),
        System("pretrained", _PRETRAINED, _WIDER_SEARCH, label="pretrained-wider"),
    ],
    "article": [System("article", {"preset": "hvmha-paper", "minutes": 180} | _SHORT_SCHEDULE)],
    "paper": [
        System(f"paper-{views}", {"preset": "hvmha-paper", "views": views})
        for views in ("431", "413", "422", "044", "404", "440", "800")
    ],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=SUITES)
    add_data_argument(parser)
    parser.add_argument("--dev", action="store_true")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--updates", type=int)
    budget.add_argument("--minutes", type=int)
    Runner.add_arguments(parser, "webnlg")
    args = parser.parse_args()
    corpus, systems, pretrained = webnlg(args.data), SUITES[args.suite], args.suite == "pretrained"
    if args.updates or args.minutes:
        length, suffix = {"updates": args.updates, "minutes": args.minutes}, args.updates or f"{args.minutes}m"
        systems = [replace(s, model=f"{s.model}-{suffix}", training={**s.training, **length}) for s in systems]
    # A backbone would spend longer on the held-out loss of the whole development set than on its training.
    runner = Runner(args, corpus["train"], corpus["dev"][:: 110 if pretrained else 1])
    for split in ["dev"] if args.dev else ["seen", "unseen"][: 1 + pretrained]:
        runs = {system.name: runner.outputs(system, corpus[split])[0] for system in systems}
        for name, texts in runs.items():
            runner.keep(f"{name}-{split}", texts)
        scores = compare(
            runs, corpus[split], "webnlg", metrics=["bleu", "chrf++", "faithfulness", "length"], learn=True
        )
        print(f"{split}\n\n{markdown_table(scores)}\n", flush=True)
    print(tabulate([{"System": system.name} | runner.cost(system) for system in systems], "keys", "github"))


if __name__ == "__main__":
    run(main)
