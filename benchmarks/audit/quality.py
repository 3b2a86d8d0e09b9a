"""How well `dsg audit` finds marked spans, and how well its exact code alone finds planted errors.

    python -m benchmarks.audit.quality [DATA] [--development] [--only spans planted tables]

The value readers were set on the development texts: spans/, the development sets of WebNLG and the cleaned E2E, and
tables/development. Without --development, errors are planted in the test sets and in tables/held_out.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.audit.marked_tables import MarkedRow, marked_rows
from benchmarks.audit.planting import Planted, Planter
from benchmarks.audit.quintd import marked_texts
from benchmarks.baselines import window_spans
from benchmarks.command import run
from benchmarks.corpora import add_data_argument, e2e_development, e2e_test, webnlg
from dsg.analysis.audit import PairAudit, audit
from dsg.auditing.concluding import audit_pair
from dsg.data import Example
from dsg.data.example import pairs

Auditor = Callable[[list[Example]], list[PairAudit]]
Flagger = Callable[[PairAudit], Sequence[Sequence[int]]]

# The window's reach was chosen on the marked texts, which are the audit's development data too.
BASELINES: dict[str, Flagger] = {
    "every content word that is not in the triples": lambda pair: window_spans(pair.example, 0),
    "a sliding window of six words each way": lambda pair: window_spans(pair.example, 6),
}
PARTS = "spans", "planted", "tables"


def clean_texts(data: Path, development: bool) -> dict[str, list[Example]]:
    """Human references, one to an example."""
    parts = webnlg(data)
    if development:
        sets = {"WebNLG": parts["dev"], "E2E": e2e_development(data)}
    else:
        sets = {"WebNLG seen": parts["seen"], "WebNLG unseen": parts["unseen"], "E2E": e2e_test(data)}
    return {name: pairs(examples) for name, examples in sets.items()}


def touches(spans: Sequence[Sequence[int]], start: int, end: int) -> bool:
    return any(left < end and start < right for left, right in spans)


def span_scores(audited: list[PairAudit], flag: Flagger = lambda pair: pair.unsupported) -> str:
    """Word-level precision, recall and F1. A word is a run of letters or digits, and counts if a span touches it."""
    both = flagged = marked = 0
    for pair in audited:
        spans = flag(pair)
        for match in re.finditer(r"[^\W_]+", pair.text):
            ours, theirs = (
                touches(spans, *match.span()),
                touches(pair.example.extra["marked"], *match.span()),
            )
            both, flagged, marked = both + (ours and theirs), flagged + ours, marked + theirs
    precision, recall, f1 = 100 * both / flagged, 100 * both / marked, 200 * both / (flagged + marked)
    return f"precision {precision:.1f}, recall {recall:.1f}, F1 {f1:.1f}"


def is_caught(error: Planted, pair: PairAudit) -> bool:
    return any(touches([found[:2] for found in pair.errors], *place) for place in error.places)


def planted_scores(corpus: list[Example], auditor: Auditor, clean: int, planted: int) -> str:
    """False alarms on a sample, and recall on errors planted in those of its texts that raised none."""
    sample = random.Random(0).sample(corpus, min(clean, len(corpus)))
    quiet = [pair.example for pair in auditor(sample) if not pair.unsupported]
    cells = [f"false alarms {100 - 100 * len(quiet) / len(sample):.1f}% of {len(sample)}"]
    for kind, plant in Planter(corpus).kinds.items():
        if errors := [error for error in map(plant, quiet) if error][:planted]:
            caught = sum(map(is_caught, errors, auditor([error.example for error in errors])))
            cells.append(f"{kind} {100 * caught / len(errors):.1f}% of {len(errors)}")
    return "; ".join(cells)


def table_scores(rows: list[MarkedRow]) -> str:
    """The same for the invented tables, each row alone."""
    flagged: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for clean, errors in rows:
        total["false alarms"] += 1
        if audit_pair(clean, clean.texts[0]).unsupported:
            flagged["false alarms"] += 1
            continue
        for kind, error in errors:
            total[kind] += 1
            flagged[kind] += is_caught(error, audit_pair(error.example, error.example.texts[0]))
    return "; ".join(f"{kind} {100 * flagged[kind] / count:.1f}% of {count}" for kind, count in total.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("--development", action="store_true", help="score the development texts")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="`tables` needs no public data")
    args = parser.parse_args()
    if "spans" in args.only:
        marked = audit(marked_texts(args.data), verify=True)
        print(f"spans: {span_scores(marked.pairs)}; {marked.summary.headline()}")
        print(f"spans, with --no-verify: {span_scores(audit(marked_texts(args.data), verify=False).pairs)}")
        for name, flag in BASELINES.items():
            print(f"spans, by {name}: {span_scores(marked.pairs, flag)}")
    if "planted" in args.only:
        for name, corpus in clean_texts(args.data, args.development).items():
            print(f"{name}: {planted_scores(corpus, lambda examples: audit(examples, verify=False).pairs, 2500, 1000)}")
    if "tables" in args.only:
        print(f"tables: {table_scores(marked_rows('development' if args.development else 'held_out'))}")


if __name__ == "__main__":
    run(main)
