import pytest
import torch

from dsg.search.loops import Loops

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
