"""A failed write, told by the path that the user gave."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from dsg.errors import DSGError
from dsg.files.display import printable

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class WriteError(DSGError, OSError):
    """Each is also of the system's own class, such as `PermissionError`, and keeps its `errno`."""

    def __str__(self) -> str:
        remedy = "Choose another output path."
        if self.errno in _NO_ROOM:
            remedy = "Make room there and in the temporary folder (TMPDIR), or choose another output path."
        return printable(f"{self.filename} could not be written ({self.strerror}). {remedy}")

    def __reduce__(self) -> tuple[Any, ...]:
        return write_error, (self.errno, self.filename)


def write_error(number: int, path: str | os.PathLike[str]) -> WriteError:
    """The error for this `errno`."""
    error = _subclass(number)()
    error.errno, error.strerror, error.filename = number, os.strerror(number), os.fspath(path)
    return error


@cache
def _subclass(number: int) -> type[WriteError]:
    return type("WriteError", (WriteError, type(OSError(number, ""))), {"__module__": __name__})


@contextmanager
def writing(path: str | os.PathLike[str], within: Path | None = None) -> Iterator[None]:
    """Name `path` in the block's system errors. With `within`, only in those of that place or of a failing disk."""
    try:
        yield
    except OSError as error:
        if error.errno is None or isinstance(error, BrokenPipeError):
            raise
        if isinstance(error.filename, str | os.PathLike):
            is_ours = within is None or Path(error.filename).is_relative_to(within)
        else:
            is_ours = within is None or error.errno in (*_NO_ROOM, errno.EIO)
        if not is_ours:
            raise
        raise write_error(error.errno, path) from error
