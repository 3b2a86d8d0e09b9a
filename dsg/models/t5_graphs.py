"""A T5 decoder's layers for ONNX Runtime. Tests hold them to `t5_steps`."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dsg.models.network import Network
from dsg.models.onnx_graph import Value
from dsg.models.pretrained import BackboneDecoder
from dsg.models.runtime_graphs import Layers

_ACTIVATIONS = {"gelu_pytorch_tanh": "FastGelu", "relu": "Relu"}


class T5Layers(Layers):
    """Its activations differ so much in size that each row gets a scale of its own."""

    scales_rows = True

    @staticmethod
    def mirrors(decoder: nn.Module) -> bool:
        return type(decoder) is BackboneDecoder and getattr(decoder.stack.config, "dense_act_fn", "") in _ACTIVATIONS

    @staticmethod
    def tables(network: Network, room: int) -> dict[str, np.ndarray]:
        """The embeddings are too large to hold twice. `distances` is the last step's bias, whose end serves any."""
        attention = network.decoder.stack.block[0].layer[0].SelfAttention
        distances = attention.compute_bias(1, room, past_seen_tokens=room - 1).detach().contiguous()
        return {"embeddings": network.target_embedding.weight.detach().numpy(), "distances": distances.numpy()}

    def sources(self, decoder: Any, memory: Value) -> list[tuple[Value, Value]]:
        def by_head(layer: nn.Linear, order: list[int]) -> Value:
            split = self.unfold(self.linear(memory, layer), decoder.stack.config.num_heads, -1)
            return self.Transpose(split, perm=order)

        crosses = [block.layer[1].EncDecAttention for block in decoder.stack.block]
        return [(by_head(cross.k, [0, 2, 3, 1]), by_head(cross.v, [0, 2, 1, 3])) for cross in crosses]

    def embedded(self, network: Network, tokens: Value, added: Tensor) -> Value:
        return self.Add(self.Gather(self.input("embeddings"), tokens), added)

    def decoded(self, decoder: Any, x: Value) -> Value:
        heads, step = decoder.stack.config.num_heads, self.input("step", "int32")
        last, end, axis = np.array([[-1], [2**31 - 1], [3]], np.int32)
        distances = self.Slice(self.input("distances"), self.Sub(last, step), end, axis)
        for at, block in enumerate(decoder.stack.block):
            first, second, third = block.layer
            own, cross = first.SelfAttention, second.EncDecAttention
            projected = self.product(
                self._norm(x, first.layer_norm), torch.cat([own.q.weight, own.k.weight, own.v.weight])
            )
            x = self.Add(x, self.linear(self.attend_own(projected, heads, at, distances), own.o))
            query = self.unfold(self.linear(self._norm(x, second.layer_norm), cross.q), heads, -1)
            x = self.Add(x, self.attend_source(self.Transpose(query, perm=[0, 2, 1, 3]), at, cross.o))
            activation = _ACTIVATIONS[decoder.stack.config.dense_act_fn]
            x = self.Add(x, self._feed_forward(self._norm(x, third.layer_norm), third.DenseReluDense, activation))
        return self.Mul(self._norm(x, decoder.stack.final_layer_norm), float(decoder.scale))

    def pointing(self, states: Value, width: int) -> Value:
        return self.LayerNormalization(states, torch.ones(width))

    def _norm(self, x: Value, layer: Any) -> Value:
        return self.SimplifiedLayerNormalization(x, layer.weight, epsilon=layer.variance_epsilon)

    def _feed_forward(self, x: Value, layer: Any, activation: str) -> Value:
        is_gated = hasattr(layer, "wi_0")
        inner = getattr(self, activation)(self.linear(x, layer.wi_0 if is_gated else layer.wi))
        return self.linear(self.Mul(inner, self.linear(x, layer.wi_1)) if is_gated else inner, layer.wo)
