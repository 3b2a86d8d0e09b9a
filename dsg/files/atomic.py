"""Outputs that appear whole or not at all, and never in the place of an input."""

import os
import re
import shutil
import sys
import tempfile
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from xopen import xopen

from dsg.errors import DSGError
from dsg.files.display import for_results
from dsg.files.failures import writing
from dsg.files.modes import settle_access

StrPath = str | os.PathLike[str]

_STAGE = re.compile(r"\.partial-[0-9a-f]{8}\.(.+)", re.DOTALL)
# Nobody else may read an output before it has its own mode. On Windows a moved file would stay private for good.
_STAGE_MODE = 0o777 if sys.platform == "win32" else 0o700


@contextmanager
def _staged(path: StrPath) -> Iterator[tuple[Path, Path]]:
    """Yield a path of the same name in a hidden folder beside `path`, and the real place of `path`.

    The folder is locked while its writer lives, so those that can be locked were left by a killed run, and go.
    """
    from filelock import FileLock  # It is slow to import.

    final = Path(os.path.realpath(path))
    label = final.name[-50:]  # A name has at most 255 bytes.
    stage = final.with_name(f".partial-{uuid.uuid4().hex[:8]}.{label}")
    lock = FileLock(stage / "lock")
    try:
        with writing(path):
            stage.mkdir(_STAGE_MODE, parents=True)
            lock.acquire()
            (stage / "new").mkdir()
        for other in final.parent.glob(".partial-*"):
            if other != stage and (match := _STAGE.fullmatch(other.name)) and match[1] == label:
                _remove_if_abandoned(other)
        with writing(path, within=stage):
            yield stage / "new" / final.name, final
    finally:
        lock.release()
        shutil.rmtree(stage, ignore_errors=True)


def _remove_if_abandoned(stage: Path) -> None:
    from filelock import FileLock

    with suppress(OSError):
        with FileLock(stage / "lock", timeout=0):
            shutil.rmtree(stage, ignore_errors=True)
        if sys.platform == "win32":  # The lock's own file could not go while it was open.
            shutil.rmtree(stage)


def _settle(temporary: Path, final: Path) -> None:
    """The staging folder was made under the user's umask, so its mode shows that of a new file."""
    settle_access(temporary, final, default=temporary.parent.stat().st_mode & 0o666)


def is_device(path: StrPath) -> bool:
    """A pipe or a device, such as /dev/null, is written to and not replaced."""
    if os.path.isdir(path):
        raise DSGError(f"{path} is a folder, and the output is a file. Choose another output path.")
    return os.path.exists(path) and not os.path.isfile(path)


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path with the same name as `path`, which replaces it if the block ends well.

    A file that is replaced keeps its mode.
    """
    if is_device(Path(path)):
        with writing(path, within=Path(path)):
            yield Path(path)
        return
    with _staged(path) as (temporary, final):
        yield temporary
        _settle(temporary, final)
        temporary.replace(final)


@contextmanager
def atomic_text(path: StrPath) -> Iterator[IO[str]]:
    """Open a UTF-8 output that appears only when it is whole. `-` is standard output."""
    if os.fspath(path) == "-":
        with writing("Standard output", within=Path(path)):
            yield for_results(sys.stdout)
            sys.stdout.flush()
        return
    with (
        atomic_path(path) as temporary,
        temporary.open("wb") as binary,  # xopen leaves a gzip file open, so a failure of its last write goes unseen.
        xopen(binary, "wt", encoding="utf-8", errors="backslashreplace", newline="", threads=0) as file,
    ):
        yield for_results(file)


@contextmanager
def atomic_folder(path: StrPath) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `path`, and of anything in it, if the block ends well.

    The folder and each file that it replaces keep their modes, and new files get the umask's.
    """
    with _staged(path) as (temporary, final):
        temporary.mkdir()
        yield temporary
        _settle(temporary, final)
        former = temporary.parent.with_name("former")
        try:
            with writing(path):
                if final.exists():
                    final.rename(former)
                temporary.rename(final)
        finally:
            if former.exists() and not final.exists():
                former.rename(final)


@contextmanager
def scratch_file(path: StrPath) -> Iterator[IO[bytes]]:
    """A nameless file for what will become `path`. It is on the same disk, so a bad path fails before the work."""
    if is_device(path):
        with writing(path, within=Path(path)), tempfile.TemporaryFile() as file:
            yield file
        return
    with _staged(path) as (temporary, _), tempfile.TemporaryFile(dir=temporary.parent) as file:
        yield file


def check_output_folder(path: StrPath, own_files: Collection[str], overwrite: bool) -> None:
    """Allow a new or empty folder. `overwrite` also allows one that holds only files that the command writes."""
    if not os.path.exists(path):
        return
    if not os.path.isdir(path):
        raise DSGError(f"{path} is a file, and the output is a folder. Choose another output path.")
    found = sorted(name for name in os.listdir(path) if not _STAGE.fullmatch(name))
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
