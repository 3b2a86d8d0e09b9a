"""Where batches run: in this process, in local processes or on a Dask cluster."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any

from dsg.errors import DSGError, import_extra

CONNECT_SECONDS = 20


class _Inline(Executor):
    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(*args, **kwargs))
        return future


class Pool:
    """An executor, how many batches to keep in it, and how it reports a dead worker. This one has no workers."""

    deaths: tuple[type[BaseException], ...] = (BrokenExecutor,)

    def __init__(self) -> None:
        self.executor: Executor = _Inline()

    def capacity(self) -> int:
        """Enough batches to keep every worker busy."""
        return 1

    def recover(self) -> None:
        """Be ready for work again after a death."""

    def close(self) -> None:
        """Stop whatever this pool started."""


def _follow_parent() -> None:
    """End this worker with its parent, even one that is killed outright, and leave Ctrl-C to the parent."""
    import multiprocessing
    import signal

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class LocalPool(Pool):
    """Processes on this machine."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._start()

    def _start(self) -> None:
        # Imported here, as a one-process run on a small dump would spend a tenth of its time on these.
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        # A BLAS thread for each core in each worker would only make them wait for one another.
        for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            os.environ.setdefault(variable, "1")
        self.executor = ProcessPoolExecutor(self._workers, get_context("spawn"), initializer=_follow_parent)

    def capacity(self) -> int:
        return 2 * self._workers

    def recover(self) -> None:
        self.close()
        self._start()

    def close(self) -> None:
        self.executor.shutdown(cancel_futures=True)


class DaskPool(Pool):
    """The workers of a running Dask scheduler, which may come and go."""

    def __init__(self, address: str) -> None:
        distributed = import_extra("distributed", "cluster")
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise DSGError(f"No Dask scheduler answers at {address} ({error}). Start `dask scheduler`.") from error
        self.deaths = (distributed.KilledWorker,)
        self.executor = self._client.get_executor(pure=False)

    def capacity(self) -> int:
        return 2 * max(sum(self._client.nthreads().values()), 1)

    def close(self) -> None:
        self._client.close()
