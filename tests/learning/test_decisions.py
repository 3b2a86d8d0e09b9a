"""The review sheet, and the decisions and wordings that `dsg learn` keeps for any verifier."""

import csv
import json

import openpyxl
import pandas as pd
import pytest

import dsg
from dsg.cli import main

SHEET, DECISION = "Findings to review", 6
TEXTS = [
    "The Orra 0 costs $40. People adore gentle whistling sounds.",
    "The Orra 1 costs $99, with Zanth Care.",
    "The Orra 2 costs $42, with Zanth Care and 3 lids.",
]


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path, stand_in):
    """The verifier marks names and figures without the words round them."""
    for words in ("with", "and", "lids", "spouts", "come", "has"):
        stand_in.marks(words)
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


def test_a_learned_wording_clears_a_doubt_and_hides_no_error(stand_in):
    rows = [
        {"name": f"Orra {n}", "P737": f"Zanth{n}x", "text": f"Orra {n} is apprenticed under Zanth{n}x."}
        for n in range(8)
    ]
    new = [rows[0], rows[1] | {"text": "Orra 1 is apprenticed under Tolby."}]
    stand_in.marks("apprenticed", absent=0.5)
    assert [pair.verdict for pair in dsg.audit(new)] == ["review", "fail"]
    assert [pair.verdict for pair in dsg.audit(new, verifier=dsg.learn(rows, "ours"))] == ["pass", "fail"]
    stand_in.marks("apprenticed", absent=0.9)
    assert dsg.audit(new, verifier="ours")[0].verdict == "fail"


def test_a_gate_on_learned_findings_needs_a_rejection(rows):
    with pytest.raises(dsg.DSGError, match="could never fail"):
        dsg.audit(rows, verifier=dsg.learn(rows, "plain"), fail_on="learned")
    decide({}, [2, None, "costs", None, None, None, "reject"])
    assert not dsg.audit(rows, verifier=dsg.learn("checked.xlsx", "ours"), fail_on="learned").passed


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
    for change, message in ({"format_version": 3}, "Upgrade"), ({"decisions": [{}]}, "damaged"):
        (folder / "verifier.json").write_text(json.dumps(stored | change))
        with pytest.raises(dsg.DSGError, match=message):
            dsg.audit(rows, verifier=folder)
