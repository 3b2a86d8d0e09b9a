import torch
from hypothesis import given
from hypothesis import strategies as st

from dsg.data import Example, Triple
from dsg.features.batches import collate
from dsg.features.featuriser import UNIT, LeviFeaturiser
from dsg.models.tracking import Tracker

EXAMPLE = Example("1", (Triple("Bakolu Timera", "near", "Sonadu"),))


def source(assets):
    return collate([LeviFeaturiser(assets.tokenizer, assets.wording)(EXAMPLE)], assets.tokenizer.pad)


def test_words_and_units_count_as_said_once_they_are_whole(toy_assets):
    batch, tokenizer = source(toy_assets), toy_assets.tokenizer
    cues, reads = Tracker(batch).whole(torch.tensor([tokenizer.encode("Sonadu is near Bakolu").ids]))
    follows, _, _, word_said, unit_said = cues[0, -1].bool()

    def spelled(flags):
        return tokenizer.decode(batch["tokens"][0, flags].tolist())

    assert spelled(word_said) == "Bakolu near Sonadu"
    assert spelled(unit_said) == "near Sonadu"
    assert spelled(reads[0, -1, 1] > 0) == "Timera"
    assert follows[1 + len(tokenizer.encode("Bakolu").ids)] and batch["layout"][0, UNIT, follows][0] == 0


@given(st.lists(st.tuples(st.integers(0, 15), st.integers(1, 6)), min_size=1, max_size=5))
def test_a_whole_text_is_tracked_as_its_steps_are(toy_assets, stretches):
    batch = source(toy_assets)
    tokens = torch.cat([torch.tensor([2]), *(batch["tokens"][0, at : at + length] for at, length in stretches)])
    stepper = Tracker(batch)
    steps = [stepper.step(token.view(1, 1)) for token in tokens]
    for whole, parts in zip(Tracker(batch).whole(tokens[None]), zip(*steps, strict=True), strict=True):
        assert torch.allclose(whole, torch.cat(parts, dim=1))
