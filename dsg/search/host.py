"""Between the search's bookkeeping, which is in NumPy, and its scores, which may be on a GPU.

An operation on a few numbers takes a fifth of the time in NumPy. Nothing that is sent to a GPU here waits for it.
"""

import math

import numpy as np
import torch
from torch import Tensor

CPU = torch.device("cpu")
# Up to here, one pass of NumPy's `argmax` for each place is quicker than torch's `topk`.
_MOST_PASSES = 12


def send(values: np.ndarray, device: torch.device) -> Tensor:
    tensor = torch.from_numpy(values)
    return tensor if device == CPU else tensor.to(device, non_blocking=True)


def add(scores: Tensor, values: np.ndarray | Tensor) -> None:
    """Add values that broadcast to the scores. A tensor must be on their device already."""
    if scores.is_cpu:
        array = scores.numpy()
        array += values if isinstance(values, np.ndarray) else values.numpy()
    else:
        scores += send(values, scores.device) if isinstance(values, np.ndarray) else values


def add_at(scores: Tensor, places: np.ndarray, values: np.ndarray) -> None:
    """Add each value at its place in the flattened scores. A place may come several times."""
    if scores.is_cpu:
        np.add.at(scores.numpy().reshape(-1), places.ravel(), values.ravel())
    else:
        scores.view(-1).index_add_(0, send(places.ravel(), scores.device), send(values.ravel(), scores.device))


def ban(scores: Tensor, tokens: np.ndarray) -> None:
    if scores.is_cpu:
        scores.numpy()[..., tokens] = -math.inf
    else:
        scores.index_fill_(2, send(tokens, scores.device), -math.inf)


def first_places(values: Tensor | np.ndarray) -> np.ndarray:
    """Where each hypothesis's values start once they are flattened: [inputs, beam, 1]."""
    inputs, beam, size = values.shape
    return np.arange(0, inputs * beam * size, size).reshape(inputs, beam, 1)


def best_but(scores: Tensor, token: int, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each input's `count` best scores of other tokens and their flat places, and then the scores of `token`.

    This spoils the scores, and is a step's one wait for a GPU.
    """
    inputs, beam, size = scores.shape
    starts = np.arange(0, inputs * beam * size, beam * size)
    if not scores.is_cpu or count > _MOST_PASSES:
        apart = scores[..., token].double()
        scores[..., token].fill_(-math.inf)
        fetched = torch.cat([*scores.view(inputs, -1).topk(count), apart], dim=1).cpu().numpy()
        best, places, own = np.split(fetched, [count, 2 * count], axis=1)
        return best.astype(np.float32), places.astype(np.int64) + starts[:, None], own.astype(np.float32)
    flat = scores.numpy().reshape(-1)
    rows, own = flat.reshape(inputs, -1), flat[token::size].copy()
    flat[token::size] = -math.inf
    best, places = np.empty((inputs, count), np.float32), np.empty((inputs, count), np.int64)
    for rank in range(count):
        places[:, rank] = at = rows.argmax(1) + starts
        best[:, rank], flat[at] = flat[at], -math.inf
    return best, places, own.reshape(inputs, beam)
