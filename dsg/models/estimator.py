"""The supportiveness estimator of Fu et al. (2020), in the form of their released code."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from dsg.models.layers import Embedding, additive
from dsg.settings import EstimatorSettings


class Tower(nn.Module):
    """A feature for each subword, which depends on its id alone."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.embedding = Embedding(size, width)
        self.norm = nn.LayerNorm(width)
        self.inner, self.outer = nn.Linear(width, width, bias=False), nn.Linear(width, width, bias=False)
        nn.init.xavier_uniform_(self.inner.weight)
        nn.init.xavier_uniform_(self.outer.weight)

    def forward(self, tokens: Tensor) -> Tensor:
        distinct, places = tokens.unique(return_inverse=True)
        features = self.norm(self.outer(self.inner(self.norm(self.embedding(distinct))).relu()))
        return functional.embedding(places, features)


class Estimator(nn.Module):
    """Two towers, whose dot product says how far a source subword backs a target subword."""

    def __init__(self, settings: EstimatorSettings, size: int) -> None:
        super().__init__()
        self.source, self.target = Tower(size, settings.estimator_width), Tower(size, settings.estimator_width)
        self.divisor = settings.estimator_divisor

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """The matrix M: [batch, n] and [batch, m] to [batch, n, m]."""
        return (self.source(source) @ self.target(target).mT).float() / self.divisor

    @torch.no_grad()
    def freeze(self) -> Tensor:
        """Both towers' features for the whole vocabulary, [2, size, width], with the divisor applied."""
        everything = torch.arange(self.source.embedding.num_embeddings)
        return torch.stack([self.source(everything) / self.divisor, self.target(everything)])


class EstimatorLosses(NamedTuple):
    """Sums over a batch."""

    margin: Tensor
    consistency: Tensor
    concentration: Tensor

    @property
    def total(self) -> Tensor:
        return self.margin + 0.05 * self.consistency + self.concentration


def estimator_losses(matrix: Tensor, source: Tensor, target: Tensor, negative: Tensor, pad: int) -> EstimatorLosses:
    """The three losses, from M for the true target followed by the negative one: [batch, n, m + m']."""
    real_source, real_target = source != pad, target != pad
    hidden = additive(real_source)[..., None]
    true = matrix[..., : target.shape[1]]
    support, false_support = (matrix + hidden).logsumexp(1).split([target.shape[1], negative.shape[1]], dim=1)

    # A negative token that the true text has too teaches nothing. That keeps function words and EOS supported.
    foreign = (negative != pad) & (negative[:, :, None] != target[:, None, :]).all(2)
    margin = functional.softplus(-support)[real_target].sum() + functional.softplus(false_support)[foreign].sum()
    equal = (source[:, :, None] == target[:, None, :]) & real_source[..., None]
    consistency = -((true - support[:, None]) * equal).sum()
    concentration = ((true * real_target[:, None]).sum(2) + hidden[..., 0]).amax(1).sigmoid().sum()
    return EstimatorLosses(margin, consistency, concentration)
