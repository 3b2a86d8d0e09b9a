"""Time, memory and disk of `wita` on generated dumps of two sizes, past its limits, and projected to the full dumps.

    python -m benchmarks.builder.scale [DATA] [--entities 100000 1000000]

An entity is 10 KB, as Wikidata's are on average. Every one points at hubs that have 2,000 claims of their own, and
every fifth shares one of 100 names. The wiki has 1,000 articles that link to hubs, and a redirect for ten entities.
Wikipedia is projected from real pages instead, since their length and wording set the cost.
"""

import argparse
import gzip
import json
import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from isal import igzip

from benchmarks.command import run
from benchmarks.corpora import add_data_argument, find
from benchmarks.processes import Usage, measure
from wita_builder.invented.dumps import WikiPage, entity, item_value, time_value, write_wikipedia

WITA = [sys.executable, "-m", "wita_builder.cli"]
WIKIDATA_ENTITIES, WIKIPEDIA_ARTICLES, WIKIPEDIA_BZIP2_BYTES = 120_905_360, 7_189_653, 26.4e9
REAL = "enwiki-xml/enwiki-2016-first206.xml.bz2", "joined/enwiki-plain-paragraphs.xml.bz2", "joined/wikidata.json.gz"
ARTICLES, HUBS, HUB_CLAIMS = 1000, 50, 2000
PROPERTIES = {"P31": "instance of", "P17": "country", "P131": "located in", "P571": "inception", "P361": "part of"}
TOO_LARGE = {
    "sentences": ("a page of 1 GiB", "<mediawiki><page><title>A</title><ns>0</ns><revision><text>", "-o", 0),
    "index": ("an entity of 1 GiB", '[\n{"id":"Q1","labels":"', "--kb", 2),
}


def template() -> str:
    """An entity with 12 statements, their references and terms in 25 languages. `%s` marks what differs."""
    claims = [("P31", item_value("Q1")), *((prop, item_value("Q0")) for prop in ["P17", "P131", *["P361"] * 4])]
    claims += [("P571", time_value(1900)), *((f"P{900 + n}", {"value": "0042", "type": "string"}) for n in range(4))]
    item = entity("%s", "%s", claims, title="%s")
    source = {"snaktype": "value", "property": "P248", "hash": "5e" * 20, "datavalue": item_value("Q5")}
    for group in item["claims"].values():
        for statement in group:
            statement |= {"id": "Q$" + "7c" * 18, "references": [{"hash": "a1" * 20, "snaks": {"P248": [source]}}]}
    for code in (first + second for first in "abcdf" for second in "klmst"):
        item["labels"][code] = {"language": code, "value": "Nombre de la aldea"}
        item.setdefault("descriptions", {})[code] = {"language": code, "value": "пос. в районе"}
    return json.dumps(item, separators=(",", ":")).replace('"numeric-id":0,"id":"Q0"', '"id":"Q%s"')


def hub(number: int) -> int:
    return 2 + number % HUBS


def name(number: int) -> str:
    return f"Orra {number % 500 if number % 5 == 0 else number}"


def entity_lines(count: int) -> Iterator[str]:
    chance, pattern, first = random.Random(0), template(), HUBS + 2
    yield from (json.dumps(entity(key, label)) for key, label in (PROPERTIES | {"Q1": "village"}).items())
    for number in range(2, first):
        claims = [("P361", item_value(f"Q{chance.randrange(first, count)}")) for _ in range(HUB_CLAIMS)]
        yield json.dumps(entity(f"Q{number}", f"Tolby {number}", claims, title=f"Tolby {number}"))
    for number in range(first, count):
        others = (chance.randrange(first, count) for _ in range(4))
        yield pattern % (f"Q{number}", name(number), hub(number), hub(number + 1), *others, f"Page {number}")


