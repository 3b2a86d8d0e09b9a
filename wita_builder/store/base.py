"""What a knowledge base holds, and the look-ups that every store answers."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from dsg.errors import DSGError

# Version 1 has no ranks and no times, and its claims are read with the defaults.
FORMAT_VERSION = 2
# A claim of normal rank is outranked where another value of its property is preferred.
OUTRANKED, NORMAL, PREFERRED = -1, 0, 1


class Entity(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """An item or a property. `title` is that of its article, and `end` the time of its death or dissolution."""

    id: str
    label: str
    title: str = ""
    aliases: list[str] = []
    end: str = ""

    def names(self) -> list[str]:
        """The label, the aliases, and the title without its bracket."""
        return list(dict.fromkeys(filter(None, [self.label, *self.aliases, self.title.partition(" (")[0]])))


class Claim(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """`value` is an item's id, a date such as `+1952-03-11`, a decimal amount or a text. `unit` is an item's id.

    `start`, `end` and `point` (in time) are dates with their precision, `+1974-00-00/9`, or `?` for an unknown one.
    """

    property: str
    value: str
    kind: Literal["item", "time", "quantity", "text"] = "item"
    precision: int = 0
    unit: str = ""
    rank: int = NORMAL
    end: str = ""
    start: str = ""
    point: str = ""


# id, key of the label, title, then as JSON: the Entity, its Claims, and the ids of the items that those point at
Row = tuple[str, str, str | None, bytes, bytes, str]
decode_entity = msgspec.json.Decoder(Entity).decode
decode_claims = msgspec.json.Decoder(list[Claim]).decode


class RowShard(msgspec.Struct):
    """What a batch of entities gave."""

    rows: list[Row]
    counts: dict[str, int]


@dataclass(frozen=True)
class Layout:
    """How a server divides and copies each index. By default, by its size and as the server does."""

    shards: int | None = None
    replicas: int | None = None

    def __post_init__(self) -> None:
        if self.shards is not None and not 1 <= self.shards <= 1024:
            raise DSGError(f"--shards must be from 1 to 1024, not {self.shards}.")
        if self.replicas is not None and self.replicas < 0:
            raise DSGError(f"--replicas must be at least 0, not {self.replicas}.")


class Store(ABC):
    """Exact, batched look-ups. A key that is not found is absent from the answer.

    Fuzzy matching happens above this seam, so every store gives the same corpus.
    """

    location: str

    @abstractmethod
    def find_info(self) -> dict[str, Any] | None:
        """What `load` recorded, or None if there is no finished knowledge base here."""

    @abstractmethod
    def load(self, shards: Iterable[RowShard], info: dict[str, Any]) -> None:
        """Replace the content, which stays whole until the new one is. Of two rows with one id, the later counts."""

    @abstractmethod
    def work_path(self) -> Path:
        """The local path beside which the shards for this store are kept."""

    @abstractmethod
    def entities(self, ids: Collection[str]) -> dict[str, Entity]:
        """The names of entities."""

    @abstractmethod
    def claims(self, heads: Collection[str]) -> dict[str, list[Claim]]:
        """All the claims of entities, in dump order."""

    @abstractmethod
    def claims_between(self, pairs: Collection[tuple[str, str]]) -> dict[tuple[str, str], list[Claim]]:
        """The claims that lead from a head to a tail."""

    @abstractmethod
    def ids_by(
        self, key: Literal["title", "name", "tail"], values: Collection[str], limit: int
    ) -> dict[str, list[str]]:
        """Entities by their article's title, by the `name_key` of their label, or by an item that they point at.

        Each list is sorted. One of length `limit` may be incomplete, and which ids it then holds is not defined.
        """

    @abstractmethod
    def close(self) -> None:
        """Release the connection."""

    def info(self) -> dict[str, Any]:
        """The language, inputs and counts of a finished knowledge base that this version can read."""
        info = self.find_info()
        if info is None:
            raise DSGError(
                f"There is no finished knowledge base at {self.location}. "
                f"Make one, or finish it, with `wita index WIKIDATA --kb {self.location}`."
            )
        if info["format_version"] not in range(1, FORMAT_VERSION + 1):
            raise DSGError(
                f"{self.location} has format version {info['format_version']}, and this DSG reads versions "
                f"1 to {FORMAT_VERSION}. Upgrade DSG, or run `wita index` again."
            )
        return info


def claims_by_tail(claims: Iterable[Claim]) -> dict[str, list[Claim]]:
    """For each item that some claims point at, those claims."""
    found: dict[str, list[Claim]] = {}
    for claim in claims:
        if claim.kind == "item":
            found.setdefault(claim.value, []).append(claim)
    return found
