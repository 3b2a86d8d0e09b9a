"""What a workbook hides is no fact, and stays hidden."""

import openpyxl
import pytest

import dsg
from dsg.data import Columns, read_examples, read_outputs, write_rows
from dsg.errors import DSGError


@pytest.fixture
def book(tmp_path):
    """Rows 3 and 5, the columns Margin and Buyer, one cell and one sheet are hidden."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Name", "Margin", "Buyer", "Price", "Note", "Text"])
    for name, price in (("Kettle", "$49"), ("Mug", "$9"), ("Jug", "$19"), ("Pan", "$30")):
        sheet.append([name, "62%", "Acme", price, "clearance" if name == "Jug" else None, f"The {name} costs {price}."])
    sheet.column_dimensions.group("B", "C", hidden=True)
    sheet.row_dimensions[3].hidden = sheet.row_dimensions[5].hidden = True
    sheet["E4"].number_format = ";;;"
    costs = book.create_sheet("Costs", 0)
    costs.append(["Name", "Cost", "Supplier"])
    costs.append(["Kettle", "$18", "Acme"])
    costs.sheet_state, book.active = "hidden", 1
    book.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


def test_hidden_cells_are_no_facts(book, caplog):
    read = [(example.id, example.triples) for example in read_examples(book)]
    assert read == [("1", (("Kettle", "Price", "$49"),)), ("3", (("Jug", "Price", "$19"),))]
    for said in (
        "hidden in the workbook: Margin, Buyer",
        "row 3 (and 1 more): the row is hidden",
        "out: Costs",
        "row 4: a cell",
    ):
        assert said in caplog.text


def test_naming_brings_a_column_or_a_sheet_back(book):
    assert read_examples(book, Columns(facts=("*", "margin")))[0].triples == (
        ("Kettle", "Margin", "62%"),
        ("Kettle", "Price", "$49"),
    )
    assert read_examples(book, Columns(sheet="Costs"))[0].triples[0] == ("Kettle", "Cost", "$18")


def test_a_model_does_not_unhide_a_column(book):
    saved = Columns(subject="Name", facts=("Margin", "Price"))
    assert read_examples(book, Columns(saved=saved))[0].triples == (("Kettle", "Price", "$49"),)


def test_hidden_stays_hidden_in_a_written_workbook(book, tmp_path):
    out = tmp_path / "out.xlsx"
    write_rows(out, read_examples(book), [{"generated": "A kettle for $49."}, {"generated": "A jug for $19."}])
    sheet = openpyxl.load_workbook(out).active
    assert [(row[0], row[1], row[-1]) for row in sheet.values][1:] == [
        ("Kettle", "62%", "A kettle for $49."),
        ("Mug", "62%", None),
        ("Jug", "62%", "A jug for $19."),
        ("Pan", "62%", None),
    ]
    assert [row for row, size in sheet.row_dimensions.items() if size.hidden] == [3, 5]
    assert [column for column, size in sheet.column_dimensions.items() if size.hidden] == ["B", "C"]
    assert (sheet["E4"].value, sheet["E4"].number_format) == ("clearance", ";;;")
    assert read_examples(out) == read_examples(book)
    assert [pair.text for pair in dsg.audit(book, out)] == read_outputs(out) == ["A kettle for $49.", "A jug for $19."]


def test_hidden_cells_reach_no_other_file(book, tmp_path):
    paths = {"output": "a.csv", "filtered": "kept.xlsx", "weights": "w.jsonl", "html": "a.html"}
    dsg.audit(book, **{keyword: tmp_path / name for keyword, name in paths.items()})
    kept = list(openpyxl.load_workbook(tmp_path / paths.pop("filtered")).active.values)
    assert [row[:3] for row in kept] == [("Name", "Price", "Note"), ("Kettle", "$49", None), ("Jug", "$19", None)]
    written = "".join((tmp_path / name).read_text() for name in paths.values())
    assert [word for word in ("Acme", "Mug", "clearance") if word in written] == []


def test_a_workbook_whose_rows_are_all_hidden(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Name", "Price"])
    book.active.append(["Mug", "$9"])
    book.active.row_dimensions[2].hidden = True
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(DSGError, match="no examples"):
        read_examples(tmp_path / "a.xlsx")
    assert "the row is hidden" in caplog.text
