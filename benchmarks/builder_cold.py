"""`wita build` on a store that is many times larger than the disk cache that it may use. Linux only.

    python benchmarks/builder_cold.py [--stores sqlite opensearch] [--entities N] [--cache-mb 16] [--keep DIR]

Whenever the reader has taken `--cache-mb` from the disk, the store's files are evicted from the system's cache. The same
articles are then matched with the whole store cached. Neither run counts start-up.

As in Wikidata, 6% of the generated entities have an article. Those have 20 claims and the others 6. An article has 4 links.
Links and tails are drawn evenly, so that caches help little: real ones favour a few popular entities, which have more claims.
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
from pathlib import Path

import psutil
from command import run
from isal import igzip

from wita_builder.align.pairs import Aligner
from wita_builder.build import BATCH_LEADS
from wita_builder.index import index_wikidata
from wita_builder.invented.dumps import entity
from wita_builder.pipeline.batching import batched
from wita_builder.settings import PairSettings
from wita_builder.spacy_model import MODEL
from wita_builder.store import open_store
from wita_builder.wikipedia.lead import Lead
from wita_builder.wikipedia.marks import Link

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
import opensearch

ENTITIES = {"sqlite": 1_000_000, "opensearch": 250_000}
ONE_ARTICLE_IN, ARTICLES, WIKIPEDIA_ARTICLES = 17, 2 * BATCH_LEADS, 7_189_653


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


def lead_of(number: int, count: int) -> Lead:
    names = [name(each) for each in [number, *links_of(number, count)]]
    text = "{} is a small village in {}, {}, which settlers from {} and {} founded in 1900.".format(*names)
    links = [Link(text.index(each), text.index(each) + len(each), each) for each in names[1:]]
    return Lead(title=names[0], text=text, links=links, bold=[(0, len(names[0]))], page_id=number, revision_id=number)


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


def match(kb: str, leads: list[Lead], reader: psutil.Process) -> tuple[float, float, float, list[bytes]]:
    """For each article, the seconds, the CPU seconds with the server's, and the bytes from the disk. Then the pairs."""

    def clocks() -> tuple[float, float, float]:
        cpu = sum(sum(each.cpu_times()[:2]) for each in {reader, psutil.Process()})
        return time.perf_counter(), cpu, reader.io_counters().read_bytes

    with closing(open_store(kb)) as store:
        align = Aligner(store, "en", PairSettings(MODEL))
        before = clocks()
        pairs = [pair.line for batch in batched(leads, BATCH_LEADS) for pair in align(batch).pairs]
        wall, cpu, read = ((end - start) / len(leads) for start, end in zip(before, clocks(), strict=True))
    return wall, cpu, read, pairs


def measure(kind: str, folder: Path, count: int, cache_bytes: float) -> None:
    with ExitStack() as stack:
        kb, files, reader = str(folder / "store/kb.sqlite"), folder / "store", psutil.Process()
        if kind == "opensearch":
            kb, files = stack.enter_context(opensearch.running(data=folder)), folder / "data/nodes/0/indices"
            [reader] = psutil.Process().children()
        with closing(open_store(kb)) as store:
            if not store.find_info():
                write_entities(dump := folder / "entities.json.gz", count)
                index_wikidata([dump], kb)
        size = sum(path.stat().st_size for path in files_in(files) if "translog" not in path.parts)
        leads = [lead_of(each, count) for each in random.Random(0).sample(range(0, count, ONE_ARTICLE_IN), ARTICLES)]
        match(kb, leads[:BATCH_LEADS], reader)  # for the server's compiler
        with capped(files, reader, cache_bytes):
            wall, cpu, read, pairs = match(kb, leads, reader)
        for path in files_in(files):
            path.read_bytes()
        warm_wall, warm_cpu, _, warm_pairs = match(kb, leads, reader)
    assert pairs == warm_pairs and len(pairs) > 0.9 * ARTICLES
    print(
        f"| {kind}, {count:,} | {size / 1e6:.0f} MB | {warm_wall * 1e3:.1f} ms ({warm_cpu * 1e3:.1f}) | "
        f"{wall * 1e3:.1f} ms ({cpu * 1e3:.1f}) | {read / 1e3:.0f} KB | {wall * WIKIPEDIA_ARTICLES / 3600:.0f} h |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--stores", nargs="+", choices=ENTITIES, default=ENTITIES)
    parser.add_argument("--entities", type=int, metavar="N", help=f"default: {ENTITIES}")
    parser.add_argument("--cache-mb", type=float, default=16, help="default: %(default)s")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the stores here, and use them again")
    args = parser.parse_args()
    print("| Store, entities | Size | An article, cached (CPU) | Capped (CPU) | From disk | Wikipedia, one worker |")
    print("|---" * 6 + "|")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as scratch:  # /tmp may be in memory
        os.chmod(scratch, 0o755)  # for the server's user
        for kind in args.stores:
            count = args.entities or ENTITIES[kind]
            (folder := Path(args.keep or scratch, f"{kind}-{count}")).mkdir(parents=True, exist_ok=True)
            measure(kind, folder, count, args.cache_mb * 1e6)


if __name__ == "__main__":
    run(main)
