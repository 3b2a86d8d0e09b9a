"""Fetches what a batch of sentences needs from the store, and keeps it for the next batches."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from wita_builder.names import name_key
from wita_builder.store.base import Claim, Entity, Store, claims_by_tail
from wita_builder.wikidata.validity import with_implied_end

# Entities and names held before the cache is emptied: about 200 MB.
_CACHE_SIZE = 600_000
# "A drama directed by..." gives the genre "drama film".
GENRE, _GENRE_NOUNS = "P136", (" film", " music", " television series", " television", " fiction", " video game")


@dataclass
class Head:
    """An entity with its claims, arranged for look-up by a tail's id or by the key of one of a tail's names."""

    entity: Entity
    claims: dict[str, list[Claim]]
    names: dict[str, list[tuple[str, str]]]  # key to (tail, name as spelled)
    literals: list[Claim]


def resolve_titles(store: Store, titles: Collection[str]) -> dict[str, str]:
    """The item of each title: by sitelink, or else the only entity of that label, if that has no article of its own."""
    items = {title: ids[0] for title, ids in store.ids_by("title", titles, limit=10).items()}
    keys = {title: name_key(title) for title in titles if title not in items and not title.endswith(")")}
    named = store.ids_by("name", set(keys.values()) - {""}, limit=2)
    unique = {title: named[key][0] for title, key in keys.items() if len(named.get(key, ())) == 1}
    entities = store.entities(set(unique.values()))
    for title, item in unique.items():
        entity = entities[item]
        if item[0] == "Q" and not entity.title and entity.label[1:] == title[1:]:
            items[title] = item
    return items


class ClaimCache:
    """`entities` and `heads` hold at least what the last `load` asked for. A hub is read once, not once a link."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.entities: dict[str, Entity] = {}
        self.heads: dict[str, Head] = {}
        self._keys: dict[str, list[tuple[str, str]]] = {}
        self._size = 0

    def load(self, heads: Iterable[str]) -> None:
        """Fetch heads with their claims, and the names of their properties, tails and units."""
        if self._size > _CACHE_SIZE:
            self.entities, self.heads, self._keys, self._size = {}, {}, {}, 0
        claims = self.store.claims(set(heads) - self.heads.keys())
        wanted = set(claims)
        for each in claims.values():
            wanted.update(claim.property for claim in each)
            wanted.update(claim.value if claim.kind == "item" else claim.unit for claim in each)
        entities = self.store.entities(wanted - self.entities.keys() - {""})
        self.entities |= entities
        self._size += 2 * len(entities)
        for head, each in claims.items():
            self.heads[head] = self._arrange(self.entities[head], each)

    def keys(self, entity: Entity) -> list[tuple[str, str]]:
        """Each name of an entity after its key."""
        if entity.id not in self._keys:
            self._keys[entity.id] = [(key, name) for name in entity.names() if (key := name_key(name))]
        return self._keys[entity.id]

    def _arrange(self, entity: Entity, claims: list[Claim]) -> Head:
        claims = [with_implied_end(claim, entity, self.entities.get(claim.value)) for claim in claims]
        head = Head(entity, claims_by_tail(claims), {}, [claim for claim in claims if claim.kind != "item"])
        for tail, own in head.claims.items():
            is_genre = any(claim.property == GENRE for claim in own)
            for key, name in self.keys(self.entities[tail]) if tail in self.entities else ():
                head.names.setdefault(key, []).append((tail, name))
                if is_genre and (noun := next(filter(key.endswith, _GENRE_NOUNS), None)):
                    head.names.setdefault(key.removesuffix(noun), []).append((tail, name))
        self._size += len(head.names) + len(claims)
        return head
