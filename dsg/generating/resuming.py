"""Writes rows a chunk at a time, and takes from a journal the chunks that an earlier run finished.

A text can depend on the other rows of its batch. So every run cuts the same chunks, and no batch spans two: that is why
a resumed run gives the same bytes as an unbroken one.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from dsg.data import Example
from dsg.data.tables.facts import Row
from dsg.files.journal import Journal, digest_of
from dsg.files.progress import Progress
from dsg.generating.output_files import Result

logger = logging.getLogger(__name__)


def in_chunks(
    examples: Iterable[Example],
    write: Callable[[list[Example]], Iterable[Result]],
    size: int,
    journal: Journal,
    progress: Progress,
    fingerprint: object = None,
) -> Iterator[tuple[Example, Result]]:
    """Each row with its result. `write` is called only for the chunks that the journal lacks for the `fingerprint`."""
    waiting, key, resumed = iter(examples), digest_of(fingerprint), 0
    while chunk := list(islice(waiting, size)):
        # A key stands for all the rows so far, since the first ones can decide how later ones are written.
        key = digest_of(key, list(map(_content, chunk)))
        if (kept := journal.get(key)) is not None:
            results = [Result(*each) for each in kept]
            resumed += len(chunk)
            progress.skip(len(chunk))
        else:
            _announce(resumed)
            resumed = 0
            journal.put(key, results := list(write(chunk)))
            progress.update(len(chunk))
        yield from zip(chunk, results, strict=True)
    _announce(resumed)


def _announce(resumed: int) -> None:
    if resumed:
        logger.info("Resuming: %s rows are done.", f"{resumed:,}")


def _content(example: Example) -> str:
    """All that a writer can read of a row. An example's own `repr` leaves some fields out."""
    row = example.extra
    return repr([vars(example), (row.cells, row.layout.header) if isinstance(row, Row) else None])
