"""The stage that turns Wikipedia dumps into shards of leads and redirects."""

import hashlib
import logging
import sqlite3
from array import array
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any

import msgspec

from wita_builder.pipeline.dump_file import Inputs
from wita_builder.pipeline.runner import Runner
from wita_builder.wikipedia import dump
from wita_builder.wikipedia.lead import Lead, read_lead
from wita_builder.wikipedia.marks import Link
from wita_builder.wikipedia.wikitext import link_targets

logger = logging.getLogger(__name__)

MAX_REDIRECT_HOPS = 5


class LeadShard(msgspec.Struct):
    """What a batch of pages gave. A row of `graph` packs the keys of an article's title and of its links."""

    leads: list[Lead] = []
    redirects: list[tuple[str, str]] = []
    graph: list[bytes] = []
    counts: dict[str, int] = {}


def title_key(title: str) -> int:
    """64 bits that stand for a title, so that the link graph holds no strings."""
    return int.from_bytes(hashlib.blake2b(title.encode(), digest_size=8).digest(), "little")


def read_batch(batch: dump.PageBatch, for_entdesc: bool) -> LeadShard:
    """A worker's part of the stage."""
    shard, counts = LeadShard(), Counter[str]()
    for page in batch.pages(whole=for_entdesc):
        counts["pages"] += 1
        if isinstance(page, str):
            counts[f"pages.{page}"] += 1
        elif page.namespace != 0:
            counts["pages.other_namespace"] += 1
        elif page.redirect is not None:
            counts["pages.redirect"] += 1
            if target := batch.site.article_title(page.redirect):
                shard.redirects.append((page.title, target))
        else:
            try:
                lead = read_lead(page, batch.site, whole_paragraph=for_entdesc)
            except Exception:
                logger.exception("The page %r could not be read and is left out.", page.title)
                lead = "error"
            if isinstance(lead, str):
                counts[f"pages.{lead}"] += 1
            else:
                counts["leads"] += 1
                shard.leads.append(lead)
            if for_entdesc:
                titles = [page.title, *link_targets(page.text, batch.site)]
                shard.graph.append(array("Q", map(title_key, titles)).tobytes())
    shard.counts = dict(counts)
    return shard


class Leads:
    """The leads of some dumps. Iterating gives them in dump order, with links that have followed redirects."""

    def __init__(self, inputs: Inputs, language: str | None, for_entdesc: bool) -> None:
        self.inputs = inputs
        self._dumps = [dump.WikipediaDump(file, language) for file in self.inputs.files]
        self.site = self._dumps[0].site
        self._limit, self._for_entdesc = inputs.limit, for_entdesc
        self.counts = Counter[str]()

    def fingerprint(self) -> dict[str, Any]:
        """All that the shards depend on."""
        settings = [self.site.language, self._limit, self._for_entdesc, dump.BATCH_BYTES]
        return {"inputs": self.inputs.fingerprint(), "settings": settings}

    def extract(self, runner: Runner) -> None:
        """Run the stage, or what is left of it."""
        self.shards = runner.shards("leads", LeadShard, self.fingerprint())
        work = partial(read_batch, for_entdesc=self._for_entdesc)
        self.counts = runner.read_dumps("Reading pages", self.shards, work, self._batches(), self.inputs)
        self._redirects = runner.folder / "redirects.sqlite"
        self._redirects.unlink(missing_ok=True)
        with closing(sqlite3.connect(self._redirects)) as database, database:
            database.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; CREATE TABLE r(title, target)")
            for shard in self.shards:
                database.executemany("INSERT INTO r VALUES (?, ?)", shard.redirects)
            database.execute("CREATE INDEX by_title ON r(title, target)")

    def _batches(self) -> Iterator[dump.PageBatch]:
        left = self._limit
        for each in self._dumps:
            for batch in each.batches(in_blocks=left is None):
                if left is not None:
                    batch, articles = each.first_articles(batch, left)
                    left -= articles
                yield batch
                if left == 0:
                    return

    def __iter__(self) -> Iterator[Lead]:
        with closing(sqlite3.connect(self._redirects)) as database:
            database.execute("BEGIN")  # one lock for all the look-ups

            def follow(title: str) -> str:
                for _ in range(MAX_REDIRECT_HOPS):
                    if not (row := database.execute("SELECT target FROM r WHERE title = ?", (title,)).fetchone()):
                        break
                    title = row[0]
                return title

            for shard in self.shards:
                for lead in shard.leads:
                    lead.links = [Link(link.start, link.end, follow(link.target)) for link in lead.links]
                    yield lead
