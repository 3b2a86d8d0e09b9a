"""A backbone's large matrices in bfloat16, which halves their size and, on some hardware, their time.

Only the products are taken in it. Sums, norms and attention stay in float32, so the layers round them need no change.
A CPU without instructions for bfloat16 takes the products in float32, from packed copies of the matrices.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from dsg.devices import has_bfloat16
from dsg.devices.packed import Packed, can_pack
from dsg.models.network import Network

# A narrower product is over before converting its input has paid off.
_NARROWEST = 256


class _HalfLinear(nn.Linear):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__(layer.in_features, layer.out_features, bias=False, device="meta")
        for name, values in layer.named_parameters():
            setattr(self, name, nn.Parameter(values.detach().bfloat16(), requires_grad=False))

    def forward(self, x: Tensor) -> Tensor:
        y = super().forward(x.bfloat16())
        # What a layer widens goes through an activation to another such layer, or to the softmax, which converts it.
        return y if self.out_features >= 2 * self.in_features else y.float()


class _PackedLinear(_HalfLinear):
    """Packs on first use, since that takes seconds for a whole model, and only training needs the transpose."""

    @cached_property
    def forwards(self) -> Packed:
        return Packed(self.weight, self.bias)

    @cached_property
    def backwards(self) -> Packed:
        return Packed(self.weight.T)

    def forward(self, x: Tensor) -> Tensor:
        return _Product.apply(x, self) if x.requires_grad else self.forwards(x)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, layer: _PackedLinear) -> Tensor:
        context.layer = layer
        return layer.forwards(x)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.layer.backwards(gradient), None


def large_layers(network: Network) -> Iterator[tuple[str, nn.Linear]]:
    """The backbone's wide linear layers, bar an output matrix that is also the embedding."""
    for name, layer in list(network.named_modules()):
        plain = isinstance(layer, nn.Linear) and not name.startswith("pointer") and ".lora_" not in name
        if plain and min(layer.weight.shape) >= _NARROWEST and layer.weight is not network.source_embedding.weight:
            yield name, layer


def use_bfloat16(network: Network, device: torch.device) -> None:
    """Freeze and convert the large layers, if `device` gains by that."""
    if has_bfloat16(device):
        for name, layer in large_layers(network):
            network.set_submodule(name, _HalfLinear(layer))
    elif can_pack(device):
        for name, layer in large_layers(network):
            network.set_submodule(name, packed := _PackedLinear(layer))
            if name.endswith(".wo"):  # transformers rounds this layer's input to the type of its weight.
                packed.weight.data = packed.weight.float()
