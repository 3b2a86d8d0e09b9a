"""Decodes entities into rows, reading only the fields of one language."""

from collections import defaultdict
from functools import cache
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from wita_builder.names import name_key
from wita_builder.store.base import Claim, Entity, Row, RowShard
from wita_builder.wikidata import housekeeping
from wita_builder.wikidata.dump import entity_lines

_DEMONYM = "P1549"
_ID_PREFIXES = {"item": "Q", "property": "P"}
_Empty = tuple[()]  # old dumps write an empty map as []


class _Value(Struct, gc=False):
    """The fields of every kind of value. Those that are set tell the kind, as `datatype` can be missing."""

    id: str = ""
    numeric_id: int = field(name="numeric-id", default=0)
    entity_type: str = field(name="entity-type", default="item")
    time: str = ""
    precision: float | None = None
    amount: str = ""
    unit: str = "1"
    text: str = ""
    language: str = ""


class _DataValue(Struct, frozen=True, gc=False):
    value: _Value | str | None = None


class _Snak(Struct, frozen=True, gc=False):
    datavalue: _DataValue = _DataValue()


class _Statement(Struct, gc=False):
    mainsnak: _Snak = _Snak()
    rank: Literal["preferred", "normal", "deprecated"] = "normal"


class _Term(Struct, gc=False):
    value: str = ""


class _Sitelink(Struct, gc=False):
    title: str = ""


@cache
def _decoder(language: str, wiki: str) -> msgspec.json.Decoder[Any]:
    def keyed(value_type: Any, default: Any, **keys: str) -> Any:
        fields = [(name, value_type, field(name=key, default=default)) for name, key in keys.items()]
        return msgspec.defstruct("Keyed", fields, gc=False) | _Empty | None

    fields = [
        ("id", str, ""),
        ("labels", keyed(_Term | None, None, own=language, mul="mul"), None),
        ("aliases", keyed(tuple[_Term, ...], (), own=language, mul="mul"), None),
        ("sitelinks", keyed(_Sitelink | None, None, own=wiki), None),
        ("claims", dict[str, list[_Statement]] | _Empty | None, None),
    ]
    return msgspec.json.Decoder(msgspec.defstruct("RawEntity", fields, gc=False))


def read_entities(batch: bytes, language: str, wiki: str) -> RowShard:
    """A worker's part of `wita index`."""
    decode, encode = _decoder(language, wiki).decode, msgspec.json.encode
    rows: list[Row] = []
    counts = defaultdict[str, int](int)  # twice as quick as a Counter
    for line in entity_lines(batch):
        try:
            raw = decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            counts["entities.malformed"] += 1
            continue
        if not raw.id.startswith(("Q", "P")):
            counts["entities.not_an_item"] += 1
            continue
        title = raw.sitelinks.own.title if raw.sitelinks and raw.sitelinks.own else ""
        term = raw.labels and (raw.labels.own or raw.labels.mul)
        if not (label := (term and term.value) or title):
            counts["entities.unlabelled"] += 1
            continue
        claims, demonyms = _claims(raw.id, raw.claims, language, counts) if raw.claims else ([], [])
        aliases = [alias.value for alias in raw.aliases.own + raw.aliases.mul] if raw.aliases else []
        entity = Entity(raw.id, label, title, list(dict.fromkeys(aliases + demonyms)))
        tails = [claim.value for claim in claims if claim.kind == "item"]
        rows.append((raw.id, name_key(label), title or None, encode(entity), encode(claims), encode(tails).decode()))
        counts["kept_claims"] += len(claims)
    counts["entities"] = len(rows) + sum(count for key, count in counts.items() if key.startswith("entities."))
    counts["kept_entities"] = len(rows)
    return RowShard(rows, dict(counts))


def _claims(
    head: str, statements: dict[str, list[_Statement]], language: str, counts: defaultdict[str, int]
) -> tuple[list[Claim], list[str]]:
    """The claims worth keeping, and the entity's demonyms, which serve as names ("French" for France)."""
    claims: list[Claim] = []
    demonyms: list[str] = []
    strings = 0  # most of the dropped values, so counted in a local
    for prop, group in statements.items():
        if prop in housekeeping.PROPERTIES:
            counts["claims.housekeeping"] += len(group)
            continue
        for statement in group:
            value = statement.mainsnak.datavalue.value
            if isinstance(value, str):
                strings += 1
            elif value is None:
                counts["claims.no_value"] += 1
            elif statement.rank == "deprecated":
                counts["claims.deprecated"] += 1
            elif value.id or value.numeric_id:
                tail = value.id or f"{_ID_PREFIXES.get(value.entity_type, 'L')}{value.numeric_id}"
                if tail != head and tail[0] == "Q":
                    claims.append(Claim(prop, tail))
                else:
                    counts["claims.head_is_tail" if tail == head else "claims.other_kind"] += 1
            elif value.time:
                claims.append(Claim(prop, value.time.partition("T")[0], "time", int(value.precision or 0)))
            elif value.amount:
                unit = "" if value.unit == "1" else value.unit.rpartition("/")[2]
                claims.append(Claim(prop, value.amount, "quantity", unit=unit))
            elif value.language not in (language, "mul"):
                counts["claims.other_language" if value.text else "claims.other_kind"] += 1
            elif prop == _DEMONYM:
                demonyms.append(value.text)
            else:
                claims.append(Claim(prop, value.text, "text"))
    counts["claims.identifier_or_string"] += strings
    distinct = list(dict.fromkeys(claims))
    counts["claims.duplicate"] += len(claims) - len(distinct)
    return distinct, demonyms
