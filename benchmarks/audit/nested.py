"""How well `dsg audit` gates language models' texts about nested records, against the spans that people marked.

    python -m benchmarks.audit.nested [DATA] [--held-out] [--verifier FOLDER] [--only businesses phones weather]

The verifier never trained on these. Its thresholds were chosen with two of every three records in sight, and the texts
about each third are the held-out part. The baselines are flagging everything, and the audit with no verifier.
"""

import argparse
import json
import time
from collections.abc import Iterable, Sequence

from benchmarks.command import run
from benchmarks.corpora import add_data_argument, find
from dsg.analysis.audit import PairAudit, audit
from dsg.data import read_examples

SETS = "businesses", "phones", "weather"


def characters(spans: Iterable[Sequence[int]]) -> set[int]:
    return {at for span in spans for at in range(span[0], span[1])}


def character_f1(pairs: Sequence[PairAudit], flag_all: bool = False) -> float:
    """Over the characters of all the texts together."""
    both = total = 0
    for pair in pairs:
        marked = characters(pair.example.extra["marked"])
        flagged = characters([(0, len(pair.text))] if flag_all else pair.unsupported)
        both, total = both + len(marked & flagged), total + len(marked) + len(flagged)
    return 200 * both / total if total else 100.0


def stopped(pairs: Sequence[PairAudit], faulty: bool) -> str:
    """The texts with an error, of those that people marked or of those that they did not."""
    chosen = [pair for pair in pairs if bool(pair.example.extra["marked"]) == faulty]
    return f"{100 * sum(bool(pair.errors) for pair in chosen) / max(1, len(chosen)):.0f}% of {len(chosen)}"


def scores(pairs: Sequence[PairAudit]) -> str:
    return (
        f"F1 {character_f1(pairs):.1f}, flagging everything {character_f1(pairs, flag_all=True):.1f}; "
        f"stopped {stopped(pairs, True)} faulty, {stopped(pairs, False)} clean"
    )


def held_out(pairs: Sequence[PairAudit]) -> list[PairAudit]:
    """The texts about every third record, in order of first appearance."""
    order: dict[str, int] = {}
    keys = [json.dumps(pair.example.data, sort_keys=True) for pair in pairs]
    return [pair for pair, key in zip(pairs, keys, strict=True) if order.setdefault(key, len(order)) % 3 == 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("--verifier", help="an adapter's folder, from verifier/train.py")
    parser.add_argument("--held-out", action="store_true", help="audit only the held-out third")
    parser.add_argument("--only", nargs="+", choices=SETS, default=SETS)
    args = parser.parse_args()
    paths = {name: find(args.data, f"spans/{name}.jsonl", f"spans/{name}.jsonl.xz") for name in args.only}
    for name, path in paths.items():
        examples = read_examples(path)
        if args.held_out:
            examples = [pair.example for pair in held_out(audit(examples, verify=False).pairs)]
        for system, options in {
            "--no-verify": {"verify": False},
            "verifier": {"verify": True, "verifier": args.verifier},
        }.items():
            started = time.perf_counter()
            pairs = audit(examples, **options).pairs
            speed = len(pairs) / (time.perf_counter() - started)
            print(f"{name}, {system}: {scores(pairs)}; {speed:.1f} texts a second", flush=True)
            if not args.held_out:
                print(f"{name}, {system}, held out: {scores(held_out(pairs))}", flush=True)


if __name__ == "__main__":
    run(main)
