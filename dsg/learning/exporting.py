"""The verifier's network as an ONNX graph for one window.

transformers' own attention is written for padded batches, and its masks, tiles and copies would take much of a long
window's time. The one here gives the same outputs from the same modules' weights.
"""

import io
import warnings
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class _OneWindow(nn.Module):
    """Its parts have the names that they have in the network, so the graph's weights have theirs."""

    def __init__(self, deberta: Any, tags: nn.Embedding, head: nn.Linear) -> None:
        super().__init__()
        self.deberta, self.tags, self.head = deberta, tags, head

    def forward(self, vectors: Tensor, tags: Tensor) -> Tensor:
        """[1, tokens, width] and [1, tokens] to [1, tokens, outputs]."""
        encoder, heads = self.deberta.encoder, self.deberta.config.num_attention_heads
        x = self.deberta.embeddings.LayerNorm(vectors + self.tags(tags)).squeeze(0)
        distances, span = encoder.get_rel_embedding(), self.deberta.config.position_buckets
        buckets = (encoder.get_rel_pos(x) + span).clamp(0, 2 * span - 1)  # [1, tokens, tokens]
        used = torch.arange(buckets.min(), buckets.max() + 1)  # A short window has few of the distances.
        places = (buckets - buckets.min()).int().repeat(heads, 1, 1)
        for layer in encoder.layer:
            first, second = layer.attention.output, layer.output
            x = first.LayerNorm(x + first.dense(_attention(layer.attention.self, x, distances, used, places)))
            x = second.LayerNorm(x + second.dense(layer.intermediate(x)))
        return self.head(x)[None]


def _attention(layer: Any, x: Tensor, distances: Tensor, used: Tensor, places: Tensor) -> Tensor:
    """A query meets each key, and each of the two meets the vector of their distance, which `places` finds."""
    heads, size = layer.num_attention_heads, layer.attention_head_size
    scale = (3 * size) ** -0.5
    weight = torch.cat([layer.query_proj.weight * scale, layer.key_proj.weight, layer.value_proj.weight])
    bias = torch.cat([layer.query_proj.bias * scale, layer.key_proj.bias, layer.value_proj.bias])

    def by_head(states: Tensor) -> tuple[Tensor, ...]:
        """Queries, keys and values, each as [heads, rows, size]."""
        return functional.linear(states, weight, bias).view(-1, 3 * heads, size).transpose(0, 1).split(heads)

    queries, keys, values = by_head(x)
    distant_queries, distant_keys = (each.index_select(1, used) for each in by_head(distances)[:2])
    keys = keys.transpose(1, 2)
    scores = queries @ keys + (queries @ distant_keys.transpose(1, 2)).gather(2, places)
    scores = scores + (distant_queries @ keys).gather(1, places)
    return (scores.softmax(2) @ values).transpose(0, 1).reshape(-1, heads * size)


def exported(deberta: Any, tags: nn.Embedding, head: nn.Linear) -> bytes:
    """The graph. Its weights are inputs, named as in the encoder's own file."""
    example = torch.zeros(1, 8, head.in_features), torch.zeros(1, 8, dtype=torch.long)
    options: dict[str, Any] = {"input_names": ["vectors", "tags"], "output_names": ["outputs"], "dynamo": False}
    options |= {"dynamic_axes": {name: {1: "tokens"} for name in options["input_names"]}, "opset_version": 20}
    options |= {"export_params": False, "do_constant_folding": False}
    file: Any = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tracer warns of each size that it takes for a constant.
        torch.onnx.export(_OneWindow(deberta, tags, head).eval(), example, file, **options)
    return file.getvalue()
