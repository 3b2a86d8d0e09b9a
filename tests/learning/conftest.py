"""A toy world of kettles, and a tiny verifier that has learned it."""

import random
from types import SimpleNamespace

import pytest

from dsg.auditing.facts import facts_of
from dsg.data import read_examples
from dsg.learning.aligned import Aligned, Link
from tests.stand_ins import tiny_encoder

COLOURS, MATERIALS = ["red", "green", "blue", "white"], ["steel", "glass", "copper"]
WORDS = [*COLOURS, *MATERIALS, "Orra", "is", "and", "made", "of", "colour", "material", "sturdy", "neat", "The"]


def kettle(colour, material):
    text = f"Orra is {colour} and made of {material}."
    [example] = read_examples([{"name": "Orra", "colour": colour, "material": material}])
    spans = [(text.index(value), text.index(value) + len(value)) for value in (colour, material)]
    return Aligned(facts_of(example), text, [Link(*span, (at,)) for at, span in enumerate(spans)])


@pytest.fixture(scope="session")
def kettles():
    return [kettle(colour, material) for colour in COLOURS for material in MATERIALS]


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """Merged graphs stay out of the user's own cache."""
    (folder := tmp_path_factory.getbasetemp() / "assets").mkdir(exist_ok=True)
    monkeypatch.setattr("huggingface_hub.cached_assets_path", lambda *_: folder)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, kettles):
    """`network()` is untrained, and `rounds(count)` spoil the kettles."""
    import torch

    from dsg.learning.network import Network
    from dsg.learning.spoiling import Spoiler
    from dsg.learning.tuning import Rounds

    encoder, spoiler = tiny_encoder(tmp_path_factory.mktemp("encoder"), WORDS), Spoiler(kettles)

    def network():
        torch.manual_seed(0)
        return Network(encoder).adapted(4)

    def draw(number):
        chance = random.Random(number)
        return [spoiler.spoiled(text, chance) for text in chance.choices(kettles, k=32)]

    def rounds(count):
        return Rounds(draw, count, str(encoder.folder() / "tokenizer.json"), 300)

    return SimpleNamespace(encoder=encoder, graph=Network(encoder).graph(), network=network, rounds=rounds)


@pytest.fixture(scope="session")
def taught(tiny, tmp_path_factory):
    """The folder of an adapter that has learned the kettles."""
    from dsg.auditing.verifier.adapter import Adapter
    from dsg.learning.tuning import tune

    folder = tmp_path_factory.mktemp("taught")
    tune(network := tiny.network(), tiny.rounds(80), 1e-2, folder / "checkpoint.safetensors")
    Adapter(tiny.encoder, network.weights(), tiny.graph).save(folder)
    return folder
