"""The review sheet and `dsg learn`, with an entailment model that answers by rule."""

import csv
import json
import random

import openpyxl
import pandas as pd
import pytest

import dsg
from dsg.auditing.verifier import seam
from dsg.cli import main

SHEET, DECISION = "Findings to review", 6
TEXTS = [
    "The Orra 0 costs $40. People adore gentle whistling sounds.",
    "The Orra 1 costs $99, with Zanth Care.",
    "The Orra 2 costs $42, with Zanth Care and 3 lids.",
]


@pytest.fixture(autouse=True)
def model(monkeypatch, tmp_path):
    """It cannot read the field `mfr`, and finds that the data bears out no sentence."""

    def answer(questions):
        return [0.1 if "mfr" in claim else 0.8 for _, claim in questions]

    monkeypatch.setattr(seam, "Classifier", lambda name, device: answer)
    monkeypatch.chdir(tmp_path)


def row(number, text):
    return {"SKU": f"00{number}", "name": f"Orra {number}", "price": f"${40 + number}", "text": text}


def said(pair):
    return [pair.text[finding.start : finding.end] for finding in pair.errors]


def decide(decisions, *added):
    book = openpyxl.load_workbook("checked.xlsx")
    for cells in book[SHEET].iter_rows(min_row=2):
        cells[DECISION].value = decisions.get(cells[2].value or cells[7].value)
    for cells in added:
        book[SHEET].append(cells)
    book.save("checked.xlsx")


@pytest.fixture
def rows():
    rows = [row(*each) for each in enumerate(TEXTS)]
    dsg.audit(rows, output="checked.xlsx")
    return rows


def test_the_failures_come_first_and_the_rows_read_as_before(rows, caplog):
    book = openpyxl.load_workbook("checked.xlsx")
    header, *listed = book[SHEET].values
    assert "accept = the text is fine" in header[DECISION]
    assert listed[0][:6] == ("001", "error", "$99", "The data says otherwise", "price is $41", TEXTS[1][:-1])
    severities = [cells[1] for cells in listed]
    assert severities == sorted(severities, reverse=True) and "doubt" in severities
    assert book.active.title == "Sheet1" and list(pd.read_excel("checked.xlsx")["text"]) == TEXTS
    assert [each.triples for each in dsg.read_examples("checked.xlsx")] == [e.triples for e in dsg.read_examples(rows)]
    assert "warning" not in caplog.text


