"""What `dsg learn` adds to `dsg audit --verify`, on texts about records that it has not seen.

    python benchmarks/learning.py [DATA] [--only businesses phones weather]

It learns from two of every three records, on which its settings were also chosen, and audits the texts about the third.
The review sheet is filled from the marks: a finding that touches one is rejected, and any other is accepted.
"""

import argparse
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import openpyxl
from audit_nested import SETS, held_out, scores
from command import run
from corpora import add_data_argument, find

import dsg
from dsg.data import Example
from dsg.data.tables.names import REVIEW_SHEET


def fill_sheet(path: Path, examples: Sequence[Example]) -> None:
    marks = {example.id: example.extra["marked"] for example in examples}
    book = openpyxl.load_workbook(path)
    for identifier, _, words, *_, decision, _, start in book[REVIEW_SHEET].iter_rows(min_row=2):
        if words.value:
            end = start.value + len(words.value)
            is_marked = any(left < end and start.value < right for left, right in marks[identifier.value])
            decision.value = "reject" if is_marked else "accept"
    book.save(path)


def measure(name: str, examples: list[Example], folder: Path) -> None:
    unseen = [pair.example for pair in held_out(dsg.audit(examples, learn=False).pairs)]
    seen = [example for example in examples if example.id not in {each.id for each in unseen}]
    unlabelled = [replace(example, extra={}) for example in seen]
    print(f"{name}, {len(seen)} texts to learn from, {len(unseen)} to audit")
    print(f"  not learned: {scores(dsg.audit(unseen, verify=True).pairs)}", flush=True)
    dsg.audit(unlabelled, verify=True, output=folder / "review.xlsx")
    fill_sheet(folder / "review.xlsx", seen)
    for labels, data, review in (
        ("no labels", unlabelled, []),
        ("a filled sheet", unlabelled, [folder / "review.xlsx"]),
        ("marks", seen, []),
    ):
        learned = dsg.learn(data, folder / labels, review=review)
        tagger = "with" if learned.tagger else "without"
        print(f"  {labels}, {tagger} a tagger: {scores(dsg.audit(unseen, verifier=learned).pairs)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("--only", nargs="+", choices=SETS, default=SETS)
    args = parser.parse_args()
    for name in args.only:
        with tempfile.TemporaryDirectory() as folder:
            path = find(args.data, f"spans/{name}.jsonl", f"spans/{name}.jsonl.xz")
            measure(name, dsg.read_examples(path), Path(folder))


if __name__ == "__main__":
    run(main)
