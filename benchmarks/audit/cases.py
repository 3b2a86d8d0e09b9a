"""How often the audit stops faulty and faithful texts in domains that the verifier never trained on, by kind of fault.

    python -m benchmarks.audit.cases [--verifier FOLDER] [--only development gate]

Both sets are model-written. The audit's thresholds were chosen on the development cases, and nothing on the gate's.
Every field is optional, since each text leaves some out. The baseline is the audit with no verifier.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tabulate import tabulate

import dsg
from benchmarks.command import run
from dsg.auditing.pair import VERDICTS, PairAudit

sys.path.append(str(FOLDER := Path(__file__).resolve().parents[2] / "verifier"))

from reading import records_in, without_links

SETS = {"development": "development/*.jsonl", "gate": "gate.jsonl"}


def cases(name: str) -> list[dict[str, Any]]:
    """Records with their plain `text` and their `kind`."""
    return [
        {key: record[key] for key in ("data", "triples", "kind") if key in record}
        | {"text": without_links(record["text"])[0]}
        for record in records_in(FOLDER.glob(SETS[name]))
    ]


def table(audits: dict[str, Sequence[PairAudit]], kinds: Sequence[str]) -> str:
    """For each system, the share of each verdict."""
    groups = {"faithful": {"faithful"}, "faulty": set(kinds) - {"faithful"}}
    groups |= {f"- {kind}": {kind} for kind in sorted(groups["faulty"])}
    rows = []
    for group, own in groups.items():
        row: list[object] = [group, size := sum(kind in own for kind in kinds)]
        for found in audits.values():
            counts = Counter(pair.verdict for pair, kind in zip(found, kinds, strict=True) if kind in own)
            row.append(" / ".join(f"{100 * counts[verdict] / size:.1f}" for verdict in VERDICTS))
        rows.append(row)
    return tabulate(rows, ["Texts", "", *(f"{name}: {' / '.join(VERDICTS)}, %" for name in audits)], "github")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--verifier", help="an adapter's folder, from verifier/train.py")
    parser.add_argument("--only", nargs="+", choices=SETS, default=SETS)
    args = parser.parse_args()
    auditor = dsg.Auditor(verify=True, verifier=args.verifier, optional="*")
    for name in args.only:
        examples = dsg.read_examples(records := cases(name))
        started = time.perf_counter()
        audits = {"verifier": auditor.rows(examples)}
        print(f"\n{name}: {len(examples) / (time.perf_counter() - started):.1f} texts a second\n")
        audits["--no-verify"] = auditor.unverified().rows(examples)
        print(table(audits, [record["kind"] for record in records]), flush=True)


if __name__ == "__main__":
    run(main)
