"""Densely connected graph convolution: DCGCN's skeleton (Guo et al., 2019), with the switches that make it MGCN
(Cheng et al., 2020) or LDGCN (Zhang et al., 2020)."""

from functools import partial

import torch
from torch import Tensor, nn

from dsg.features.batches import Batch
from dsg.features.featuriser import UNIT_BEFORE
from dsg.features.graphs import DEPTHS, GraphFeaturiser
from dsg.models.layers import Embedding, dropout, linear
from dsg.settings import SUB_BLOCKS, ModelSettings

_PLACES = 8


def fuse(edges: Tensor, values: Tensor, order: int, cap: float) -> Tensor:
    """Dynamic fusion of what lies 1 to `order` edges away: [..., N, N] and [..., N, h] to [..., N, h].

    The gate of order k stays below 1 - (1 - cap)^(k - 1), and the gates are averaged.
    """
    fused = near = far = edges @ values
    for hops in range(1, order):
        far = edges @ far
        fused = fused.addcmul(far.sigmoid(), far - near, value=(1 - (1 - cap) ** hops) / (order - 1))
    return fused


class GraphLayer(nn.Module):
    """One convolution for each graph, and their aggregation."""

    def __init__(self, settings: ModelSettings, inputs: int, outputs: int) -> None:
        super().__init__()
        self.settings, self.graphs, groups = settings, len(settings.graph_edges), settings.groups
        self.maps = nn.ModuleList(
            linear(inputs // groups, outputs // groups, self.graphs)
            for _ in range(1 if settings.tie_groups else groups)
        )
        joined = outputs if settings.aggregation in ("sum", "average") else self.graphs * outputs
        hidden = [linear(joined, joined), nn.ReLU()] if settings.aggregation == "cnn" else []
        self.aggregate = nn.Sequential(*hidden, linear(joined, outputs))

    def forward(self, x: Tensor, edges: Tensor, degrees: Tensor) -> Tensor:
        """[batch, N, inputs], [batch, graphs, N, N] and [batch, N, 1] to [batch, N, outputs]."""
        settings, parts = self.settings, x.unflatten(2, (self.settings.groups, -1))
        if len(self.maps) == 1:
            mapped = self.maps[0](parts)
        else:
            mapped = torch.stack([own(part) for own, part in zip(self.maps, parts.unbind(2), strict=True)], dim=2)
        values = mapped.unflatten(3, (self.graphs, -1)).permute(0, 3, 1, 2, 4).flatten(3)  # [batch, graphs, N, outputs]
        read = fuse(edges, values, settings.fusion_order, settings.fusion_cap)
        if settings.aggregation in ("sum", "average"):
            joined = read.sum(1) if settings.aggregation == "sum" else read.mean(1)
        else:
            joined = read.transpose(1, 2).flatten(2)
        result = self.aggregate(joined) / degrees
        return result if settings.aggregation == "cnn" else result.relu()


class SubBlock(nn.Module):
    """Layers that each read the input and all earlier outputs. `layerwise` gives layer l only l slices of the input."""

    def __init__(self, settings: ModelSettings, layers: int) -> None:
        super().__init__()
        width, narrow = settings.state_width, settings.state_width // layers
        self.slices, self.rate = layers if settings.layerwise else 1, settings.relu_dropout
        widths = (narrow * (2 * n + 1) if settings.layerwise else width + narrow * n for n in range(layers))
        self.layers = nn.ModuleList(GraphLayer(settings, inputs, narrow) for inputs in widths)
        self.out = linear(width, width)

    def forward(self, x: Tensor, edges: Tensor, degrees: Tensor) -> Tensor:
        slices, outputs = x.chunk(self.slices, dim=2), []
        seen: list[Tensor] = []
        for number, layer in enumerate(self.layers):
            seen += slices[number : number + 1]
            outputs.append(layer(torch.cat(seen, dim=2), edges, degrees))
            seen.append(outputs[-1])
        return self.out(dropout(torch.cat(outputs, dim=2), self.rate, self.training) + x)


class DenseStack(nn.Module):
    """The papers' encoder: an input map, the blocks, and the jumping connection over every sub-block."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        blocks, self.passes = (1, settings.encoder_layers) if settings.tie_blocks else (settings.encoder_layers, 1)
        self.first = linear(2 * settings.width, settings.state_width)
        self.blocks = nn.ModuleList(SubBlock(settings, layers) for layers in SUB_BLOCKS * blocks)
        self.jump = linear(len(SUB_BLOCKS) * settings.encoder_layers * settings.state_width, settings.state_width)
        self.edge_rate = settings.edge_dropout

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        """Tokens and depths [batch, N, 2 * width], and flags [batch, graphs, N, N], to [batch, N, state_width]."""
        x, outputs = self.first(x), []
        degrees, edges = edges.any(1).sum(2, keepdim=True).clamp(min=1).to(x.dtype), edges.to(x.dtype)
        for block in [*self.blocks] * self.passes:
            x = block(x, dropout(edges, self.edge_rate, self.training), degrees)
            outputs.append(x)
        return self.jump(torch.cat(outputs, dim=2))


class GraphEncoder(nn.Module):
    """Pools subwords into nodes and convolves those. Each subword then gets its node's state, so it can be copied."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.featuriser = partial(GraphFeaturiser, settings=settings)
        self.depths, self.places = Embedding(DEPTHS, settings.width), Embedding(_PLACES, settings.width)
        self.stack = DenseStack(settings)
        self.bridge, self.norm = linear(settings.state_width, settings.width), nn.LayerNorm(settings.width)
        self.rate = settings.dropout

    def forward(self, embedded: Tensor, batch: Batch) -> Tensor:
        """[batch, n, width] to the same shape."""
        numbers = torch.arange(batch["depths"].shape[1], device=embedded.device)
        members = ((batch["nodes"][:, None] == numbers[:, None]) & batch["mask"][:, None]).to(embedded.dtype)
        tokens = members @ embedded / members.sum(2, keepdim=True).clamp(min=1).sqrt()  # [batch, N, width]
        x = dropout(torch.cat([tokens, self.depths(batch["depths"])], dim=2), self.rate, self.training)
        nodes, real = self.stack(x, batch["edges"]), members.amax(2, keepdim=True)
        # The stack normalises nothing. At a high rate, what all nodes share would grow to drown their differences.
        nodes = nodes - (nodes * real).sum(1, keepdim=True) / real.sum(1, keepdim=True)
        states = members.mT @ self.norm(self.bridge(nodes))
        own = embedded + self.places(batch["layout"][:, UNIT_BEFORE].clamp(max=_PLACES - 1))
        return (states + dropout(own, self.rate, self.training) / 2) / 2**0.5
