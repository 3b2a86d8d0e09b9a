import math

import pytest
import torch

from dsg.features.batches import collate
from dsg.search.beam import Hypothesis
from dsg.search.fluency import Fluency

STEERED = {"rebalance": 0.4, "coverage": 2.0, "repetition": 2.0, "whole_names": 2.0}
PLAIN = {"faithfulness": 0.0}


def search(model, examples):
    batch = collate([model.featuriser(example) for example in examples], model.network.pad)
    return model.search(examples, batch, model.search_settings)


@pytest.mark.parametrize("overrides", [PLAIN, STEERED, STEERED | {"encoder": "transformer", "copy": False, "beam": 5}])
def test_a_batch_decodes_as_its_inputs_do_alone(untrained, toy, overrides):
    model = untrained(ends_early=True, **overrides)
    together = search(model, toy[:16])
    assert len({max(len(h.tokens) for h in found) for found in together}) > 1, "inputs must finish at different steps"
    for example, found in zip(toy, together, strict=False):
        (alone,) = search(model, [example])
        assert [h.tokens for h in found] == [h.tokens for h in alone]
        assert [h.score for h in found] == pytest.approx([h.score for h in alone], abs=1e-4)


@torch.no_grad()
def simple_search(model, example, beam, limit):
    """No cache and no batch: each prefix is decoded again from its start."""
    tokenizer, batch = model.assets.tokenizer, collate([model.featuriser(example)], model.network.pad)
    alive, finished = [(0.0, [])], []
    for step in range(limit + 1):
        candidates = []
        for total, tokens in alive:
            state = model.network.start(batch)
            scores = [model.network.step(state, torch.tensor([[token]])) for token in [tokenizer.start, *tokens]][-1]
            for token, score in enumerate(scores.flatten().tolist()):
                banned = token in (tokenizer.pad, tokenizer.unk, tokenizer.entity, tokenizer.relation)
                if not banned and (step > 0 if token == tokenizer.eos else step < limit):
                    candidates.append((total + score, [*tokens, token]))
        candidates.sort(reverse=True)
        finished += [
            (total / len(tokens), tokens) for total, tokens in candidates[:beam] if tokens[-1] == tokenizer.eos
        ]
        alive = [candidate for candidate in candidates if candidate[1][-1] != tokenizer.eos][:beam]
        if len(finished) >= beam:
            return [tokens for _, tokens in sorted(finished[:beam], reverse=True)]


def test_the_cached_search_finds_what_a_simple_one_does(untrained, toy):
    model = untrained(ends_early=True, max_length=8, **PLAIN)
    found = [[h.tokens for h in hypotheses] for hypotheses in search(model, toy[:4])]
    assert found == [simple_search(model, example, 3, 8) for example in toy[:4]]


@torch.no_grad()
def test_scores_stay_right_when_the_cache_grows(untrained, toy):
    model = untrained(copy=False, max_length=70, **PLAIN)
    best = search(model, toy[:1])[0][0]
    nll = model.network(collate([model.featuriser(toy[0])], model.network.pad), torch.tensor([best.tokens])).nll
    assert best.cut and len(best.tokens) == 71
    assert best.totals == pytest.approx((-nll[0].cumsum(0)).tolist(), abs=1e-3)


@torch.no_grad()
def test_rebalancing_adds_the_floored_log_weight_of_each_token(untrained, toy):
    model = untrained(
        support="learned",
        rebalance=0.3,
        articles=False,
        coverage=0.0,
        repetition=0.0,
        whole_names=0.0,
        length_offset=5.0,
        lenpen=3.0,
    )
    batch = collate([model.featuriser(toy[0])], model.network.pad)
    best = search(model, toy[:1])[0][0]
    source, target = model.estimator
    weights = [(source[batch["tokens"][0]] @ target[token]).max().sigmoid() for token in best.tokens]
    total = -model.network(batch, torch.tensor([best.tokens])).nll.sum() + sum(
        max(0.3 * math.log(w), -20) for w in weights
    )
    assert best.score == pytest.approx(total.item() / ((5 + len(best.tokens)) / 6) ** 3, rel=1e-4)


@pytest.mark.parametrize(
    ("tokens", "totals"),
    [
        ([5, 8, 9, 7, 2], [-1, -3, -3, -6, -10]),
        ([5, 8, 2], [-1, -6, -10]),
        ([5, 7, 2], [-1, -6, -10]),
        ([8, 5, 6, 7, 2], [0, -1, -3, -6, -10]),
    ],
)
def test_a_respelled_hypothesis_keeps_a_total_for_each_token(tokens, totals):
    found = Hypothesis([5, 6, 7, 2], -2.5, [-1, -3, -6, -10], False, Fluency(-0.5, -2.0))
    assert found.respelled(tokens) == (tokens, -2.5, totals, False, (-0.5, -2.0))
