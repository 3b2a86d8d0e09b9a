"""What auditing and asking again add to a language model's first try, on 60 invented records of ten domains.

    python -m benchmarks.writing.language_model [MODEL] [--model-name NAME] [-o FOLDER] [--threads N]

It writes the inputs and three systems' texts: `first` (one try, kept whatever its verdict), `asked` (the defaults of
`dsg generate`) and `realiser`. The first two share their first replies. A broken run resumes. To rate the texts:

    python -m benchmarks.writing.publishable sheet --inputs FOLDER/inputs.jsonl --sheet FOLDER/sheet.tsv \\
        --outputs first=FOLDER/first.jsonl asked=FOLDER/asked.jsonl realiser=FOLDER/realiser.jsonl

ratings/language_model.tsv is from SmolLM3-3B, quantised to Q4_0, behind `llama-server --reasoning off`. It is
model-labelled, by a rater that knew the systems. The wording of a retry was chosen on these same records.
"""

import argparse
import json
import logging
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from tabulate import tabulate

from benchmarks.command import run
from dsg.auditing.pair import VERDICTS
from dsg.chat import open_chat
from dsg.data import read_examples
from dsg.data.records import to_record
from dsg.files import atomic_text
from dsg.files.journal import open_journal
from dsg.generating.asking.language_model import LanguageModel
from dsg.generating.checks import Checks
from dsg.generating.output_files import record_of
from dsg.generating.untrained import Template
from dsg.generating.verdicts import Written

RECORDS = Path(__file__).parents[1] / "records"


def save(path: Path, records: Iterable[object]) -> None:
    with atomic_text(path) as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def row(name: str, texts: list[Written], requests: int, folder: Path) -> list[object]:
    """Save a system's texts, and give its row of the table."""
    save(folder / f"{name}.jsonl", records := list(map(record_of, texts)))
    verdicts = [sum(record["verdict"] == verdict for record in records) for verdict in VERDICTS]
    coverage = fmean(record["coverage"] for record in records)
    words = fmean(len(each.text.split()) for each in texts)
    return [name, requests, *verdicts, sum(bool(each.fallback) for each in texts), f"{coverage:.0%}", f"{words:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", nargs="?", default="HuggingFaceTB/SmolLM3-3B", metavar="MODEL")
    parser.add_argument("--model-name", metavar="NAME")
    parser.add_argument("-o", "--output", type=Path, default=Path("build/language-model"), metavar="FOLDER")
    parser.add_argument("--threads", type=int, metavar="N")
    args = parser.parse_args()
    examples = [example for path in sorted(RECORDS.iterdir()) for example in read_examples(path)]
    logging.basicConfig(format="%(message)s")
    logging.getLogger("dsg").setLevel(logging.INFO)
    args.output.mkdir(parents=True, exist_ok=True)
    save(args.output / "inputs.jsonl", map(to_record, examples))
    chat = open_chat(args.model, model_name=args.model_name, threads=args.threads, batch_size=32)
    rows = []
    with open_journal(args.output / "replies", "replies") as journal:
        for name, tries, checks in ("first", 1, Checks(fallback="none")), ("asked", None, Checks()):
            writer = LanguageModel(chat, tries=tries)
            with writer.keeping_replies(journal):
                texts = list(writer.job(checks, threads=args.threads)(examples))
            rows.append(row(name, texts, len(journal), args.output))
    realiser = Template("template", "auto").job(Checks(), audited=True, threads=args.threads)
    rows.append(row("realiser", list(realiser(examples)), 0, args.output))
    print(tabulate(rows, ["System", "Requests", *VERDICTS, "From the realiser", "Coverage", "Words"], "github"))


if __name__ == "__main__":
    run(main)
