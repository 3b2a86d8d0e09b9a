"""A network with a Transformer decoder as three graphs. Tests hold them to the modules that they mirror.

States are matrices of [inputs * length, width], where the length is the source's or the beam's. Whatever depends on
the source alone is worked out before the first step, and whatever depends on the weights alone is folded into them.
"""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from dsg.models.copying import Pointer
from dsg.models.encoder import EncoderLayer, TransformerEncoder
from dsg.models.layers import CrossAttention, FeedForward, Residual, SelfAttention, positions
from dsg.models.network import TINY, Network
from dsg.models.onnx_graph import Graph, Value
from dsg.models.tracking import CUES


class Layers(Graph):
    """What the graphs are made of. The input `lengths` holds the number of inputs and their length.

    Another kind of decoder replaces `tables`, `sources`, `embedded`, `decoded` and `pointing`.
    """

    scales_rows = False

    def __init__(self, int8: bool) -> None:
        super().__init__()
        self.int8, self.lengths = int8, self.input("lengths", "int64")
        self._shapes: dict[tuple[int, ...], Value] = {}
        self.updated: list[Value] = []

    @staticmethod
    def tables(network: Network, room: int) -> dict[str, np.ndarray]:
        """The inputs of a step that are the same for any batch, for texts of up to `room` tokens."""
        return {"positions": positions(0, room, network.target_embedding.weight).numpy()}

    def sources(self, decoder: Any, memory: Value) -> list[tuple[Value, Value]]:
        """The keys and values that each layer reads of the encoder's states."""
        return [self.keys_and_values(memory, layer.cross) for layer in decoder.layers]

    def embedded(self, network: Network, tokens: Value, added: Tensor) -> Value:
        embeddings = network.target_embedding(torch.arange(network.target_embedding.num_embeddings))
        place = self.Gather(self.input("positions"), self.input("step", "int32"))
        return self.Add(self.Gather(embeddings + added, tokens), place)

    def decoded(self, decoder: Any, x: Value) -> Value:
        """One step of the decoder's layers."""
        for at, layer in enumerate(decoder.layers):
            x = self.residual(x, layer.attention_skip, partial(_own_attention, self, layer.attention, at))
            x = self.residual(x, layer.cross_skip, partial(_cross_attention, self, layer.cross, at))
            x = self.residual(x, layer.feed_forward_skip, partial(self.feed_forward, layer.feed_forward))
        return self.norm(x, decoder.norm)

    def pointing(self, states: Value, width: int) -> Value:
        """The decoder's states as the pointer takes them."""
        return states

    def unfold(self, x: Value, *rest: int) -> Value:
        """To [inputs, length, *rest]."""
        if rest not in self._shapes:
            self._shapes[rest] = self.Concat(self.lengths, [*rest], axis=0)
        return self.Reshape(x, self._shapes[rest])

    def product(self, x: Value, weight: Tensor, bias: Tensor | None = None, exact: bool = False) -> Value:
        """`functional.linear`, in 8 bits if the graph is and the product need not be `exact`."""
        if self.int8 and not exact:
            return (self.int8_rows_product if self.scales_rows else self.int8_product)(x, weight, bias)
        return self.Gemm(x, weight, *([] if bias is None else [bias]), transB=1)

    def linear(self, x: Value, layer: nn.Linear) -> Value:
        return self.product(x, layer.weight, layer.bias)

    def norm(self, x: Value, layer: nn.Module) -> Value:
        return self.LayerNormalization(x, layer.weight, layer.bias) if isinstance(layer, nn.LayerNorm) else x

    def residual(self, x: Value, skip: Residual, sublayer: Callable[[Value], Value]) -> Value:
        if skip.pre_norm:
            return self.Add(x, sublayer(self.norm(x, skip.norm)))
        return self.norm(self.Add(x, sublayer(x)), skip.norm)

    def feed_forward(self, layer: FeedForward, x: Value) -> Value:
        return self.linear(self.Relu(self.linear(x, layer.inner)), layer.outer)

    def by_head(self, x: Value, heads: int, weight: Tensor, bias: Tensor, keys: bool = False) -> Value:
        """A product as [inputs, heads, length, size]. `keys` come transposed, and scaled for the attention."""
        scale = (len(weight) / heads) ** -0.5 if keys else 1.0
        split = self.unfold(self.product(x, scale * weight, scale * bias), heads, -1)
        return self.Transpose(split, perm=[0, 2, 3, 1] if keys else [0, 2, 1, 3])

    def keys_and_values(self, x: Value, layer: SelfAttention | CrossAttention) -> tuple[Value, Value]:
        width = layer.out.in_features
        keys, values = list(zip(layer.project.weight.split(width), layer.project.bias.split(width), strict=True))[-2:]
        return self.by_head(x, layer.heads, *keys, keys=True), self.by_head(x, layer.heads, *values)

    def attend(self, query: Value, keys: Value, values: Value, mask: Value, out: nn.Linear) -> Value:
        heads = self.MatMul(self.Softmax(self.Add(self.MatMul(query, keys), mask)), values)
        return self.linear(self.Reshape(self.Transpose(heads, perm=[0, 2, 1, 3]), [-1, out.in_features]), out)

    def attend_source(self, query: Value, at: int, out: nn.Linear) -> Value:
        keys, values, mask = map(self.input, (f"keys{at}", f"values{at}", "mask"))
        return self.attend(query, keys, values, mask, out)

    def attend_own(self, projected: Value, heads: int, at: int, bias: Value = "") -> Value:
        """Take the new queries, keys and values side by side. With a `bias` the products are not scaled, as in T5.

        The caches stay in place. `ancestors` says in which of an input's rows each earlier token of a hypothesis is.
        """
        caches = [self.input(f"own_keys{at}"), self.input(f"own_values{at}")]
        self.updated += [f"next_{name}" for name in caches]
        mixed, _, _ = self.DecoderMaskedMultiHeadAttention(
            *(*self.Split(self.Reshape(projected, [0, 1, -1]), axis=2, num_outputs=3, results=3), "", bias, *caches),
            *(self.input(name, "int32") for name in ("step", "beam", "ancestors")),
            num_heads=heads,
            past_present_share_buffer=1,
            results=[f"heads{at}", *self.updated[-2:]],
            **({"scale": 1.0} if bias else {}),
        )
        return self.Flatten(mixed)


