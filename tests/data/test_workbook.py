import gzip
import io
import zipfile
from datetime import datetime

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from openpyxl.xml.constants import SHEET_MAIN_NS

from dsg.data import Columns, read_examples, write_rows
from dsg.data.rows import write_table
from dsg.errors import DSGError


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Products"
    for row in [["Spring range"], [], ["sku", "name", "off", "since", "text"]]:
        sheet.append(row)
    sheet.append([7, "Kettle", 0.15, datetime(2021, 3, 4), "A kettle."])
    sheet.append(["010", "Lamp", 4.25, None, "A lamp."])
    sheet["A4"].number_format = "000"
    sheet["C4"].number_format = "0%"
    return book


def content(book, **edits):
    """The saved workbook, with (old, new) replacements in the XML of the members that the keywords name."""
    saved, edited = io.BytesIO(), io.BytesIO()
    book.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(edited, "w") as target:
        for name in source.namelist():
            xml = source.read(name).decode()
            for old, new in edits.get(name.rpartition("/")[2].removesuffix(".xml"), []):
                assert old in xml
                xml = xml.replace(old, new)
            target.writestr(name, xml)
    return edited.getvalue()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_cells_read_as_they_are_shown(book, save, pack):
    kettle, lamp = read_examples(save("a.xlsx", pack(content(book))))
    assert (kettle.id, lamp.id) == ("007", "010")
    assert kettle.triples == (("Kettle", "off", "15%"), ("Kettle", "since", "2021-03-04"))
    assert lamp.triples == (("Lamp", "off", "4.25"),)


def test_a_wrong_recorded_size_cuts_nothing(book, save):
    assert len(read_examples(save("a.xlsx", content(book, sheet1=[('ref="A1:E5"', 'ref="A1:B4"')])))) == 2


def test_a_merged_cell_holds_for_each_of_its_rows(book, save):
    book.active.merge_cells("D4:D5")
    assert read_examples(save("a.xlsx", content(book)))[1].triples[-1] == ("Lamp", "since", "2021-03-04")


def test_a_formula_gives_its_saved_result_or_a_warning(book, save, caplog):
    book.active["C5"] = "=2*3"
    computed = content(book, sheet1=[("</f><v></v>", "</f><v>6</v>")])
    assert read_examples(save("a.xlsx", computed))[1].triples == (("Lamp", "off", "6"),)
    assert "no saved result" not in caplog.text
    assert read_examples(save("b.xlsx", content(book)))[1].triples == (("Lamp", "off", "=2*3"),)
    assert "row 5: a formula has no saved result" in caplog.text


def test_the_choice_of_sheet(book, save, caplog):
    notes = book.create_sheet("Notes", 0)
    notes.append(["name", "state"])
    notes.append(["Draft", "open"])
    path = save("a.xlsx", content(book))
    assert read_examples(path)[0].id == "007"
    assert "reading the sheet 'Products', not Notes" in caplog.text
    assert read_examples(path, Columns(sheet="notes"))[0].triples == (("Draft", "state", "open"),)
    with pytest.raises(DSGError, match="Its sheets are: Notes, Products"):
        read_examples(path, Columns(sheet="Stock"))


def test_entities_are_not_expanded(book, save):
    edits = [("<worksheet", '<!DOCTYPE x [<!ENTITY e "9">]><worksheet'), ("4.25", "&e;")]
    with pytest.raises(DSGError, match="not a readable workbook"):
        read_examples(save("a.xlsx", content(book, sheet1=edits)))


def test_a_workbook_that_was_cut_short(book, save):
    with pytest.raises(DSGError, match="not a readable workbook"):
        read_examples(save("a.xlsx", content(book)[:-50]))


def test_a_workbook_that_unpacks_to_too_much(book, save, monkeypatch):
    monkeypatch.setattr("dsg.data.streams.MAX_UNPACKED", 1000)
    with pytest.raises(DSGError, match="unpacks to over"):
        read_examples(save("a.xlsx", content(book)))


def test_written_rows_keep_types_and_formats_and_hold_no_formula(book, save, tmp_path):
    added = [{"generated": "=1+1", "share": 0.5}, {"generated": "#N/A", "share": 10**17 + 1}]
    write_rows(tmp_path / "out.xlsx", read_examples(save("a.xlsx", content(book))), added)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert list(sheet.values) == [
        ("sku", "name", "off", "since", "text", "generated", "share"),
        (7, "Kettle", 0.15, datetime(2021, 3, 4), "A kettle.", "=1+1", 0.5),
        ("010", "Lamp", 4.25, None, "A lamp.", "#N/A", "100000000000000001"),
    ]
    assert (sheet["A2"].number_format, sheet["F2"].data_type, sheet["F3"].data_type) == ("000", "s", "s")


def test_a_text_too_long_for_a_cell_is_refused_and_not_cut(tmp_path):
    with pytest.raises(DSGError, match=r"row 2: .* Write \.csv instead"):
        write_rows(tmp_path / "out.xlsx", read_examples([{"name": "a", "size": 1}]), [{"generated": "x" * 40_000}])
    assert not list(tmp_path.iterdir())


@settings(max_examples=25, deadline=None)
@given(st.lists(st.sampled_from(["_", "x", "_x0041", "_x000D", "x005F_", "_xD83D_", "\x1b", "\r", "😀"])).map("".join))
@example("_x0041_ _x005F_x0041_ _x000D\x1b")
def test_any_text_is_written_and_read_back(tmp_path_factory, text):
    write_table(path := tmp_path_factory.mktemp("book") / "a.xlsx", [["name", "size", "text"], ["a", 1, f"<{text}>"]])
    assert read_examples(path)[0].texts == (f"<{text}>",)


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        ("_x005F_x0041_", "_x0041_"),
        ("_x005F_x000D_", "_x000D_"),
        ("x005F__x000D_.", "x005F_\r."),
        ("_xD83D__xDE00_", "😀"),
    ],
)
def test_escapes_in_the_strings_that_excel_shares(book, save, stored, text):
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    edits = {
        "[Content_Types]": [("</Types>", f'<Override PartName="/xl/s.xml" ContentType="{kind}"/></Types>')],
        "sheet1": [('t="inlineStr"><is><t>A lamp.</t></is>', 't="s"><v>0</v>')],
    }
    path = save("a.xlsx", content(book, **edits))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/s.xml", f'<sst xmlns="{SHEET_MAIN_NS}"><si><t>{stored}</t></si></sst>')
    assert read_examples(path)[1].texts == (text,)
