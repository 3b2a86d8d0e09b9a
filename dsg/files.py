"""Writes outputs atomically, and never over an input."""

import os
import shutil
import sys
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from xopen import xopen

from dsg.errors import DSGError

StrPath = str | os.PathLike[str]


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path beside `path`, with the same suffixes, which replaces it if the block ends well."""
    final = Path(path)
    if final.is_dir():
        raise DSGError(f"{path} is a folder, and the output is a file. Choose another output path.")
    if final.exists() and not final.is_file():  # A pipe or a device, such as /dev/null, must not be replaced.
        yield final
        return
    final = final.resolve()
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


@contextmanager
def atomic_folder(path: StrPath) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `path`, and of anything in it, if the block ends well."""
    final = Path(path).resolve()
    temporary, former = (final.with_name(f".{uuid.uuid4().hex[:8]}.{final.name}") for _ in range(2))
    temporary.mkdir(parents=True)
    try:
        yield temporary
        if final.exists():
            final.rename(former)
        temporary.rename(final)
        shutil.rmtree(former, ignore_errors=True)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def check_output_folder(path: StrPath, own_files: Collection[str], overwrite: bool) -> None:
    """Allow a new or empty folder. `overwrite` also allows one that holds only files that the command writes."""
    if not os.path.exists(path):
        return
    if not os.path.isdir(path):
        raise DSGError(f"{path} is a file, and the output is a folder. Choose another output path.")
    found = sorted(os.listdir(path))
    if foreign := [name for name in found if name not in own_files]:
        raise DSGError(f"{path} holds other files, such as {foreign[0]}. Choose a new or empty folder.")
    if found and not overwrite:
        raise DSGError(f"{path} already exists. Choose another output path, or replace it with --overwrite.")


def refuse_overwrite(output: StrPath, inputs: Iterable[StrPath | None]) -> None:
    """Stop a command from writing over a file that it reads."""
    for source in inputs:
        if (
            source is not None
            and os.path.exists(source)
            and os.path.exists(output)
            and os.path.samefile(source, output)
        ):
            raise DSGError(f"{output} is also an input of this command. Choose another output path.")
