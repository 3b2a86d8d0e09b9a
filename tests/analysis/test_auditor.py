from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import dsg

ROW = {"name": "Orra Kettle", "colour": "red", "price": "$49", "weight": "1.2 kg", "released": "2021-03-04"}
SIZES = {"name": "Orra", "width": "40 cm", "height": "45 cm"}


@pytest.mark.parametrize(
    ("row", "text", "corrected"),
    [
        (ROW, "The Orra Kettle costs $59 and weighs 1.5 kg.", "The Orra Kettle costs $49 and weighs 1.2 kg."),
        (ROW, "The Orra Kettle weighs 1.2 lb.", "The Orra Kettle weighs 1.2 kg."),
        (ROW, "The Orra Kettle is green.", "The Orra Kettle is red."),
        (ROW, "The Orra Kettle was released on May 4, 2021.", "The Orra Kettle was released on March 4, 2021."),
        ({"name": "Tolby", "population": 12400}, "Tolby's population is 15,400.", "Tolby's population is 12,400."),
        ({"data": {"name": "Orra", "offer": {"price": 49}}}, "Orra's price is $59.", "Orra's price is $49."),
        ({"name": "Orra", "city": "Leeds"}, "Orra is in the city of Paris.", "Orra is in the city of Leeds."),
        (SIZES, "Orra is 45 cm wide and 40 cm high.", "Orra is 40 cm wide and 45 cm high."),
        ({"name": "Orra", "weight (kg)": "12.0"}, "Orra weighs 17 kg.", "Orra weighs 12 kg."),
        ({"name": "Orra", "weight (kg)": "12"}, "Orra weighs 12 lb.", None),
        ({"name": "Orra", "near": "Zanth Mill"}, "Orra is near The Tolby Arms.", None),
        ({"name": "Orra", "color": "red"}, "Orra is blue.", "Orra is red."),
        (ROW, "The Orra Kettle costs $49.", None),
        (ROW, "The Orra Kettle costs $59 and is made by Zanth.", None),
        (ROW, "The Orra Kettle costs $49, and its lid costs $59.", None),
        (SIZES, "Orra is 42 cm.", None),
        ({"triples": [["Orra", "colour", "red"], ["Orra", "colour", "green"]]}, "Orra is blue.", None),
        ({"name": "Orra", "waterproof": "no"}, "Orra is waterproof.", None),
        ({"name": "Orra", "WiFi": "free"}, "Orra has dishes for vegans.", None),
    ],
)
def test_a_text_is_corrected_only_where_every_right_value_is_certain(row, text, corrected):
    pair = dsg.Auditor().check(row, text)
    assert pair.corrected == corrected
    assert pair.to_record().get("corrected", "absent") == (corrected or "absent")


def test_threads_share_an_auditor_and_get_what_a_whole_audit_gives():
    rows = [ROW | {"price": f"${n}", "text": f"The cheap Orra Kettle is red, at ${n + n % 2}."} for n in range(40)]
    options = {"verifier": lambda questions: ["stated"] * len(questions), "glossary": {"banned": ["cheap"]}}
    with ThreadPoolExecutor(4) as pool:
        checked = list(pool.map(dsg.Auditor(**options).check, rows))
    assert [pair.feedback for pair in checked] == [pair.feedback for pair in dsg.audit(rows, learn=False, **options)]
    assert [len(pair.errors) for pair in checked] == [1, 2] * 20


def test_feedback_says_what_the_data_has():
    record = {"data": {"name": "Orra", "garden": False, "parking": None}}
    assert dsg.Auditor().check(record, "Orra has a garden. It has parking.").feedback == (
        '"garden" contradicts the data: garden is false for Orra. '
        '"parking" cannot be said either way: parking is unknown.'
    )


def test_what_a_record_may_be():
    auditor = dsg.Auditor(required="price")
    assert "must say" in auditor.check(pd.Series(ROW), "The Orra Kettle is red.").feedback
    assert auditor.check(ROW, "").verdict == "fail"
    with pytest.raises(dsg.DSGError, match="one dict"):
        auditor.check([ROW], "It is red.")
