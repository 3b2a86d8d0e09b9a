"""Hierarchical-view multi-head attention (Zhu, Zheng and Qian): heads see the graph, one triple or one unit."""

import torch
from torch import Tensor

from dsg.features.batches import Batch
from dsg.features.featuriser import UNIT, LeviFeaturiser
from dsg.models.encoder import TransformerEncoder
from dsg.models.layers import additive
from dsg.settings import ModelSettings


def view_masks(units: Tensor, members: Tensor, real: Tensor) -> Tensor:
    """What each position sees in the graph, triple and unit views: [batch, 3, n, n].

    `units` [batch, n] numbers each position's unit, `members` [batch, units, triples] is 1 where a triple holds a
    unit, and `real` [batch, n] is false on padding. Padding counts as part of unit 0, so no row is empty.
    """
    held = members.gather(1, units[..., None].expand(-1, -1, members.shape[2]))  # [batch, n, triples]
    same_unit = units[:, :, None] == units[:, None, :]
    same_triple = (held @ held.mT > 0) | same_unit
    return torch.stack([torch.ones_like(same_unit), same_triple, same_unit], dim=1) & real[:, None, None]


class HVMHAEncoder(TransformerEncoder):
    """A Transformer over the Levi graph's subwords. The views add no parameters."""

    featuriser = LeviFeaturiser

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings, heads=sum(settings.view_heads))
        self.head_views = [view for view, heads in enumerate(settings.view_heads) for _ in range(heads)]

    def attention_mask(self, batch: Batch) -> Tensor:
        if not any(self.head_views):
            return super().attention_mask(batch)
        views = additive(view_masks(batch["layout"][:, UNIT], batch["members"], batch["mask"]))
        return views.index_select(1, torch.tensor(self.head_views, device=views.device))
