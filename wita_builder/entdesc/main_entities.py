"""Picks ENT-DESC's main entities by the rank of their pages and by their types."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wita_builder.align.facts import resolve_titles
from wita_builder.entdesc.pagerank import LinkGraph
from wita_builder.pipeline.batching import batched
from wita_builder.settings import EntDescSettings
from wita_builder.store import Store
from wita_builder.store.base import claims_by_tail
from wita_builder.wikidata.housekeeping import INSTANCE_OF, index_reason
from wita_builder.wikipedia.lead import Lead
from wita_builder.wikipedia.leads import Leads, title_key

logger = logging.getLogger(__name__)

_BATCH_PAGES = 1000


class MainEntity(NamedTuple):
    """An article that is to be described, with its item."""

    lead: Lead
    item: str
    pagerank: float


def main_entities(
    leads: Leads, store: Store, settings: EntDescSettings, scratch: Path, counts: Counter[str]
) -> tuple[Iterator[MainEntity], int]:
    """The main entities in dump order, and their number. The other leads are counted in `counts`."""
    logger.info("Ranking pages.")
    ranks = _top_ranks(leads, settings.top_pages, scratch)
    counts["pages.low_rank"] = leads.counts["leads"] - len(ranks)
    typed: dict[int, tuple[str, set[str]]] = {}
    for batch in batched(((number, lead) for number, lead in enumerate(leads) if number in ranks), _BATCH_PAGES):
        items = resolve_titles(store, {lead.title for _, lead in batch})
        claims = store.claims(set(items.values()))
        for number, lead in batch:
            tails = claims_by_tail(claims[items[lead.title]]) if lead.title in items else None
            if reason := "no_item" if tails is None else index_reason(tails):
                counts[f"pages.{reason}"] += 1
            elif tails is not None:
                item = items[lead.title]
                typed[number] = item, {claim.value for claim in claims[item] if claim.property == INSTANCE_OF}
    counts["anchored_pages"] = len(typed)
    frequency = Counter(kind for _, kinds in typed.values() for kind in kinds)
    wanted = set(settings.types or sorted(frequency, key=lambda kind: (-frequency[kind], kind))[: settings.top_types])
    chosen = {number: item for number, (item, kinds) in typed.items() if kinds & wanted}
    counts["pages.other_type"] = len(typed) - len(chosen)
    picked = (MainEntity(lead, chosen[number], ranks[number]) for number, lead in enumerate(leads) if number in chosen)
    return picked, len(chosen)


def _top_ranks(leads: Leads, count: int, scratch: Path) -> dict[int, float]:
    """The ranks of the best `count` leads, by their position among all leads. Ties go to the earlier page."""
    graph = LinkGraph(leads.shards, scratch / "links.bin")
    keys = np.fromiter((title_key(lead.title) for shard in leads.shards for lead in shard.leads), np.uint64)
    # Rounded, so that the order of floating-point sums decides no tie.
    ranks = graph.pagerank()[graph.pages.find(keys)].astype(np.float32)
    return {int(number): float(f"{ranks[number]:.6g}") for number in np.argsort(-ranks, kind="stable")[:count]}