@torch.no_grad()
def encoding(encoder: TransformerEncoder, int8: bool) -> Any:
    """The encoder's layers."""
    graph = Layers(int8)
    x, mask = graph.input("embedded"), graph.input("mask")
    for layer in cast(Iterable[EncoderLayer], encoder.layers):
        x = graph.residual(x, layer.attention_skip, partial(_self_attention, graph, layer.attention, mask))
        x = graph.residual(x, layer.feed_forward_skip, partial(graph.feed_forward, layer.feed_forward))
    return graph.session({"memory": graph.norm(x, encoder.norm)})


def _self_attention(graph: Layers, layer: SelfAttention, mask: Value, x: Value) -> Value:
    width = layer.out.in_features
    query = graph.by_head(x, layer.heads, layer.project.weight[:width], layer.project.bias[:width])
    return graph.attend(query, *graph.keys_and_values(x, layer), mask, layer.out)


@torch.no_grad()
def reading(network: Network, graph: Layers) -> Any:
    """From the encoder's states to what each step reads of them."""
    memory, outputs = graph.input("memory"), dict[str, Value]()
    for at, (keys, values) in enumerate(graph.sources(network.decoder, memory)):
        outputs |= {f"keys{at}": keys, f"values{at}": values}
    return graph.session(outputs | (_pointed_at(graph, network.pointer, memory) if network.pointer else {}))


def _pointed_at(graph: Layers, pointer: Pointer, memory: Value) -> dict[str, Value]:
    """The pointer's two linear maps, applied to the source once and not to every state."""
    width = pointer.query.in_features
    scale = 1 / math.sqrt(width)
    parts = (pointer.read_scale * pointer.reader.weight).split(width, dim=1)
    read = [graph.unfold(graph.product(memory, part), width) for part in parts]
    keys = graph.unfold(graph.product(memory, scale * pointer.query.weight.T), width)
    biases = graph.unfold(graph.product(memory, scale * pointer.query.bias[None], exact=True), 1)
    return {
        "readable": graph.Concat(*read, axis=1),
        "pointer_keys": graph.Transpose(keys, perm=[0, 2, 1]),
        "pointer_biases": graph.Transpose(biases, perm=[0, 2, 1]),
    }


