"""Cuts Wikidata dumps, in any of their layouts, into batches of one entity a line."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from dsg.errors import DSGError
from wita_builder.pipeline.dump_file import MAX_RECORD_BYTES, DumpFile
from wita_builder.wikipedia.pages import xml_pages
from wita_builder.wikipedia.site import Site

BATCH_BYTES = 4 << 20
# An API answer, indented JSON or an array on one line
_DOCUMENT = re.compile(rb'\[?\s*\{\s*(?:"entities"|\n)|\[ *\{[^\n]*(?:\]\s*)?\Z')


def entity_lines(batch: bytes) -> Iterator[bytes | memoryview]:
    """The lines of a batch without the array's brackets and commas."""
    view, start = memoryview(batch), 0
    while start < len(batch):
        end = batch.find(b"\n", start)
        end = len(batch) if end < 0 else end
        if batch.startswith(b"{", start) and batch.endswith(b"},", start, end):
            yield view[start : end - 1]  # the usual line, not copied
        elif line := batch[start:end].strip(b"[], \t\r"):
            yield line
        start = end + 1


class WikidataDump:
    """One file: a JSON array or JSON lines, an API answer, or JSON inside MediaWiki's XML."""

    def __init__(self, file: DumpFile) -> None:
        self.file = file
        self._head = file.head().lstrip()
        is_entity_xml = self._head.startswith(b"<") and b"wikibase" in self._head
        if not (is_entity_xml or self._head.startswith((b"[", b"{"))):
            raise DSGError(
                f"{file.path} is not a Wikidata JSON dump: it starts with {self._head[:40]!r}. "
                "Give a file such as latest-all.json.gz; a Wikipedia dump goes to `wita build`."
            )

    def batches(self) -> Iterator[bytes]:
        """Yield about `BATCH_BYTES` at a time."""
        if self._head.startswith(b"<"):
            return self._from_xml()
        return self._from_document() if _DOCUMENT.match(self._head) else self._from_lines()

    def _from_lines(self) -> Iterator[bytes]:
        block = b""
        for block in self.file.blocks(b"\n", BATCH_BYTES):
            yield block
        rest = self.file.rest
        if self._head.startswith(b"[") and not (rest.strip() or block).rstrip().endswith(b"]"):
            self.file.mark_cut_off()
        for line in entity_lines(rest):
            try:
                msgspec.json.decode(line, type=msgspec.Raw)
            except (msgspec.DecodeError, RecursionError):
                self.file.mark_cut_off()
            else:
                yield bytes(line)

    def _from_xml(self) -> Iterator[bytes]:
        for block in self.file.blocks(b"</page>", BATCH_BYTES):
            pages = xml_pages(block, Site())
            texts = (page.text if page else "?" for page in pages if not page or page.text.startswith("{"))
            yield b"\n".join(text.replace("\n", " ").encode() for text in texts)
        if not self.file.rest.rstrip().endswith(b"</mediawiki>"):
            self.file.mark_cut_off()

    def _from_document(self) -> Iterator[bytes]:
        try:
            document: Any = msgspec.json.decode(self.file.head(MAX_RECORD_BYTES))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise DSGError(
                f"{self.file.path} is not one whole JSON document of at most {MAX_RECORD_BYTES >> 20} MiB ({error}). "
                "Write it with one entity a line."
            ) from error
        if isinstance(document, dict):
            entities = document.get("entities", [document])
            document = entities.values() if isinstance(entities, dict) else entities
        yield msgspec.json.Encoder().encode_lines(document)
