"""Training on a CPU with the wide products in bfloat16. The weights, their updates and all else stay in float32."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dsg.devices import has_bfloat16
from dsg.models.bfloat16 import large_layers
from dsg.models.network import Network


class _MixedLinear(nn.Linear):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__(layer.in_features, layer.out_features, device="meta")
        self.weight, self.bias = layer.weight, layer.bias
        self.train(layer.training)

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return super().forward(x)
        y = functional.linear(x.bfloat16(), self.weight.bfloat16()).float()
        return y if self.bias is None else y.add_(self.bias)


def train_in_bfloat16(network: Network, device: torch.device) -> None:
    """Change `network` in place, if `device` is a CPU with instructions for it. On a GPU, autocast does this."""
    if device.type == "cpu" and has_bfloat16(device):
        for name, layer in large_layers(network):
            network.set_submodule(name, _MixedLinear(layer))
