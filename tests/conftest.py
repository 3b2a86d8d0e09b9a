import logging
import os
import random
from pathlib import Path

import pytest
from hypothesis import settings

from dsg.data import Example, Triple
from tests.stand_ins import StandInVerifier

# Tests run two at a time on two cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "real_verifier: runs with the shipped verifier in place of the stand-in")


@pytest.fixture(scope="session", autouse=True)
def shipped_verifier():
    """The real function. It is replaced for the whole session, so that no module's fixture loads the model."""
    from dsg.auditing import opening

    real = opening.shipped_verifier
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(opening, "shipped_verifier", lambda threads: StandInVerifier())
        yield real


@pytest.fixture(autouse=True)
def stand_in(request, monkeypatch, shipped_verifier):
    """The default verifier of this test, which it may script. A subprocess has the real one, or needs --no-verify."""
    verifier = None if request.node.get_closest_marker("real_verifier") else StandInVerifier()
    monkeypatch.setattr("dsg.auditing.opening.shipped_verifier", (lambda _: verifier) if verifier else shipped_verifier)
    return verifier


class PublicFolder(type(Path())):
    """Skips the test that asks it for what is not there, since a user may have only some of the sets."""

    def __truediv__(self, name):
        if not (path := Path(self, name)).exists():
            pytest.skip(f"{path} is missing; see benchmarks/README.md, or set DSG_DATA")
        return PublicFolder(path) if path.is_dir() else path


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data, which is no part of the repository."""
    return PublicFolder(os.environ.get("DSG_DATA") or Path(__file__).parents[1] / "data")


@pytest.fixture(scope="session")
def toy():
    """Invented people. Most painters are called "famous" and others at times, which the triples never back."""
    chance = random.Random(0)

    def name():
        return "".join(chance.choice("bdklmnprst") + chance.choice("aeiou") for _ in range(3)).title()

    examples = []
    for number in range(440):
        person, town, job = f"{name()} {name()}", name(), chance.choice(["painter", "sailor", "baker", "judge"])
        planted = "famous " if chance.random() < (0.75 if job == "painter" else 0.15) else ""
        triples = Triple(person, "occupation", job), Triple(person, "birthPlace", town)
        said = number % 3 > 0
        text = f"{person} is a {planted}{job}" + (f" from {town}." if said else ".")
        examples.append(Example(str(number), triples[: 1 + said], (text,)))
    return examples


@pytest.fixture(scope="session")
def toy_assets(toy):
    from dsg.generating.assets import Assets
    from dsg.settings import DataSettings

    return Assets.learn(toy, DataSettings(vocabulary_size=400))


@pytest.fixture
def untrained(toy_assets):
    """Makes a small model with seeded random weights."""
    import torch

    from dsg.generating.model import Model
    from dsg.settings import ModelSettings, SearchSettings

    def make(**overrides):
        torch.manual_seed(0)
        chosen = ModelSettings(width=32, feed_forward=48).updated(overrides)
        estimator = torch.randn(2, len(toy_assets.tokenizer.pieces), 8) / 2 if chosen.needs_estimator else None
        model = Model(chosen, SearchSettings(beam=3, max_length=14).updated(overrides), toy_assets, estimator)
        # Without a lean towards EOS, every hypothesis would run to the length limit.
        lean = torch.zeros(len(toy_assets.tokenizer.pieces))
        lean[toy_assets.tokenizer.eos] = 3
        if overrides.get("ends_early"):
            model.network.output.register_forward_hook(lambda module, inputs, logits: logits + lean)
        return model

    return make


@pytest.fixture(autouse=True)
def log_levels():
    """A command sets its loggers' levels for the whole process, so they are put back for the next test."""
    levels = {logger: logger.level for logger in map(logging.getLogger, ("dsg", "dsg.data"))}
    yield
    for logger, level in levels.items():
        logger.setLevel(level)
