"""The plain Transformer encoder."""

from functools import partial

from torch import Tensor, nn

from dsg.features.batches import Batch
from dsg.features.featuriser import Featuriser
from dsg.models.layers import FeedForward, Residual, SelfAttention, additive, dropout, positions
from dsg.settings import ModelSettings


class EncoderLayer(nn.Module):
    def __init__(self, settings: ModelSettings, heads: int) -> None:
        super().__init__()
        self.attention, self.attention_skip = SelfAttention(settings, heads), Residual(settings)
        self.feed_forward, self.feed_forward_skip = FeedForward(settings), Residual(settings)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = self.attention_skip(x, partial(self.attention, mask=mask))
        return self.feed_forward_skip(x, self.feed_forward)


class TransformerEncoder(nn.Module):
    """Every head sees every position of the linearised triples."""

    featuriser: type[Featuriser] = Featuriser

    def __init__(self, settings: ModelSettings, heads: int | None = None) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            EncoderLayer(settings, heads or settings.heads) for _ in range(settings.encoder_layers)
        )
        self.norm = nn.LayerNorm(settings.width) if settings.pre_norm else nn.Identity()
        self.rate = settings.dropout

    def forward(self, embedded: Tensor, batch: Batch) -> Tensor:
        """[batch, n, width] to the same shape."""
        x = dropout(embedded + positions(0, embedded.shape[1], embedded), self.rate, self.training)
        mask = self.attention_mask(batch).to(x.dtype)
        for layer in self.layers:
            x = layer(x, mask)
        return self.norm(x)

    def attention_mask(self, batch: Batch) -> Tensor:
        """An additive mask that broadcasts to [batch, heads, n, n]. All layers share it."""
        return additive(batch["mask"])[:, None, None]
