"""Progress as log lines, which read as well in a batch job's file as on a terminal."""

import logging
import time
from datetime import timedelta

logger = logging.getLogger(__name__)

_FIRST_SECONDS, _LONGEST_SECONDS = 1.0, 60.0


class Progress:
    """Reports at growing intervals."""

    def __init__(self, label: str) -> None:
        self._label, self._interval = label, _FIRST_SECONDS
        self.skip_to(0.0)

    def skip_to(self, share: float) -> None:
        """Pass over work that an earlier run did, which says nothing about this run's speed."""
        self._start_share = share
        self._start = self._reported = time.monotonic()

    def update(self, share: float) -> None:
        """`share` of the stage, from 0 to 1, is done."""
        now = time.monotonic()
        if now - self._reported >= self._interval and self._start_share < share < 1:
            left = (now - self._start) * (1 - share) / (share - self._start_share)
            logger.info("%s: %.0f%%, %s left", self._label, 100 * share, timedelta(seconds=round(left)))
            self._reported, self._interval = now, min(self._interval * 1.5, _LONGEST_SECONDS)