@torch.no_grad()
def stepping(network: Network, graph: Layers) -> Any:
    """`Network.step`. Each output `next_X` must be bound to the memory of the input `X`, which it updates."""
    pointer, tokens, width = network.pointer, graph.input("tokens", "int64"), network.output.in_features
    x = graph.embedded(network, tokens, pointer.read_scale * pointer.reader.bias if pointer else torch.zeros(width))
    if pointer:
        cues, reads = _track(graph, graph.unfold(tokens, 1, 1))
        read = graph.MatMul(graph.unfold(reads, -1), graph.input("readable"))
        x = graph.Add(x, graph.Flatten(read, axis=2))
        graph.updated.append("next_tracked")
    states = graph.decoded(network.decoder, x)
    logits = graph.unfold(graph.linear(states, network.output), -1)
    if pointer:
        _copy(graph, pointer, graph.pointing(states, width), cues, graph.LogSoftmax(logits))
    else:
        graph.LogSoftmax(logits, results=["scores"])
    return graph.session({name: name for name in ["scores", *graph.updated]})


def _own_attention(graph: Layers, layer: SelfAttention, at: int, x: Value) -> Value:
    return graph.linear(graph.attend_own(graph.linear(x, layer.project), layer.heads, at), layer.out)


def _cross_attention(graph: Layers, layer: CrossAttention, at: int, x: Value) -> Value:
    return graph.attend_source(graph.by_head(x, layer.heads, layer.query.weight, layer.query.bias), at, layer.out)


def _track(graph: Layers, tokens: Value) -> tuple[Value, Value]:
    """`Tracker.step`, on values of [inputs, beam, kinds, n]. `tracked` has the shifted run, then what has been said."""
    follows, said = graph.Split(graph.input("tracked"), [1, 2], axis=2, results=2)
    run = graph.Mul(graph.Add(follows, 1.0), graph.as_float(graph.Equal(graph.input("source", "int64"), tokens)))
    at_ends = graph.GatherElements(graph.Concat(run, run, axis=2), graph.input("ends", "int64"), axis=3)
    said = graph.Clip(graph.Max(said, graph.Sub(at_ends, graph.input("all_but_one"))), 0.0, 1.0)
    from_start = graph.Clip(graph.Sub(run, graph.input("unit_before")), 0.0, 1.0)
    shifted = graph.Pad(graph.Concat(run, from_start, axis=2), [0, 0, 0, 1, 0, 0, 0, -1])
    follows, follows_from_start = graph.Split(shifted, [1, 1], axis=2, results=2)
    graph.Concat(follows, said, axis=2, results=["next_tracked"])
    lengths = graph.Clip(follows, 0.0, 1.0), graph.Clip(graph.Sub(follows, 1.0), 0.0, 2.0)
    here = graph.Add(run, from_start)
    left = graph.Mul(graph.Sub(1.0, graph.Gather(said, [0], axis=2)), graph.input("share"))
    reads = graph.Concat(graph.Mul(here, here), left, axis=2)
    sums = graph.Pow(graph.Clip(graph.ReduceSum(reads, [3]), 1.0), np.array([[1], [0.5]], np.float32))
    return graph.Concat(*lengths, follows_from_start, said, axis=2), graph.Div(reads, sums)


def _copy(graph: Layers, pointer: Pointer, states: Value, cues: Value, written: Value) -> None:
    """Adds the pointer's chances to the `written` log-probabilities. Only the source's subwords leave the logarithm."""
    gates = graph.unfold(graph.product(states, pointer.gates.weight, pointer.gates.bias, exact=True), -1)
    gates, own = graph.Split(gates, [CUES, 1], axis=2, results=2)
    scores = graph.MatMul(graph.unfold(states, -1), graph.input("pointer_keys"))
    scores = graph.Add(scores, graph.Squeeze(graph.MatMul(graph.Unsqueeze(gates, [2]), cues), [2]))
    chances = graph.Softmax(graph.Concat(graph.Add(scores, graph.input("pointer_biases")), own, axis=2))
    copied, own = graph.Slice(chances, [0], [-1], [2]), graph.Gather(chances, [-1], axis=2)
    written, source = graph.Add(written, graph.Log(graph.Add(own, TINY))), graph.input("copies", "int64")
    # A subword's chances are summed at one of its positions, from which all of them then take the sum.
    sums, summed_at = graph.Exp(graph.GatherElements(written, source, axis=2)), graph.input("summed_at", "int64")
    sums = graph.ScatterElements(sums, summed_at, copied, axis=2, reduction="add")
    both = graph.Log(graph.Add(graph.GatherElements(sums, summed_at, axis=2), TINY))
    graph.ScatterElements(written, source, both, axis=2, results=["scores"])
