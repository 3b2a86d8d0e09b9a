"""Streams dump files in blocks of whole records, and keeps what was whole of a damaged one."""

import codecs
import hashlib
import json
import logging
import lzma
import os
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from io import BufferedReader
from pathlib import Path
from typing import Any, BinaryIO, Literal

from indexed_bzip2 import IndexedBzip2File
from isal import igzip_lib, isal_zlib
from xopen import xopen

from dsg.errors import DSGError
from dsg.files import StrPath
from wita_builder.pipeline.published import Sum, is_companion, published_sums

logger = logging.getLogger(__name__)

MAX_RECORD_BYTES = 32 << 20
_CHUNK_BYTES = 256 << 10
_MAX_TRIAL_CHECKSUM_BYTES = 256 << 20
# A smaller bzip2 file has too few blocks to share out. More threads would outrun the process that takes their output.
_MIN_PARALLEL_BYTES, _MAX_THREADS = 1 << 20, 8
_DAMAGE: Any = (EOFError, OSError, UnicodeError, igzip_lib.IsalError, lzma.LZMAError)  # isal mistypes its error.

# CRC-32 costs next to nothing, and is enough to notice a change where no manifest will quote it.
Checksum = Literal["sha256", "crc32"]


# Each piece of the content, with the number of the file's bytes that have been read
_Chunks = Generator[tuple[bytes, int], None, None]


def _decompress(raw: BinaryIO) -> _Chunks:
    with xopen(raw, "rb", threads=0) as file:
        # Unlike read, read1 hands over all that precedes a damaged place.
        while chunk := file.read1(_CHUNK_BYTES):  # type: ignore[attr-defined]
            yield chunk, raw.tell()


def _bunzip(raw: BinaryIO) -> _Chunks:
    """Never with one thread: that decoder hands over a damaged block before it checks it."""
    try:
        with IndexedBzip2File(raw.fileno(), parallelization=min(max(os.cpu_count() or 2, 2), _MAX_THREADS)) as file:
            while chunk := file.read1(_CHUNK_BYTES):
                yield chunk, file.tell_compressed() // 8
    except (RuntimeError, ValueError) as error:
        raise EOFError from error


def _gunzip(raw: BinaryIO) -> _Chunks:
    """isal's file object would discard the half megabyte that precedes a cut."""
    data = b""
    while data := (data or raw.read(_CHUNK_BYTES)).lstrip(b"\0"):
        member = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)
        while not member.eof:
            if chunk := member.decompress(data, _CHUNK_BYTES):
                yield chunk, raw.tell()
            data = raw.read(_CHUNK_BYTES) if member.needs_input and not member.eof else b""
            if not (chunk or data or member.eof):
                raise EOFError
        data = member.unused_data


class DumpFile:
    """One input, compressed or not. `position`, `rest`, `oversized` and `cut_off` tell how the reading went."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.size = path.stat().st_size
        self.position = 0
        self.rest = b""
        self.oversized = 0
        self.cut_off = False

    def mark_cut_off(self) -> None:
        """Note that the file ends before its content does."""
        self.cut_off = True

    def head(self, size: int = 64 << 10) -> bytes:
        """The start of the content, as UTF-8."""
        head = bytearray()
        for chunk in DumpFile(self.path)._chunks(in_parallel=False):
            head += chunk
            if len(head) >= size:
                break
        if not head.strip():
            raise DSGError(f"{self.path} is empty, or damaged at its very start. Download it again.")
        return bytes(head[:size])

    def _chunks(self, in_parallel: bool = True) -> Iterator[bytes]:
        with self.path.open("rb") as raw, closing(self._unpack(raw, in_parallel)) as chunks:
            try:
                chunk, position = next(chunks, (b"", 0))
                encoding = json.detect_encoding(chunk)
                decoder = codecs.getincrementaldecoder(encoding)()
                while chunk:
                    self.position = position
                    yield chunk if encoding == "utf-8" else decoder.decode(chunk).encode()
                    chunk, position = next(chunks, (b"", 0))
            except _DAMAGE as error:
                if getattr(error, "errno", None):  # the disk failed, not the data
                    raise
                self.mark_cut_off()

    def _unpack(self, raw: BufferedReader, in_parallel: bool) -> _Chunks:
        if raw.peek(3).startswith(b"BZh") and in_parallel and self.size >= _MIN_PARALLEL_BYTES:
            return _bunzip(raw)
        return _gunzip(raw) if raw.peek(2).startswith(b"\x1f\x8b") else _decompress(raw)

    def blocks(self, delimiter: bytes, size: int) -> Iterator[bytes]:
        """Yield about `size` bytes at a time, each ending in `delimiter`. What follows the last is left in `rest`.

        A record over `MAX_RECORD_BYTES` is skipped without being held.
        """
        whole: list[bytes | memoryview] = []
        partial: list[bytes] = []
        self.oversized = whole_size = partial_size = 0
        overlap = b""
        for chunk in self._chunks():
            # A delimiter may straddle two chunks.
            window = overlap + chunk
            first, last = (find(delimiter) + len(delimiter) for find in (window.find, window.rfind))
            if first >= len(delimiter):
                first, last = first - len(overlap), last - len(overlap)
                if partial_size + first > MAX_RECORD_BYTES:
                    self.oversized += 1
                    whole.append(memoryview(chunk)[first:last])
                    whole_size += last - first
                else:
                    whole += [*partial, memoryview(chunk)[:last]]
                    whole_size += partial_size + last
                partial, partial_size, chunk = [], 0, chunk[last:]
            overlap = window[len(window) - len(delimiter) + 1 :] if len(window) >= len(delimiter) else window
            partial_size += len(chunk)
            partial = [*partial, chunk] if partial_size <= MAX_RECORD_BYTES else []
            if whole_size >= size:
                yield b"".join(whole)
                whole, whole_size = [], 0
        self.oversized += partial_size > MAX_RECORD_BYTES
        self.rest = b"".join(partial)
        if whole_size:
            yield b"".join(whole)

    def raw_parts(self, start: re.Pattern[bytes]) -> Iterator[bytes]:
        """Yield the file's own bytes, cut before each match of `start` and at `MAX_RECORD_BYTES`."""
        pending = b""
        with self.path.open("rb") as raw:
            while chunk := raw.read(4 * _CHUNK_BYTES):
                self.position = raw.tell()
                pending, begin = pending + chunk, 0
                for match in start.finditer(pending, 1):
                    yield pending[begin : match.start()]
                    begin = match.start()
                pending = pending[begin:]
                if len(pending) > MAX_RECORD_BYTES:
                    yield pending
                    pending = b""
        if pending:
            yield pending

    def checksum(self, kind: Checksum, published: Sum | None = None) -> str:
        """The checksum of the file as it lies on disk, which must also have the `published` one."""
        algorithms = {kind, published.algorithm if published else kind} - {"crc32"}
        digests, crc = {name: hashlib.new(name, usedforsecurity=False) for name in algorithms}, 0
        with self.path.open("rb") as raw:
            while chunk := raw.read(_CHUNK_BYTES):
                for digest in digests.values():
                    digest.update(chunk)
                if kind == "crc32":
                    crc = isal_zlib.crc32(chunk, crc)
        if published and (found := digests[published.algorithm].hexdigest()) != published.digest:
            raise DSGError(
                f"{self.path} has the {published.algorithm} sum {found}, and {published.source.name} gives "
                f"{published.digest}. Download it again or, to read it as it is, move that list away."
            )
        return digests[kind].hexdigest() if kind == "sha256" else f"{crc:08x}"


