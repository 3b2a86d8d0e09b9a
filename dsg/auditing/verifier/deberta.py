"""A DeBERTa-v3 classifier's logits on a CPU, without the work that they do not need.

transformers' own forward pass projects all 512 distances anew for each batch, scores every token against them all,
and takes the padding through every layer. Here the questions' tokens are the rows of one matrix, with no padding, and
each question's attention is taken alone, while it fits the processor's cache.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from dsg.devices import has_bfloat16, side_by_side
from dsg.devices.packed import Packed, can_pack

Encoded = Mapping[str, list[int]]
Product = Callable[[Tensor], Tensor]

# Fewer questions than this are too few rows for a thread of their own.
_FEWEST = 6
# A CPU compiles its bfloat16 products for each shape anew, so there should be few shapes.
_ROUND_ROWS = 32


class Deberta:
    """Unless it has to be `exact`, it keeps its matrices in the 16-bit form that the CPU is fast at, if any."""

    @torch.no_grad()
    def __init__(self, model: Any, exact: bool) -> None:
        self._model, encoder = model.float(), model.deberta.encoder
        product: Callable[[Tensor, Tensor], Product] = _plain
        if not exact and has_bfloat16(model.device):
            product = _halved
        elif not exact and can_pack(model.device):
            product = Packed
        self._layers = [_Layer(layer, encoder.get_rel_embedding(), product) for layer in encoder.layer]

    @staticmethod
    def takes(model: Any) -> bool:
        """Whether a model is on a CPU, and has the one layout that is computed here."""
        config = model.config
        if config.model_type != "deberta-v2" or model.device.type != "cpu" or not config.relative_attention:
            return False
        plain = getattr(config, "share_att_key", False) and not getattr(config, "conv_kernel_size", 0)
        return plain and set(config.pos_att_type or ()) == {"c2p", "p2c"}

    def __call__(self, questions: Sequence[Encoded]) -> Tensor:
        """A row of logits for each of the tokenizer's results."""
        shares = max(1, min(torch.get_num_threads(), len(questions) // _FEWEST))
        parts = [questions[len(questions) * at // shares : len(questions) * (at + 1) // shares] for at in range(shares)]
        return torch.cat(side_by_side(self._logits, parts, self._model.device))

    @torch.inference_mode()
    def _logits(self, questions: Sequence[Encoded]) -> Tensor:
        body = self._model.deberta
        embedded = [body.embeddings(**_tensors(each, "input_ids", "token_type_ids")) for each in questions]
        lengths, x = [each.shape[1] for each in embedded], torch.cat(embedded, dim=1)[0]
        buckets = body.encoder.get_rel_pos(max(embedded, key=Tensor.numel))[0]
        distances = torch.cat([buckets[:, 0].flip(0), buckets[0, 1:]])
        *layers, last = self._layers
        for layer in layers:
            x = layer.finish(x, layer.attend(x, lengths, distances))
        firsts = x[[0, *accumulate(lengths[:-1])], :]  # The classifier reads no other token.
        x = last.finish(firsts, last.attend(x, lengths, distances, askers=1))
        return self._model.classifier(self._model.pooler(x[:, None]))


class _Layer:
    def __init__(self, layer: Any, distances: Tensor, product: Callable[[Tensor, Tensor], Product]) -> None:
        attention, output = layer.attention.self, layer.attention.output
        parts = attention.query_proj, attention.key_proj, attention.value_proj
        self._project = product(torch.cat([part.weight for part in parts]), torch.cat([part.bias for part in parts]))
        self._out, self._widen, self._narrow = (
            product(each.dense.weight, each.dense.bias) for each in (output, layer.intermediate, layer.output)
        )
        self._activate = layer.intermediate.intermediate_act_fn
        self._first_norm, self._second_norm = output.LayerNorm, layer.output.LayerNorm
        self._heads = attention.num_attention_heads, attention.attention_head_size
        self._scale = (3 * attention.attention_head_size) ** -0.5
        self._queries, self._keys = (part(distances).unflatten(1, self._heads) for part in parts[:2])

    def attend(self, x: Tensor, lengths: list[int], distances: Tensor, askers: int | None = None) -> Tensor:
        """What each token reads from its own question, or only the first `askers` of each.

        `distances` are the buckets in the longest question, from the farthest token behind to the farthest ahead.
        """
        distances = (distances + len(self._keys) // 2).clamp_(0, len(self._keys) - 1)
        keys, queries = self._keys[distances].permute(1, 2, 0), self._queries[distances.flip(0)].permute(1, 2, 0)
        projected = self._project(x).float().unflatten(1, (3, *self._heads)).permute(1, 2, 0, 3)
        read = []
        for query, key, value in projected.split(lengths, dim=2):
            query = query[:, :askers]
            scores = _by_distance(query, keys, key.shape[1]) + _by_distance(key, queries, query.shape[1]).mT
            scores.baddbmm_(query, key.mT, beta=self._scale, alpha=self._scale)
            read.append(scores.softmax(2).bmm(value).transpose(0, 1))
        return torch.cat(read).flatten(1)

    def finish(self, x: Tensor, attended: Tensor) -> Tensor:
        x = self._first_norm(x + self._out(attended))
        return self._second_norm(x + self._narrow(self._activate(self._widen(x))))


def _by_distance(states: Tensor, table: Tensor, others: int) -> Tensor:
    """The product of each of [heads, tokens, size] with its distance to each of the first `others` tokens.

    `table` is [heads, size, distances], with 0 in the middle. Each row of products starts one place earlier than the
    row before it, which lines them up with no copy.
    """
    (heads, tokens, _), middle = states.shape, table.shape[2] // 2
    products = states.bmm(table[:, :, middle - tokens + 1 : middle + others])
    return products.as_strided((heads, tokens, others), (products.stride(0), products.shape[2] - 1, 1), tokens - 1)


def _tensors(question: Encoded, *names: str) -> dict[str, Tensor]:
    return {name: torch.tensor([question[name]]) for name in names if name in question}


def _plain(weight: Tensor, bias: Tensor) -> Product:
    return partial(functional.linear, weight=weight, bias=bias)


def _halved(weight: Tensor, bias: Tensor) -> Product:
    product = _plain(weight.bfloat16(), bias.bfloat16())
    return lambda x: product(functional.pad(x.bfloat16(), (0, 0, 0, -len(x) % _ROUND_ROWS)))[: len(x)]
