"""Tells one set of weights from another."""

import hashlib
from collections.abc import Iterable

import torch
from torch import Tensor


def digest_of_tensors(tensors: Iterable[Tensor]) -> str:
    """A digest of their values, whatever their device and order, and however often a tied one is listed."""
    contents = (each.detach().cpu().reshape(-1).view(torch.uint8).numpy().data for each in tensors)
    own = {hashlib.sha256(content).digest() for content in contents}
    return hashlib.sha256(b"".join(sorted(own))).hexdigest()[:32]
