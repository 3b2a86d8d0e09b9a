"""JSON files that carry a format version."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec

from dsg.errors import DSGError
from dsg.files import atomic_path

T = TypeVar("T")


class _Versioned(msgspec.Struct):
    format_version: int


def write_stored(path: Path, content: Any, version: int) -> None:
    """Write a struct or dataclass atomically."""
    fields = {"format_version": version} | msgspec.to_builtins(content)
    with atomic_path(path) as temporary:
        temporary.write_bytes(msgspec.json.format(msgspec.json.encode(fields)) + b"\n")


def read_stored(path: Path, kind: type[T], version: int) -> T:
    """Read and check what `write_stored` wrote at `version` or before."""
    content = path.read_bytes()
    try:
        if (found := msgspec.json.decode(content, type=_Versioned).format_version) > version:
            raise DSGError(f"{path} has format version {found}, and this DSG reads up to {version}. Upgrade DSG.")
        return msgspec.json.decode(content, type=kind)
    except msgspec.DecodeError as error:
        raise DSGError(f"{path} is damaged ({error}). Copy or make the folder again.") from error
