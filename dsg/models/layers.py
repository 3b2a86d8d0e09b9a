"""The Transformer's building blocks."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from dsg.settings import ModelSettings

_generator: ContextVar[torch.Generator | None] = ContextVar("generator", default=None)


@contextmanager
def dropout_seed(seed: int) -> Iterator[None]:
    """Give this thread's `dropout` a generator of its own, on a CPU."""
    before = _generator.set(torch.Generator().manual_seed(seed))
    try:
        yield
    finally:
        _generator.reset(before)


def dropout(x: Tensor, rate: float, training: bool) -> Tensor:
    """Dropout that cuts each 64-bit random number into four. On a CPU, torch's draws cost more than the layer."""
    if not training or not rate:
        return x
    if not x.is_cpu:
        return functional.dropout(x, rate)
    bits = torch.empty((x.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None, generator=_generator.get())
    draws = bits.view(torch.int16)[: x.numel()].view(x.shape).to(x.dtype)
    return x * draws.ge_(rate * 2**16 - 2**15).mul_(1 / (1 - rate))


def linear(inputs: int, outputs: int, parts: int = 1) -> nn.Linear:
    """A Xavier-initialised map to `parts` results side by side."""
    layer = nn.Linear(inputs, outputs * parts)
    bound = math.sqrt(6 / (inputs + outputs)) / (1 if parts == 1 else math.sqrt(2))
    nn.init.uniform_(layer.weight, -bound, bound)
    nn.init.zeros_(layer.bias)
    return layer


def additive(visible: Tensor) -> Tensor:
    """A mask to add to attention scores: 0 where visible, minus infinity elsewhere."""
    return torch.where(visible, 0.0, -math.inf)


def split_heads(x: Tensor, parts: int, heads: int) -> tuple[Tensor, ...]:
    """[batch, length, parts * width] to `parts` views of [batch, heads, length, width / heads]."""
    return tuple(part.transpose(1, 2) for part in x.unflatten(-1, (parts, heads, -1)).unbind(2))


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, rate: float = 0.0) -> Tensor:
    """Attention over split heads, joined again to [batch, length, width]. Without a mask it is causal."""
    heads = functional.scaled_dot_product_attention(query, key, value, mask, rate, is_causal=mask is None)
    return heads.transpose(1, 2).flatten(2)


@lru_cache(maxsize=8)
def _sinusoids(length: int, width: int, device: torch.device) -> Tensor:
    with torch.inference_mode(False):
        angles = torch.arange(length)[:, None] * 10_000 ** -torch.linspace(0, 1, width // 2)
        return torch.cat([angles.sin(), angles.cos()], dim=1).to(device)


def positions(start: int, end: int, like: Tensor) -> Tensor:
    """Sinusoidal vectors for positions `[start, end)`, as wide as `like`. There is no upper limit."""
    return _sinusoids(1 << max(end, 256).bit_length(), like.shape[-1], like.device)[start:end].to(like.dtype)


class Embedding(nn.Embedding):
    """Embeddings that start at N(0, 1 / width) and are read scaled by the square root of the width."""

    def reset_parameters(self) -> None:
        nn.init.normal_(self.weight, std=self.embedding_dim**-0.5)

    def forward(self, tokens: Tensor) -> Tensor:
        return super().forward(tokens) * math.sqrt(self.embedding_dim)


class Residual(nn.Module):
    """Layer norm, dropout and a skip connection round a sub-layer."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(settings.width)
        self.rate, self.pre_norm = settings.dropout, settings.pre_norm

    def forward(self, x: Tensor, sublayer: Callable[[Tensor], Tensor]) -> Tensor:
        if self.pre_norm:
            return x + dropout(sublayer(self.norm(x)), self.rate, self.training)
        return self.norm(x + dropout(sublayer(x), self.rate, self.training))


class FeedForward(nn.Module):
    """Two linear maps with a ReLU between them."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.inner = linear(settings.width, settings.feed_forward)
        self.outer = linear(settings.feed_forward, settings.width)
        self.rate = settings.relu_dropout

    def forward(self, x: Tensor) -> Tensor:
        inner = self.inner(x.flatten(0, 1)).relu_()
        return self.outer(dropout(inner, self.rate, self.training)).view_as(x)


class SelfAttention(nn.Module):
    """Multi-head attention of a sequence to itself."""

    def __init__(self, settings: ModelSettings, heads: int) -> None:
        super().__init__()
        self.project = linear(settings.width, settings.width, parts=3)
        self.out = linear(settings.width, settings.width)
        self.heads, self.rate = heads, settings.attention_dropout

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = split_heads(self.project(x), 3, self.heads)
        return self.out(attend(query, key, value, mask, self.rate * self.training))


class CrossAttention(nn.Module):
    """Multi-head attention to the encoder's states."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.query = linear(settings.width, settings.width)
        self.project = linear(settings.width, settings.width, parts=2)
        self.out = linear(settings.width, settings.width)
        self.heads, self.rate = settings.heads, settings.attention_dropout

    def read(self, memory: Tensor) -> tuple[Tensor, ...]:
        """The keys and values of the encoder's states."""
        return split_heads(self.project(memory), 2, self.heads)

    def forward(self, x: Tensor, memory: Tensor, mask: Tensor, seen: list[Tensor] | None = None) -> Tensor:
        """The weights, averaged over heads and without gradient, are appended to `seen` if it is given."""
        (query,), (key, value) = split_heads(self.query(x), 1, self.heads), self.read(memory)
        if seen is not None:
            scores = query.detach() @ key.detach().mT / math.sqrt(key.shape[-1]) + mask
            seen.append(scores.softmax(-1).mean(1))
        return self.out(attend(query, key, value, mask, self.rate * self.training))


def filled_slots(sources: Tensor, slots: range) -> Tensor:
    """An additive mask [inputs, 1, slots] that leaves the slots which each row of source ids holds."""
    places = (sources - slots.start + 1).clamp(min=0)
    return additive(torch.zeros_like(sources[:, :1]).repeat(1, len(slots) + 1).scatter_(1, places, 1)[:, None, 1:] > 0)
