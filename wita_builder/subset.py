"""`wita index --for`: the part of Wikidata that the first sentences of some Wikipedia dumps can use.

A first reading keeps the entities that a title may stand for. The aligner's own look-ups, tried on those, then name the
rest, which a second reading fetches. So the whole is never on disk.
"""

import zlib
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import msgspec

from dsg.errors import DSGError
from wita_builder.align.facts import ClaimCache, resolve_titles
from wita_builder.names import name_key
from wita_builder.pipeline.batching import batched
from wita_builder.pipeline.dump_file import Inputs
from wita_builder.pipeline.runner import Runner
from wita_builder.store.base import Claim, Entity, RowShard, decode_claims
from wita_builder.store.embedded import EmbeddedStore
from wita_builder.wikidata.dump import entity_lines
from wita_builder.wikipedia.leads import MAX_REDIRECT_HOPS, Leads

# The titles travel to the workers with every batch.
MAX_TITLES = 2_000_000
_BATCH_TITLES = 5000

Work = Callable[[bytes], RowShard]
# Reads the Wikidata dumps: from a stage's name, its work and a checksum of that, to its shards and their counts
Read = Callable[[str, Work, int], tuple[Iterable[RowShard], Counter[str]]]


class _Sieve:
    """A set of strings in four bytes each. It lets a few others through, which costs only room."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._sums = array("I", sorted({zlib.crc32(key.encode()) for key in keys}))
        self.checksum = zlib.crc32(self._sums)

    def __contains__(self, key: str) -> bool:
        place = bisect_left(self._sums, wanted := zlib.crc32(key.encode()))
        return place < len(self._sums) and self._sums[place] == wanted


class _Id(msgspec.Struct, gc=False):
    id: str


def _by_name(batch: bytes, work: Work, sieve: _Sieve) -> RowShard:
    shard = work(batch)
    return RowShard([row for row in shard.rows if row[1] in sieve or (row[2] and row[2] in sieve)], shard.counts)


def _by_id(batch: bytes, work: Work, sieve: _Sieve) -> RowShard:
    decode, lines = msgspec.json.Decoder(_Id).decode, []
    for line in entity_lines(batch):
        try:
            if decode(line).id in sieve:
                lines.append(line)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            continue  # The first reading has counted it.
    return work(b"\n".join(lines))


class _Recorder(EmbeddedStore):
    """Notes the entities that look-ups touch, and those whose claims they read."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.touched, self.heads = set[str](), set[str]()

    def entities(self, ids: Collection[str]) -> dict[str, Entity]:
        self.touched.update(ids)
        return super().entities(ids)

    def claims(self, heads: Collection[str]) -> dict[str, list[Claim]]:
        self.heads.update(heads)
        return super().claims(heads)

    def ids_by(
        self, key: Literal["title", "name", "tail"], values: Collection[str], limit: int
    ) -> dict[str, list[str]]:
        found = super().ids_by(key, values, limit)
        self.touched.update(*found.values())  # Namesakes stay, since they are why a title finds no item.
        return found


def titles_in(pages: Inputs, language: str, runner: Runner) -> set[str]:
    """The articles' titles and links, with each step of their redirects: a build with --limit may stop at any."""
    leads = Leads(pages, language, for_entdesc=False)
    leads.extract(runner)
    titles: set[str] = set()
    for shard in leads.shards:
        titles.update(lead.title for lead in shard.leads)
        titles.update(link.target for lead in shard.leads for link in lead.links)
        if len(titles) > MAX_TITLES:
            raise DSGError(f"--for takes at most {MAX_TITLES:,} titles and links. Give fewer dumps, or leave it out.")
    for _ in range(MAX_REDIRECT_HOPS):
        titles |= {target for shard in leads.shards for title, target in shard.redirects if title in titles}
    return titles


def refuse_other_uses(made_for: list[dict[str, Any]], pages: Inputs, is_entdesc: bool) -> None:
    """A build that needs more than the subset holds would lose triples without a sign."""
    if is_entdesc:
        raise DSGError("--task entdesc follows paths through all of Wikidata. Run `wita index` without --for.")
    for file in pages.descriptions:  # With --limit, a large file has no checksum.
        if not any(file["bytes"] == each["bytes"] and file["sha256"] in (None, each["sha256"]) for each in made_for):
            raise DSGError(
                f"The knowledge base holds only what {', '.join(each['name'] for each in made_for)} can use, and "
                f"{file['name']} has other content. Name it too after `wita index --for`, or leave --for out."
            )


class Subset:
    """Iterating gives the rows that `titles` need, without the claims of an entity that is only pointed at."""

    def __init__(self, titles: set[str], read: Read, work: Work, scratch: Path) -> None:
        sieve = _Sieve(chain(titles, filter(None, map(name_key, titles))))
        candidates, self.counts = read("entities by name", partial(_by_name, work=work, sieve=sieve), sieve.checksum)
        self._stages: list[Iterable[RowShard]] = []
        fetched: set[str] = set()
        # One round is enough, unless a later version of an entity changes what a title stands for.
        while missing := self._try(titles, chain(candidates, *self._stages), scratch) - fetched:
            sieve, stage = _Sieve(missing), f"entities by id, round {len(self._stages) + 1}"
            self._stages.append(read(stage, partial(_by_id, work=work, sieve=sieve), sieve.checksum)[0])
            fetched |= missing
        claims = {row[0]: len(decode_claims(row[4])) for shard in self for row in shard.rows}
        for unit, kept in {"entities": len(claims), "claims": sum(claims.values())}.items():
            self.counts[f"{unit}.not_needed"] = self.counts[f"kept_{unit}"] - kept
            self.counts[f"kept_{unit}"] = kept

    def _try(self, titles: set[str], shards: Iterable[RowShard], scratch: Path) -> set[str]:
        with closing(_Recorder(scratch / "trial.sqlite")) as store:
            store.load(shards, {})
            facts = ClaimCache(store)
            for some in batched(titles, _BATCH_TITLES):
                facts.load(resolve_titles(store, some).values())
        store.path.unlink()
        self._touched, self._heads = store.touched, store.heads
        return store.touched

    def __iter__(self) -> Iterator[RowShard]:
        rows = (row for shard in chain(*self._stages) for row in shard.rows if row[0] in self._touched)
        for some in batched(rows, _BATCH_TITLES):
            yield RowShard([row if row[0] in self._heads else (*row[:4], b"[]", "[]") for row in some], {})
