import random

import pytest
import torch

from dsg.features.batches import collate
from dsg.generating.assets import Assets
from dsg.generating.model import Model
from dsg.models.adaptors import adapted_loss
from dsg.training.pairs import Pairs, unvaried
from dsg.training.presets import PRESETS

SMALL = {"width": 24, "feed_forward": 48, "state_width": 24, "encoder_layers": 1, "vocabulary_size": 400, "slots": 16}
SMALL |= {"dropout": 0.0, "state_dropout": 0.0, "label_smoothing": 0.0, "beam": 2, "max_length": 24, "lr": 0.01}


@pytest.fixture(scope="session")
def small():
    """Makes a small model of a preset for some pairs, and trains it without fairseq if `updates` are given."""

    def make(preset, examples, updates=0, **overrides):
        torch.manual_seed(0)
        settings = PRESETS[preset].updated(SMALL | overrides)
        assets = Assets.learn(examples, settings.data)
        estimator = torch.randn(2, len(assets.tokenizer.pieces), 8) if settings.model.needs_estimator else None
        model = Model(settings.model, settings.search, assets, estimator)
        if updates:
            items = Pairs(examples, model.featuriser, unvaried(settings.loss), model.steering, assets.lexical)
            _fit(model.network, items.epoch(0, 0), settings, updates)
        return model

    return make


def _fit(network, items, settings, updates):
    optimiser = torch.optim.Adam(network.train().parameters(), settings.schedule.lr, fused=True)
    adaptor, chance = settings.loss.adaptor, random.Random(0)
    for _ in range(updates):
        loss = adapted_loss(network, collate(chance.sample(items, 24), network.pad), adaptor, 0.0, network.pad)
        optimiser.zero_grad()
        (loss.loss / loss.tokens).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step()
    network.eval()
