"""How far a long job has come, and the time left."""

import logging
import time
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from tqdm import tqdm

logger = logging.getLogger(__name__)

T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 60


class Progress:
    """A bar on a terminal. Elsewhere, as in a job's log, a line each minute. Without a title it shows nothing."""

    def __init__(self, title: str, total: int | None, unit: str = "texts", done: int = 0) -> None:
        self._title, self._total, self._unit, self._first, self._done = title, total, unit, done, done
        pace: dict[str, Any] = {"delay": 2, "mininterval": 1, "miniters": 1, "smoothing": 0}
        hidden = None if title else True
        self._bar = tqdm(None, title, total, leave=False, unit=f" {unit}", initial=done, disable=hidden, **pace)
        self._started = self._told = time.monotonic()

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def update(self, count: int = 1) -> None:
        self._bar.update(count)
        self._done += count
        if self._title and self._bar.disable and (now := time.monotonic()) - self._told >= _SECONDS_BETWEEN_LINES:
            self._told = now
            logger.info("%s: %s", self._title, self._line(now - self._started))

    def skip(self, count: int) -> None:
        """Count items that an earlier run did. They took no time, so they do not count towards the pace."""
        self._first += count
        if not self._bar.disable:
            self._bar.initial += count
        self.update(count)

    def over(self, items: Iterable[T]) -> Iterator[T]:
        """The items. Each counts once the next is asked for, so a reader of whole batches is timed by its batches."""
        for item in items:
            yield item
            self.update()

    def _line(self, seconds: float) -> str:
        if not self._total or self._done == self._first:
            return f"{self._done} {self._unit}"
        left = seconds * (self._total - self._done) / (self._done - self._first)
        return f"{self._done} of {self._total} {self._unit}, {tqdm.format_interval(left)} left"
