"""Cuts Wikipedia dumps into batches that a worker can read alone."""

import bz2
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from dsg.errors import DSGError
from wita_builder.pipeline.dump_file import MAX_RECORD_BYTES, DumpFile
from wita_builder.wikipedia.pages import PAGE_START, Page, doc_pages, json_pages, xml_pages
from wita_builder.wikipedia.site import Site

BATCH_BYTES = 2 << 20
_BZIP2_RATIO = 4
_MAX_STREAM_BYTES = 8 * MAX_RECORD_BYTES
_STREAM_START = re.compile(rb"BZh[1-9]1AY&SY")
_EMPTY_STREAM = re.compile(rb"BZh[1-9]\x17rE8P\x90\0{4}")
_DELIMITERS = {"xml": b"</page>", "doc": b"</doc>", "json": b"\n"}
_EXTRACTED = {"doc": doc_pages, "json": json_pages}


class PageBatch(NamedTuple):
    """Whole pages in a format of `_DELIMITERS` or, with the format "streams", bzip2 streams of XML pages."""

    site: Site
    format: str
    parts: list[bytes]

    def pages(self, whole: bool) -> Iterator[Page | str]:
        """Yield each page, or the reason why one is unreadable. `whole` is that of `xml_pages`."""
        for part in self.parts:
            if self.format == "streams":
                part, is_intact = _decompress(part)
                if not is_intact:
                    yield "damaged_block"
            read = _EXTRACTED.get(self.format) or partial(xml_pages, whole=whole)
            yield from (page or "malformed" for page in read(part, self.site))


class WikipediaDump:
    """One file of XML, multistream or not, or of WikiExtractor's output."""

    def __init__(self, file: DumpFile, language: str | None) -> None:
        self.file = file
        head = file.head().lstrip()
        if re.match(rb'\{\s*"index"', head):
            raise DSGError(f"{file.path} is a CirrusSearch dump. Give the wiki's XML dump (pages-articles) instead.")
        if head.startswith(b"<doc "):
            self._format = "doc"
        elif head.startswith(b"<") and (b"<mediawiki" in head or PAGE_START.search(head)):
            self._format = "xml"
        elif head.startswith(b"{") and b'"title"' in head and b'"text"' in head and b'"labels"' not in head:
            self._format = "json"
        else:
            raise DSGError(
                f"{file.path} is neither a Wikipedia XML dump nor WikiExtractor's output: it starts with "
                f"{head[:40]!r}. Give a pages-articles file; a Wikidata dump goes to `wita index`."
            )
        self.site = Site.from_header(PAGE_START.split(head)[0] if self._format == "xml" else b"", language)

    def batches(self, in_blocks: bool) -> Iterator[PageBatch]:
        """With `in_blocks`, a multistream dump is left for the workers to decompress."""
        if in_blocks and self._format == "xml" and self._is_multistream():
            yield from self._stream_batches()
            return
        for block in self.file.blocks(_DELIMITERS[self._format], BATCH_BYTES):
            yield PageBatch(self.site, self._format, [block])
        rest = self.file.rest.strip()
        if self._format == "json" and rest.endswith(b"}"):
            yield PageBatch(self.site, "json", [rest])
        elif not rest.endswith(b"</mediawiki>") if self._format == "xml" else rest:
            self.file.mark_cut_off()

    def first_articles(self, batch: PageBatch, limit: int) -> tuple[PageBatch, int]:
        """The start of a batch, up to its `limit`-th article, and the number of articles in that."""
        delimiter = _DELIMITERS[self._format]
        [data] = batch.parts
        end = articles = 0
        while articles < limit and end < len(data):
            start, close = end, data.find(delimiter, end)
            end = close + len(delimiter) if close >= 0 else len(data)
            page = data[start:end]
            articles += not re.search(rb"<ns>(?!0<)|<redirect", page)
        return batch._replace(parts=[data[:end]]), articles

    def _is_multistream(self) -> bool:
        """Parallel compressors also join streams, but only Wikimedia's end with the header or a page."""
        with self.file.path.open("rb") as file:
            start = file.read(MAX_RECORD_BYTES) if _STREAM_START.match(file.peek(10)) else b""
        offsets = [match.start() for match in _STREAM_START.finditer(start)][:3]
        if len(offsets) < 3:
            return False
        header, pages = (_decompress(start[offsets[i] : offsets[i + 1]])[0].rstrip() for i in (0, 1))
        return header.endswith(b"</siteinfo>") and pages.endswith(b"</page>")

    def _stream_batches(self) -> Iterator[PageBatch]:
        parts: list[bytes] = []
        stream, size = b"", 0
        for stream in self.file.raw_parts(_STREAM_START):
            if size >= BATCH_BYTES // _BZIP2_RATIO:
                yield PageBatch(self.site, "streams", parts)
                parts, size = [], 0
            parts.append(stream)
            size += len(stream)
        yield PageBatch(self.site, "streams", parts)
        if not _decompress(stream)[0].rstrip().endswith(b"</mediawiki>"):
            self.file.mark_cut_off()


def _decompress(stream: bytes) -> tuple[bytes, bool]:
    """What can be read of one bzip2 stream, and whether that is all of it."""
    decompressor = bz2.BZ2Decompressor()
    try:
        content = decompressor.decompress(stream, _MAX_STREAM_BYTES)
    except OSError:
        return b"", False
    # What is left over, but for empty streams, is a next stream whose start is damaged.
    return content, decompressor.eof and not _EMPTY_STREAM.sub(b"", decompressor.unused_data)
