import pytest
import torch

from dsg.data import Example, Triple
from dsg.features.featuriser import Featuriser
from dsg.search.characters import ByteTable, WholeCharacters
from dsg.search.coverage import CoverageScorer, WordTables
from dsg.search.rebalance import Rebalancer
from dsg.settings import SearchSettings

EXAMPLE = Example("1", (Triple("Bakolu Timera", "occupation", "Painter"), Triple("Bakolu Timera", "born", "1907")))


@pytest.fixture
def total(toy_assets):
    """What the scorer adds to a whole text."""
    tokenizer = toy_assets.tokenizer
    tables = WordTables(Featuriser(tokenizer, toy_assets.wording))

    def score(text, example=EXAMPLE, **settings):
        settings = SearchSettings(coverage=1, repetition=10, whole_names=100).updated(settings)
        scorer = CoverageScorer(tables, [example], settings, torch.device("cpu"))
        ids, added = [tokenizer.start, *tokenizer.encode(text).ids, tokenizer.eos], 0.0
        for token, following in zip(ids, ids[1:], strict=False):  # noqa: RUF007
            scores = torch.zeros(1, 1, len(tokenizer.pieces))
            scorer.step(torch.tensor([[token]]), scores)
            added += scores[0, 0, following].item()
        return added

    return score


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Bakolu Timera is a painter born in 1907.", 0),
        ("Bakolu Timera is a painter.", -1),
        ("Timera is a Painter born in 1907.", -0.5),
        ("It is.", -3),
        ("Bakolu Timera is a painter and painter born in 1907.", -10),
        ("Bakolu Timera is a painter. Bakolu Timera was born in 1907.", 0),
        ("Bakolu Timera is a painter born in 190.", -101),
        ("Bakolu Timera is a painter born in 19077.", -100),
        ("Bako Timera is a painter born in 1907.", -100.5),
    ],
)
def test_a_text_pays_for_what_it_omits_repeats_and_breaks(total, text, expected):
    assert total(text) == pytest.approx(expected, abs=1e-4)


def test_the_dial_scales_every_part_and_coverage_can_be_off(total):
    text = "Bakolu Timera is a painter and painter."
    assert total(text, faithfulness=0.5) == pytest.approx(-5.5, abs=1e-4)
    assert total(text, coverage=0.0) == pytest.approx(-10, abs=1e-4)


def test_data_without_content_words_costs_nothing(total):
    assert total("It is.", Example("1", (Triple("the", "of", ""),))) == 0


def test_rebalancing_has_a_floor():
    scores = torch.zeros(1, 1, 3)
    Rebalancer(torch.tensor([[1.0, 0.5, 0.0]]), 2.0).step(torch.tensor([[2]]), scores)
    assert scores.flatten().tolist() == pytest.approx([0, -1.3863, -20], abs=1e-4)


@pytest.mark.parametrize(
    ("spelled", "faults"),
    [("Łódź 東京 🙂".encode(), 0), (b"a\x81", 1), (b"\xc5a", 2), (b"\xe6\x9d", 1), (b"\xc5\x81\x81", 1)],
)
def test_bytes_that_make_no_character_are_penalised(toy_assets, spelled, faults):
    tokenizer = toy_assets.tokenizer
    scorer = WholeCharacters(ByteTable(tokenizer), 1, torch.device("cpu"))
    ids, added = [tokenizer.start, *(tokenizer.spellings.index(bytes([byte])) for byte in spelled), tokenizer.eos], 0
    for token, following in zip(ids, ids[1:], strict=False):  # noqa: RUF007
        scores = torch.zeros(1, 1, len(tokenizer.pieces))
        scorer.step(torch.tensor([[token]]), scores)
        added += scores[0, 0, following].item()
    assert added == -100 * faults
