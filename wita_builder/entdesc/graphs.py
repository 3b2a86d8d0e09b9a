"""Collects a main entity's neighbours, and the paths of one and two hops between it and each topic entity."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from wita_builder.align.facts import resolve_titles
from wita_builder.dates import Date
from wita_builder.entdesc.main_entities import MainEntity
from wita_builder.records import Fact, Node, Pair, PairShard, make_pair
from wita_builder.settings import EntDescSettings
from wita_builder.store import Store
from wita_builder.store.base import OUTRANKED, Claim, Entity, claims_by_tail
from wita_builder.wikidata.validity import best_first, holds_if_stated, relation_name, with_implied_end

# Two-hop paths kept for each topic. Two countries share hundreds of neighbours.
PATHS_PER_TOPIC = 3
# An entity that more than this many point at is not searched backwards.
MAX_INCOMING = 1000


class _Edge(NamedTuple):
    head: str
    claim: Claim


_Path = list[_Edge]


def _of_best_rank(claims: Sequence[Claim]) -> list[Claim]:
    """What Wikidata calls truthy. Of an amount that was measured again and again, only the latest counts."""
    kept: dict[str, list[Claim]] = {claim.property: [] for claim in claims}
    for claim in best_first(claims):
        better = kept[claim.property]
        is_older = claim.kind == "quantity" and claim.point and any(each.point for each in better)
        if claim.rank != OUTRANKED and not is_older:
            better.append(claim)
    return list(chain.from_iterable(kept.values()))


class GraphCollector:
    """A worker's part of `wita build --task entdesc`."""

    def __init__(self, store: Store, language: str, settings: EntDescSettings) -> None:
        self._store, self._language, self._limit = store, language, settings.hub_limit
        self._counts = Counter[str]()

    def __call__(self, batch: Sequence[MainEntity]) -> PairShard:
        self._counts = Counter[str]()
        items = resolve_titles(self._store, {link.target for main in batch for link in main.lead.links})
        pairs = [pair for main in batch if (pair := self._describe(main, items))]
        self._counts.update({"aligned_pages": len(pairs), "pages.no_triple": len(batch) - len(pairs)})
        return PairShard(pairs, dict(self._counts))

    def _describe(self, main: MainEntity, items: dict[str, str]) -> Pair | None:
        linked = {(link.start, link.end): items[link.target] for link in main.lead.links if link.target in items}
        topics = [item for item in dict.fromkeys(linked.values()) if item != main.item]
        claims = self._store.claims([main.item, *topics])
        neighbours = [[_Edge(main.item, claim)] for claim in _of_best_rank(claims[main.item])]
        direct, indirect = self._paths(main.item, topics, claims)
        edges = list(chain.from_iterable(chain(neighbours, direct, *indirect)))
        ids = {key for head, claim in edges for key in (head, claim.property, claim.unit or _item_of(claim))}
        entities = self._store.entities(ids - {""} | {main.item})

        def present_first(paths: list[_Path]) -> list[_Path]:
            ended = ([_with_implied_end(edge, entities) for edge in path] for path in paths)
            return sorted(ended, key=lambda path: any(edge.claim.end for edge in path))

        def first_labelled(paths: Iterable[_Path], limit: int | None) -> Iterator[Fact]:
            spelled = [[self._fact(edge, entities) for edge in path] for path in paths]
            whole = [path for path in spelled if all(path)]
            self._counts["triples.unlabelled"] += sum(map(len, spelled)) - sum(map(len, whole))
            self._counts["triples.hub_limit"] += sum(map(len, whole[limit:])) if limit else 0
            return filter(None, chain.from_iterable(whole[:limit]))

        # A paragraph that links to a former country speaks of it, so that claim counts even if it is outranked.
        stated = [path for path in present_first(direct) if holds_if_stated(path[0].claim)]
        found = [*first_labelled(stated, None), *first_labelled(_by_turns(present_first(neighbours)), self._limit)]
        found += [fact for paths in indirect for fact in first_labelled(present_first(paths), PATHS_PER_TOPIC)]
        facts = list(dict.fromkeys(found))
        passed_over = len(claims[main.item]) - len(neighbours)
        self._counts["triples"] += len(edges) + passed_over
        self._counts["triples.outranked"] += passed_over + len(direct) - len(stated)
        self._counts["triples.duplicate"] += len(found) - len(facts)
        nodes = {node.id: node for fact in facts for node in (fact.head, fact.tail)}
        mentions = {span: nodes[item] for span, item in linked.items() if item in nodes}
        links = len(main.lead.links)
        self._counts.update(
            {
                "mentions": links,
                "mentions.no_item": links - len(linked),
                "mentions.no_path": len(linked) - len(mentions),
            }
        )
        if not facts:
            return None
        reached = [nodes[topic] for topic in topics if topic in nodes]
        recall = len(reached) / len(topics) if topics else 0.0
        return make_pair(main.lead, entities[main.item], facts, mentions, recall, reached, pagerank=main.pagerank)

    def _paths(
        self, main: str, topics: list[str], claims: dict[str, list[Claim]]
    ) -> tuple[list[_Path], list[list[_Path]]]:
        """The one-hop paths, and for each topic its two-hop paths, with edges in either direction."""
        ends = [main, *topics]
        out = {end: claims_by_tail(claims[end]) for end in ends}
        sources = self._store.ids_by("tail", ends, MAX_INCOMING + 1)
        # Who points at a hub is found from the other end instead. Two hubs have no such path.
        sources = {end: heads for end, heads in sources.items() if len(heads) <= MAX_INCOMING}
        middles = {
            topic: [
                middle
                for middle in dict.fromkeys([*out[main], *out[topic], *sources.get(topic, sources.get(main, []))])
                if middle not in (main, topic)
            ]
            for topic in topics
        }
        wanted = {(middle, end) for topic in topics for middle in middles[topic] for end in (main, topic)}
        into = self._store.claims_between(wanted)

        def joins(end: str, middle: str) -> list[_Edge]:
            ways = (end, out[end].get(middle)), (middle, into.get((middle, end)))
            return [_Edge(head, claim) for head, own in ways if own for claim in _of_best_rank(own)[:1]]

        direct = [
            [_Edge(head, claim)]
            for topic in topics
            for head, tail in ((main, topic), (topic, main))
            for claim in best_first(out[head].get(tail, ()))
        ]
        indirect = [
            [[one, two] for middle in middles[topic] for one in joins(main, middle) for two in joins(topic, middle)]
            for topic in topics
        ]
        return direct, indirect

    def _fact(self, edge: _Edge, entities: dict[str, Entity]) -> Fact | None:
        head, relation, claim = entities.get(edge.head), entities.get(edge.claim.property), edge.claim
        label = claim.value
        if claim.kind == "time":
            date = Date.from_wikidata(claim.value, claim.precision)
            label = date.spell(self._language) if date else ""
        elif claim.kind == "quantity":
            label = claim.value.lstrip("+")
        if named := claim.unit or _item_of(claim):
            name = entities[named].label if named in entities else ""
            label = name and (f"{label} {name}" if claim.unit else name)
        if not (head and relation and label):
            return None
        name = relation_name(relation.label, claim, self._language)
        return Fact(Node(head.label, head.id), Node(name, relation.id), Node(label, _item_of(claim)))


def _with_implied_end(edge: _Edge, entities: dict[str, Entity]) -> _Edge:
    head, tail = entities.get(edge.head), entities.get(_item_of(edge.claim))
    return edge._replace(claim=with_implied_end(edge.claim, head, tail)) if head else edge


def _item_of(claim: Claim) -> str:
    return claim.value if claim.kind == "item" else ""


def _by_turns(neighbours: list[_Path]) -> Iterator[_Path]:
    """Each relation's first value before any relation's second, so that a cap keeps the variety."""
    groups: dict[str, list[_Path]] = {}
    for path in neighbours:
        groups.setdefault(path[0].claim.property, []).append(path)
    return filter(None, chain.from_iterable(zip_longest(*groups.values())))
