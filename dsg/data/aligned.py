"""Data that comes as several files whose lines correspond."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path

from dsg.data.places import Oddities
from dsg.data.streams import Stream, open_stream, plain_name
from dsg.errors import DSGError


def find_beside(path: Path, *names: str) -> Path | None:
    """The file in `path`'s folder that has one of these names, in any letter case, compressed or not."""
    if not path.is_file():
        return None
    wanted = {name.lower() for name in names}
    found = [other for other in path.parent.iterdir() if plain_name(other).name.lower() in wanted and other != path]
    return min(found, key=lambda other: (len(other.name), other.name), default=None)


def aligned_lines(stream: Stream, *companions: Path | None) -> Iterator[tuple[str, ...]]:
    """Yield (place, line, the same line of each companion). An absent companion gives empty lines.

    A line that is blank in every file is no example.
    """
    oddities = Oddities()
    previous = 0
    with ExitStack() as stack:
        opened = (path and stack.enter_context(open_stream(path, stream.encoding)) for path in companions)
        files = [companion.lines() if companion else iter(()) for companion in opened]
        paths = [stream.name, *companions]
        for number, lines in enumerate(zip_longest(stream.lines(), *files), 1):
            filled = [path for path, line in zip(paths, lines, strict=True) if line and line.strip()]
            ended = [path for path, line in zip(paths, lines, strict=True) if path and line is None]
            if filled and ended:
                raise DSGError(
                    f"{ended[0]} ends before line {number}, but {filled[0]} goes on. "
                    "The files must have one line for each example, in the same order."
                )
            if not filled:
                continue
            for blank in range(previous + 1, number):
                oddities.add(f"{stream.name}, line {blank}", "the line is blank, and gives no example.")
            previous = number
            yield f"{stream.name}, line {number}", *(line or "" for line in lines)
    oddities.warn()
