"""A backbone's large matrices in bfloat16, which halves their size and, on some hardware, their time.

Only the products are taken in it. Sums, norms and attention stay in float32, so the layers round them need no change.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from dsg.devices import has_bfloat16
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


def large_layers(network: Network) -> Iterator[tuple[str, nn.Linear]]:
    """The backbone's wide linear layers, bar an output matrix that is also the embedding."""
    for name, layer in list(network.named_modules()):
        plain = isinstance(layer, nn.Linear) and not name.startswith("pointer") and ".lora_" not in name
        if plain and min(layer.weight.shape) >= _NARROWEST and layer.weight is not network.source_embedding.weight:
            yield name, layer


def use_bfloat16(network: Network, device: torch.device) -> None:
    """Freeze and convert the large layers, if `device` is fast at that."""
    for name, layer in large_layers(network) if has_bfloat16(device) else ():
        network.set_submodule(name, _HalfLinear(layer))
