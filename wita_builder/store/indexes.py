"""Makes a server's new indexes beside the working ones, and puts them in their place in one step."""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from typing import Any

from dsg.errors import DSGError
from wita_builder.store.base import Layout
from wita_builder.store.connection import Connection, Json

# The indexed fields of each index. The others are only stored.
PARTS = {"entities": ["id", "name", "title"], "triples": ["id", "tail"], "info": []}
_KEYWORD = {"type": "keyword", "ignore_above": 2000}
# Elastic's guidance is 10 to 50 GB and under 200 million documents a shard. The middle allows for a poor estimate.
_SHARD_BYTES, _SHARD_DOCUMENTS = 30e9, 200e6
# On disk, rounded up from real entities in OpenSearch: an entity, a claim in its entity, and a claim as a triple
_ENTITY_BYTES, _CLAIM_BYTES, _TRIPLE_BYTES = 150, 20, 70


def shards_needed(part: str, counts: Mapping[str, int]) -> int:
    """The primary shards of an index, for the entities and claims that `wita index` kept."""
    entities, claims = counts["kept_entities"], counts.get("kept_claims", 0)
    documents, size = {
        "entities": (entities, entities * _ENTITY_BYTES + claims * _CLAIM_BYTES),
        "triples": (claims, claims * _TRIPLE_BYTES),  # at most, as a date or an amount makes no triple
    }[part]
    return max(math.ceil(size / _SHARD_BYTES), math.ceil(documents / _SHARD_DOCUMENTS), 1)


def suffix_of(index: str, alias: str) -> str:
    """What follows the alias in the name of an index that a load made for it. Of any other index, nothing."""
    return index.removeprefix(alias) if re.fullmatch(re.escape(alias) + "-[0-9a-f]{12}", index) else ""


class NewIndexes:
    """The indexes for one load: those that the same load left unfinished, or else empty ones.

    Until `switch` they have the alias NAME-loading. Making it shows at once if the user may not move aliases.
    """

    def __init__(self, server: Connection, aliases: Mapping[str, str], info: dict[str, Any], layout: Layout) -> None:
        self._server, self._aliases, self._loading = server, aliases, f"{server.name}-loading"
        existing = self._existing()
        load = json.dumps([info, layout.shards, layout.replicas, self._working(existing)])
        suffix = hashlib.sha256(load.encode()).hexdigest()[:12]
        self.names = {part: f"{alias}-{suffix}" for part, alias in aliases.items()}
        if not self._are_loading(existing):
            for index, own in existing.items():
                if self._loading in own or index in self.names.values():
                    server.call("DELETE", index, may_be_missing=True)
            for part, index in self.names.items():
                server.call("PUT", index, self._definition(part, info["counts"], layout))

    def switch(self) -> None:
        """Move the aliases here and delete the indexes that had them, all or nothing. One that the user made stays."""
        existing = self._existing()
        if not self._are_loading(existing):  # A write to a deleted index makes a new one, without the earlier writes.
            raise DSGError(
                f"The new indexes of {self._server.name} were deleted during the load, perhaps by another "
                "`wita index`. Give the command again."
            )
        actions: list[Json] = [
            {"remove_index": {"index": index}}
            if index == alias or suffix_of(index, alias)
            else {"remove": {"index": index, "alias": alias}}
            for index, alias in self._working(existing)
        ]
        for part, index in self.names.items():
            actions.append({"remove": {"index": index, "alias": self._loading}})
            actions.append({"add": {"index": index, "alias": self._aliases[part]}})
        self._server.call("POST", "_aliases", {"actions": actions})

    def _existing(self) -> dict[str, set[str]]:
        """Each index whose name starts as ours do, with its aliases."""
        listed = self._server.call("GET", f"{self._server.name}-*/_alias", may_be_missing=True) or {}
        return {index: set(about["aliases"]) for index, about in listed.items()}

    def _working(self, existing: Mapping[str, set[str]]) -> list[tuple[str, str]]:
        """The indexes that builds read now, and under which name. The first release made indexes and no aliases."""
        names = set(self._aliases.values())
        return sorted((index, name) for index, own in existing.items() for name in {index, *own} & names)

    def _are_loading(self, existing: Mapping[str, set[str]]) -> bool:
        return all(self._loading in existing.get(index, ()) for index in self.names.values())

    def _definition(self, part: str, counts: Mapping[str, int], layout: Layout) -> Json:
        shards = 1 if part == "info" else layout.shards or shards_needed(part, counts)
        settings = {"refresh_interval": "-1", "number_of_shards": shards}
        if layout.replicas is not None:
            settings["number_of_replicas"] = layout.replicas
        mappings = {"dynamic": False, "properties": dict.fromkeys(PARTS[part], _KEYWORD)}
        return {"settings": settings, "mappings": mappings, "aliases": {self._loading: {}}}
