"""The share of each system's texts that could be published as they are, from blind ratings.

    python -m benchmarks.writing.publishable sheet [DATA] --outputs NAME=FILE ... --sheet SHEET.tsv [--size 100]
    python -m benchmarks.writing.publishable record [DATA] --outputs NAME=FILE ... --sheet SHEET.tsv -o ratings/NAME.tsv
    python -m benchmarks.writing.publishable figures [RATINGS ...]

sheet    mixes all systems' texts for some random inputs, without names or verdicts. Write yes or no under
         `right`, `complete` and `natural`, and a short `reason`. Only those columns and `item` are read back
record   joins a filled sheet to the same outputs. The result holds no triples or references, so it can be committed
figures  reads recorded ratings, by default all of benchmarks/ratings. It needs no data

A text is publishable if it is right and natural. benchmarks/README.md gives the rule.
The inputs are the test pairs of writing.wita, unless --inputs names a file. Outputs in a .jsonl file bring their
`verdict`, if they have one.
"""

import argparse
import csv
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

from benchmarks.command import run
from benchmarks.corpora import add_data_argument, for_revised, wita_revised
from dsg.analysis.report.ratings import Rating, _code, write_rating_sheet
from dsg.cli.scoring import named_outputs
from dsg.data import read_examples, read_outputs
from dsg.errors import DSGError
from dsg.files import atomic_text
from dsg.metrics import Comparison, compare

RATINGS = Path(__file__).parents[1] / "ratings"
QUESTIONS = ("right", "complete", "natural")


class Rated(NamedTuple):
    """A row of recorded ratings."""

    id: str
    system: str
    text: str
    verdict: str
    publishable: str
    reason: str
    right: str = ""
    complete: str = ""


def read_tsv(path: Path, *needed: str) -> list[dict[str, str]]:
    if not path.is_file():
        raise DSGError(f"{path} is missing.")
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file, restval="", dialect="excel-tab")
        if not set(needed) <= set(reader.fieldnames or ()):
            raise DSGError(f"{path} needs the columns {', '.join(needed)}, with tabs between them.")
        return list(reader)


def write_tsv(path: Path, rows: Iterable[Iterable[str]]) -> None:
    with atomic_text(path) as file:
        csv.writer(file, "excel-tab", lineterminator="\n").writerows(rows)


def read_systems(args: argparse.Namespace) -> tuple[Comparison, dict[str, list[str]]]:
    """The systems' texts, lined up with the inputs, and each text's verdict or an empty string."""
    examples = read_examples(args.inputs) if args.inputs else wita_revised(args.data)
    texts, verdicts = {}, {}
    for name, file in named_outputs(args.outputs):
        if name in texts:
            raise DSGError(f"Two files are named {name}. Give each system one file.")
        texts[name] = read_outputs(file)
        verdicts[name] = [""] * len(texts[name])
        if file.endswith(".jsonl"):
            lines = filter(bytes.strip, Path(file).read_bytes().splitlines())
            verdicts[name] = [json.loads(line).get("verdict") or "" for line in lines]
        if not args.inputs:
            texts[name], verdicts[name] = for_revised(texts[name], examples), for_revised(verdicts[name], examples)
    return compare(texts, examples, metrics=["length"], resamples=0), verdicts


def sheet(args: argparse.Namespace) -> None:
    if args.sheet.suffix != ".tsv":
        raise DSGError(f"{args.sheet}: the sheet's name must end in .tsv.")
    count = write_rating_sheet(read_systems(args)[0], args.sheet, args.size, args.seed)
    rows = read_tsv(args.sheet)
    shown = ("item", "data", "text")
    blanks = [""] * (len(QUESTIONS) + 1)
    write_tsv(args.sheet, [[*shown, *QUESTIONS, "reason"], *([*map(row.__getitem__, shown), *blanks] for row in rows)])
    print(f"{args.sheet}: {count} texts to rate")


