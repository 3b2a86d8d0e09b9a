"""Writes pages and entities as Wikimedia's dumps hold them."""

import bz2
import gzip
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from xml.sax.saxutils import escape, quoteattr

from dsg.files import StrPath, atomic_path

PAGES_PER_STREAM = 100
_HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
  <siteinfo>
    <sitename>Invented wiki</sitename>
    <dbname>enwiki</dbname>
    <base>https://wiki.example/wiki/Main_Page</base>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="6" case="first-letter">File</namespace>
      <namespace key="14" case="first-letter">Category</namespace>
    </namespaces>
  </siteinfo>
"""
Json = dict[str, Any]


class WikiPage(NamedTuple):
    """A page to write; with `redirect`, a redirect to that title."""

    title: str
    wikitext: str
    redirect: str = ""


def item_value(item: str) -> Json:
    """The `datavalue` of a claim that points at an item."""
    return {"value": {"entity-type": "item", "numeric-id": int(item[1:]), "id": item}, "type": "wikibase-entityid"}


def time_value(year: int, month: int = 0, day: int = 0) -> Json:
    """The `datavalue` of a date, as precise as the fields that are given."""
    value = {
        "time": f"{year:+05d}-{month:02d}-{day:02d}T00:00:00Z",
        "precision": 9 + bool(month) + bool(day),
        "calendarmodel": "http://www.wikidata.org/entity/Q1985727",
    }
    return {"value": value, "type": "time"}


def quantity_value(amount: float, unit: str = "") -> Json:
    """The `datavalue` of an amount, in the unit that an item names."""
    value = {"amount": f"{amount:+}", "unit": f"http://www.wikidata.org/entity/{unit}" if unit else "1"}
    return {"value": value, "type": "quantity"}


def entity(
    entity_id: str, label: str, claims: Iterable[tuple[str, Json]] = (), aliases: Iterable[str] = (), title: str = ""
) -> Json:
    """An item or property with (property, datavalue) claims and, with `title`, a sitelink."""
    statements: dict[str, list[Json]] = {}
    for prop, value in claims:
        snak = {"snaktype": "value", "property": prop, "datavalue": value}
        statements.setdefault(prop, []).append({"mainsnak": snak, "type": "statement", "rank": "normal"})
    return {
        "type": "property" if entity_id.startswith("P") else "item",
        "id": entity_id,
        "labels": {"en": {"language": "en", "value": label}},
        "aliases": {"en": [{"language": "en", "value": alias} for alias in aliases]},
        "claims": statements,
        "sitelinks": {"enwiki": {"site": "enwiki", "title": title}} if title else {},
    }


def _page_xml(number: int, page: WikiPage) -> str:
    redirect = f"    <redirect title={quoteattr(page.redirect)} />\n" if page.redirect else ""
    return (
        f"  <page>\n    <title>{escape(page.title)}</title>\n    <ns>0</ns>\n    <id>{number}</id>\n{redirect}"
        f"    <revision>\n      <id>{100_000 + number}</id>\n      <model>wikitext</model>\n"
        f'      <text xml:space="preserve">{escape(page.wikitext)}</text>\n    </revision>\n  </page>\n'
    )


def write_wikipedia(path: StrPath, pages: Sequence[WikiPage]) -> None:
    """Write a multistream bzip2 dump."""
    xml = [_page_xml(number, page) for number, page in enumerate(pages, 1)]
    blocks = ["".join(xml[start : start + PAGES_PER_STREAM]) for start in range(0, len(xml), PAGES_PER_STREAM)]
    with atomic_path(path) as temporary:
        temporary.write_bytes(b"".join(bz2.compress(part.encode()) for part in [_HEADER, *blocks, "</mediawiki>\n"]))


def write_wikidata(path: StrPath, entities: Iterable[Mapping[str, Any]]) -> None:
    """Write a gzipped JSON array with one entity a line."""
    lines = ",\n".join(json.dumps(each, separators=(",", ":")) for each in entities)
    with atomic_path(path) as temporary:
        temporary.write_bytes(gzip.compress(f"[\n{lines}\n]\n".encode(), compresslevel=6, mtime=0))
