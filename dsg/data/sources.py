"""Chooses the reader for a source of examples."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from dsg.data.example import Example
from dsg.data.records import read_records
from dsg.data.wita import read_wita
from dsg.files import StrPath

Source = StrPath | Iterable[Any]


@dataclass(frozen=True)
class Columns:
    """The role of each column of a table. What is left unset is inferred."""

    text: str | None = None
    subject: str | None = None
    id: str | None = None
    facts: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()


def iter_examples(source: Source, columns: Columns | None = None) -> Iterator[Example]:
    """Stream one example for each row of a file or collection."""
    if not isinstance(source, str | os.PathLike):
        return iter(source)
    return read_wita(source) if os.fspath(source).endswith(".src") else read_records(source)


def read_examples(source: Source, columns: Columns | None = None) -> list[Example]:
    """All the examples of a file or collection."""
    return list(iter_examples(source, columns))
