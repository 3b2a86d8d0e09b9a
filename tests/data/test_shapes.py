"""The same data gives the same examples, however its file is laid out."""

import csv
import io
import json
from datetime import date, datetime

import openpyxl
import pytest

import dsg
from dsg.cli import main
from dsg.data import Columns, input_files, read_examples, write_records, write_rows
from dsg.data.columns import fold
from dsg.errors import DSGError

ROWS = [{"name": "Café Kettle", "price": "€49"}, {"name": "Mug", "price": "€9"}]
FACTS = [(("Café Kettle", "price", "€49"),), (("Mug", "price", "€9"),)]
REVIEWS = [{"author": "Ann", "text": "Boils fast."}, {"author": "Bo", "text": "A stiff lid."}]
WARNING = "This product contains peanuts and tree nuts and is not suitable for children under three."


def triples(source):
    return [example.triples for example in read_examples(source)]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows([list(rows[0]), *(row.values() for row in rows)])
    return text.getvalue()


def meaning(example):
    known = [(head, fold(relation), tail) for head, relation, tail in example.labelled_triples()]
    return known, [(head, fold(relation)) for head, relation, _ in example.unknown]


@pytest.mark.parametrize(
    ("rows", "first"),
    [
        (
            [
                {
                    "Product name": "Mug",
                    "outdoorSeating": None,
                    "net_weight": "1,250",
                    "Sold": "01/07/2019",
                    "Lid": " ",
                },
                {
                    "Product name": "Jug",
                    "outdoorSeating": "no",
                    "net_weight": "0,375",
                    "Sold": "23/11/2020",
                    "Lid": "#N/A",
                },
                {"Product name": None, "outdoorSeating": "yes", "net_weight": 2, "Sold": None, "Lid": "steel"},
            ],
            (
                [("Mug", "net weight", "1.25"), ("Mug", "sold", "2019-07-01")],
                [("Mug", "outdoor seating"), ("Mug", "lid")],
            ),
        ),
        (
            [
                {"Rank": 1, "City": "Oslo", "Mayor": None, "PIN": "0427"},
                {"Rank": 2, "City": "Bergen", "Mayor": "Bo", "PIN": "1234"},
            ],
            ([("Oslo", "rank", "1")], [("Oslo", "mayor")]),
        ),
    ],
)
def test_a_row_means_the_same_as_csv_as_flat_json_and_under_data(save, tmp_path, rows, first):
    sources = [save("a.csv", as_csv(rows)), save("a.json", json.dumps(rows)), [{"data": row} for row in rows]]
    write_records(read_examples(sources[0]), tmp_path / "records.jsonl")
    write_rows(tmp_path / "a.xlsx", read_examples(sources[0]), [{}] * len(rows))
    table, *others = (
        list(map(meaning, read_examples(each))) for each in (*sources, *tmp_path.glob("*.[jx][sl][os][nx]*"))
    )
    assert table[0] == first
    assert others == [table] * 5


def test_the_cells_that_a_short_row_lacks_are_unknown(save):
    (example,) = read_examples(save("a.csv", "name,price,colour,text\nMug,$9\n"))
    assert [(head, relation, bool(path)) for head, relation, path in example.unknown] == [("Mug", "colour", False)]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize(("name", "text"), [("a.txt", as_csv(ROWS).replace(",", "\t")), ("a", json.dumps(ROWS))])
def test_a_byte_order_mark_gives_the_encoding(save, encoding, name, text):
    assert triples(save(name, f"\ufeff{text}".encode(encoding))) == FACTS


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a"])
@pytest.mark.parametrize(
    "text",
    [
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        "".join(json.dumps(row, indent=2) for row in ROWS),
        "\r\n\r\n".join(json.dumps(row, separators=(",\r\n", ":")) for row in ROWS),
        "\n".join(json.dumps([row], indent=2) for row in ROWS),
    ],
)
def test_json_values_one_after_another(save, name, text):
    assert triples(save(name, text)) == FACTS


def test_a_fault_in_a_later_value_has_its_line(save):
    with pytest.raises(DSGError, match=r"a\.json, line 5: not JSON"):
        read_examples(save("a.json", '{\n "name": "Mug"\n}\n{\n "name": Jug\n}\n'))


def test_a_folder_of_json_files(save, tmp_path):
    files = [save("item2.json", json.dumps(ROWS[0], indent=1)), save("item10.json", json.dumps(ROWS[1]))]
    save(".hidden.json", "{")
    assert triples(tmp_path) == FACTS
    assert [example.id for example in read_examples(tmp_path)] == ["item2", "item10"]
    assert input_files(tmp_path) == files
    save("train.json", json.dumps(ROWS))
    with pytest.raises(DSGError, match="Name one of its files"):
        read_examples(tmp_path)


@pytest.mark.parametrize(
    "whole",
    [
        {"name": "Orra Kettle", "price": "$49", "reviews": REVIEWS},
        {"name": "Orra Kettle", "reviews": REVIEWS, "offers": [{"shop": "Acme"}]},
        {"model": "Orra Kettle", "status": "new", "items": [{"part": "lid"}]},
    ],
)
def test_an_object_with_content_of_its_own_is_one_row(save, whole):
    for source in (save("a.json", json.dumps(whole, indent=1)), save("b.json", json.dumps(whole)), whole):
        (example,) = read_examples(source)
        assert {head for head, _, _ in example.triples} - {"Ann", "Bo"} == {"Orra Kettle"}


@pytest.mark.parametrize(
    "whole",
    [
        {"kitchenware": ROWS},
        {"totalCount": 2, "next": None, "meta": {"page": 1}, "kitchenware": ROWS},
        {"title": "Spring catalogue", "products": ROWS},
        {"shop": "Acme", "data": ROWS, "errors": [{"code": 1}]},
    ],
)
def test_an_object_that_only_wraps_a_list_is_its_rows(save, whole):
    assert triples(save("a.json", json.dumps(whole))) == FACTS


@pytest.mark.parametrize("name", ["Warning", "Allergen information", "Bitte beachten"])
def test_a_column_of_sentences_that_is_no_description_is_said(save, capsys, name):
    main(["generate", "template", str(save("a.csv", as_csv([{"Name": "Orra Bar", "Price": "$2", name: WARNING}])))])
    assert "peanuts and tree nuts" in capsys.readouterr().out


def test_a_warning_is_a_fact_even_if_it_names_the_subject():
    row = {"Name": "Orra Bar", "Price": "$2", "Warning": "The Orra Bar contains peanuts and tree nuts."}
    with pytest.raises(DSGError, match="no text column"):
        dsg.audit([row])
    (example,) = read_examples([row | {"Werbung": "The Orra Bar costs $2."}])
    assert (example.triples[1].relation, example.texts) == ("Warning", ("The Orra Bar costs $2.",))
    assert read_examples([row], Columns(text="Warning"))[0].texts == (row["Warning"],)


def test_dates_before_1900_are_written_as_text(tmp_path):
    days = [date(1815, 12, 10), datetime(1899, 12, 30, 6, 30), datetime(1900, 3, 1)]
    examples = read_examples([{"name": "Ada", "born": day} for day in days])
    write_rows(tmp_path / "a.xlsx", examples, [{}] * 3)
    cells = [born for _, born in openpyxl.load_workbook(tmp_path / "a.xlsx").active.values]
    assert cells[1:] == ["1815-12-10", "1899-12-30 06:30:00", days[2]]
    assert triples(tmp_path / "a.xlsx") == [example.triples for example in examples]