def record(args: argparse.Namespace) -> None:
    if args.output.exists():
        raise DSGError(f"{args.output} exists, and may hold ratings. Choose another name, or remove it.")
    comparison, verdicts = read_systems(args)
    answers = {row["item"].strip().lower(): row for row in read_tsv(args.sheet, "item", *QUESTIONS, "reason")}
    sampled = {code.partition("-")[0] for code in answers}
    rated, used = [], set()
    for row, example in enumerate(comparison.examples):
        for name, scores in comparison.systems.items():
            code = _code(row, example, text := scores.runs[0].texts[row] or "")
            if code.partition("-")[0] not in sampled:
                continue
            right, complete, natural = (answers.get(code, {}).get(each, "").strip().lower() for each in QUESTIONS)
            if not {right, complete, natural} <= {"yes", "no"}:
                raise DSGError(
                    f"{args.sheet} does not rate the text of {name} for the input {example.id} (item {code}). "
                    "Answer each question with yes or no, and give the outputs that the sheet was made from."
                )
            publishable, reason = "yes" if right == natural == "yes" else "no", answers[code]["reason"].strip()
            rated.append(Rated(example.id, name, text, verdicts[name][row], publishable, reason, right, complete))
            used.add(code)
    if strays := sorted(answers.keys() - used):
        raise DSGError(f"{args.sheet}: {len(strays)} items, such as {strays[0]}, belong to none of these outputs.")
    write_tsv(args.output, [Rated._fields, *rated])
    print(table(recorded(args.output)))


def share(answers: Iterable[str]) -> str:
    if not (given := list(filter(None, answers))):
        return ""
    rating = Rating.of(given.count("yes"), len(given))
    interval = f"{100 * rating.low:.0f} to {100 * rating.high:.0f}"
    return f"{rating.publishable} of {rating.rated}: {rating.share:.0%} ({interval})"


def recorded(path: Path) -> list[Rated]:
    needed = [name for name in Rated._fields if name not in QUESTIONS]
    rows = [Rated(*(cells.get(name, "") for name in Rated._fields)) for cells in read_tsv(path, *needed)]
    for row in rows:
        if row.publishable not in ("yes", "no"):
            raise DSGError(f"{path}: {row.system} has {row.publishable!r} for the input {row.id}. Write yes or no.")
    return rows


def table(rated: Sequence[Rated]) -> str:
    """A row for each system, with 95% Wilson intervals."""
    systems: dict[str, list[Rated]] = defaultdict(list)
    for row in rated:
        systems[row.system].append(row)
    body = [
        [
            name,
            share(row.right for row in rows),
            share(row.publishable for row in rows),
            share(row.complete for row in rows),
            share(row.right for row in rows if row.verdict == "pass"),
            share(row.publishable for row in rows if row.verdict == "pass"),
        ]
        for name, rows in systems.items()
    ]
    headers = ["System", "Right", "Publishable", "Complete", "Right among `pass`", "Publishable among `pass`"]
    return tabulate(body, headers, "github", disable_numparse=True)


def figures(args: argparse.Namespace) -> None:
    if not (paths := args.ratings or sorted(RATINGS.glob("*.tsv"))):
        raise DSGError(f"{RATINGS} holds no ratings. Make some with `sheet` and `record`.")
    print("\n\n".join(f"{path.name}\n\n{table(recorded(path))}" for path in paths))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True, metavar="sheet|record|figures")
    parsers = {step: commands.add_parser(step.__name__) for step in (sheet, record, figures)}
    for step, own in parsers.items():
        own.set_defaults(step=step)
    for own in (parsers[sheet], parsers[record]):
        add_data_argument(own)
        own.add_argument("--outputs", nargs="+", required=True, metavar="NAME=FILE")
        own.add_argument("--sheet", type=Path, required=True)
        own.add_argument("--inputs", metavar="FILE", help="what the outputs describe (default: WITA's test pairs)")
    parsers[sheet].add_argument("--size", type=int, default=100, help="inputs on the sheet (default: %(default)s)")
    parsers[sheet].add_argument("--seed", type=int, default=0)
    parsers[record].add_argument("-o", "--output", type=Path, required=True, metavar="RATINGS")
    parsers[figures].add_argument("ratings", nargs="*", type=Path, metavar="RATINGS")
    args = parser.parse_args()
    args.step(args)


if __name__ == "__main__":
    run(main)
