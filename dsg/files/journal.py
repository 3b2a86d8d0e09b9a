"""The finished parts of a long job, kept beside its output so that a killed run can resume.

    with open_journal(output, fingerprint) as journal:
        for key, part in parts:
            if (result := journal.get(key)) is None:
                journal.put(key, result := work(part))
        ...  # Write the output inside the block, since the journal is removed when that ends well.

On disk it is a hidden folder with a lock and a file of JSON lines: a header, and then one `[key, value]` a line.
"""

import hashlib
import json
import logging
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from dsg import __version__
from dsg.files.atomic import StrPath, is_device
from dsg.files.failures import writing

logger = logging.getLogger(__name__)

_FORMAT_VERSION = 1
_ENTRIES = "entries.jsonl"
_LONGEST_LABEL = 50


class Journal:
    """JSON values by key, for one thread. They stay on disk, so memory is flat. `Journal()` keeps nothing."""

    def __init__(self, file: IO[bytes] | None = None, output: StrPath = "") -> None:
        self._file, self._output = file, output
        self._offsets: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._offsets)

    def __contains__(self, key: str) -> bool:
        return key in self._offsets

    def get(self, key: str) -> Any:
        """What this run or an earlier one has `put`, as JSON gives it back (a tuple as a list). None if nothing."""
        if self._file is None or key not in self._offsets:
            return None
        self._file.seek(self._offsets[key])
        return json.loads(self._file.readline())[1]

    def put(self, key: str, value: Any) -> None:
        """Keep a value. Once this returns, killing the process cannot lose it."""
        if self._file is not None:
            with writing(self._output):
                offset = self._file.seek(0, os.SEEK_END)
                self._file.write(_line([key, value]))
                self._file.flush()
            self._offsets[key] = offset

    def _resume(self, header: bytes) -> None:
        """Take up the entries under `header`, as far as they are whole. Under another header, start afresh."""
        assert self._file is not None
        self._file.seek(0)
        if (found := self._file.readline()) != header:
            if found:
                logger.info("The unfinished work for %s had other data or options, and is not used.", self._output)
            self._file.truncate(0)
            self._file.write(header)
            return
        whole = len(header)
        for line in self._file:
            if (key := _key_of(line)) is None:
                break
            self._offsets[key] = whole
            whole += len(line)
        self._file.truncate(whole)


@contextmanager
def open_journal(output: StrPath | None, fingerprint: Any) -> Iterator[Journal]:
    """The journal of the job that writes `output`. It is removed if the block ends well, or if it holds nothing.

    `fingerprint` is JSON that names all that the values depend on. Values from a run with another fingerprint, or from
    another version of DSG, are discarded. Nothing is kept for standard output, a device or None, nor while another
    run is writing the same output.
    """
    if output is None or os.fspath(output) == "-" or is_device(output):
        yield Journal()
        return
    folder = _folder_for(output)
    with ExitStack() as stack:
        with writing(output):
            journal = _claimed(folder, output, stack)
        if journal is None:
            yield Journal()
            return
        finished = False
        try:
            with writing(output):
                journal._resume(_line({"format_version": _FORMAT_VERSION, "of": digest_of(__version__, fingerprint)}))
            yield journal
            finished = True
        finally:
            with writing(output):
                stack.close()  # Windows removes no open file.
            if finished or not len(journal):
                shutil.rmtree(folder, ignore_errors=True)


def digest_of(*parts: Any) -> str:
    """A short name for JSON values, to use as a key or in a fingerprint. Any other value counts as its `repr`."""
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()[:32]


def digest_of_files(paths: Iterable[StrPath]) -> str:
    """A digest of the bytes of files, and of the files in folders. A path that is neither adds nothing."""
    digest = hashlib.sha256()
    for path in map(Path, paths):
        for each in filter(Path.is_file, sorted(path.rglob("*")) if path.is_dir() else [path]):
            digest.update(_line([each.relative_to(path).as_posix(), each.stat().st_size]))
            with each.open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
    return digest.hexdigest()[:32]


def _folder_for(output: StrPath) -> Path:
    final = Path(os.path.realpath(output))
    label = final.name if len(final.name) <= _LONGEST_LABEL else digest_of(final.name)  # A name has at most 255 bytes.
    return final.with_name(f".{label}.journal")


def _claimed(folder: Path, output: StrPath, stack: ExitStack) -> Journal | None:
    """Lock the folder and open its entries, until `stack` closes. None if it is another run's or another user's."""
    from filelock import FileLock, Timeout  # It is slow to import.

    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # The values quote the user's data.
    if folder.is_symlink() or (sys.platform != "win32" and folder.stat().st_uid != os.geteuid()):
        return None
    try:
        stack.enter_context(FileLock(folder / "lock").acquire(blocking=False))
    except Timeout:
        return None
    file = open(folder / _ENTRIES, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600))  # noqa: SIM115
    return Journal(stack.enter_context(file), output)


def _line(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


def _key_of(line: bytes) -> str | None:
    """None for a line that a kill or a power cut has torn."""
    try:
        key, _ = json.loads(line)
    except (ValueError, TypeError):
        return None
    return key if isinstance(key, str) and line.endswith(b"\n") else None
