from collections import Counter

import pytest
import torch

from dsg.features.batches import collate
from dsg.search.ensemble import Ensemble
from dsg.search.sampling import Sampler
from dsg.settings import SamplingSettings

CHANCES = [0.0, 0.15, 0.5, 0.05, 0.3, 0.0]


def batch_of(model, examples):
    return collate([model.featuriser(example) for example in examples], model.network.pad)


def sample(model, examples, **settings):
    sampler = Sampler(SamplingSettings(True, **settings), [int(example.id) for example in examples])
    return model.search(examples, batch_of(model, examples), model.search_settings, sampler)


@pytest.mark.parametrize(
    ("settings", "weights"),
    [
        ({}, CHANCES),
        ({"sampling_topk": 2}, [0, 0, 5, 0, 3, 0]),
        ({"sampling_topk": 99}, CHANCES),
        ({"sampling_topp": 0.81}, [0, 15, 50, 0, 30, 0]),
        ({"sampling_topp": 0.0}, [0, 0, 1, 0, 0, 0]),
        ({"sampling_topp": 0.9, "sampling_topk": 2}, [0, 0, 5, 0, 3, 0]),
        ({"temperature": 0.5}, [chance**2 for chance in CHANCES]),
    ],
)
@pytest.mark.parametrize("parents", [1, 100])
def test_subwords_are_drawn_by_their_chances(settings, weights, parents):
    scores = torch.tensor(CHANCES).log().expand(100, parents, -1)
    sampler = Sampler(SamplingSettings(True, **settings), range(100))
    totals, _, chosen = sampler.candidates(scores, torch.ones(100, parents, 1), range(100), 100)
    counts = Counter(chosen.flatten().tolist())
    assert set(counts) == {token for token, weight in enumerate(weights) if weight}
    assert [counts[token] / 1e4 for token in range(6)] == pytest.approx([w / sum(weights) for w in weights], abs=0.02)
    torch.testing.assert_close(totals, 1 + scores[0, 0][chosen])


@torch.no_grad()
def test_each_sample_ends_once_and_has_the_score_of_its_tokens(untrained, toy):
    model = untrained(ends_early=True, copy=False, faithfulness=0.0, beam=6, max_length=40)
    found = sample(model, toy[:5])
    assert len({len(h.tokens) for h in found[0]}) > 1, "samples must end at different steps"
    for example, hypotheses in zip(toy, found, strict=False):
        assert len({tuple(h.tokens) for h in hypotheses}) == 6
        for h in hypotheses:
            nll = model.network(batch_of(model, [example]), torch.tensor([h.tokens])).nll
            assert h.tokens.count(model.assets.tokenizer.eos) == 1
            assert h.totals == pytest.approx((-nll[0].cumsum(0)).tolist(), abs=1e-3)


def test_samples_do_not_depend_on_their_batch(untrained, toy):
    model = untrained(ends_early=True, copy=False, max_length=40)
    together = sample(model, toy[:8], sampling_topk=20)
    assert len({max(len(h.tokens) for h in found) for found in together}) > 1, "inputs must finish at different steps"
    for example, found in zip(toy, together, strict=False):
        assert [h.tokens for h in found] == [h.tokens for h in sample(model, [example], sampling_topk=20)[0]]


@torch.no_grad()
def test_an_ensemble_of_other_encoders_averages_their_probabilities(untrained, toy):
    plain = {"ends_early": True, "faithfulness": 0.0, "copy": False}
    models = [untrained(**plain), untrained(encoder="lstm", decoder="lstm", **plain)]
    batches = [batch_of(model, toy[:6]) for model in models]
    ensemble = Ensemble([model.network for model in models], batches)
    found = models[0].search(toy[:6], batches[0], models[0].search_settings, decoder=ensemble)
    for example, (best, *_) in zip(toy, found, strict=False):
        chances = [(-m.network(batch_of(m, [example]), torch.tensor([best.tokens])).nll[0]).exp() for m in models]
        assert best.totals == pytest.approx((sum(chances) / 2).log().cumsum(0).tolist(), abs=1e-3)
