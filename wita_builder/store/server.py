"""A knowledge base on an Elasticsearch or OpenSearch server.

NAME-entities has a document for each entity, and NAME-triples one for each head and tail, with the id `head|tail`.
NAME-info has one that says how far loading has come.
"""

import hashlib
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec

from wita_builder.pipeline.batching import batched
from wita_builder.store.base import (
    Claim,
    Entity,
    Row,
    RowShard,
    Store,
    claims_by_tail,
    decode_claims,
    decode_entity,
)
from wita_builder.store.connection import Connection, Json

REQUEST_SIZE = 1000
PAGE_SIZE = 1000
_KEYWORD = {"type": "keyword", "ignore_above": 2000}
# Fields that are not named here are stored but not indexed.
_INDEXED = {"entities": ["id", "name", "title"], "triples": ["id", "tail"], "info": []}


class ServerStore(Store):
    """The path of the URL names the knowledge base, so one server can hold several."""

    def __init__(self, url: str) -> None:
        self._server = Connection(url)
        self._index = {part: f"{self._server.name}-{part}" for part in _INDEXED}
        self.location = f"{self._server.url}/{self._server.name}"
        self._state()  # A wrong address, certificate or key shows here.

    def _state(self) -> Json:
        reply = self._server.call("GET", f"{self._index['info']}/_doc/state", may_be_missing=True)
        return reply.get("_source", {}) if reply else {}

    def _save_state(self, **state: Any) -> None:
        self._server.call("PUT", f"{self._index['info']}/_doc/state", state)

    def find_info(self) -> dict[str, Any] | None:
        state = self._state()
        return state["info"] if state.get("finished") else None

    def work_path(self) -> Path:
        return Path(f"wita-{hashlib.sha256(self.location.encode()).hexdigest()[:8]}")

    def load(self, shards: Iterable[RowShard], info: dict[str, Any]) -> None:
        state = self._state()
        if state.get("info") != info:
            self._start_afresh()
            state = {"shards": 0}
        for number, shard in enumerate(shards, 1):
            if number > state["shards"]:
                self._load_rows(list({row[0]: row for row in shard.rows}.values()))
                self._save_state(info=info, shards=number)
        self._refresh("entities")
        self._refresh("triples")
        self._save_state(info=info, shards=0, finished=True)

    def _start_afresh(self) -> None:
        for part in reversed(_INDEXED):  # info goes first, so that a half-deleted store is never taken as finished
            self._server.call("DELETE", self._index[part], may_be_missing=True)
        for part, fields in _INDEXED.items():
            mappings = {"dynamic": False, "properties": dict.fromkeys(fields, _KEYWORD)}
            body = {"settings": {"refresh_interval": "-1"}, "mappings": mappings}
            self._server.call("PUT", self._index[part], body)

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
                query = {"query": {"terms": {"id": heads}}}
                self._server.call("POST", f"{self._index['triples']}/_delete_by_query", query)
        triples = {
            f"{row[0]}|{tail}": {"id": row[0], "tail": tail, "claims": msgspec.json.encode(claims).decode()}
            for row in rows
            for tail, claims in claims_by_tail(decode_claims(row[4])).items()
        }
        self._put("triples", triples)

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

        found = (doc for some in batched(keys, REQUEST_SIZE) for doc in self._server.many("_mget", some, body, "docs"))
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

        def search(value: str) -> Json:
            ids = found[value]
            query = {"query": {"term": {key: value}}, "size": min(limit - len(ids), PAGE_SIZE), "sort": ["id"]}
            return query | {"_source": False, "track_total_hits": False} | ({"search_after": ids[-1:]} if ids else {})

        def body(some: list[str]) -> list[Json]:
            return [line for value in some for line in (header, search(value))]

        unfinished = list(found)
        while unfinished:
            requests, unfinished = batched(unfinished, REQUEST_SIZE), []
            for some in requests:
                for value, reply in zip(some, self._server.many("_msearch", some, body, "responses"), strict=True):
                    page = [hit["sort"][0] for hit in reply["hits"]["hits"]]
                    found[value] += page
                    if len(page) == PAGE_SIZE and len(found[value]) < limit:
                        unfinished.append(value)
        return {value: ids for value, ids in found.items() if ids}

    def close(self) -> None:
        self._server.close()
