"""Groups examples of like length and pads them."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch

from dsg.features.featuriser import Features

Batch = dict[str, torch.Tensor]

_ID_KEYS = ("tokens", "target", "negative")


def collate(items: Sequence[Features], pad: int) -> Batch:
    """Stack each key, padding every axis: ids with `pad`, all else with 0. `mask` is true on real source positions."""
    batch = {}
    for key in items[0]:
        arrays = [item[key] for item in items]
        shape = map(max, zip(*(array.shape for array in arrays), strict=True))
        stacked = np.full((len(arrays), *shape), pad if key in _ID_KEYS else 0, dtype=arrays[0].dtype)
        for row, array in zip(stacked, arrays, strict=True):
            row[tuple(map(slice, array.shape))] = array
        batch[key] = torch.from_numpy(stacked)
    return batch | {"mask": batch["tokens"] != pad}


def group_by_length(
    order: Iterable[int], lengths: Sequence[int], max_tokens: float, max_size: float
) -> Iterator[list[int]]:
    """Cut `order` into batches. An item longer than `max_tokens` gets a batch of its own and is never dropped."""
    batch: list[int] = []
    longest = 0
    for index in order:
        longest = max(longest, lengths[index])
        if batch and (len(batch) >= max_size or longest * (len(batch) + 1) > max_tokens):
            yield batch
            batch, longest = [], lengths[index]
        batch.append(index)
    if batch:
        yield batch
