"""`wita build` on a store that is many times larger than the disk cache that it may use. Linux only.

    python -m benchmarks.builder.cold [--stores sqlite opensearch] [--entities N] [--cache-mb 16] [--keep DIR]

Whenever the reader has taken `--cache-mb` from the disk, the store's files are evicted from the system's cache. The
same corpus is then built with the whole store cached. Loading spaCy's model is not counted.

As in Wikidata, 6% of the generated entities have an article. Those have 20 claims and the others 6. An article has 4
links. Links and tails are drawn evenly and batches are small, so that look-ups share few pages, as in a whole store.
Real links favour a few popular entities, which stay cached but have more claims.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import psutil
from isal import igzip

from benchmarks.command import run
from wita_builder.align.parsing import Parser
from wita_builder.build import build_corpus
from wita_builder.index import index_wikidata
from wita_builder.invented.dumps import WikiPage, entity, write_wikipedia
from wita_builder.pipeline.runner import Execution
from wita_builder.store import open_store

sys.path.append(str(Path(__file__).parents[2] / "scripts"))
import opensearch

ENTITIES = {"sqlite": 1_000_000, "opensearch": 250_000}
ONE_ARTICLE_IN, ARTICLES, WIKIPEDIA_ARTICLES = 17, 400, 7_189_653
BATCH_LEADS = 16
READ_SECONDS = 1e-4  # assumed of an SSD, for the projection
load_once = cache(Parser)


def name(number: int) -> str:
    return "Orra " + "".join("bakedimotu"[int(digit)] for digit in str(number * 7919 % 10_000_019)).title()


def links_of(number: int, count: int) -> list[int]:
    return random.Random(number).sample(range(0, count, ONE_ARTICLE_IN), 4)


def write_entities(path: Path, count: int) -> None:
    chance = random.Random(0)
    claim = json.dumps({"mainsnak": {"datavalue": {"value": {"id": "Q0"}}}})
    with igzip.open(path, "wt", compresslevel=1) as file:
        print(json.dumps(entity("P131", "located in")), file=file)
        for number in range(count):
            has_article = number % ONE_ARTICLE_IN == 0
            tails = links_of(number, count)[:2] if has_article else []
            tails += [chance.randrange(count) for _ in range(18 if has_article else 6)]
            item = entity(f"Q{number}", name(number), (), [f"{name(number)} Minor"], name(number) * has_article)
            claims = ",".join(claim.replace("Q0", f"Q{tail}") for tail in tails)
            print(json.dumps(item).replace('"claims": {}', f'"claims": {{"P131": [{claims}]}}'), file=file)


def page_of(number: int, count: int) -> WikiPage:
    text = "'''{}''' is a small village in [[{}]], [[{}]], which settlers from [[{}]] and [[{}]] founded in 1900."
    return WikiPage(name(number), text.format(*map(name, [number, *links_of(number, count)])))


def files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


def evict(folder: Path) -> None:
    for path in files_in(folder):
        with suppress(FileNotFoundError), path.open("rb") as file:
            os.fdatasync(file)
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@contextmanager
def capped(folder: Path, reader: psutil.Process, cache_bytes: float) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        start = reader.io_counters().read_bytes
        while not done.wait(0.01):
            if (now := reader.io_counters().read_bytes) - start >= cache_bytes:
                evict(folder)
                start = now

    evict(folder)
    (watcher := threading.Thread(target=watch)).start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


class Cost(NamedTuple):
    """Of one article. The CPU time includes the server's, and `reads` are all that the machine's disks served."""

    seconds: float
    cpu_seconds: float
    reads: float
    disk_bytes: float


def build(kb: str, folder: Path, reader: psutil.Process) -> tuple[Cost, bytes]:
    def clocks() -> Cost:
        cpu, io = sum(sum(each.cpu_times()[:2]) for each in {reader, psutil.Process()}), reader.io_counters()
        return Cost(time.perf_counter(), cpu, psutil.disk_io_counters().read_count, io.read_bytes)

    before = clocks()
    with patch("wita_builder.align.pairs.Parser", load_once), patch("wita_builder.build.BATCH_LEADS", BATCH_LEADS):
        manifest = build_corpus([folder / "pages.xml.bz2"], kb, folder / "corpus")
    cost = Cost(*((end - start) / ARTICLES for start, end in zip(before, clocks(), strict=True)))
    assert manifest["counts"]["pairs"] > 0.9 * ARTICLES
    return cost, (folder / "corpus/train.jsonl").read_bytes()


def measure(kind: str, folder: Path, count: int, cache_bytes: float) -> None:
    with ExitStack() as stack:
        kb, files, reader = str(folder / "store/kb.sqlite"), folder / "store", psutil.Process()
        if kind == "opensearch":
            kb, files = stack.enter_context(opensearch.running(data=folder)), folder / "data/nodes/0/indices"
            [reader] = psutil.Process().children()
        with closing(open_store(kb)) as store:
            if not store.find_info():
                write_entities(dump := folder / "entities.json.gz", count)
                index_wikidata([dump], kb, execution=Execution(work_dir=folder))
        size = sum(path.stat().st_size for path in files_in(files) if "translog" not in path.parts)
        subjects = random.Random(0).sample(range(0, count, ONE_ARTICLE_IN), ARTICLES)
        write_wikipedia(folder / "pages.xml.bz2", [page_of(each, count) for each in subjects])
        build(kb, folder, reader)  # for spaCy's model and the server's compiler
        with capped(files, reader, cache_bytes):
            cold, corpus = build(kb, folder, reader)
        for path in files_in(files):
            with suppress(FileNotFoundError):
                path.read_bytes()
        warm, warm_corpus = build(kb, folder, reader)
    assert corpus == warm_corpus
    times = " | ".join(f"{each.seconds * 1e3:.1f} ms" for each in (warm, cold))
    cpu, waiting = (each * WIKIPEDIA_ARTICLES / 3600 for each in (warm.cpu_seconds, cold.reads * READ_SECONDS))
    disk = f"{cold.reads:.0f}, {cold.disk_bytes / 1e6:.1f} MB"
    cells = f"{kind}, {count:,} | {size / 1e6:.0f} MB | {warm.cpu_seconds * 1e3:.1f} ms | {times} | {disk}"
    print(f"| {cells} | {cpu:.0f} h + {waiting:.0f} h |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--stores", nargs="+", choices=ENTITIES, default=ENTITIES)
    parser.add_argument("--entities", type=int, metavar="N", help=f"default: {ENTITIES}")
    parser.add_argument("--cache-mb", type=float, default=16, help="default: %(default)s")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the stores here, and use them again")
    args = parser.parse_args()
    print("| Store, entities | Size | An article: CPU | Cached | Capped | Reads | Wikipedia: CPU + waiting |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as scratch:  # /tmp may be in memory
        os.chmod(scratch, 0o755)  # for the server's user
        for kind in args.stores:
            count = args.entities or ENTITIES[kind]
            (folder := Path(args.keep or scratch, f"{kind}-{count}")).mkdir(parents=True, exist_ok=True)
            measure(kind, folder, count, args.cache_mb * 1e6)


if __name__ == "__main__":
    run(main)
