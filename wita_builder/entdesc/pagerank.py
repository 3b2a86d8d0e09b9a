"""PageRank over a link graph whose edges stay on disk."""

from array import array
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wita_builder.wikipedia.leads import MAX_REDIRECT_HOPS, LeadShard, title_key

DAMPING = 0.85
BLOCK_ROWS = 200_000
_TOLERANCE, _MAX_ROUNDS = 1e-9, 200

Keys = NDArray[np.uint64]


class KeyIndex:
    """Finds the position of 64-bit keys. Of equal keys the first counts."""

    def __init__(self, keys: "array[int]") -> None:
        self._sorted, self._positions = np.unique(np.frombuffer(keys, np.uint64), return_index=True)

    def find(self, keys: Keys) -> NDArray[np.intp]:
        """-1 for a key that is absent."""
        if not len(self._sorted):
            return np.full(len(keys), -1)
        places = np.searchsorted(self._sorted, keys).clip(max=len(self._sorted) - 1)
        return np.where(self._sorted[places] == keys, self._positions[places], -1)


class LinkGraph:
    """Articles and the distinct links between them, through redirects. `edge_file` is scratch space."""

    def __init__(self, shards: Iterable[LeadShard], edge_file: Path) -> None:
        pages, sources, targets = array("Q"), array("Q"), array("Q")
        for shard in shards:
            pages.frombytes(b"".join(row[:8] for row in shard.graph))
            sources.extend(title_key(source) for source, _ in shard.redirects)
            targets.extend(title_key(target) for _, target in shard.redirects)
        self.pages, self._edge_file = KeyIndex(pages), edge_file
        self._redirects, self._targets = KeyIndex(sources), np.frombuffer(targets, np.uint64)
        self._degrees = np.zeros(len(pages), np.int64)
        first = 0
        with edge_file.open("wb") as file:
            for shard in shards:
                block = self._adjacency(shard.graph, first)
                self._degrees[first : first + len(shard.graph)] = np.diff(block.indptr)
                file.write(block.indices.astype(np.int32).tobytes())
                first += len(shard.graph)

    def _adjacency(self, rows: list[bytes], first: int) -> csr_array:
        keys = np.frombuffer(b"".join(row[8:] for row in rows), np.uint64).copy()
        for _ in range(MAX_REDIRECT_HOPS):
            hops = self._redirects.find(keys)
            keys[hops >= 0] = self._targets[hops[hops >= 0]]
        heads = np.repeat(np.arange(len(rows)), [len(row) // 8 - 1 for row in rows])
        tails = self.pages.find(keys)
        kept = (tails >= 0) & (tails != heads + first)
        return csr_array((np.ones(kept.sum()), (heads[kept], tails[kept])), shape=(len(rows), len(self._degrees)))

    def pagerank(self) -> NDArray[np.float64]:
        """One rank for each article, summing to 1. A page without links spreads its rank over all."""
        size = len(self._degrees)
        ranks = np.full(size, 1 / max(size, 1))
        for _ in range(_MAX_ROUNDS if size else 0):
            passed = self._pass_along(ranks / self._degrees.clip(min=1))
            previous, ranks = ranks, DAMPING * passed + (1 - DAMPING * passed.sum()) / size
            if np.abs(ranks - previous).sum() < _TOLERANCE:
                break
        return ranks

    def _pass_along(self, shares: NDArray[np.float64]) -> NDArray[np.float64]:
        """The transposed adjacency matrix times `shares`, a block of rows at a time."""
        received = np.zeros(len(shares))
        with self._edge_file.open("rb") as file:
            for first in range(0, len(shares), BLOCK_ROWS):
                pointers = np.concatenate([[0], self._degrees[first : first + BLOCK_ROWS].cumsum()])
                tails = np.frombuffer(file.read(4 * pointers[-1]), np.int32)
                block = csr_array((np.ones(len(tails)), tails, pointers), shape=(len(pointers) - 1, len(shares)))
                received += block.T @ shares[first : first + BLOCK_ROWS]
        return received
