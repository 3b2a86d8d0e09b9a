"""`corrected` never makes a text false or garbled."""

import pytest

import dsg
from dsg.auditing.verified import DOUBT

ROW = {"name": "Orra Kettle", "colour": "red", "price": "$49", "weight": "1.2 kg", "released": "2021-03-04"}
SIZES = {"name": "Orra", "width": "40 cm", "height": "45 cm"}
REVENUE = {"name": "Orra", "revenue": "$845 million"}


@pytest.mark.parametrize(
    ("row", "text", "corrected"),
    [
        (ROW, "The Orra Kettle costs $79 and weighs 1.5 kg.", "The Orra Kettle costs $49 and weighs 1.2 kg."),
        (ROW, "The Orra Kettle weighs 1.2 lb.", "The Orra Kettle weighs 1.2 kg."),
        (ROW, "The Orra Kettle was released on May 4, 2021.", "The Orra Kettle was released on March 4, 2021."),
        ({"name": "Tolby", "population": 12400}, "Tolby's population is 15,400.", "Tolby's population is 12,400."),
        ({"name": "Orra", "weight (kg)": "12.0"}, "Orra weighs 17 kg.", "Orra weighs 12 kg."),
        (REVENUE, "Orra's revenue is $45 million.", "Orra's revenue is $845 million."),
        (REVENUE, "Orra's revenue climbed $45 million.", None),
        (REVENUE, "Orra's revenue is over $900 million.", None),
        ({"name": "Orra", "weight (kg)": "12"}, "Orra weighs 12 lb.", None),
        ({"name": "Orra", "near": "Zanth Mill"}, "Orra is near The Tolby Arms.", None),
        ({"name": "Orra", "rooms": "1"}, "Orra has 30 rooms.", None),
        ({"name": "Orra", "weight": "8 kg"}, "Orra has a 5 kg weight.", None),
        (ROW, "The Orra Kettle costs $49.", None),
        (ROW, "The Orra Kettle costs $79 and is made by Zanth.", None),
        (ROW, "The Orra Kettle costs $49, and its lid costs $79.", None),
        (SIZES, "Orra is 42 cm.", None),
    ],
)
def test_a_text_is_corrected_only_where_every_right_value_is_certain(row, text, corrected):
    pair = dsg.Auditor().check(row, text)
    assert pair.corrected == corrected
    assert pair.to_record().get("corrected", "absent") == (corrected or "absent")


@pytest.mark.parametrize(
    ("row", "text", "words", "field", "right"),
    [
        ({"data": {"name": "Orra", "offer": {"price": 49}}}, "Orra's price is $59.", "$59", "offer price", "$49"),
        ({"name": "Orra", "city": "Leeds"}, "Orra is in the city of Paris.", "Paris", "city", "Leeds"),
        ({"name": "Orra", "origin": "Sweden"}, "Orra is a Danish kettle.", "Danish", "origin", None),
        ({"triples": [["Orra", "city", "Leeds"], ["Orra", "city", "York"]]}, "Orra is in Paris.", "Paris", 0, None),
        (SIZES, "Orra is 40 cm wide, and its height is 7 cm.", "7 cm", "height", None),
        ({"name": "Orra", "waterproof": "no"}, "Orra is waterproof.", "waterproof", "waterproof", None),
        (ROW, "The Orra Kettle is green.", "green", "colour", None),
    ],
)
def test_where_the_verifier_names_the_field(stand_in, row, text, words, field, right):
    stand_in.marks(words, contradicted=0.9, meant=field)
    pair = dsg.Auditor().check(row, text)
    assert pair.errors and pair.corrected == (right and text.replace(words, right))


@pytest.mark.parametrize("chance", [DOUBT, 0.9])
def test_a_correction_that_the_verifier_doubts_is_not_offered(stand_in, chance):
    stand_in.marks("costs $49", absent=chance)
    assert dsg.Auditor().check(ROW, "The Orra Kettle costs $79.").corrected is None


def test_a_figure_that_may_be_a_difference_is_not_replaced_by_one_of_its_terms(stand_in):
    stand_in.marks("$50 million", contradicted=0.9, meant="revenue")
    pair = dsg.Auditor().check(REVENUE | {"last revenue": "$800 million"}, "Orra's revenue is up $50 million.")
    assert (pair.verdict, pair.corrected) == ("fail", None)


def test_nothing_is_corrected_that_no_verifier_can_read_again():
    pair = dsg.Auditor(verify=False).check(ROW, "The Orra Kettle costs $79.")
    assert (pair.verdict, pair.corrected) == ("fail", None)
