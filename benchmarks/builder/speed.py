"""`wita` beside its peers on one core, and two workers beside one.

    python -m benchmarks.builder.speed [--only sentences unpack index build workers]

Each figure is a whole process, start-up included, and the best of rounds in which the two sides take turns.
`workers` measures wall-clock time, so it needs two idle cores; the others measure CPU time.
"""

import argparse
import bz2
import compileall
import gzip
import json
import re
import sys
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from xopen import xopen

import wita_builder
from benchmarks.command import need_packages, run
from benchmarks.corpora import add_data_argument, find
from benchmarks.processes import Argument, measure
from wita_builder.align.facts import resolve_titles
from wita_builder.store import open_store

WITA = [sys.executable, "-m", "wita_builder.cli"]
PLAIN = "wiki/joined/enwiki-plain-paragraphs.xml.bz2"
AFTER_THE_LEAD = re.compile(rb"^==[^<]*(?=</text>)", re.MULTILINE)
QWIKIDATA = """
import sys
from qwikidata.json_dump import WikidataJsonDump
for entity in WikidataJsonDump(sys.argv[1]): pass
"""
BZ2 = """
import bz2, sys
with bz2.open(sys.argv[1]) as file:
    while file.read(1 << 20): pass
"""
SPACY = """
import sys, spacy
nlp = spacy.load("en_core_web_sm", exclude=["lemmatizer", "senter"])
for doc in nlp.pipe(open(sys.argv[1], encoding="utf-8").read().splitlines()): doc.ents, [*doc.noun_chunks]
"""


def race(
    label: str, ours: Sequence[Argument], peer: Sequence[Argument], rounds: int, clock: str = "cpu_seconds"
) -> None:
    times = [[getattr(measure(command), clock) for command in (ours, peer)] for _ in range(rounds)]
    our_time, peer_time = map(min, zip(*times, strict=True))
    print(f"| {label} | {our_time:.2f} s | {peer_time:.2f} s | {peer_time / our_time:.2f} |", flush=True)


def _real_pages(data: Path) -> tuple[bytes, bytes]:
    """The header of a dump of whole articles, and its pages."""
    xml = bz2.decompress(find(data, "wiki/enwiki-xml/enwiki-2016-first206.xml.bz2").read_bytes())
    start, end = xml.index(b"  <page>"), xml.rindex(b"</page>") + len(b"</page>\n")
    return xml[:start], xml[start:end]


def sentences(data: Path, folder: Path, rounds: int) -> None:
    """wikiextractor renders all that it is given, and we stop at the first sentence. So leads match better."""
    header, whole = _real_pages(data)
    need_packages("wikiextractor")
    leads = AFTER_THE_LEAD.sub(b"", whole)
    for what, pages, copies in (
        ("whole articles", whole, 1),
        ("whole articles", whole, 10),
        ("leads alone", leads, 10),
    ):
        dump = folder / "pages.xml"
        dump.write_bytes(header + pages * copies + b"</mediawiki>\n")
        peer = [sys.executable, "-m", "wikiextractor.WikiExtractor", dump, "--processes", "1", "--no-templates"]
        label = f"`wita sentences`, {dump.stat().st_size / 1e6:.0f} MB of {what}; wikiextractor"
        race(label, [*WITA, "sentences", dump, "-o", folder / "out.jsonl"], [*peer, "-q", "-o", "-"], rounds)


def unpack(data: Path, folder: Path, rounds: int) -> None:
    """One bzip2 stream, as the content exports are. The clock adds up all our threads."""
    header, pages = _real_pages(data)
    xml = header + pages * 10 + b"</mediawiki>\n"
    (dump := folder / "pages.xml.bz2").write_bytes(bz2.compress(xml))
    label = f"`wita sentences`, {len(xml) / 1e6:.0f} MB as one bzip2 stream; Python's `bz2`, which only unpacks it"
    race(label, [*WITA, "sentences", dump, "-o", folder / "out.jsonl"], [sys.executable, "-c", BZ2, dump], rounds)


def index(data: Path, folder: Path, rounds: int) -> None:
    lines = []
    for path in sorted(find(data, "wiki/wikidata-json").glob("*json*")):
        with xopen(path, "rb", threads=0) as file:
            lines += [entity for line in file if (entity := line.strip(b"[], \r\n"))]
    need_packages("qwikidata")
    for copies in (1, 5):
        dump = folder / "entities.json.gz"
        # Each copy has ids of its own, so that the store keeps them all.
        body = b",\n".join(
            re.sub(rb'"id": ?"Q', b'"id":"Q%d0' % n, line) for n in range(1, copies + 1) for line in lines
        )
        dump.write_bytes(gzip.compress(b"[\n" + body + b"\n]\n", compresslevel=6))
        label = f"`wita index`, {copies * len(lines):,} real entities ({len(body) / 1e6:.0f} MB), gzipped; qwikidata"
        race(label, [*WITA, "index", dump, "--kb", folder / "real.kb"], [sys.executable, "-c", QWIKIDATA, dump], rounds)


def _build_command(data: Path, folder: Path, dumps: int = 1) -> list[Argument]:
    if not (kb := folder / "joined.kb").exists():
        measure([*WITA, "index", find(data, "wiki/joined/wikidata.json.gz"), "--kb", kb])
    copies = [folder / f"copy{number}.xml.bz2" for number in range(dumps)]
    for copy in copies:
        copy.write_bytes(find(data, PLAIN).read_bytes())
    return [*WITA, "build", *copies, "--kb", kb, "-o", folder / "corpus", "--min-recall", "0"]


def build(data: Path, folder: Path, rounds: int) -> None:
    """spaCy gets only the sentences that `wita build` parses, which are those of articles with an item."""
    ours = _build_command(data, folder)
    measure([*WITA, "sentences", find(data, PLAIN), "-o", folder / "leads.jsonl"])
    leads = [json.loads(line) for line in (folder / "leads.jsonl").read_bytes().splitlines()]
    with closing(open_store(folder / "joined.kb")) as store:
        items = resolve_titles(store, {lead["title"] for lead in leads})
    parsed = [lead["text"] for lead in leads if lead["title"] in items]
    (folder / "parsed.txt").write_text("\n".join(parsed), encoding="utf-8")
    label = f"`wita build`, {len(leads):,} articles; spaCy on the {len(parsed):,} that have an item"
    race(label, ours, [sys.executable, "-c", SPACY, folder / "parsed.txt"], rounds)


def workers(data: Path, folder: Path, rounds: int) -> None:
    command = _build_command(data, folder, dumps=5)
    race("`wita build --workers 2`; one worker", [*command, "--workers", "2"], command, rounds, "wall_seconds")


def main() -> None:
    parts = {part.__name__: part for part in (sentences, unpack, index, build, workers)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--rounds", type=int, default=3, help="default: %(default)s")
    args = parser.parse_args()
    compileall.compile_dir(Path(wita_builder.__file__).parent, quiet=2)  # as pip has done for the peers
    print("| Work; peer | Ours | Peer | Times as fast |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in args.only:
            parts[name](args.data, Path(folder), args.rounds)


if __name__ == "__main__":
    run(main)
