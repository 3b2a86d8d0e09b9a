"""A T5 decoder, one step at a time, on our caches: transformers' own copy the source for every hypothesis."""

from typing import Any

import torch
from torch import Tensor

from dsg.models.cache import SourceCache
from dsg.models.decoder import DecoderState
from dsg.models.layers import additive


def start(stack: Any, memory: Tensor, real: Tensor) -> DecoderState:
    """The state before the first step."""

    def by_head(states: Tensor) -> Tensor:
        return states.unflatten(2, (stack.config.num_heads, -1)).transpose(1, 2)

    crosses = [block.layer[1].EncDecAttention for block in stack.block]
    caches = [SourceCache(by_head(cross.k(memory)), by_head(cross.v(memory)), scaled=False) for cross in crosses]
    return DecoderState(caches, additive(real).to(caches[0].key.dtype)[:, None, None])


def step(stack: Any, state: DecoderState, x: Tensor) -> Tensor:
    """[inputs, beam, width] to the same shape."""
    done, ancestors = state.ancestry.steps, state.ancestry.advance()
    distances = stack.block[0].layer[0].SelfAttention.compute_bias(1, done + 1, past_seen_tokens=done)[0, :, 0]
    for block, own, source in zip(stack.block, state.own, state.sources, strict=True):
        first, second, feed_forward = block.layer
        attention, cross, normed = first.SelfAttention, second.EncDecAttention, first.layer_norm(x)
        projected = torch.cat([attention.q(normed), attention.k(normed), attention.v(normed)], dim=2)
        x = x + attention.o(own.attend(projected, ancestors, distances))
        x = x + cross.o(source.attend(cross.q(second.layer_norm(x)), state.source_mask))
        x = feed_forward(x)
    return stack.final_layer_norm(x)
