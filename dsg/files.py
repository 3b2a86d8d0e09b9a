"""Reading text and writing outputs atomically."""

import os
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from xopen import xopen

from dsg.errors import DSGError

StrPath = str | os.PathLike[str]


def read_lines(path: StrPath) -> Iterator[str]:
    """Yield the lines of a UTF-8 file, compressed or not, without their line ends."""
    try:
        with xopen(path, "rt", encoding="utf-8-sig", threads=0) as lines:
            for line in lines:
                yield line.rstrip("\n")
    except UnicodeDecodeError as error:
        raise DSGError(f"{path} is not UTF-8 ({error.reason}). Save it again as UTF-8.") from error


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path beside `path`, with the same suffixes, which replaces it if the block ends well."""
    final = Path(path)
    final.parent.mkdir(parents=True, exist_ok=True)
    temporary = final.with_name(f".{uuid.uuid4().hex[:8]}.{final.name}")
    try:
        yield temporary
        temporary.replace(final)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def atomic_text(path: StrPath) -> Iterator[IO[str]]:
    """Open a UTF-8 output that appears only when it is whole. `-` is standard output."""
    if os.fspath(path) == "-":
        yield sys.stdout
        return
    with atomic_path(path) as temporary, xopen(temporary, "wt", encoding="utf-8", newline="", threads=0) as file:
        yield file


def refuse_overwrite(output: StrPath, inputs: Iterable[StrPath | None]) -> None:
    """Stop a command from writing over a file that it reads."""
    for source in inputs:
        if source is not None and os.path.exists(source) and os.path.exists(output) and os.path.samefile(source, output):
            raise DSGError(f"{output} is also an input of this command. Choose another output path.")
