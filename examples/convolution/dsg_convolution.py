"""An encoder from outside DSG: gated convolutions over the linearised triples, with a feature of its own.

Install this folder beside DSG, and `dsg train` and `fairseq-train` take `--encoder convolution`.
"""

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from dsg.data import Example
from dsg.features.batches import Batch
from dsg.features.featuriser import Features, Featuriser
from dsg.settings import ModelSettings


class CaseFeaturiser(Featuriser):
    """Adds `capitals` [n]. Every array is padded with zeros and reaches the encoder under its key."""

    def __call__(self, example: Example) -> Features:
        features = super().__call__(example)
        pieces = [self.tokenizer.pieces[index] for index in features["tokens"]]
        return features | {"capitals": np.array([piece != piece.lower() for piece in pieces], dtype=np.int64)}


class ConvolutionEncoder(nn.Module):
    """An encoder names its featuriser, is built from the settings, and gives one state for each source token."""

    featuriser = CaseFeaturiser

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        width = settings.width
        self.capitals = nn.Embedding(2, width)
        self.layers = nn.ModuleList(nn.Conv1d(width, 2 * width, 5, padding=2) for _ in range(settings.encoder_layers))
        self.dropout, self.norm = nn.Dropout(settings.dropout), nn.LayerNorm(width)

    def forward(self, embedded: Tensor, batch: Batch) -> Tensor:
        """[batch, n, width] to the same shape."""
        x = (embedded + self.capitals(batch["capitals"])).mT
        real = batch["mask"][:, None]  # Padding is zeroed, so that batch-mates change nothing.
        for layer in self.layers:
            x = x + functional.glu(layer(self.dropout(x) * real), dim=1)
        return self.norm(x.mT)
