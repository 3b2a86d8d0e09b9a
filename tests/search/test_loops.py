import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from dsg.search.loops import Loops, RepeatedRuns

STARTS_WORD = torch.tensor([False, True, True, True, False])


@pytest.mark.parametrize(
    ("said", "penalised"),
    [([1], []), ([1, 1], [1]), ([1, 2, 1], []), ([3, 1, 2, 1, 2], [1]), ([2, 4, 3, 2, 4, 3], [2]), ([1, 4, 4], [])],
)
def test_only_a_third_round_of_words_is_penalised(said, penalised):
    loops = Loops(STARTS_WORD, 3.0, inputs=1)
    for token in [0, *said]:
        loops.step(torch.tensor([[token]]), scores := torch.zeros(1, 1, 5))
    assert scores[0, 0].tolist() == [-3 * (token in penalised) for token in range(5)]


@given(st.lists(st.integers(1, 3), max_size=12), st.integers(1, 4))
def test_just_the_subwords_that_would_repeat_a_run_are_held_back(said, size):
    runs = RepeatedRuns(size)
    for token in [0, *said]:
        runs.step(torch.tensor([[token]]), scores := torch.zeros(1, 1, 4))
    seen = [said[start : start + size] for start in range(len(said) - size + 1)]
    assert (scores[0, 0] < 0).tolist() == [[*said, token][-size:] in seen for token in range(4)]


def test_a_text_reaches_its_least_length_though_it_must_repeat(untrained, toy, toy_assets):
    length = len(toy_assets.tokenizer.pieces) + 5
    model = untrained(faithfulness=0.0, beam=1, no_repeat_ngram_size=1, min_length=length)
    assert len(model.describe(toy[0].triples)) > length / 2
