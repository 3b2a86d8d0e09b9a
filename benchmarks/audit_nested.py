"""How well `dsg audit` gates language models' texts about nested records, against the spans that people marked.

    python benchmarks/audit_nested.py [DATA] [--verify] [--only businesses phones weather]

The rules were set on two of every three records. The texts about each third record are the held-out part.
"""

import argparse
import json
import time
from collections.abc import Iterable, Sequence

from command import run
from corpora import add_data_argument, find

from dsg.analysis.audit import PairAudit, audit
from dsg.auditing.verifier import open_verifier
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
    parser.add_argument("--verify", action="store_true", help="add the default verifier")
    parser.add_argument("--only", nargs="+", choices=SETS, default=SETS)
    args = parser.parse_args()
    paths = {name: find(args.data, f"spans/{name}.jsonl", f"spans/{name}.jsonl.xz") for name in args.only}
    verifier = open_verifier() if args.verify else None
    for name, path in paths.items():
        started = time.process_time()
        pairs = audit(read_examples(path), verifier=verifier).pairs
        print(f"{name}, all: {scores(pairs)}; {len(pairs) / (time.process_time() - started):.0f} texts a CPU second")
        print(f"{name}, held out: {scores(held_out(pairs))}")


if __name__ == "__main__":
    run(main)
