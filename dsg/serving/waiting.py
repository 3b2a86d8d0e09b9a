"""A queue of a fixed length before a fixed number of threads."""

from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, Semaphore, to_thread
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

T = TypeVar("T")


class Queue:
    """`workers` requests run at a time, in the order of their coming, and `length` more may wait."""

    def __init__(self, workers: int, length: int) -> None:
        self._turns, self._threads = Semaphore(workers), CapacityLimiter(workers)
        self._room = workers + length
        self.held = 0
        """The requests that run or wait. Only the event loop changes it, so it needs no lock."""

    async def run(self, request: Request, work: Callable[[], T]) -> T:
        if self.held >= self._room:
            message = f"The server is busy with {self.held} requests. Try again, or start it with a longer --queue."
            raise HTTPException(503, message, {"Retry-After": "1"})
        self.held += 1
        try:
            async with self._turns:
                if await request.is_disconnected():  # Its caller has stopped waiting, and may well have asked again.
                    raise ClientDisconnect
                return await to_thread.run_sync(work, limiter=self._threads)
        finally:
            self.held -= 1
