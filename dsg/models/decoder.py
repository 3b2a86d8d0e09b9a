"""The Transformer decoder, for whole targets and for one step at a time."""

from functools import partial

from torch import Tensor, nn

from dsg.models.cache import Ancestry, OwnCache, SourceCache
from dsg.models.layers import CrossAttention, FeedForward, Residual, SelfAttention, additive, dropout, positions
from dsg.models.selection import Selection
from dsg.settings import ModelSettings


class DecoderLayer(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.attention, self.attention_skip = SelfAttention(settings, settings.heads), Residual(settings)
        self.cross, self.cross_skip = CrossAttention(settings), Residual(settings)
        self.feed_forward, self.feed_forward_skip = FeedForward(settings), Residual(settings)

    def forward(self, x: Tensor, memory: Tensor, source_mask: Tensor, seen: list[Tensor] | None) -> Tensor:
        x = self.attention_skip(x, partial(self.attention, mask=None))
        x = self.cross_skip(x, partial(self.cross, memory=memory, mask=source_mask, seen=seen))
        return self.feed_forward_skip(x, self.feed_forward)

    def step(self, x: Tensor, own: OwnCache, source: SourceCache, ancestors: Tensor, source_mask: Tensor) -> Tensor:
        x = self.attention_skip(x, lambda x: self.attention.out(own.attend(self.attention.project(x), ancestors)))
        x = self.cross_skip(x, lambda x: self.cross.out(source.attend(self.cross.query(x), source_mask)))
        return self.feed_forward_skip(x, self.feed_forward)


class DecoderState:
    """What the decoder keeps between steps."""

    def __init__(self, sources: list[SourceCache], source_mask: Tensor) -> None:
        inputs, heads, _, size = sources[0].value.shape
        self.sources, self.source_mask = sources, source_mask
        self.own = [OwnCache(size, source_mask.device) for _ in sources]
        self.ancestry = Ancestry(inputs, heads, source_mask.device)

    def select(self, selection: Selection) -> None:
        self.source_mask = selection.kept(self.source_mask)
        self.ancestry.select(selection)
        for cache in self.sources:
            cache.select(selection)


class TransformerDecoder(nn.Module):
    """Turns embedded target tokens into states."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.stack = [DecoderLayer(settings) for _ in range(settings.decoder_layers)]
        self.layers = nn.ModuleList(self.stack)
        self.norm = nn.LayerNorm(settings.width) if settings.pre_norm else nn.Identity()
        self.rate = settings.dropout

    def forward(self, embedded: Tensor, memory: Tensor, real: Tensor, seen: list[Tensor] | None = None) -> Tensor:
        """[batch, m, width] to the same shape. The last layer's cross-attention is appended to `seen`."""
        x = dropout(embedded + positions(0, embedded.shape[1], embedded), self.rate, self.training)
        mask = additive(real).to(x.dtype)[:, None, None]
        for layer in self.stack:
            x = layer(x, memory, mask, seen if layer is self.stack[-1] else None)
        return self.norm(x)

    def start(self, memory: Tensor, real: Tensor) -> DecoderState:
        caches = [SourceCache(*layer.cross.read(memory)) for layer in self.stack]
        return DecoderState(caches, additive(real).to(memory.dtype)[:, None, None])

    def step(self, state: DecoderState, embedded: Tensor) -> Tensor:
        """[inputs, beam, width] to the same shape."""
        x = embedded + positions(state.ancestry.steps, state.ancestry.steps + 1, embedded)
        ancestors = state.ancestry.advance()
        for layer, own, source in zip(self.stack, state.own, state.sources, strict=True):
            x = layer.step(x, own, source, ancestors, state.source_mask)
        return self.norm(x)
