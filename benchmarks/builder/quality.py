"""What `wita` makes of the real dump pieces: pairs, markup left in sentences, and triples that their sentence states.

    python -m benchmarks.builder.quality [--builds DIR]

A sample is a build's triples with the lowest hash. The plain paragraphs are halved by page: `--verify` was tuned on the
development half, and the manual reports the other. labels.tsv says, by id, which sampled triples their sentence
states; a language model wrote those labels. A sampled triple without a label is printed, and fails the run.
After a change to the matcher that a sample prompted, raise SEED and label the new sample.
"""

import argparse
import csv
import hashlib
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from scipy.stats import binomtest

from benchmarks.command import run
from benchmarks.corpora import add_data_argument, find
from dsg.text.stems import stem
from wita_builder.build import build_corpus
from wita_builder.index import index_wikidata
from wita_builder.names import name_key
from wita_builder.sentences import extract_sentences
from wita_builder.settings import PairSettings, Selection
from wita_builder.splits import SPLITS
from wita_builder.store import open_store

SEED = 2
# The build, the halves of its pages, and the number of triples
SAMPLES = {
    "leads": ("leads", (0, 1), 200),
    "plain, development half": ("plain", (1,), 500),
    "plain, test half": ("plain", (0,), 500),
}
OCCUPATION, GENDER, GENDERS = "P106", "P21", {"women": "Q6581072", "men": "Q6581097"}
LABELS = Path(__file__).with_name("labels.tsv")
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


class Triple(NamedTuple):
    """`id` is the build, page, head, property and tail. A `renamed` tail stands in the text under another name."""

    id: str
    labels: list[str]
    text: str
    renamed: bool


def is_reworded(said: str, label: str) -> bool:
    """Whether a mention differs from a label by more than case, punctuation and endings."""
    return [*map(stem, name_key(said).split())] != [*map(stem, name_key(label).split())]


def triples(name: str, corpus: Path) -> Iterator[Triple]:
    for split in SPLITS:
        for record in map(json.loads, (corpus / f"{split}.jsonl").read_bytes().splitlines()):
            for triple, (head, relation, tail) in zip(record["triples"], record["triple_ids"], strict=True):
                said = [each["text"] for each in record["mentions"] if tail and each["id"] == tail]
                renamed = bool(said) and all(is_reworded(each, triple[2]) for each in said)
                key = f"{name}/{record['page_id']}/{head}/{relation}/{tail or triple[2]}"
                yield Triple(key, triple, record["text"], renamed)


def digest(key: str) -> bytes:
    return hashlib.sha256(f"{SEED} {key}".encode()).digest()


def build(data: Path, folder: Path, name: str, verify: bool) -> list[Triple]:
    corpus = folder / f"{name}{'-verified' * verify}"
    if not (corpus / "manifest.json").exists():
        if not (folder / "kb").exists():
            index_wikidata([find(data, "wiki/joined/wikidata.json.gz")], folder / "kb")
        task, selection = PairSettings(verify=verify), Selection(min_recall=0)
        build_corpus([find(data, DUMPS[name])], folder / "kb", corpus, task=task, selection=selection)
    found = list(triples(name, corpus))
    pairs = json.loads((corpus / "manifest.json").read_bytes())["counts"]["pairs"]
    print(f"| {corpus.name} | {pairs:,} | {len(found):,} |")
    return found


def share(count: int, total: int) -> str:
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return f"{count} of {total}, {count / total:.1%} ({low:.1%} to {high:.1%})"


def by_gender(kb: Path, found: list[Triple], verified: list[Triple]) -> None:
    """How many occupations pass, of all the pages: this needs no labels."""
    heads = {each.id: each.id.split("/")[2] for each in found if each.id.split("/")[3] == OCCUPATION}
    with closing(open_store(kb)) as store:
        claims = store.claims(set(heads.values()))
    kept = {each.id for each in verified}
    print("\n| Occupations of | Kept by --verify (95% interval) |\n|---|---|")
    for name, item in GENDERS.items():
        own = [key for key, head in heads.items() if any((c.property, c.value) == (GENDER, item) for c in claims[head])]
        print(f"| {name} | {share(len(kept.intersection(own)), len(own))} |")


def precision(data: Path, folder: Path) -> None:
    with LABELS.open(encoding="utf-8", newline="") as file:
        labels = {row["id"]: int(row["stated"]) for row in csv.DictReader(file, delimiter="\t")}
    print("\n| Build | Pairs | Triples |\n|---|---|---|")
    builds = {(name, verify): build(data, folder, name, verify) for name in DUMPS for verify in (False, True)}
    unlabelled = []
    print("\n| Sample | Filter | Stated (95% interval) | Of the stated, kept |\n|---|---|---|---|")
    for title, (name, halves, size) in SAMPLES.items():
        found = [each for each in builds[name, False] if digest(each.id.split("/")[1])[0] % 2 in halves]
        sample = sorted(found, key=lambda each: digest(each.id))[:size]
        unlabelled += sorted(each for each in sample if each.id not in labels)
        verified = {each.id for each in builds[name, True]}
        filters = {
            "none": sample,
            "no renamed tail": [each for each in sample if not each.renamed],
            "--verify": [each for each in sample if each.id in verified],
        }
        stated = {label: sum(labels.get(each.id, 0) for each in kept) for label, kept in filters.items()}
        for label, kept in filters.items():
            if count := stated[label]:
                print(f"| {title} | {label} | {share(count, len(kept))} | {count / stated['none']:.1%} |")
    by_gender(folder / "kb", builds["plain", False], builds["plain", True])
    for each in unlabelled:
        print(each.id, " | ".join(each.labels), each.text, sep="\t")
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
