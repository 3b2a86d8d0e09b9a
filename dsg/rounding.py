"""A matrix in 8 bits, in a form that any CPU multiplies exactly."""

import numpy as np

_LARGEST = 127


def rounded(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A matrix of [channels, outputs] as whole numbers, and a scale for each output.

    An x86 CPU without VNNI adds the products of two neighbouring channels in 16 bits. An activation is at most 255,
    so that cannot overflow while the two weights' sum is within 128.
    """
    largest = np.maximum(np.abs(weight).max(0), np.abs(weight[:-1:2] + weight[1::2]).max(0, initial=0))
    scales = largest.clip(1e-12) / _LARGEST
    return np.round(weight / scales).astype(np.int8), scales
