"""A knowledge base on an Elasticsearch or OpenSearch server.

NAME-entities has a document for each entity, and NAME-triples one for each head and tail, with the id `head|tail`.
NAME-info has one that describes them. The three names are aliases, which `indexes.py` moves when a load is whole.
"""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from wita_builder.pipeline.batching import batched
from wita_builder.store.base import (
    Claim,
    Entity,
    Layout,
    Row,
    RowShard,
    Store,
    claims_by_tail,
    decode_claims,
    decode_entity,
)
from wita_builder.store.connection import Connection, Json, in_parts
from wita_builder.store.indexes import PARTS, NewIndexes, suffix_of

REQUEST_SIZE = 1000
PAGE_SIZE = 1000
# A search costs every shard ten times what fetching a document costs one, so titles and names share theirs.
VALUES_A_SEARCH = 50


class _Search(NamedTuple):
    """For the documents that have one of `values`, in order of value and id, `after` the last of the page before."""

    values: list[str]
    after: list[str] | None = None

    def page(self, key: str) -> Json:
        query = {"query": {"terms": {key: self.values}}, "size": PAGE_SIZE, "sort": [key, "id"]}
        after = {"search_after": self.after} if self.after else {}
        return query | after | {"_source": False, "track_total_hits": False}


class ServerStore(Store):
    """The path of the URL names the knowledge base, so one server can hold several."""

    def __init__(self, url: str, layout: Layout) -> None:
        self._server, self._layout = Connection(url), layout
        self._aliases = {part: f"{self._server.name}-{part}" for part in PARTS}
        self.location = f"{self._server.url}/{self._server.name}"
        self.find_info()  # A wrong address, certificate or key shows here.

    def _state(self, index: str) -> tuple[Json, str]:
        """The one document of an info index or its alias, and the index that has it."""
        reply = self._server.call("GET", f"{index}/_doc/state", may_be_missing=True) or {}
        return reply.get("_source", {}), reply.get("_index", "")

    def _save_state(self, **state: Any) -> None:
        self._server.call("PUT", f"{self._index['info']}/_doc/state", state)

    def find_info(self) -> dict[str, Any] | None:
        state, index = self._state(self._aliases["info"])
        # Look-ups go to the indexes that this describes, so that no build mixes two knowledge bases.
        self._index = {part: alias + suffix_of(index, self._aliases["info"]) for part, alias in self._aliases.items()}
        return state["info"] if state.get("finished") else None

    def work_path(self) -> Path:
        return Path(f"wita-{hashlib.sha256(self.location.encode()).hexdigest()[:8]}")

    def load(self, shards: Iterable[RowShard], info: dict[str, Any]) -> None:
        new = NewIndexes(self._server, self._aliases, info, self._layout)
        self._index = new.names
        done = self._state(new.names["info"])[0].get("shards", 0)
        for number, shard in enumerate(shards, 1):
            if number > done:
                self._load_rows(list({row[0]: row for row in shard.rows}.values()))
                self._save_state(shards=number)
                done = number
        self._refresh("entities")
        self._refresh("triples")
        self._save_state(info=info, shards=done, finished=True)
        new.switch()

    def _refresh(self, part: str) -> None:
        self._server.call("POST", f"{self._index[part]}/_refresh")

    def _load_rows(self, rows: list[Row]) -> None:
        entities = {
            key: {"id": key, "name": name, "title": title, "entity": entity.decode(), "claims": claims.decode()}
            for key, name, title, entity, claims, _ in rows
        }
        if replaced := [result["_id"] for result in self._put("entities", entities) if result["result"] == "updated"]:
            self._refresh("triples")
            for heads in batched(replaced, REQUEST_SIZE):
                in_parts(heads, self._delete_triples)
        triples = {
            f"{row[0]}|{tail}": {"id": row[0], "tail": tail, "claims": msgspec.json.encode(claims).decode()}
            for row in rows
            for tail, claims in claims_by_tail(decode_claims(row[4])).items()
        }
        self._put("triples", triples)

    def _delete_triples(self, heads: Sequence[str]) -> list[Json]:
        query = {"query": {"terms": {"id": heads}}}
        return [self._server.call("POST", f"{self._index['triples']}/_delete_by_query", query)]

    def _put(self, part: str, documents: dict[str, Any]) -> list[Json]:
        def body(keys: list[str]) -> list[Json]:
            return [
                line for key in keys for line in ({"index": {"_index": self._index[part], "_id": key}}, documents[key])
            ]

        requests = batched(documents, REQUEST_SIZE)
        return [item["index"] for keys in requests for item in self._server.many("_bulk", keys, body, "items")]

    def _get(self, part: str, keys: Iterable[str], field: str) -> dict[str, Any]:
        def body(some: list[str]) -> Json:
            return {"docs": [{"_index": self._index[part], "_id": key, "_source": [field]} for key in some]}

        found = [doc for some in batched(keys, REQUEST_SIZE) for doc in self._server.many("_mget", some, body, "docs")]
        return {doc["_id"]: doc["_source"][field] for doc in found if doc["found"]}

    def entities(self, ids: Collection[str]) -> dict[str, Entity]:
        return {key: decode_entity(data) for key, data in self._get("entities", ids, "entity").items()}

    def claims(self, heads: Collection[str]) -> dict[str, list[Claim]]:
        return {key: decode_claims(data) for key, data in self._get("entities", heads, "claims").items()}

    def claims_between(self, pairs: Collection[tuple[str, str]]) -> dict[tuple[str, str], list[Claim]]:
        keys = {f"{head}|{tail}": (head, tail) for head, tail in pairs}
        if self._holds_only_properties:
            found = self._get("triples", keys, "properties")
            return {keys[key]: [Claim(prop, keys[key][1]) for prop in own] for key, own in found.items()}
        return {keys[key]: decode_claims(data) for key, data in self._get("triples", keys, "claims").items()}

    @cached_property
    def _holds_only_properties(self) -> bool:
        return self.info()["format_version"] == 1

    def ids_by(
        self, key: Literal["title", "name", "tail"], values: Collection[str], limit: int
    ) -> dict[str, list[str]]:
        header = {"index": self._index["triples" if key == "tail" else "entities"]}
        found: dict[str, list[str]] = {value: [] for value in values}

        def body(some: list[_Search]) -> list[Json]:
            return [line for search in some for line in (header, search.page(key))]

        # A hub is the tail of millions, which each page of a shared search would go through again.
        searches = [_Search(some) for some in batched(found, 1 if key == "tail" else VALUES_A_SEARCH)]
        while searches:
            requests, searches = batched(searches, REQUEST_SIZE), []
            for some in requests:
                for search, reply in zip(some, self._server.many("_msearch", some, body, "responses"), strict=True):
                    page = [hit["sort"] for hit in reply["hits"]["hits"]]
                    for value, item in page:
                        found[value].append(item)
                    rest = [value for value in search.values if len(found[value]) < limit]
                    if len(page) == PAGE_SIZE and rest:
                        searches.append(_Search(rest, page[-1]))
        return {value: ids[:limit] for value, ids in found.items() if ids}

    def close(self) -> None:
        self._server.close()
