"""8-bit linear layers for any network, such as a backbone or an LSTM.

ONNX Runtime takes the products, since it has kernels for both x86 and ARM. The rest of the network stays in torch.
"""

import copy
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from dsg.models.onnx_graph import Graph

Module = TypeVar("Module", bound=nn.Module)

# A narrower block of a matrix, or a product of fewer multiplications, is not worth handing to another thread.
_NARROWEST_BLOCK, _SMALLEST_SHARED = 256, 1 << 25


def int8_copy(network: Module) -> Module:
    """A network for searching on a CPU, whose linear layers are 8-bit. It shares its other weights with `network`."""
    pool = ThreadPoolExecutor(torch.get_num_threads())
    replaced: dict[int, Any] = {id(weight): weight for weight in network.parameters()}
    replaced |= {id(layer): _Int8Linear(layer, pool) for layer in network.modules() if type(layer) is nn.Linear}
    return copy.deepcopy(network, replaced)  # It takes what its memo holds in place of a copy.


class _Int8Linear(nn.Module):
    """The matrix is cut into a block of outputs for each thread. How it is cut does not change the result."""

    weight = None  # T5's layers look at it, and convert their input only if it is a tensor.

    def __init__(self, layer: nn.Linear, pool: ThreadPoolExecutor) -> None:
        super().__init__()
        self.in_features, self.out_features, self._pool = layer.in_features, layer.out_features, pool
        count = max(1, min(torch.get_num_threads(), self.out_features // _NARROWEST_BLOCK))
        biases = [None] * count if layer.bias is None else layer.bias.tensor_split(count)
        self._blocks = list(map(_session, layer.weight.tensor_split(count), biases))

    def forward(self, x: Tensor) -> Tensor:
        rows = x.detach().reshape(-1, self.in_features).contiguous().numpy()
        shared = self._blocks[1:] and torch.get_num_threads() > 1 and rows.size * self.out_features >= _SMALLEST_SHARED
        each = self._pool.map if shared else map
        parts = list(each(lambda block: block.run(None, {"x": rows})[0], self._blocks))
        whole = np.concatenate(parts, axis=1) if parts[1:] else parts[0]
        return torch.from_numpy(whole).view(*x.shape[:-1], self.out_features)


@torch.no_grad()
def _session(weight: Tensor, bias: Tensor | None) -> Any:
    graph = Graph()
    # A backbone has hundreds of these sessions, and each would keep the memory of its largest product.
    return graph.session({"y": graph.int8_rows_product(graph.input("x"), weight, bias)}, keeps_memory=False)
