"""Selects pairs and deals them into splits, holding nine bytes a pair in memory."""

import hashlib
import os
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from dsg.data import Columns, Example, Source, iter_examples
from dsg.errors import DSGError
from dsg.files import StrPath, atomic_path
from wita_builder.manifest import MANIFEST
from wita_builder.names import name_key
from wita_builder.records import Pair, PairShard
from wita_builder.settings import Selection

SPLITS = ("train", "valid", "test")
_PAPER_SIZES = {"valid": 5000, "test": 400}
_DUPLICATE = len(SPLITS)


def corpus_examples(source: Source, columns: Columns | None = None) -> Iterator[Example]:
    """The examples of any data, or of all splits of a folder that `wita build` wrote."""
    parts = [source]
    if isinstance(source, str | os.PathLike) and Path(source, MANIFEST).is_file():
        parts = [path for name in SPLITS if (path := Path(source, f"{name}.jsonl")).stat().st_size]
    for part in parts:
        yield from iter_examples(part, columns)


def excluded_subjects(sources: Sequence[StrPath]) -> set[str]:
    """The name keys of the subjects of some data: item ids, titles, roots and the heads of triples."""
    names: set[str] = set()
    for source in sources:
        for example in corpus_examples(source):
            own = [str(value) for key in ("subject", "title") if (value := example.extra.get(key))]
            # Our own records say which head is the subject. Elsewhere any may be.
            names.update(own)
            if "triple_ids" not in example.extra:
                names.update(example.label(key) for key in [example.root, *(t.head for t in example.triples)] if key)
    return {name_key(name.replace("_", " ")) for name in names} - {""}


class Splitter:
    """Orders the selected pairs by a seeded hash of their subject. The first go to test, the next to valid."""

    def __init__(self, shards: Iterable[PairShard], selection: Selection, excluded: set[str]) -> None:
        self._shards, self._selection, self._excluded = shards, selection, excluded
        self.counts = Counter[str]()
        hashes = array("Q", map(self._hash, self._selected(lambda reason: self.counts.update([f"pages.{reason}"]))))
        # One pair a subject, so the splits share none.
        self._order = np.unique(np.frombuffer(hashes, np.uint64), return_index=True)[1]
        self._selected_count = len(hashes)
        self.counts["pages.duplicate_subject"] = len(hashes) - len(self._order)
        self.counts["pairs"] = len(self._order)

    def _hash(self, pair: Pair) -> int:
        digest = hashlib.blake2b(f"{self._selection.seed} {pair.subject}".encode(), digest_size=8).digest()
        return int.from_bytes(digest, "little")

    def _reason(self, pair: Pair) -> str | None:
        selection = self._selection
        if pair.recall < (selection.min_recall or 0):
            return "low_recall"
        if pair.words > (selection.max_words or pair.words):
            return "too_many_words"
        if pair.triples > (selection.max_triples or pair.triples):
            return "too_many_triples"
        if self._excluded and any(name_key(name) in self._excluded for name in [pair.subject, *pair.names]):
            return "excluded"
        return None

    def _selected(self, on_drop: Callable[[str], None]) -> Iterator[Pair]:
        for shard in self._shards:
            for pair in shard.pairs:
                if reason := self._reason(pair):
                    on_drop(reason)
                else:
                    yield pair

    def sizes(self) -> dict[str, int]:
        """The number of pairs in each split."""
        total = len(self._order)
        asked = {"valid": self._selection.valid_size, "test": self._selection.test_size}
        share = max(total // 10, total >= 3)
        sizes = {name: min(_PAPER_SIZES[name], share) if size is None else size for name, size in asked.items()}
        if sum(sizes.values()) > total:
            raise DSGError(
                f"{total:,} pairs cannot fill a valid split of {sizes['valid']:,} and a test split of "
                f"{sizes['test']:,}. Lower --valid-size, --test-size or --min-recall; the finished shards are reused."
            )
        return {"train": total - sum(sizes.values()), **sizes}

    def write(self, folder: Path) -> None:
        """Write each split in dump order. An earlier corpus and its manifest stay until all three are written."""
        sizes = self.sizes()
        split_of = np.full(self._selected_count, _DUPLICATE, np.uint8)
        split_of[self._order] = np.repeat([2, 1, 0], [sizes[name] for name in reversed(SPLITS)])
        with ExitStack() as stack:
            paths = [stack.enter_context(atomic_path(folder / f"{name}.jsonl")) for name in SPLITS]
            files = [stack.enter_context(path.open("wb")) for path in paths]
            for pair, split in zip(self._selected(lambda reason: None), split_of, strict=True):
                if split != _DUPLICATE:
                    files[split].write(pair.line)
            for file in files:
                file.close()
            (folder / MANIFEST).unlink(missing_ok=True)
