"""Parses the pages of MediaWiki's XML, and of WikiExtractor's output."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from lxml import etree

from wita_builder.wikipedia.marks import mark_link
from wita_builder.wikipedia.site import Site
from wita_builder.wikipedia.wikitext import MAX_PARAGRAPH_CHARACTERS, strip_unseen

PAGE_START = re.compile(rb"<page(?:\s[^<>]*)?>")
_FOOT_BYTES = 3000
_REDIRECT = re.compile(r"\s*#REDIRECT\s*:?\s*\[\[([^\[\]|]+)", re.I)
_DOC = re.compile(r'<doc id="(\d{0,18})"(?: revid="(\d{0,18})")?[^\n]*? title="([^\n]*)">\n')
_ANCHOR = re.compile(r'<a href="([^"]*)">([^<]*)</a>')


class Page(NamedTuple):
    """`text` is wikitext, or with `is_extracted` WikiExtractor's plain text. `redirect` is a redirect's target."""

    title: str
    text: str
    id: int | None = None
    revision_id: int | None = None
    namespace: int = 0
    redirect: str | None = None
    is_extracted: bool = False


class _Extracted(msgspec.Struct):
    title: str
    text: str
    id: int | str = ""
    revid: int | str = ""


def _number(text: str | int | None) -> int | None:
    return int(str(text)) if re.fullmatch(r"\s*-?[0-9]{1,18}\s*", str(text)) else None


def xml_pages(data: bytes, site: Site, whole: bool = True) -> Iterator[Page | None]:
    """Yield the newest revision of each whole page, or None for a malformed page.

    Each page is parsed alone. So a fault stays in its page, and a DOCTYPE's entities are never seen.
    Without `whole`, a text may lack what lies between its lead and its foot.
    """
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
    position = 0
    while (close := data.find(b"</page>", position)) >= 0:
        start = PAGE_START.search(data, position, close)
        position = close + len(b"</page>")
        if not start:
            yield None
            continue
        cut, resume = (close, close) if whole else _body(data, start.end(), close)
        # The start tag may declare the schema's namespace, which differs from version to version.
        xml = b"<page>" + data[start.end() : cut] + data[resume:position]
        try:
            yield _from_element(etree.fromstring(xml, parser), site)
        except etree.XMLSyntaxError:
            yield None


def _body(data: bytes, start: int, end: int) -> tuple[int, int]:
    """The whole lines between a page's first heading and its foot, which are nine tenths of a dump."""
    heading = data.find(b"\n==", start, end)
    first, last = data.find(b"\n", heading + 1, end), data.rfind(b"\n", start, max(end - _FOOT_BYTES, 0))
    if heading < 0 or not 0 <= first < last or data.find(b"<", heading, last) >= 0:
        return end, end
    in_comment = data.rfind(b"!--", start, heading) > data.rfind(b"--&gt;", start, heading)
    return (end, end) if in_comment else (first, last)


def _from_element(element: etree._Element, site: Site) -> Page | None:
    fields = {child.tag: child for child in element}
    if "title" not in fields or not (title := fields["title"].text):
        return None
    revisions = [(_number(each.findtext("id")), each) for each in element.iterchildren("revision")]
    revision_id, revision = max(revisions, key=lambda pair: pair[0] or 0, default=(None, element))
    text = revision.findtext("text") or ""
    namespace = _number(fields["ns"].text) if "ns" in fields else None
    if namespace is None:  # before schema 0.6
        namespace = 0 if site.article_title(title) else -1
    redirect = fields["redirect"].get("title", "") if "redirect" in fields else None
    if not redirect and (match := _REDIRECT.match(text)):
        redirect = match[1]
    return Page(title, text, _number(element.findtext("id")), revision_id, namespace, redirect)


def doc_pages(data: bytes, site: Site) -> Iterator[Page | None]:
    """Read WikiExtractor's `<doc>` blocks, which are not XML."""
    for block in data.split(b"</doc>")[:-1]:
        try:
            text = block.decode()
        except UnicodeDecodeError:
            text = ""
        if match := _DOC.search(text):
            title, body = html.unescape(match[3]), text[match.end() :]
            first_line, _, rest = body.partition("\n")
            body = rest if html.unescape(first_line).strip() == title else body
            yield Page(title, body, _number(match[1]), _number(match[2]), is_extracted=True)
        else:
            yield None


def json_pages(data: bytes, site: Site) -> Iterator[Page | None]:
    """Read the lines of `wikiextractor --json`."""
    for line in filter(bytes.strip, data.split(b"\n")):
        try:
            page = msgspec.json.decode(line, type=_Extracted)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            yield None
        else:
            text = page.text.removeprefix(page.title + "\n")
            yield Page(page.title, text, _number(page.id), _number(page.revid), is_extracted=True)


def extracted_paragraph(text: str, site: Site) -> tuple[str, list[str]]:
    """The marked first paragraph of WikiExtractor's text, and the targets of the links that `--links` kept."""
    targets: list[str] = []

    def link(match: re.Match[str]) -> str:
        title = "" if re.match(r"https?(:|%3A)", match[1]) else site.article_title(match[1])
        return mark_link(match[2], title, targets) if title else match[2]

    line = text.lstrip().partition("\n")[0][:MAX_PARAGRAPH_CHARACTERS]
    return _ANCHOR.sub(link, strip_unseen(html.unescape(line))), targets
