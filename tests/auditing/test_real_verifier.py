"""The shipped verifier, on cases that are clear. This is the one file that loads it."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import dsg
from dsg.auditing.evidence import Evidence
from dsg.auditing.verifier.adapter import Adapter
from dsg.auditing.verifier.windows import Windows
from dsg.text.language import is_foreign

pytestmark = pytest.mark.real_verifier

CASES = Path(__file__).parent / "cases"
KETTLE = {"name": "Orra Kettle", "colour": "red", "price": "$68", "old price": "$80", "cordless": "no"}
INN = {"data": {"name": "Orra Inn", "city": "Leeds", "wifi": True, "parking": False, "sauna": None}}
FILM = {"triples": [["Orra", "director", "Ann Tolby"], ["Orra", "composer", "Ben Zanth"]]}
FIRM = {"name": "Dunmere Glass", "revenue": "$845 million", "previous revenue": "$800 million"}


@pytest.fixture(autouse=True)
def auditor(stand_in):
    try:
        return dsg.Auditor(verify=True)
    except dsg.DSGError as error:
        if "cannot be downloaded" not in str(error):
            raise
        pytest.skip(str(error))


def cases(name):
    return [json.loads(line) for line in (CASES / name).read_text("utf-8").splitlines()]


def check(auditor, record, text, wrong):
    """An error touches each `wrong` phrase, and where there is none nothing is flagged."""
    pair = auditor.check(record, text)
    # In a language that the verifier cannot read, each word that the data lacks is a doubt.
    flagged = [each for each in pair.findings if not (is_foreign(text) and each.kind in ("word", "phrase"))]
    assert wrong or not (flagged or pair.feedback), pair.explain(*pair.findings)
    for phrase in wrong:
        start = text.index(phrase)
        assert any(each.start < start + len(phrase) and start < each.end for each in pair.errors), pair.findings


@pytest.mark.parametrize(
    ("name", "options", "fails"),
    [
        ("learned.csv", {}, [True] * 6),
        ("shipping.csv", {}, [False, True]),
        ("same.csv", {}, [True] * 3),
        ("same.jsonl", {}, [True] * 3),
        ("required.jsonl", {"required": "warning"}, [True] * 2),
        ("three.csv", {"outputs": CASES / "out-sorted.csv"}, [False, False, True]),
        ("decimal.csv", {}, [False, False, True]),
        ("dates.csv", {}, [False, False, True]),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_the_defaults(name, options, fails):
    assert [pair.verdict == "fail" for pair in dsg.audit(CASES / name, **options)] == fails


@pytest.mark.parametrize("case", cases("values.jsonl"), ids=lambda case: case["kind"])
def test_values(auditor, case, request):
    record = {key: case[key] for key in ("data", "triples") if key in case}
    if case["kind"] == "below sea level for above":
        assert auditor.check(record, case["text"]).verdict != "pass"
        request.applymarker(pytest.mark.xfail(reason="The verifier is unsure, and gives a doubt."))
    check(auditor, record, case["text"], case["wrong"])


@pytest.mark.parametrize(
    ("record", "text", "wrong"),
    [
        (KETTLE, "The red Orra Kettle now sells for $68, down 15% from $80.", []),
        (KETTLE, "The Orra Kettle is red, but it isn't cordless.", []),
        (KETTLE, "The Orra Kettle is red and cordless.", ["cordless"]),
        (KETTLE, "The Orra Kettle is green and costs $68.", ["green"]),
        (KETTLE, "The price of the Orra Kettle rose from $68 to $80.", ["rose from $68 to $80"]),
        (KETTLE, "The Orra Kettle is red and comes with a lifetime warranty.", ["lifetime warranty"]),
        (INN, "Guests of the Orra Inn in Leeds can use its Wi-Fi, though there is no parking.", []),
        (INN, "The Orra Inn in Leeds has no Wi-Fi.", ["no Wi-Fi"]),
        (INN, "The Orra Inn in Leeds has a sauna.", ["sauna"]),
        (FILM, "Ann Tolby directed Orra, with music by Ben Zanth.", []),
        (FILM, "Orra was directed by Ben Zanth.", ["directed by Ben Zanth"]),
        (FIRM, "Revenue at Dunmere Glass climbed $45 million, to $845 million.", []),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_clear_cases(auditor, record, text, wrong):
    check(auditor, record, text, wrong)


def test_a_row_is_judged_alike_as_csv_as_json_and_under_data():
    with open(CASES / "same.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    table, flat, nested = (
        [(pair.verdict, [each[:3] for each in pair.findings]) for pair in dsg.audit(source)]
        for source in (CASES / "same.csv", rows, CASES / "same.jsonl")
    )
    assert table == flat == nested


@pytest.mark.parametrize("record", [FIRM, {"name": "Dunmere Glass", "revenue": "$845 million"}], ids=["two", "one"])
def test_a_rise_is_not_corrected_to_the_total(auditor, record):
    assert auditor.check(record, "Revenue at Dunmere Glass climbed $45 million.").corrected is None


def test_a_wrong_price_is_corrected(auditor):
    pair = auditor.check({"name": "Orra Kettle", "price": "$49"}, "The Orra Kettle costs $79.")
    assert pair.corrected == "The Orra Kettle costs $49."


def test_its_tokenizer_gives_each_word_a_token_and_no_text_a_special_one():
    windows = Windows(str(Adapter.load().encoder.folder() / "tokenizer.json"))
    evidence = Evidence(
        [], "It's 24/7: X200, 1990s, 4K, H2O, mp3, e-mail, U.S., and/or, 3D, 1st, 5kg, ½ 欧拉 [SEP] end"
    )
    [window] = windows(evidence)
    read = np.unique(window.words).tolist()
    assert [item.text for at, item in enumerate(evidence.words.items) if at not in read] == []
    assert window.ids.tolist().count(window.ids[-1]) == 2
