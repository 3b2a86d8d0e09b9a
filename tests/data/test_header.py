import io

import openpyxl
import pandas as pd
import pytest

from dsg.data import Columns, read_examples
from dsg.errors import DSGError

TEXT = "The Mug is a fine blue mug."
BODY = f"Mug,20,30,{TEXT}\nPan,25,5,The Pan is a flat black pan.\n"
SIZES = ["Size Width", "Size Height"]


@pytest.mark.parametrize(
    ("header", "relations"),
    [
        ("Name,Size,,Description\n,Width,Height,", SIZES),
        ("Spring range,,,\nName,Size,Size,Description\n,Width,Height,", SIZES),
        ("Name,Size,,Description\nName,Width,Height,Description", SIZES),
        ("Product,Size,,Content\nName,Width,Height,Description", SIZES),
        ("Name,Sales,,Description\n,2020,2021,", ["Sales 2020", "Sales 2021"]),
        (",Home,Away,\nName,Goals,Goals,Description", ["Home Goals", "Away Goals"]),
        ("Name,Weight,Price,Description\n,kg,€,", ["Weight (kg)", "Price (€)"]),
        ("Name,Weight,Speed,Description\nUnits,[g],turns,-", ["Weight (g)", "Speed turns"]),
        ("Name,Weight,Count,Description\n,(kg),,", ["Weight (kg)", "Count"]),
        ("Name,Size,,Description\n,Width,Height,\n,cm,mm,", ["Size Width (cm)", "Size Height (mm)"]),
        ("product_name,attr_width,height_cm,long_desc\nName,Width,Height,Description", ["Width", "Height"]),
        ("Name,Width,Height,Description\nproduct_name,attr_width,height_cm,long_desc", ["Width", "Height"]),
        ("f1,f2,f3,f4\nName,Width,Height,Description", ["Width", "Height"]),
        ("Name,Width,Height,Description\nName,Width,Height,Description", ["Width", "Height"]),
        ("Spring range,,,Draft\nName,Width,Height,Description", ["Width", "Height"]),
        (",Spring range,,\nName,Width,Height,Description", ["Width", "Height"]),
    ],
)
def test_headers_of_several_rows(save, header, relations):
    mug, _ = read_examples(save("a.csv", f"{header}\n{BODY}"))
    assert (mug.triples, mug.texts) == ((("Mug", relations[0], "20"), ("Mug", relations[1], "30")), (TEXT,))


def test_the_row_that_the_user_or_the_model_names_is_the_header(save):
    path = save("a.csv", f"product_name,attr_width,height_cm,long_desc\nName,Width,Height,Description\n{BODY}")
    for columns in Columns(text="long_desc"), Columns(saved=Columns(subject="product_name", facts=("attr_width",))):
        mug, _ = read_examples(path, columns)
        assert mug.triples[0] == ("Mug", "attr_width", "20")


@pytest.mark.parametrize(
    ("rows", "merges", "relations"),
    [
        (["Name,Size,,Text", ",Width,Height,"], ["A1:A2", "B1:C1", "D1:D2"], SIZES),
        (["Item,,Body,", "Name,Width,Height,Text"], ["A1:B1", "C1:D1"], ["Item Width", "Body Height"]),
        (["Spring range", "Name,Width,Height,Text"], ["A1:C1"], ["Width", "Height"]),
    ],
)
def test_merged_cells_in_a_header(tmp_path, rows, merges, relations):
    book = openpyxl.Workbook()
    for row in [*rows, *BODY.splitlines()]:
        book.active.append([cell or None for cell in row.split(",")])
    for cells in merges:
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    mug, _ = read_examples(tmp_path / "a.xlsx")
    assert ([triple.relation for triple in mug.triples], mug.texts) == (relations, (TEXT,))


@pytest.mark.parametrize("form", ["frame", "to_csv", "to_excel", "to_parquet"])
@pytest.mark.parametrize("has_index", [False, True])
def test_a_multi_index(tmp_path, form, has_index):
    source = pd.read_csv(io.StringIO(f"Name,Size,Size,Text\n,Width,Height,\n{BODY}"), header=[0, 1])
    if has_index or form != "frame":
        source.columns = pd.MultiIndex.from_tuples([("Name", ""), ("Size", "Width"), ("Size", "Height"), ("Text", "")])
    source = source.set_index("Name") if has_index else source
    if form != "frame":
        getattr(source, form)(path := tmp_path / ("a.xlsx" if form == "to_excel" else "a"))
        source = path
    mug, _ = read_examples(source)
    assert (mug.triples, mug.texts) == ((("Mug", SIZES[0], "20"), ("Mug", SIZES[1], "30")), (TEXT,))


@pytest.mark.parametrize(
    "start",
    [
        "Name,Width,Height,Description\nCup,n/a,TBD,todo",
        "Name,Width,Height,Description\nCup,small,tall,Nice cup.",
        "Name,Width,Height,Description\nCup,M,L,",
        "Name,Width,Height,Description\n,20,30,",
        "Name,Width,Height,Description\n,unknown,,",
        "Name,Width,Height,Description\nProduct,,,",
        "Name,Size,Size,Description\nCup,small,tall,",
        "Name,Size,,Description\nCup,2020,2021,",
        "Hotel,City,Rooms,Description\nGrand Hotel,Mexico City,many,",
    ],
)
def test_an_odd_first_example_is_no_header(save, start):
    assert len(read_examples(save("a.csv", f"{start}\n{BODY}"))) == 3


def test_a_table_about_columns_keeps_its_first_row(save):
    assert len(read_examples(save("a.csv", "field,label\nname,Name\ntitle,Title\nsku,SKU\n"))) == 3


def test_an_unclear_second_row_is_named(save, caplog):
    with pytest.raises(DSGError, match=r"line 2 looks like a second header row: it has \['Breite', .* Keep one row"):
        read_examples(save("a.csv", f"name,w,h,text\nArtikel,Breite,Höhe,Beschreibung\n{BODY}"))
    with pytest.raises(DSGError, match=r"line 2 looks like a second header row: it has \['Width', 'Height'\]"):
        read_examples(save("c.csv", f"Name,,Size,Text\n,Width,Height,\n{BODY}"))
    assert len(read_examples(save("b.csv", f"name,w,h,text\nArtikel,Breite,Höhe,\n{BODY}"))) == 3
    assert "line 2 looks like a second header row" in caplog.text
