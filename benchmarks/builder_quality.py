"""What `wita` makes of the real dump pieces: pairs, markup left in sentences, and triples that their sentence states.

    python benchmarks/builder_quality.py [--builds DIR]

The sample of each build is its 200 triples with the lowest hash. builder_labels.tsv says, by id, which of them their
sentence states; a language model wrote those labels. A sampled triple without a label is printed, and fails the run.
After a change to the matcher that a sample prompted, raise SEED and label the new sample.
"""

import argparse
import csv
import hashlib
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from command import run
from corpora import add_data_argument, find
from scipy.stats import binomtest

from wita_builder.build import build_corpus
from wita_builder.index import index_wikidata
from wita_builder.sentences import extract_sentences
from wita_builder.settings import Selection
from wita_builder.splits import SPLITS

SEED, SAMPLE = 2, 200
LABELS = Path(__file__).with_name("builder_labels.tsv")
DUMPS = {
    "leads": "wiki/joined/enwiki-leads-multistream.xml.bz2",
    "plain": "wiki/joined/enwiki-plain-paragraphs.xml.bz2",
}
# Wider than the builder's own filter, so it also catches a few signs that a reader does see.
MARKUP = re.compile(
    r"[{}|<>]|\[\[|\]\]|''|&#?\w+;|__|==|[(\[][\s,;:'\x22]*[)\]]|\(\s*[,;:]|[,;:]\s*\)|[,;] ?[,;]|\s\s|\s[,;]"
)


def markup(data: Path, folder: Path) -> None:
    wikitext = [*sorted(find(data, "wiki/enwiki-xml").iterdir()), find(data, DUMPS["leads"])]
    plain = [find(data, DUMPS["plain"])]
    print(
        "| Pages | Sentences | With markup or an empty bracket | Left out for a template or markup |\n|---|---|---|---|"
    )
    for name, dumps in {"English wikitext": wikitext, "plain paragraphs": plain}.items():
        dropped = extract_sentences(dumps, folder / "sentences.jsonl")["dropped"]["pages"]
        texts = [json.loads(line)["text"] for line in (folder / "sentences.jsonl").read_bytes().splitlines()]
        marked = sum(bool(MARKUP.search(text)) for text in texts)
        lost = sum(dropped.get(reason, 0) for reason in ("unknown_template", "broken_markup", "words_missing"))
        print(f"| {name} | {len(texts):,} | {marked} ({marked / len(texts):.2%}) | {lost} |")


def triples(name: str, corpus: Path) -> Iterator[tuple[str, str, list[str]]]:
    """Each triple's id (build, page, head, property, tail), sentence and labels."""
    for split in SPLITS:
        for record in map(json.loads, (corpus / f"{split}.jsonl").read_bytes().splitlines()):
            for triple, (head, relation, tail) in zip(record["triples"], record["triple_ids"], strict=True):
                yield f"{name}/{record['page_id']}/{head}/{relation}/{tail or triple[2]}", record["text"], triple


def precision(data: Path, folder: Path) -> None:
    with LABELS.open(encoding="utf-8", newline="") as file:
        labels = {row["id"]: int(row["stated"]) for row in csv.DictReader(file, delimiter="\t")}
    unlabelled = []
    print("\n| Dump | Pairs | Triples | Stated, of a sample | 95% interval |\n|---|---|---|---|---|")
    for name, dump in DUMPS.items():
        if not (manifest := folder / name / "manifest.json").exists():
            if not (folder / "kb").exists():
                index_wikidata([find(data, "wiki/joined/wikidata.json.gz")], folder / "kb")
            build_corpus([find(data, dump)], folder / "kb", folder / name, selection=Selection(min_recall=0))
        found = list(triples(name, folder / name))
        sample = sorted(found, key=lambda each: hashlib.sha256(f"{SEED} {each[0]}".encode()).digest())[:SAMPLE]
        unlabelled += sorted(each for each in sample if each[0] not in labels)
        stated = sum(labels.get(key, 0) for key, _, _ in sample)
        low, high = binomtest(stated, len(sample)).proportion_ci(method="wilson")
        pairs = json.loads(manifest.read_bytes())["counts"]["pairs"]
        share = f"{stated} of {len(sample)} ({stated / len(sample):.1%})"
        print(f"| {name} | {pairs:,} | {len(found):,} | {share} | {low:.1%} to {high:.1%} |")
    for key, text, triple in unlabelled:
        print(key, " | ".join(triple), text, sep="\t")
    if unlabelled:
        raise SystemExit(f"{len(unlabelled)} sampled triples have no label in {LABELS}, and were counted as wrong.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--builds", type=Path, metavar="DIR", help="keep the builds here, and use those that are there")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        markup(args.data, Path(scratch))
        precision(args.data, args.builds or Path(scratch))


if __name__ == "__main__":
    run(main)