def _names(paths: Sequence[Path]) -> str:
    return ", ".join(path.name for path in paths[:5]) + (", ..." if len(paths) > 5 else "")


class Inputs:
    """The dumps of a run, in order. A folder stands for the files below it. `unit` names their records in counts.

    `skipped` are the files that only come with a dump.
    """

    def __init__(self, paths: Sequence[StrPath], unit: str, limit: int | None, checksum: Checksum = "sha256") -> None:
        if limit is not None and limit < 1:
            raise DSGError(f"--limit must be at least 1, not {limit}.")
        found: list[Path] = []
        for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
            if path.is_dir():
                found += sorted(each for each in path.rglob("[!.]*") if each.is_file())
            elif path.is_file():
                found.append(path)
            else:
                raise DSGError(f"{path} is not a file or folder. Dumps are read twice, so a pipe will not do.")
        self.files = [DumpFile(path) for path in dict.fromkeys(found) if not is_companion(path)]
        self.skipped = [path for path in dict.fromkeys(found) if is_companion(path)]
        if not self.files:
            raise DSGError(
                f"No dump among {_names(self.skipped) or 'the files given'}. Give Wikipedia's pages-articles as XML, "
                "or Wikidata's entities as JSON: a multistream index, SQL or RDF will not do."
            )
        if self.skipped:
            logger.info(
                "Skipping %d of the files, which hold no %s: %s.", len(self.skipped), unit, _names(self.skipped)
            )
        self.unit, self.limit, self._checksum = unit, limit, checksum
        self._sums: dict[Path, Sum] = {}
        for folder in dict.fromkeys(path.parent for path in found):
            self._sums |= published_sums(folder)
        # An export's list names its parts and nothing else. The other lists name every product of a run.
        parts = [path for path, each in self._sums.items() if each.source.name == "SHA256SUMS" and each.source in found]
        self.absent = [path for path in parts if not path.exists() and not path.with_suffix("").exists()]
        if self.absent:
            logger.warning("SHA256SUMS lists %d more, which are absent: %s.", len(self.absent), _names(self.absent))

    @cached_property
    def descriptions(self) -> list[dict[str, Any]]:
        """Each file's name, size and checksum. A trial does not wait for the checksum of a large file."""
        described = []
        for file in self.files:
            is_large = file.size > _MAX_TRIAL_CHECKSUM_BYTES
            if is_large and not self.limit:
                logger.info("Computing the checksum of %s (%.1f GB).", file.path, file.size / 1e9)
            published = self._sums.get(file.path)
            checksum = None if is_large and self.limit else file.checksum(self._checksum, published)
            checked = {"checked_against": published.source.name} if published and checksum else {}
            described.append({"name": file.path.name, "bytes": file.size, self._checksum: checksum, **checked})
        return described

    def fingerprint(self) -> list[Any]:
        """Differs whenever the content does."""
        pairs = zip(self.files, self.descriptions, strict=True)
        return [[file.size, about[self._checksum] or file.path.stat().st_mtime_ns] for file, about in pairs]

    def share_read(self) -> float:
        """From 0 to 1."""
        return sum(file.position for file in self.files) / sum(file.size for file in self.files)

    def report(self) -> list[dict[str, Any]]:
        """The descriptions, with whether each file was cut off."""
        return [about | {"cut_off": file.cut_off} for file, about in zip(self.files, self.descriptions, strict=True)]
