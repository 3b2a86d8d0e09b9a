"""The results of one stage on disk, one file a batch."""

import json
import logging
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from dsg import __version__
from dsg.errors import DSGError
from dsg.files import atomic_path

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
LOST = b"\xc0"  # MessagePack's null: the shard of a batch that killed every worker that tried it
Shard = TypeVar("Shard")


class _Counts(msgspec.Struct):
    counts: dict[str, int]


class Shards(Generic[Shard]):
    """Opening a folder that was filled under another `fingerprint` empties it."""

    def __init__(self, folder: Path, shard_type: type[Shard], fingerprint: Mapping[str, Any]) -> None:
        self.folder = folder
        self._decoder = msgspec.msgpack.Decoder(shard_type)
        stamp = json.dumps({"format": FORMAT_VERSION, "version": __version__, **fingerprint}).encode()
        stamp_path = folder / "fingerprint.json"
        if stamp_path.exists() and stamp_path.read_bytes() == stamp:
            return
        if stamp_path.exists():
            logger.warning("The inputs or settings have changed, so the shards in %s are made again.", folder)
            stamp_path.unlink()
        shutil.rmtree(folder, ignore_errors=True)
        self._write(stamp_path, stamp)

    @staticmethod
    def _write(path: Path, data: bytes) -> None:
        with atomic_path(path) as temporary:
            temporary.write_bytes(data)

    def _path(self, number: int) -> Path:
        return self.folder / f"{number // 1000:04d}" / f"{number:07d}.shard"

    def has(self, number: int) -> bool:
        """Whether a batch is done. A power cut can leave an empty file behind."""
        path = self._path(number)
        return path.exists() and path.stat().st_size > 0

    def write(self, number: int, data: bytes) -> None:
        """Store an encoded shard."""
        self._write(self._path(number), data)

    def finish(self, summary: Mapping[str, Any]) -> None:
        """Record that every batch is done."""
        self._write(self.folder / "summary.json", json.dumps(summary).encode())

    def summary(self) -> dict[str, Any] | None:
        """What `finish` recorded, if the stage got that far."""
        path = self.folder / "summary.json"
        return json.loads(path.read_bytes()) if path.exists() else None

    def __len__(self) -> int:
        return sum(1 for _ in self.folder.glob("*/[0-9]*.shard"))

    def counts(self) -> Counter[str]:
        """The sum of the shards' `counts`, and the number of batches that were given up."""
        counts = Counter({"batches.lost": len(self)})
        for shard in self._read(msgspec.msgpack.Decoder(_Counts)):
            counts.update({**shard.counts, "batches.lost": -1})
        return +counts

    def __iter__(self) -> Iterator[Shard]:
        return self._read(self._decoder)

    def _read(self, decoder: msgspec.msgpack.Decoder[Any]) -> Iterator[Any]:
        for path in map(self._path, range(len(self))):
            try:
                if (data := path.read_bytes()) != LOST:
                    yield decoder.decode(data)
            except (msgspec.DecodeError, FileNotFoundError) as error:
                raise DSGError(f"{path} is damaged ({error}). Delete {self.folder} and run again.") from error
