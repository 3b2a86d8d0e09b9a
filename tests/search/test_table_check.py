import logging
from dataclasses import replace

import pytest
import torch

from benchmarks.generators.table_claims import claims
from dsg.data import Example, Triple
from dsg.generating.assets import Assets
from dsg.search.beam import Hypothesis
from dsg.search.grid_claims import GridClaims, sentences
from dsg.search.table_check import TableCheck
from dsg.settings import DataSettings
from dsg.training.exact_numbers import exact_text, with_exact_numbers


def table(header, cells):
    return Example("", (Triple("", "title", "Kettles"), *(Triple(name, header, cell) for name, cell in cells.items())))


YEARS = table("Sales in million euros", {"2019": "7140", "2018": "9300", "2017": "5200"})
SHOPS = table("Share", {"Orra": "31%", "Lund Market": "44%", "Vik": "25%"})
GROWTH = table("Growth", {"2018": "-1.5%", "2019": "2.5%"})
DAY = Example("", (Triple("", "change", "-1.2%"), Triple("", "close", "310.4")))
CLAIMS = [
    (YEARS, "Sales were {} million euros in 2019.", "7,140", "9,300"),
    (YEARS, "Sales peaked at {}.", "9,300 million euros in 2018", "7,140 million euros in 2019"),
    (YEARS, "Sales {} to 7,140 million euros in 2019.", "fell", "rose"),
    (YEARS, "Sales {} from 5,200 million euros in 2017 to 7,140 million in 2019.", "rose", "fell"),
    (YEARS, "In 2019 sales were 7,140 million euros, {} from 9,300 million the previous year.", "down", "up"),
    (YEARS, "In 2017 sales were 5,200 million euros. They {} to 7,140 million by 2019.", "grew", "declined"),
    (SHOPS, "Kettles sell well. {} had the largest share.", "Lund Market", "Orra"),
    (SHOPS, "Orra had the {} share, at 31 percent.", "second highest", "lowest"),
    (GROWTH, "In 2018 it {} by 1.5 percent.", "decreased", "increased"),
]
FINER_CLAIMS = [
    (YEARS, "Sales were 7,140 {} in 2019.", "million euros", "billion euros"),
    (YEARS, "Sales were 7,140 {} in 2019.", "million euros", "euros"),
    (YEARS, "Sales rose {}from 2017 to 2019.", "", "steadily "),
    (YEARS, "Sales rose {} 9,300 million euros in 2018.", "to", "by"),
    (YEARS, "It is {} maker.", "a", "the largest"),
    (SHOPS, "Lund Market led with 44 percent, followed by {}.", "Orra", "Vik"),
    (SHOPS, "Orra {} 31 percent.", "had", "rose to"),
    (GROWTH, "In 2018 it was {} percent.", "-1.5", "1.5"),
    (DAY, "Shares {} 1.2% to 310.4.", "fell", "rose"),
]


@pytest.mark.parametrize(("example", "frame", "true", "false"), CLAIMS + FINER_CLAIMS)
def test_a_claim_is_held_to_the_table(example, frame, true, false):
    verdicts = [all(ok for _, ok in GridClaims(example).true_sentences(frame.format(each))) for each in (true, false)]
    assert verdicts == [True, False]


@pytest.mark.parametrize(("example", "frame", "true", "false"), CLAIMS)
def test_the_benchmarks_own_checker_agrees(example, frame, true, false):
    verdicts = [{verdict for _, verdict, _ in claims(example, frame.format(each))} for each in (true, false)]
    assert verdicts[0] == {True} and False in verdicts[1]


def test_sentences_add_up_to_the_text():
    parts = ["It cost 3.5 U.S. dollars . ", '"Few" paid dollars.', "The end."]
    assert sentences("".join(parts)) == parts
    assert sentences("") == [""]


@pytest.fixture(scope="module")
def check():
    pair = replace(YEARS, texts=("In 2019 and 2018 it sold 7140.",))
    return TableCheck(Assets.learn([pair] * 9, DataSettings(slots=4)).tokenizer, english=True)


def test_a_true_text_is_preferred_and_a_false_sentence_is_cut(check):
    def best(*texts):
        spelled = ([*check.tokenizer.encode(text).ids, check.tokenizer.eos] for text in texts)
        found = check.ranked(YEARS, [Hypothesis(ids, 0.0, [0.0] * len(ids), False) for ids in spelled])
        assert len(found) == len(texts)
        return check.tokenizer.decode(found[0].tokens)

    false, true = "Kettles sell. Sales rose in 2019.", "Kettles sell. Sales fell in 2019."
    assert best(false, true) == true
    assert best(false, "It has 12 shops.") == "Kettles sell."


def test_only_an_inputs_own_numbers_can_be_written(check):
    (own,), (other,) = (check.tokenizer.encode(year).ids for year in ("2019", "2018"))
    scores = torch.zeros(1, 2, len(check.tokenizer.pieces))
    check.scorers(torch.tensor([[own]]))[0].step(torch.zeros(1, 2), scores)
    assert scores[0, 1, [own, other, check.tokenizer.eos]].tolist() == [0, -torch.inf, 0]


def test_a_training_text_gets_the_cells_that_it_rounds_and_loses_other_numbers():
    text = "It lists 40 shops as of May 2019. It opened in 1981. Sales were 7.1 billion euros in 2019. Tea is hot."
    mended = "It lists 40 shops as of 2019. Sales were 7,140 million euros in 2019. Tea is hot."
    assert exact_text(replace(YEARS, texts=(text,))) == mended


def test_texts_that_work_their_numbers_out_are_left_alone(caplog):
    pairs = [replace(YEARS, texts=("Sales are good. They add up to 21,640 in 3 years.",))]
    with caplog.at_level(logging.WARNING):
        assert with_exact_numbers([pairs, []]) == [pairs, []]
    assert "only 0%" in caplog.text
    assert not Assets.learn(pairs, DataSettings(slots=4)).tokenizer.symbols.exact
