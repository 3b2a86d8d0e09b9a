"""The realiser's texts: their scores on WITA and Rel2Text, and how often the audit flags them.

    python -m benchmarks.writing.realiser [DATA] [--dev | --unseen] [--work DIR]

WITA is scored as in writing.wita, and Rel2Text on its validation set, whose relations are not in its training set.
The work folder gets each system's texts, which writing.publishable can put on a blind sheet.

Develop with --dev. It takes Rel2Text's training set, E2E's development set, tables/development, and from WITA's noisy
pairs those that are most like revised ones. --unseen only writes the next 100 of those, and their texts, to be rated.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from tabulate import tabulate

from benchmarks import yardstick
from benchmarks.audit.marked_tables import marked_rows
from benchmarks.baselines import copied, one_sentence
from benchmarks.command import run
from benchmarks.corpora import add_data_argument, e2e_development, e2e_test, rel2text, wita_noisy, wita_revised
from dsg.auditing.concluding import audit_pair
from dsg.data import Example, read_examples, write_records
from dsg.metrics import compare
from dsg.realise.template import render, render_plain
from dsg.realise.wording import Wording

SYSTEMS: dict[str, Callable[[Example], str]] = {
    "Copying the triples": copied,
    "Plain wording": render_plain,
    "Ten-line template": one_sentence,
    "Realiser": render,
}
_DEVELOPMENT_PAIRS = 600


def like_revised(noisy: Sequence[Example], skip: int = 0, size: int = _DEVELOPMENT_PAIRS) -> list[Example]:
    """Pairs without the triples that their text does not name: those whose text says least beyond two or more."""
    ranked = []
    for example in noisy:
        text, words = example.texts[0].lower(), yardstick.count_words(example.texts[0]).keys()
        named = tuple(
            triple
            for triple in example.triples
            if triple.head.lower() in text and yardstick.count_words(Wording().node(triple.tail)).keys() <= words
        )
        if len(named) > 1 and (content := yardstick.content_words(text).keys()):
            known = yardstick.count_words(*(Wording().node(part) for triple in named for part in triple)).keys()
            ranked.append((len(content - known) / len(content), replace(example, triples=named)))
    return [example for _, example in sorted(ranked, key=lambda entry: entry[0])[skip : skip + size]]


def scores(name: str, examples: Sequence[Example], work: Path) -> list[list[object]]:
    """A row for each system."""
    texts = {system: list(map(write, examples)) for system, write in SYSTEMS.items()}
    rows = []
    for system, found in compare(texts, examples, metrics=["bleu", "length"]).systems.items():
        path = work / f"{name}-{system.split()[0]}.txt".lower()
        path.write_text("".join(f"{text}\n" for text in texts[system]), encoding="utf-8")
        bleu = "{:.1f} ({:.1f} to {:.1f})".format(found["bleu"], *found.intervals["bleu"])
        rows.append([name, system, bleu, *yardstick.measure(examples, texts[system]), found["length"]])
    return rows


def flagged(examples: Sequence[Example]) -> list[int]:
    """The number of texts, and of those in which the audit finds something unsupported, omitted or repeated."""
    audits = [audit_pair(example, render(example)) for example in examples]
    kinds = ("unsupported", "omitted", "repeated")
    return [len(audits), *(sum(bool(getattr(audit, kind)) for audit in audits) for kind in kinds)]


def write_unseen(data: Path, work: Path) -> None:
    examples = like_revised(read_examples(wita_noisy(data)), _DEVELOPMENT_PAIRS, 100)
    work.mkdir(parents=True, exist_ok=True)
    write_records(examples, work / "unseen.jsonl")
    (work / "unseen.txt").write_text("".join(f"{render(example)}\n" for example in examples), encoding="utf-8")
    print(f"{work}: {len(examples)} inputs in unseen.jsonl, and the realiser's texts in unseen.txt")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    part = parser.add_mutually_exclusive_group()
    part.add_argument("--dev", action="store_true")
    part.add_argument("--unseen", action="store_true")
    parser.add_argument("--work", type=Path, default=Path("build/realiser"), help="default: %(default)s")
    args = parser.parse_args()
    if args.unseen:
        write_unseen(args.data, args.work)
        return
    scored = {
        "WITA": like_revised(read_examples(wita_noisy(args.data))) if args.dev else wita_revised(args.data),
        "Rel2Text": rel2text(args.data, "train" if args.dev else "valid"),
    }
    restaurants = (e2e_development if args.dev else e2e_test)(args.data)
    audited = scored | {
        "E2E": list({example.data_key(): example for example in restaurants}.values()),
        "Invented tables": [row.clean for row in marked_rows("development" if args.dev else "held_out")],
    }
    (work := args.work / "dev" if args.dev else args.work).mkdir(parents=True, exist_ok=True)
    rows = [row for name, examples in scored.items() for row in scores(name, examples, work)]
    headers = ["Data", "System", "BLEU", "Invented %", "Covered %", "Repeating %", "Words"]
    print(tabulate(rows, headers, "github", floatfmt=["", "", "", ".2f", ".1f", ".1f", ".1f"]), end="\n\n")
    counts = [[name, *flagged(examples)] for name, examples in audited.items()]
    print(tabulate(counts, ["Data", "Texts", "Unsupported", "Omitted", "Repeated"], "github"))


if __name__ == "__main__":
    run(main)
