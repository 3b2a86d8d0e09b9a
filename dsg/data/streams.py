"""One way to open any input: a file or standard input, compressed or not."""

import codecs
import io
import json
import lzma
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from dsg.data.limits import MAX_LINE, MAX_UNPACKED
from dsg.errors import DSGError
from dsg.files import StrPath, printable

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst", ".zip")
_HEAD = 2**16


def plain_name(path: StrPath) -> Path:
    """A path without its compression suffix."""
    path = Path(path)
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """A folder's files with these suffixes, compressed or not, with 2 before 10. Hidden and lock files are skipped."""
    found = (path for path in folder.glob("[!.~]*") if plain_name(path).suffix.lower() in suffixes and path.is_file())
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name))


def source_name(path: StrPath) -> str:
    """What messages call an input."""
    return "standard input" if os.fspath(path) == "-" else printable(os.fspath(path))


class _Unpacked(io.RawIOBase):
    """A decompressor whose faults name the file. Each compression library raises errors of its own."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file = file
        self._name = name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._file.read(len(buffer))
        except Exception as error:
            raise DSGError(f"{self._name} is damaged or cut short ({error}). Copy or save it again.") from error
        buffer[: len(data)] = data
        return len(data)


class Stream:
    """An open input, to be read once: as `binary`, as `lines()` or through `seekable()`."""

    def __init__(self, path: StrPath, file: IO[bytes], inner_name: StrPath, encoding: str | None = None) -> None:
        self.path = Path(path)
        self.name = source_name(path)
        self.suffix = Path(inner_name).suffix.lower()
        self.binary = io.BufferedReader(_Unpacked(file, self.name), _HEAD)
        start = self.binary.peek(_HEAD)
        #: The first four bytes, by which binary formats are known.
        self.magic = start[:4]
        self.has_bom = start.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        #: The encoding that the user named. A byte-order mark overrules it.
        self.encoding = None if self.has_bom else encoding
        self._codec = json.detect_encoding(start) if self.has_bom else encoding
        if self._codec:
            start = _recoded(start, self._codec)
        #: The start of the text, as UTF-8, from the first character that is not white space.
        self.head = start.removeprefix(codecs.BOM_UTF8).lstrip()

    @cached_property
    def _text(self) -> IO[str]:
        return io.TextIOWrapper(self.binary, encoding=self._codec or "utf-8", newline="")

    @contextmanager
    def _decoding(self) -> Iterator[IO[str]]:
        try:
            yield self._text
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 20, 0) : error.end + 10]
            raise DSGError(
                f"{self.name} is not {self._codec or 'UTF-8'} text (near {near!r}). Save it again as UTF-8 "
                '(in Excel, "CSV UTF-8"). For a file of data you can also name the encoding: Excel\'s "CSV" is '
                "--encoding cp1252 in western Europe and the Americas."
            ) from error
        except UnicodeError as error:  # UTF-16 without a byte-order mark.
            raise DSGError(f"{self.name} is not {self.encoding} text ({error}). Check --encoding.") from error

    def lines(self, *, ends: bool = False, limit: int = MAX_LINE) -> Iterator[str]:
        """The lines, without their line ends unless `ends` is set."""
        with self._decoding() as text:
            for number, line in enumerate(iter(lambda: text.readline(limit + 1), ""), 1):
                if len(line) > limit:
                    raise DSGError(
                        f"{self.name}, line {number}: over the limit of {limit:,} characters. "
                        "Put one example on each line."
                    )
                yield line if ends else line.rstrip("\r\n")

    def read(self, size: int) -> str:
        """The next `size` characters, or all that are left."""
        with self._decoding() as text:
            return text.read(size)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The bytes as a real file, for formats that keep their index at the end."""
        if self.path.is_file() and self.path == plain_name(self.path):
            with self.path.open("rb") as file:
                if file.read(4) == self.magic:  # Otherwise it is compressed, though its name does not say so.
                    file.seek(0)
                    yield file
                    return
        with tempfile.TemporaryFile() as copy:
            while chunk := self.binary.read(2**20):
                copy.write(chunk)
                self.check_unpacked(copy.tell())
            copy.seek(0)
            yield copy

    def check_unpacked(self, size: int) -> None:
        """Refuse content that unpacks to more than the limit."""
        if size > MAX_UNPACKED:
            raise DSGError(f"{self.name} unpacks to over {MAX_UNPACKED // 2**30} GiB. Save it as CSV or JSON lines.")


@contextmanager
def open_stream(path: StrPath, encoding: str | None = None) -> Iterator[Stream]:
    """Open a file, or standard input for `-`. Text is UTF-8 unless its byte-order mark or `encoding` differs."""
    with ExitStack() as stack:
        inner_name: StrPath = plain_name(path)
        try:
            if Path(path).suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(path))
                inner_name = _only_member(archive)
                file = archive.open(inner_name)
            else:
                file = xopen(os.fspath(path), "rb", threads=0)
        except FileNotFoundError as error:
            raise DSGError(f"{path} does not exist. Check the path.") from error
        except (OSError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
            raise DSGError(f"{path} cannot be opened ({error}).") from error
        yield Stream(path, stack.enter_context(file), inner_name, encoding)


def _recoded(start: bytes, encoding: str) -> bytes:
    try:
        return start.decode(encoding, "replace").encode(errors="replace")
    except (LookupError, UnicodeError) as error:
        raise DSGError(f"There is no text encoding {encoding!r}. Give one such as cp1252 or utf-16.") from error


def _only_member(archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if len(names) != 1:
        raise DSGError(
            f"{archive.filename} holds {len(names)} files ({', '.join(names[:6])}). Unzip it and name one of them."
        )
    return names[0]
