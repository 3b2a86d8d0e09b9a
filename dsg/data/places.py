"""Says where in the input something is wrong."""

import logging
from collections import Counter
from types import TracebackType

from dsg.errors import DSGError
from dsg.files import printable

logger = logging.getLogger(__name__)


class at:
    """Within `with at(place)`, a `DSGError` gains the file and line."""

    def __init__(self, place: str) -> None:
        self.place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if isinstance(error, DSGError):
            raise DSGError(f"{self.place}: {error}") from error


class Oddities:
    """Counts what is odd in the rows of an input, to warn once of each kind."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def add(self, place: str, problem: str) -> None:
        """Note one case."""
        self._counts[problem] += 1
        self._first.setdefault(problem, place)

    def warn(self) -> None:
        """Log each kind with its first place and its count."""
        for problem, count in self._counts.items():
            more = f" (and {count - 1:,} more)" if count > 1 else ""
            logger.warning("warning: %s%s: %s", printable(self._first[problem]), more, printable(problem))
