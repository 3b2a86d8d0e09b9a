"""How well the audit ranks the outputs of WebNLG 2020's systems that people rated under 70 of 100.

    python -m benchmarks.audit.ratings [DATA] [--threads N]

The figure is the area under the ROC curve: 0.5 is chance. Relevance is scored by `unsupported_share`, coverage by
`coverage`, and correctness by their difference. The baseline counts words, as yardstick.py does.
The verifier never trained on these outputs. Every third was in sight when its thresholds were chosen.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace

from scipy.stats import mannwhitneyu
from tabulate import tabulate

import dsg
from benchmarks import yardstick
from benchmarks.command import run
from benchmarks.corpora import add_data_argument, find
from dsg.data import Example

_LOW = 70


def area(goodness: Sequence[float], ratings: Sequence[float]) -> float:
    """The chance that an output rated well scores above one rated low, with ties as half."""
    good, low = (
        [g for g, rating in zip(goodness, ratings, strict=True) if (rating < _LOW) == is_low] for is_low in (0, 1)
    )
    return mannwhitneyu(good, low).statistic / (len(good) * len(low))


def counted(example: Example) -> tuple[float, float]:
    found = yardstick.measure([replace(example, texts=())], example.texts)
    return found.invented / 100, found.covered / 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    rated = dsg.read_examples(find(args.data, "ratings/webnlg2020.jsonl", "ratings/webnlg2020.jsonl.xz"))
    systems = {"Counting words": list(map(counted, rated))}
    for name, verify in {"dsg audit --no-verify": False, "dsg audit": True}.items():
        audits = dsg.audit(rated, verify=verify, threads=args.threads)
        systems[name] = [(audit.unsupported_share, audit.coverage) for audit in audits]
    weights = {"relevance": (-1, 0), "coverage": (0, 1), "correctness": (-1, 1)}
    rows = [
        [name]
        + [area([a * u + b * c for u, c in found], [e.extra[key] for e in rated]) for key, (a, b) in weights.items()]
        for name, found in systems.items()
    ]
    print(tabulate(rows, ["System", *map(str.title, weights)], "github", floatfmt=".3f"))


if __name__ == "__main__":
    run(main)