def test_a_formula_stays_text_on_the_sheet():
    dsg.audit([row(0, "Orra 0 is Zanth.") | {"SKU": "=1+1"}], output="checked.xlsx")
    cell = openpyxl.load_workbook("checked.xlsx")[SHEET]["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_what_was_accepted_does_not_come_back(rows, capsys):
    decide({"Zanth Care": "accept: the text is fine", "$99": "Accept", "3": "accept"})
    assert main(["learn", "checked.xlsx", "-o", "ours"]) == 0
    assert "accepted: 4" in capsys.readouterr().out
    assert [said(pair) for pair in dsg.audit(rows, verifier="ours")] == [[], [], []]
    check = dsg.Auditor(verifier="ours").check
    assert said(check(row(7, "Zanth Care and 3 lids come with the Orra 7."))) == []
    # A value is accepted only against the same fact, and a figure only with its word.
    assert said(check(row(7, "The Orra 7 costs $99 and has 3 spouts."))) == ["$99", "3"]
    assert said(check(row(1, TEXTS[1]) | {"price": "$20"})) == ["$99"]


def test_what_was_rejected_fails_and_a_later_round_keeps_the_earlier(rows):
    doubt = TEXTS[0].split(". ")[1][:-1]
    decide({doubt: "reject"}, [2, None, "costs", None, None, None, "reject"])
    first = dsg.learn(rows, "first", review="checked.xlsx")
    audited = dsg.audit(rows, verifier=first, output="checked.xlsx")
    assert said(audited[0]) == [doubt] and "costs" in said(audited[2]) and "costs" not in said(audited[1])
    decide({"Zanth Care": "accept"})
    with open("review.csv", "w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=";").writerows(openpyxl.load_workbook("checked.xlsx")[SHEET].values)
    second = dsg.learn(rows, "first", review=["review.csv"], verifier="first", overwrite=True)
    assert [said(pair) for pair in dsg.audit(rows[:2], verifier=second)] == [[doubt], ["$99"]]


def test_nested_records_outputs_and_omissions_survive_the_workbook():
    records = [{"id": "a", "data": {"name": "Orra", "offer": {"price": "$49", "stock": 7}}}]
    options = {
        "outputs": ["Orra's price is $59.\r\nIt is cheap."],
        "glossary": {"banned": "cheap", "required": "offer.stock"},
    }
    assert dsg.audit(records, output="checked.xlsx", **options)[0].verdict == "fail"
    decide({"$59": "accept", "cheap": "accept", "omitted": "accept"})
    assert dsg.audit(records, verifier=dsg.learn("checked.xlsx", "ours"), **options)[0].feedback == ""


def test_without_labels_it_learns_a_misread_field_and_hides_no_error():
    rows = [{"name": f"Orra {n}", "mfr": "Zanth", "text": f"The Orra {n} is from Zanth."} for n in range(8)]
    new = [rows[0], rows[1] | {"text": "The Orra 1 is from Tolby."}]
    assert [pair.verdict for pair in dsg.audit(new, verify=True)] == ["review", "fail"]
    assert [pair.verdict for pair in dsg.audit(new, verifier=dsg.learn(rows, "ours"))] == ["pass", "fail"]


def marked_rows(numbers):
    """People mark one harmless-looking word, and never the name that the audit lacks."""
    chance = random.Random(0)
    for number in numbers:
        word = chance.choice(["sturdy", "neat"])
        text = f"The {word} Orra {number} costs ${40 + number}. It is from Zanth."
        yield row(number, text) | {"marked": [[4, 10]] if word == "sturdy" else []}


def test_marks_teach_a_tagger_that_overrules_no_wrong_value():
    learned = dsg.learn(list(marked_rows(range(80))), "ours")
    assert learned.tagger and learned.after.f1 > 90 > learned.before.f1
    check = dsg.Auditor(verifier="ours").check
    assert said(check(row(90, "The sturdy Orra 90 costs $130. It is from Zanth."))) == ["sturdy"]
    assert said(check(row(90, "The neat Orra 90 costs $131. It is from Zanth."))) == ["$131"]
    assert check(row(90, "")).verdict == "fail"


def test_a_tagger_that_gains_nothing_is_left_out():
    rows = list(marked_rows(range(30)))
    rows = [each | {"marked": pair.unsupported} for each, pair in zip(rows, dsg.audit(rows, verify=True), strict=True)]
    assert "left out" in str(dsg.learn(rows, "ours"))


@pytest.mark.parametrize("marked", ["yes", [[5, 2]], [[900, 901]], [3], [["a", "b"]]])
def test_bad_marks_are_refused(marked):
    with pytest.raises(dsg.DSGError, match="Id 001: `marked`"):
        dsg.learn([row(1, TEXTS[1]) | {"marked": marked}], "ours")


def test_mistakes_in_sheets_and_folders_are_named(rows, tmp_path):
    folder = dsg.learn(rows, "ours").folder
    with pytest.raises(dsg.DSGError, match="--overwrite"):
        dsg.learn(rows, "ours")
    decide({"$99": "yes"})
    with pytest.raises(dsg.DSGError, match=r"row 2.*Write accept if the text is fine"):
        dsg.learn("checked.xlsx", "other")
    stored = json.loads((folder / "verifier.json").read_text())
    for change, message in ({"format_version": 2}, "Upgrade"), ({"tagger": {}}, "damaged"):
        (folder / "verifier.json").write_text(json.dumps(stored | change))
        with pytest.raises(dsg.DSGError, match=message):
            dsg.audit(rows, verifier=folder)
