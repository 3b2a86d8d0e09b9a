"""Products with a fixed matrix that is packed into 16 bits, for x86 CPUs that cannot compute in bfloat16.

The inputs and the sums stay in float32, so a row's result does not depend on the other rows. The matrix is laid out
once and not for each product, and takes half as long to read. That matters most where there are few rows.
"""

import torch
from torch import Tensor

# The kernel reads all of a block for every few rows, so a block must fit the processor's cache.
_BLOCK = 4096


def can_pack(device: torch.device) -> bool:
    """Whether torch has the kernel for a device."""
    engine = torch.backends.quantized.engine
    return device.type == "cpu" and engine in ("x86", "fbgemm") and hasattr(torch.ops.quantized, "linear_dynamic_fp16")


class Packed:
    """A linear map without gradients. It keeps 11 bits of each weight, where bfloat16 keeps 8."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        weights = weight.detach().split(_BLOCK)
        biases = [None] * len(weights) if bias is None else bias.detach().float().split(_BLOCK)
        pack = torch.ops.quantized.linear_prepack_fp16
        self._blocks = [pack(block.float().contiguous(), added) for block, added in zip(weights, biases, strict=True)]

    def __call__(self, x: Tensor) -> Tensor:
        parts = [torch.ops.quantized.linear_dynamic_fp16(x, block) for block in self._blocks]
        return torch.cat(parts, dim=-1) if parts[1:] else parts[0]
