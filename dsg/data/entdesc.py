"""ENT-DESC's line-aligned files of triples, entities and texts."""

import re
from collections.abc import Iterator
from pathlib import Path

from dsg.data.aligned import aligned_lines, find_beside
from dsg.data.example import Example
from dsg.data.places import at
from dsg.data.records import to_texts
from dsg.data.streams import Stream, plain_name
from dsg.data.triples import to_triples

TRIPLES_FILE = re.compile(r"(.*)[-_]triples?\.txt", re.IGNORECASE)
_TRIPLE_SEPARATOR = re.compile(r"<\s?TSP\s?>")


def companion_files(path: Path) -> tuple[Path | None, Path | None]:
    """The entities (`X-entity.txt`) and the texts (`X_surface.pp.txt`) of `X-triples.txt`, where they exist."""
    name = plain_name(path)
    split = match[1] if (match := TRIPLES_FILE.fullmatch(name.name)) else name.stem
    return (
        find_beside(path, f"{split}-entity.txt", f"{split}-entities.txt"),
        find_beside(path, f"{split}_surface.pp.txt", f"{split}.tgt"),
    )


def read_entdesc(stream: Stream) -> Iterator[Example]:
    """Stream a file of triples. The first of a line's entities is the root, and the others are its topics."""
    for number, (place, line, entities, text) in enumerate(aligned_lines(stream, *companion_files(stream.path)), 1):
        with at(place):
            triples = to_triples([part for part in _TRIPLE_SEPARATOR.split(line) if part.strip()])
        root, *topics = (entity.strip() for entity in entities.split("<SEP>"))
        ends = {end for head, _, tail in triples for end in (head, tail)}
        lone = {entity: entity for entity in (root, *topics) if entity and entity not in ends}
        yield Example(str(number), triples, to_texts(text), lone, root or None, tuple(filter(None, topics)))
