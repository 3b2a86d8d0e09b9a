"""The presets that need a GPU for a real run: narrowed, but with their own layers, switches, stages and schedules."""

import math
import sys

import pytest
import torch
from fairseq import checkpoint_utils
from fairseq.trainer import Trainer
from fairseq_cli.train import cli_main

import dsg
from dsg.training import stage
from dsg.training.fairseq_run import user_dir
from dsg.training.presets import PRESETS

UPDATES = 3
NARROW = {"width": 16, "feed_forward": 16, "state_width": 12, "estimator_width": 16, "max_length": 3}


@pytest.fixture
def updates(monkeypatch):
    """Runs fairseq's trainer in this process, which saves its start-up, and collects the log of each update."""
    found, train_step = [], Trainer.train_step

    def run_here(flags, log, environment):
        monkeypatch.delattr(checkpoint_utils.save_checkpoint, "best", raising=False)
        extra = [f"--user-dir={user_dir()}", "--log-format=none", "--no-save-optimizer-state"]
        monkeypatch.setattr(sys, "argv", ["fairseq-train", *flags, *extra])
        with torch.random.fork_rng():
            cli_main()
        yield {"num_updates": UPDATES}

    def recorded_step(*arguments):
        found.append(log := train_step(*arguments))
        return log

    monkeypatch.setattr(stage, "run_fairseq", run_here)
    monkeypatch.setattr(Trainer, "train_step", recorded_step)
    return found


@pytest.mark.parametrize("preset", [name for name in PRESETS if name.endswith("-paper")])
def test_it_trains_exports_and_writes(preset, updates, toy, tmp_path):
    model = dsg.train(toy[:2], tmp_path / "model", valid=toy[2:3], preset=preset, updates=UPDATES, **NARROW)
    assert model.settings == PRESETS[preset].model.updated(NARROW)
    assert len(updates) == UPDATES * (1 + model.settings.needs_estimator)
    assert all(0 < log["loss"] < math.inf for log in updates)
    assert all(weight.isfinite().all() for weight in model.network.parameters())
    assert len(model.generate(toy[:2])) == 2
