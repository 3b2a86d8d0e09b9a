"""Quality on the seen categories of WebNLG 2017, under the papers' protocol.

    python benchmarks/webnlg_quality.py cpu|views|paper [DATA] [--dev] [--updates N] [--work DIR]

cpu    the CPU recipe (default: 8,000 updates)
views  that recipe with the heads split 431 and with the all-global control 800 (default: 2,000 updates each)
paper  the article's recipe and its ablations, which need --device cuda

Choose settings with --dev, which scores the development set.
"""

import argparse

from command import run
from corpora import add_data_argument, webnlg
from systems import Runner, System
from tabulate import tabulate

from dsg.metrics import compare, markdown_table


def suite(name: str, updates: int | None) -> dict[str, System]:
    if name == "paper":
        splits = ("431", "413", "422", "044", "404", "440", "800")
        return {views: System(f"paper-{views}", {"preset": "hvmha-paper", "views": views}) for views in splits}
    splits, updates = (("431",), updates or 8000) if name == "cpu" else (("431", "800"), updates or 2000)
    recipe = {"preset": "hvmha-cpu", "updates": updates}
    return {views: System(f"cpu-{views}-{updates}", recipe | {"views": views}) for views in splits}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=["cpu", "views", "paper"])
    add_data_argument(parser)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--updates", type=int)
    Runner.add_arguments(parser, "webnlg")
    args = parser.parse_args()
    corpus = webnlg(args.data)
    runner, test = Runner(args, corpus["train"], corpus["dev"]), corpus["dev" if args.dev else "seen"]
    systems = suite(args.suite, args.updates)
    runs = {name: runner.outputs(system, test)[0] for name, system in systems.items()}
    print(markdown_table(compare(runs, test, "webnlg", metrics=["bleu", "chrf++", "faithfulness", "length"])))
    print(tabulate([{"System": name} | runner.cost(system) for name, system in systems.items()], "keys", "github"))


if __name__ == "__main__":
    run(main)