def generate(folder: Path, count: int) -> int:
    """Write both dumps, and return the size of the JSON."""
    with igzip.open(folder / "wikidata.json.gz", "wb", compresslevel=1) as file:
        size = sum(file.write(f"{line}\n".encode()) for line in entity_lines(count))
    pages = [WikiPage(f"Old {number}", "#REDIRECT", f"Tolby {hub(number)}") for number in range(count // 10)]
    for number in random.Random(0).sample(range(HUBS + 2, count), ARTICLES):
        places = f"[[Old {(number + 1) % HUBS}|Tolby {hub(number + 1)}]], [[Tolby {hub(number)}]]"
        text = f"'''{name(number)}''' is a small village in {places}, that was founded in 1900 by settlers."
        pages.append(WikiPage(f"Page {number}", text))
    write_wikipedia(folder / "wikipedia.xml.bz2", pages)
    return size


def shown(usage: Usage) -> str:
    return f"{usage.cpu_seconds:.0f} s, {usage.peak_megabytes:.0f} MB"


def size_of(path: Path) -> int:
    return sum(each.stat().st_size for each in [path, *path.rglob("*")])


def generated(folder: Path, sizes: list[int]) -> None:
    print("| Entities | JSON | `wita index` | Store | Shards | `wita build` | Pairs |\n" + "|---" * 7 + "|")
    kb = folder / "kb"
    for count in sizes:
        # A child starts with its parent's peak memory, so another process makes the files.
        with ProcessPoolExecutor(1) as maker:
            json_bytes = maker.submit(generate, folder, count).result()
        index = measure([*WITA, "index", folder / "wikidata.json.gz", "--kb", kb, "--keep-shards"])
        store, shards = size_of(kb), size_of(folder / ".kb.shards")
        build = measure([*WITA, "build", folder / "wikipedia.xml.bz2", "--kb", kb, "-o", folder / "corpus"])
        pairs = json.loads((folder / "corpus/manifest.json").read_bytes())["counts"]["pairs"]
        cells = [f"{count:,}", f"{json_bytes / 1e9:.1f} GB", shown(index), f"{store / 1e6:.0f} MB"]
        print("|", " | ".join([*cells, f"{shards / 1e6:.0f} MB", shown(build), f"{pairs:,}"]), "|", flush=True)
    factor = WIKIDATA_ENTITIES / count
    json_bytes, hours = json_bytes * factor, index.cpu_seconds * factor / 3600
    disk = f"{store * factor / 1e9:.0f} GB | {shards * factor / 1e9:.0f} GB"
    print(f"| {WIKIDATA_ENTITIES:,}, projected | {json_bytes / 1e12:.1f} TB | {hours:.1f} h | {disk} | | |\n")


def too_large(folder: Path) -> None:
    for command, (label, start, flag, exit_code) in TOO_LARGE.items():
        (dump := folder / "large.gz").write_bytes(gzip.compress(start.encode()) + gzip.compress(b"a" * 2**20) * 1024)
        usage = measure([*WITA, command, dump, flag, folder / command], exit_code)
        print(f"`wita {command}` passes over {label} in {usage.cpu_seconds:.1f} s, {usage.peak_megabytes:.0f} MB.")


def wikipedia(folder: Path, whole: Path, leads: Path, entities: Path) -> None:
    """Reading goes by compressed bytes, and sizes by articles, as if every one gave a pair."""
    copies = [shutil.copy(whole, folder / f"copy{number}.xml.bz2") for number in range(5)]
    reading = measure([*WITA, "sentences", *copies]).cpu_seconds / (len(copies) * size_of(whole))
    kb, corpus = folder / "joined.kb", folder / "real"
    measure([*WITA, "index", entities, "--kb", kb])
    measure([*WITA, "build", leads, "--kb", kb, "-o", corpus, "--min-recall", "0", "--keep-shards"])
    counts = json.loads((corpus / "manifest.json").read_bytes())["counts"]
    pair = sum(map(size_of, corpus.glob("*.jsonl"))) / counts["pairs"]
    shards = corpus / ".real.shards"
    shard = size_of(shards / "leads") / counts["leads"] + size_of(shards / "pairs") / counts["pairs"]
    print(
        f"English Wikipedia, projected: {reading * WIKIPEDIA_BZIP2_BYTES / 3600:.1f} h to read, "
        f"{shard * WIKIPEDIA_ARTICLES / 1e9:.0f} GB of shards "
        f"and {pair * WIKIPEDIA_ARTICLES / 1e9:.0f} GB of corpus."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--entities", type=int, nargs="+", default=[100_000, 1_000_000], metavar="N")
    args = parser.parse_args()
    real = [find(args.data, f"wiki/{name}") for name in REAL]
    with tempfile.TemporaryDirectory() as scratch:
        generated(Path(scratch), args.entities)
        too_large(Path(scratch))
        wikipedia(Path(scratch), *real)


if __name__ == "__main__":
    run(main)
