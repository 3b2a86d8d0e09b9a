"""A column's decimal mark and date order are settled from the file."""

import csv
import io

import pytest

import dsg
from dsg.cli import main
from dsg.data import read_examples, write_records, write_rows

DECIMAL = """Name;Price;Weight (kg);Description
Orra Kettle;1.299,00 €;1,250;The Orra Kettle costs €1,299.00 and weighs 1.25 kg.
Tolby Mug;9,50 €;0,375;The Tolby Mug costs €9.50 and weighs 0.375 kg.
Dusk Jug;19,99 €;2,500;The Dusk Jug costs €19.99 and weighs 2,500 kg.
"""
DATES = """Name,Released,Description
Orra Kettle,04/03/2021,The Orra Kettle was released on 4 March 2021.
Tolby Mug,23/11/2020,The Tolby Mug was released on 23 November 2020.
Dusk Jug,01/07/2019,"The Dusk Jug was released on January 7, 2019."
"""


@pytest.fixture
def read(save):
    """The values that the first of some columns gives."""

    def values(delimiter=",", **columns):
        text = io.StringIO()
        rows = [["Mug", *cells] for cells in zip(*columns.values(), strict=True)]
        csv.writer(text, delimiter=delimiter).writerows([["Name", *columns], *rows])
        return [example.triples[0].tail for example in read_examples(save("a.csv", text.getvalue()))]

    return values


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (["1,250", "0,375", "2,000", "7", "n/a"], ["1.25", "0.375", "2", "7", "n/a"]),
        (["1.299 €", "9,50 €", "1 299,00 €", "EUR -2,5"], ["1299 €", "9.50 €", "1299.00 €", "EUR -2.5"]),
        (["1.250", "2.500.000"], ["1250", "2500000"]),
        (["10,5 x 1,250 cm", "1,5–2,5 m²"], ["10.5 x 1.25 cm", "1.5–2.5 m²"]),
        (["01/07/2019", "23/11/2020", "5-6-2021 14:30"], ["2019-07-01", "2020-11-23", "2021-06-05 14:30"]),
        (["01/07/2019", "11/23/2020"], ["2019-01-07", "2020-11-23"]),
        (["01/07/19", "23/11/20"], ["1-Jul-19", "23-Nov-20"]),
        (["01/07/2019 - 05/07/2019", "23/11/2020"], ["2019-07-01 - 2019-07-05", "2020-11-23"]),
        (["04.03.2021"], ["2021-03-04"]),
        *((same, same) for same in (["1,250", "19.90"], ["1,250", "1,250,000"], ["$1,299"], ["2021-03-04"])),
        *((same, same) for same in (["38,40", "38,40,42"], ["Rooms 1,2"], ["10/12/14", "12/14/16"], ["1.2.10"])),
        (["192.168.100.200"], ["192.168.100.200"]),
    ],
)
def test_a_column_is_read_in_one_way(read, delimiter, typed, meant):
    assert read(delimiter, Value=typed) == meant


def test_the_rest_of_the_file_decides(read, caplog):
    assert read(Weight=["1,250"], Price=["9,50 €"]) == read(";", Weight=["1,250"], Width=["9,5"]) == ["1.25"]
    assert read(";", Weight=["1,250"], Price=["$9.50"]) == read(Weight=["1,250"], Floors=["1,2"]) == ["1,250"]
    assert read(Start=["01/07/2019"], End=["23/11/2020"]) == ["2019-07-01"]
    assert "warning" not in caplog.text


def test_a_value_far_down_the_file_decides(read):
    assert read(Day=["01/07/2019"] * 900 + ["23/11/2020"])[0] == "2019-07-01"
    assert read(";", Size=["7"] * 300 + ["1.250"] * 300 + ["0,5"])[300] == "1250"


@pytest.mark.parametrize(
    ("delimiter", "typed", "meant", "warning"),
    [
        (",", ["01/07/2019"], ["01/07/2019"], "'01/07/2019' may have the day or the month first"),
        (";", ["1,250"], ["1.25"], "'1,250' is read with a decimal comma"),
        (";", ["1.250"], ["1.250"], "'1.250' is read with a decimal point"),
        (";", ["0,375", "1.5", "1,250"], ["0.375", "1.5", "1,250"], "'0,375' has a decimal comma and '1.5' has"),
    ],
)
def test_what_stays_in_doubt_is_said(read, caplog, delimiter, typed, meant, warning):
    assert read(delimiter, Value=typed) == meant
    assert f"Value: {warning}" in caplog.text


def test_typed_numbers_are_left_alone(save):
    (example,) = read_examples(save("a.jsonl", '{"name": "Mug", "weight": 1.250, "price": "9,50 €"}'))
    assert [triple.tail for triple in example.triples] == ["1.250", "9.50 €"]


@pytest.mark.parametrize("table", [DECIMAL, DATES])
def test_the_audit_fails_only_the_misread_value_and_rows_come_back_as_typed(save, tmp_path, table):
    path = save("a.csv", table)
    assert [pair.verdict for pair in dsg.audit(path)] == ["pass", "pass", "fail"]
    write_rows(tmp_path / "b.csv", read_examples(path), [{}] * 3)
    assert (tmp_path / "b.csv").read_text() == table


def test_a_template_calculates_with_the_settled_value(save, capsys):
    main(["generate", str(save("a.jinja", "{{ weight_kg|float }} {{ price|float }}")), str(save("a.csv", DECIMAL))])
    assert capsys.readouterr().out.splitlines() == ["1.25 1299.0", "0.375 9.5", "2.5 19.99"]


def test_nested_data_stays_settled_when_it_is_written(tmp_path):
    days = [{"day": "01/07/2019", "rain": "1,250"}, {"day": "23/11/2020", "rain": "0,375"}]
    (example,) = read_examples([{"data": {"name": "Oslo", "days": days}}])
    assert example.triples[:2] == (("Oslo", "days day", "2019-07-01"), ("2019-07-01", "rain", "1.25"))
    write_records([example], tmp_path / "a.jsonl")
    assert read_examples(tmp_path / "a.jsonl") == [example]
    assert days[0] == {"day": "01/07/2019", "rain": "1,250"}
