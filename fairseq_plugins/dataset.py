"""Featurised items as a fairseq dataset."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from fairseq.data import FairseqDataset

from dsg.features.batches import collate, group_by_length
from dsg.features.featuriser import Features


class ItemDataset(FairseqDataset):
    """Asks `items(epoch)` for its content. fairseq sets the epoch only after it has built the model.

    Lines of input belong to no `split`.
    """

    can_reuse_epoch_itr_across_epochs = False

    def __init__(self, split: str | None, items: Callable[[int], Sequence[Features]], pad: int) -> None:
        self.split, self.make_items, self.pad = split, items, pad
        self.epoch: int | None = None
        self.items: Sequence[Features] = []

    def set_epoch(self, epoch: int) -> None:
        if epoch != self.epoch:
            self.epoch, self.items = epoch, self.make_items(epoch)
            sizes = [[len(item["tokens"]), len(item.get("target", ()))] for item in self.items]
            self.sizes = np.array(sizes, dtype=int).reshape(-1, 2)

    def __getstate__(self) -> dict[str, Any]:
        """A process that fairseq spawned also spawns its loaders. They get the epoch's items, and not the task."""
        return {name: value for name, value in vars(self).items() if name != "make_items"}

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> int:
        return index

    def ordered_indices(self) -> np.ndarray:
        """Bands of like source length, each ordered by target length, so that both sides need little padding."""
        bands = (6 * np.log(self.sizes[:, 0])).astype(int)
        noise = np.random.default_rng(self.epoch).random(len(self))
        return np.lexsort((np.where(bands % 2, -1, 1) * (self.sizes[:, 1] + 2 * noise), bands))

    def filter_indices_by_size(self, indices: np.ndarray, max_sizes: Any) -> tuple[np.ndarray, list[int]]:
        return indices, []

    def batch_by_size(
        self, indices: np.ndarray, max_tokens: int | None = None, max_sentences: int | None = None, **_: Any
    ) -> list[list[int]]:
        lengths = self.sizes.max(1).tolist()
        return list(group_by_length(indices.tolist(), lengths, max_tokens or math.inf, max_sentences or math.inf))

    def collater(self, indices: list[int]) -> dict[str, Any]:
        if not indices:
            return {}
        batch = collate([self.items[index] for index in indices], self.pad)
        return {
            "id": torch.tensor(indices),
            "split": self.split,
            "nsentences": len(indices),
            "ntokens": int(self.sizes[indices, 1].sum()),
            "net_input": {"src_tokens": batch["tokens"], "src_lengths": batch["mask"].sum(1)},
            "target": batch.get("target"),
            "batch": batch,
        }
