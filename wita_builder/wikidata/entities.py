"""Decodes entities into rows, reading only the fields of one language."""

from collections import defaultdict
from functools import cache
from itertools import zip_longest
from typing import Any, Literal

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from wita_builder.dates import UNKNOWN_TIME, Date
from wita_builder.names import name_key
from wita_builder.store.base import NORMAL, OUTRANKED, PREFERRED, Claim, Entity, Row, RowShard
from wita_builder.wikidata import housekeeping
from wita_builder.wikidata.dump import entity_lines
from wita_builder.wikidata.validity import end_of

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


class _Qualifier(Struct, gc=False):
    snaktype: str = "value"
    datavalue: _DataValue = _DataValue()


class _Qualifiers(Struct, gc=False):
    """Those that say when a claim held. The last four show that it has ended, without the time of its end."""

    start: tuple[_Qualifier, ...] = field(name="P580", default=())
    end: tuple[_Qualifier, ...] = field(name="P582", default=())
    point: tuple[_Qualifier, ...] = field(name="P585", default=())
    end_cause: tuple[_Qualifier, ...] = field(name="P1534", default=())
    end_period: tuple[_Qualifier, ...] = field(name="P3416", default=())
    latest_end: tuple[_Qualifier, ...] = field(name="P12506", default=())
    replaced_by: tuple[_Qualifier, ...] = field(name="P1366", default=())


class _Statement(Struct, gc=False):
    mainsnak: _Snak = _Snak()
    qualifiers: _Qualifiers | _Empty | None = None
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
        entity = Entity(raw.id, label, title, list(dict.fromkeys(aliases + demonyms)), end_of(claims))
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
        first, has_preferred = len(claims), False
        for statement in group:
            value = statement.mainsnak.datavalue.value
            has_preferred |= statement.rank == "preferred"  # Even "no value" outranks the others.
            if isinstance(value, str):
                strings += 1
            elif value is None:
                counts["claims.no_value"] += 1
            elif statement.rank == "deprecated":
                counts["claims.deprecated"] += 1
            elif isinstance(claim := _claim(head, prop, value, language), str):
                counts[claim] += 1
            elif prop == _DEMONYM:
                demonyms.append(claim.value)
            elif statement.qualifiers or statement.rank == "preferred":
                claims += _qualified(claim, statement)
            else:
                claims.append(claim)
        if has_preferred:
            claims[first:] = [replace(each, rank=OUTRANKED) if each.rank == NORMAL else each for each in claims[first:]]
    counts["claims.identifier_or_string"] += strings
    distinct = list(dict.fromkeys(claims))
    counts["claims.duplicate"] += len(claims) - len(distinct)
    return distinct, demonyms


def _claim(head: str, prop: str, value: _Value, language: str) -> Claim | str:
    """The claim, or the count under which it is left out."""
    if value.id or value.numeric_id:
        tail = value.id or f"{_ID_PREFIXES.get(value.entity_type, 'L')}{value.numeric_id}"
        if tail != head and tail[0] == "Q":
            return Claim(prop, tail)
        return "claims.head_is_tail" if tail == head else "claims.other_kind"
    if value.time:
        return Claim(prop, value.time.partition("T")[0], "time", int(value.precision or 0))
    if value.amount:
        return Claim(prop, value.amount, "quantity", unit="" if value.unit == "1" else value.unit.rpartition("/")[2])
    if value.language in (language, "mul"):
        return Claim(prop, value.text, "text")
    return "claims.other_language" if value.text else "claims.other_kind"


def _qualified(claim: Claim, statement: _Statement) -> list[Claim]:
    """The claim with its rank, once for each time at which it held: an office may have been held twice."""
    claim = replace(claim, rank=PREFERRED if statement.rank == "preferred" else NORMAL)
    if not (given := statement.qualifiers):
        return [claim]
    starts, ends, points = _times(given.start), _times(given.end), _times(given.point)
    signs = given.end_cause + given.end_period + given.latest_end + given.replaced_by
    if not given.end and _times(signs):
        ends = [UNKNOWN_TIME]
    if len(starts) != len(ends):
        # Wikidata does not pair starts with ends, and sources may disagree. The last of each is the safest.
        began_again = len(starts) > len(ends) > 0 and UNKNOWN_TIME not in ends and _date(starts[-1]) > _date(ends[-1])
        starts, ends = starts[-1:], [] if began_again else ends[-1:]
    terms = list(zip_longest(starts, ends, fillvalue="")) or [("", "")]
    if len(terms) > 1 or not points:
        return [replace(claim, start=start, end=end) for start, end in terms]
    return [replace(claim, start=terms[0][0], end=terms[0][1], point=point) for point in points]


def _times(qualifiers: tuple[_Qualifier, ...]) -> list[str]:
    """In order. "No value" gives none, so an end time of that kind says that the claim still holds."""
    values = [each.datavalue.value for each in qualifiers if each.snaktype != "novalue"]
    times = [
        f"{value.time.partition('T')[0]}/{int(value.precision or 0)}"
        if isinstance(value, _Value) and value.time
        else UNKNOWN_TIME
        for value in values
    ]
    return sorted(set(times), key=lambda time: (_date(time), time)) if len(times) > 1 else times


def _date(time: str) -> Date:
    return Date.from_qualifier(time) or Date(0)
