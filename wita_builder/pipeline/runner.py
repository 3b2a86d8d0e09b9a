"""Feeds batches to a pool and writes their shards.

Only this process touches the dumps and the shards, so workers need no shared disk for them.
"""

import errno
import logging
import shutil
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from filelock import FileLock, Timeout

from dsg.errors import DSGError
from dsg.files import StrPath
from wita_builder.pipeline.dump_file import MAX_RECORD_BYTES, Inputs
from wita_builder.pipeline.executors import DaskPool, LocalPool, Pool
from wita_builder.pipeline.progress import Progress
from wita_builder.pipeline.shards import LOST, Shard, Shards

logger = logging.getLogger(__name__)

Batch = TypeVar("Batch")
_TRIES_ALONE = 2
_MAX_LOST_IN_A_ROW = 3
_PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Execution:
    """Where a command runs. None of this changes its output."""

    workers: int = 1
    scheduler: str | None = None
    work_dir: StrPath | None = None
    keep_shards: bool = False

    def __post_init__(self) -> None:
        if self.workers < 1:
            raise DSGError(f"--workers must be at least 1, not {self.workers}.")


def _encoded(work: Callable[[Batch], Any], batch: Batch) -> bytes:
    return msgspec.msgpack.encode(work(batch))


class Runner:
    """Runs the stages of one command, whose shards lie in `folder`."""

    def __init__(self, folder: Path, pool: Pool) -> None:
        self.folder, self._pool = folder, pool
        self._lost_in_a_row = 0

    def shards(self, stage: str, shard_type: type[Shard], fingerprint: Mapping[str, Any]) -> Shards[Shard]:
        """The shards of a stage, with those that an earlier run made under the same fingerprint."""
        return Shards(self.folder / stage, shard_type, fingerprint)

    def run(
        self,
        label: str,
        shards: Shards[Shard],
        work: Callable[[Batch], Shard],
        batches: Iterable[Batch],
        share_done: Callable[[], float],
    ) -> None:
        """Make the shard of each batch that has none yet."""
        progress = Progress(label)
        if done := len(shards):
            logger.info("%s: resuming, %d batches are done.", label, done)
        running: dict[Future[bytes], tuple[int, Batch]] = {}
        for number, batch in enumerate(batches):
            if shards.has(number):
                progress.skip_to(share_done())
                continue
            running[self._submit(work, batch)] = number, batch
            while len(running) >= self._pool.capacity():
                self._collect(shards, work, running)
            progress.update(share_done())
        while running:
            self._collect(shards, work, running)

    def read_dumps(
        self,
        label: str,
        shards: Shards[Shard],
        work: Callable[[Batch], Shard],
        batches: Iterable[Batch],
        inputs: Inputs,
    ) -> Counter[str]:
        """`run` a stage that reads `inputs`, unless it is finished, and return its counts."""
        if (summary := shards.summary()) is None:
            self.run(label, shards, work, batches, inputs.share_read)
            summary = {"files": [[file.cut_off, file.oversized] for file in inputs.files]}
            shards.finish(summary)
        else:
            logger.info("%s: resuming, all batches are done.", label)
        counts = shards.counts()
        counts.update({"files.not_a_dump": len(inputs.skipped), "files.listed_but_absent": len(inputs.absent)})
        for file, (cut_off, oversized) in zip(inputs.files, summary["files"], strict=True):
            file.cut_off = cut_off
            counts.update({inputs.unit: oversized, f"{inputs.unit}.too_large": oversized})
            if cut_off:
                logger.warning("%s is cut off (truncated or damaged). What was whole before that is kept.", file.path)
            if oversized:
                logger.warning("%s: left out %d records over %d MiB.", file.path, oversized, MAX_RECORD_BYTES >> 20)
        return +counts

    def _submit(self, work: Callable[[Batch], Shard], batch: Batch) -> Future[bytes]:
        try:
            return self._pool.executor.submit(_encoded, work, batch)
        except self._pool.deaths as error:
            failed: Future[bytes] = Future()
            failed.set_exception(error)
            return failed

    def _collect(
        self, shards: Shards[Shard], work: Callable[[Batch], Shard], running: dict[Future[bytes], tuple[int, Batch]]
    ) -> None:
        finished = wait(running, _PATIENCE_SECONDS, FIRST_COMPLETED).done
        if not finished:
            logger.warning("No batch has finished for %d seconds; waiting for workers.", _PATIENCE_SECONDS)
        suspects = []
        if any(isinstance(future.exception(), self._pool.deaths) for future in finished):
            # One death fails all the batches in a local pool, so each is tried again alone.
            logger.warning("A worker died. Its work is being done again.")
            finished = wait(running).done
            self._pool.recover()
        for future in finished:
            number, batch = running.pop(future)
            if isinstance(future.exception(), self._pool.deaths):
                suspects.append((number, batch))
            else:
                shards.write(number, future.result())
                self._lost_in_a_row = 0
        results = [(number, self._alone(work, number, batch)) for number, batch in suspects]
        for number, result in results:
            shards.write(number, result)

    def _alone(self, work: Callable[[Batch], Shard], number: int, batch: Batch) -> bytes:
        for _ in range(_TRIES_ALONE):
            try:
                result = self._submit(work, batch).result()
            except self._pool.deaths:
                self._pool.recover()
            else:
                self._lost_in_a_row = 0
                return result
        self._lost_in_a_row += 1
        if self._lost_in_a_row >= _MAX_LOST_IN_A_ROW:
            raise DSGError("Workers die on every batch. Give each more memory, or run with --workers 1 to see why.")
        logger.warning("Batch %d killed every worker that tried it, and is left out.", number)
        return LOST


@contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except (OSError, sqlite3.OperationalError) as error:
        if isinstance(error, OSError) and error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise DSGError(
            f"Writing failed ({error}). Make room for the output and for {folder} (--work-dir moves that), "
            "and give the command again: finished batches are kept."
        ) from error


def _locked(folder: Path) -> AbstractContextManager[object]:
    try:
        return FileLock(folder / "lock").acquire(blocking=False)
    except Timeout as error:
        raise DSGError(f"Another run is using {folder}. Wait for it to end.") from error


@contextmanager
def open_runner(output: Path, execution: Execution) -> Iterator[Runner]:
    """A runner whose shards lie beside `output`, or in the work folder, until the block ends well."""
    folder = Path(execution.work_dir or output.parent) / f".{output.name}.shards"
    with _writing_in(folder), _locked(folder):
        workers, scheduler = execution.workers, execution.scheduler
        with closing(DaskPool(scheduler) if scheduler else LocalPool(workers) if workers > 1 else Pool()) as pool:
            yield Runner(folder, pool)
    if not execution.keep_shards:
        # Renamed first, so that a kill cannot leave a finished stage with some of its shards gone.
        discarded = folder.with_suffix(".discarded")
        shutil.rmtree(discarded, ignore_errors=True)
        shutil.rmtree(folder.rename(discarded))
