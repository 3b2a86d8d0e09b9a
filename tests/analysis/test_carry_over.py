"""No command loses what a reviewer has typed in an audit's workbook."""

import json
from pathlib import Path

import openpyxl
import pytest

import dsg
from dsg.analysis.carry_over import carried_over
from dsg.analysis.review_sheet import read_decisions
from dsg.cli import main
from dsg.data.conversion import convert
from dsg.data.tables.review import COLUMNS, ReviewRow, read_review
from dsg.errors import DSGError

BOOK, SHEET, DECISION = Path("checked.xlsx"), "Findings to review", 6
ROWS = [
    {"SKU": "001", "name": "Orra", "price": "$41", "text": "The Orra costs $99."},
    {"SKU": "002", "name": "Tolby", "price": "$42", "text": "The Tolby costs $77."},
]


@pytest.fixture(autouse=True)
def reviewed(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    audit(ROWS)
    book = openpyxl.load_workbook(BOOK)
    sheet = book[SHEET]
    sheet["J1"] = "Who"
    for cells in sheet.iter_rows(min_row=2):
        cells[DECISION].value = {"$99": "accept", "$77": "reject: the text is wrong"}.get(cells[2].value)
    sheet["J2"], sheet["L3"] = "Ann", "no heading"
    sheet.append([2, None, "The Tolby", None, None, None, "reject"])
    sheet.row_dimensions[2].hidden = True  # As a filter does.
    book.save(BOOK)


def audit(rows):
    dsg.audit(rows, output=BOOK, verify=False)


def typed():
    return [(row.cells["words"], row.cells["decision"][:6], row.notes) for row in read_review(BOOK)]


def change(edit):
    book = openpyxl.load_workbook(BOOK)
    edit(book[SHEET])
    book.save(BOOK)


TYPED = [("$99", "accept", {"Who": "Ann"}), ("$77", "reject", {"column 12": "no heading"}), ("The Tolby", "reject", {})]


def test_decisions_notes_and_added_rows_outlast_any_number_of_audits():
    texts = [(row["SKU"], row["text"]) for row in ROWS]
    before = read_decisions(BOOK, texts)
    for _ in range(2):
        audit(ROWS)
        assert typed() == TYPED and read_decisions(BOOK, texts) == before and len(before) == 3
    audit(ROWS[::-1])
    assert typed() == [TYPED[1], TYPED[0], TYPED[2]]


def test_a_decision_whose_finding_is_gone_comes_last_and_returns_with_it():
    audit([ROWS[0] | {"price": "$99"}, ROWS[1]])
    assert typed() == [TYPED[1], TYPED[0], TYPED[2]] and read_review(BOOK)[1].cells["severity"] == "earlier"
    assert [each.fact for each in read_decisions(BOOK, [("1", ROWS[0]["text"])]) if each.accepted] != []
    audit(ROWS)
    assert typed() == TYPED and read_review(BOOK)[0].cells["severity"] == "error"


def test_a_rewritten_sentence_inherits_nothing():
    audit([ROWS[0] | {"text": "Orra: its price is $99."}])
    assert [row.cells["severity"] for row in read_review(BOOK)] == ["earlier", "earlier", ""]


def test_a_renamed_sheet_with_a_title_row_is_still_read():
    change(lambda sheet: (sheet.insert_rows(1), setattr(sheet, "title", "Ann's review")))
    audit(ROWS)
    assert typed() == TYPED


TEXT = "It has Zanth Care and 3 lids, and 3 lids more."


def cells(words, kind="name", decision="", start=None):
    return ["1", "error", words, "", "", TEXT, decision, kind, TEXT.index(words) if start is None else start]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([cells("Zanth Care", "word", "accept")], [cells("Zanth Care")], ["accept"]),
        ([cells("Zanth Care", "word", "accept")], [cells("Zanth"), cells("Care")], ["accept", "accept"]),
        ([cells("Zanth", "word", "reject")], [cells("has Zanth Care"), cells("3 lids")], ["reject", ""]),
        ([cells("3 lids", "number", "accept", 34)], [cells("3 lids"), cells("3 lids", start=34)], ["", "accept"]),
        (
            [cells("Zanth Care", "name", "accept"), cells("3 lids", "number", "reject")],
            [cells("Zanth Care and 3 lids")],
            ["", "accept", "reject"],
        ),
    ],
)
def test_a_finding_may_change_its_kind_and_its_extent(old, new, expected):
    earlier = [ReviewRow("", dict(zip(COLUMNS, map(str, row), strict=True)), {}) for row in old]
    assert [row[DECISION] for row in carried_over([(TEXT, row) for row in new], earlier)[1]] == expected


@pytest.mark.parametrize(
    "spoil",
    [
        lambda: BOOK.write_bytes(BOOK.read_bytes()[:900]),
        lambda: change(lambda sheet: sheet.delete_cols(3)),
        lambda: change(lambda sheet: sheet.delete_rows(1)),
        lambda: change(lambda sheet: sheet.cell(1, 7, "my view")),
        lambda: change(lambda sheet: sheet.cell(1, 9, "start (format 99)")),
    ],
)
def test_a_sheet_that_cannot_be_read_stops_the_audit_before_its_data_is_read(spoil):
    spoil()
    before, rows = BOOK.read_bytes(), iter(ROWS)
    with pytest.raises(DSGError, match="may hold a reviewer's decisions"):
        audit(rows)
    assert BOOK.read_bytes() == before and next(rows) is ROWS[0]


@pytest.mark.parametrize(
    "command",
    [
        "convert rows.jsonl -o",
        "generate template rows.jsonl -o",
        "audit rows.jsonl --filtered",
        "audit rows.jsonl --html",
        "evaluate --data rows.jsonl texts.txt -o",
        "report rows.jsonl texts.txt -o",
    ],
)
def test_other_commands_refuse(command, capsys):
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    Path("texts.txt").write_text("Orra.\nTolby.\n")
    before = BOOK.read_bytes()
    assert main([*command.split(), str(BOOK)]) == 2
    assert "holds a reviewer's decisions" in capsys.readouterr().err and BOOK.read_bytes() == before


def test_a_workbook_without_decisions_is_replaced():
    BOOK.unlink()
    audit(ROWS)
    assert convert(ROWS, BOOK) == 2 and SHEET not in openpyxl.load_workbook(BOOK).sheetnames
