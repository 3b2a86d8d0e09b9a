"""WITA's line-aligned `.src` and `.tgt` files."""

import re
from collections.abc import Iterator
from pathlib import Path

from dsg.data.example import Example, Triple
from dsg.errors import DSGError
from dsg.files import StrPath, read_lines

_TRIPLE = re.compile(r"(.*?)RELATION_(\S+)(.*)")


def read_wita(path: StrPath) -> Iterator[Example]:
    """Stream `X.src` with the texts of `X.tgt`."""
    texts = read_lines(Path(path).with_suffix(".tgt"))
    for number, (line, text) in enumerate(zip(read_lines(path), texts, strict=True), 1):
        triples = []
        for part in line.split("KBSEP"):
            if not (match := _TRIPLE.fullmatch(part)):
                raise DSGError(f"{path}, line {number}: {part!r} has no RELATION_ word.")
            triples.append(Triple(match[1].strip(), match[2].replace("_", " "), match[3].strip()))
        yield Example(str(number), tuple(triples), (text,))
