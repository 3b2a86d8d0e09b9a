"""What `dsg audit --nli` adds, on samples small enough for one core.

    python benchmarks/audit_nli.py [DATA] [--model facebook/bart-large-mnli] [--size 25]

The WebNLG texts are test references with up to four triples. The model is asked only where it can change the verdict.
"""

import argparse
import random
import time

from audit_quality import is_caught, span_scores
from command import run
from corpora import add_data_argument, webnlg
from planting import Planter
from quintd import marked_texts

from dsg.analysis.audit import audit
from dsg.analysis.entailment import Entailment, second_opinion
from dsg.data.example import pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("--model", default="facebook/bart-large-mnli")
    parser.add_argument("--size", type=int, default=25, help="texts in each sample")
    args = parser.parse_args()
    chance, parts, descriptions = random.Random(0), webnlg(args.data), marked_texts(args.data)
    corpus = [example for example in pairs(parts["seen"] + parts["unseen"]) if len(example.triples) <= 4]
    clean = audit(corpus).pairs
    alarms, quiet = ([pair for pair in clean if bool(pair.unsupported) == flagged] for flagged in (True, False))
    swaps = list(filter(None, map(Planter(corpus).swap, [pair.example for pair in quiet])))
    audited = zip(swaps, audit([swap.example for swap in swaps]), strict=True)
    missed = [(swap, pair) for swap, pair in audited if not is_caught(swap, pair)]
    print(
        f"By words alone: {len(alarms)} of {len(clean)} clean texts flagged, {len(missed)} of {len(swaps)} swaps missed"
    )

    model, start = Entailment(args.model), time.process_time()
    cleared = sum(not pair.unsupported for pair in second_opinion(chance.sample(alarms, args.size), model))
    print(f"False alarms that the model clears: {cleared} of {args.size}", flush=True)
    doubted = sum(bool(pair.unsupported) for pair in second_opinion(chance.sample(quiet, args.size), model))
    print(f"Clean texts that it newly flags: {doubted} of {args.size}", flush=True)
    errors, before = zip(*chance.sample(missed, args.size), strict=True)
    caught = sum(map(is_caught, errors, second_opinion(before, model)))
    print(f"Missed swaps that it catches: {caught} of {args.size}", flush=True)
    marked = chance.sample(audit(descriptions).pairs, args.size)
    print(f"Spans of {args.size} texts, by words alone: {span_scores(marked)}", flush=True)
    print(f"Spans with the model: {span_scores(second_opinion(marked, model))}")
    print(f"{(time.process_time() - start) / (4 * args.size):.1f} CPU seconds a text")


if __name__ == "__main__":
    run(main)
