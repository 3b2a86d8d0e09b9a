"""WITA's line-aligned `.src` and `.tgt` files."""

import re
from collections.abc import Iterator
from pathlib import Path

from dsg.data.aligned import aligned_lines, find_beside
from dsg.data.cells import excerpt
from dsg.data.example import Example, Triple
from dsg.data.places import at
from dsg.data.records import to_texts
from dsg.data.streams import Stream, plain_name
from dsg.data.triples import check_count
from dsg.errors import DSGError

_RELATION = re.compile(r"(?<!\S)RELATION_\s*(\S+)")
_JOINED_RELATION = re.compile(r"RELATION_\s*(\S+)")


def parse_wita_line(line: str) -> tuple[Triple, ...]:
    """Read `head RELATION_name tail KBSEP ...`. A head or tail may be empty, and a marker may touch them."""
    parts = [part for part in line.split("KBSEP") if part.strip()]
    check_count(len(parts))
    triples = []
    for part in parts:
        # A marker that starts a word wins, so a name such as CORRELATION_ID stays whole.
        pieces = (_RELATION if _RELATION.search(part) else _JOINED_RELATION).split(part)
        if len(pieces) != 3:
            raise DSGError(
                f"{excerpt(part.strip())} has {len(pieces) // 2} words that start with RELATION_, and needs one. "
                "Write `head RELATION_name tail`, with KBSEP between triples."
            )
        head, relation, tail = pieces
        triples.append(Triple(*(" ".join(piece.split()) for piece in (head, relation.replace("_", " "), tail))))
    return tuple(triples)


def target_file(path: Path) -> Path | None:
    """The `X.tgt` of `X.src`, if there is one."""
    return find_beside(path, f"{plain_name(path).stem}.tgt")


def read_wita(stream: Stream) -> Iterator[Example]:
    """Stream `X.src`, with the texts of `X.tgt` if there is one."""
    for number, (place, line, text) in enumerate(aligned_lines(stream, target_file(stream.path)), 1):
        with at(place):
            triples = parse_wita_line(line)
        yield Example(str(number), triples, to_texts(text))
