import csv
import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsg.data import Example, Triple, read_examples, read_outputs, write_rows
from dsg.errors import DSGError


def cells(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_rows_come_back_in_order_and_as_typed(save, tmp_path):
    source = save("a.csv", ',SKU ,name,coverage,text\n0,007, Paint,-1.50,"Two\nlines."\n1,007,Oil,,\n')
    added = [{"id": "007", "coverage": 1.0}, {"id": "007", "coverage": 0.5, "omitted": [0, 2]}]
    assert write_rows(tmp_path / "out.csv", read_examples(source), iter(added)) == 2
    assert cells(tmp_path / "out.csv") == [
        ["", "SKU ", "name", "coverage", "text", "dsg_coverage", "omitted"],
        ["0", "007", " Paint", "-1.50", "Two\nlines.", "1", ""],
        ["1", "007", "Oil", "", "", "0.5", "[0, 2]"],
    ]


def test_semicolons_and_the_byte_order_mark_are_kept(save, tmp_path):
    examples = read_examples(save("a.csv", "\ufeffname;cost\nMug;1,5\n"))
    write_rows(tmp_path / "out.csv.gz", examples, [{"generated": "A mug."}])
    written = gzip.decompress((tmp_path / "out.csv.gz").read_bytes())
    assert written.decode() == "\ufeffname;cost;generated\r\nMug;1,5;A mug.\r\n"


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "-1+2"])
def test_text_never_becomes_a_formula(tmp_path, text):
    write_rows(tmp_path / "out.csv", read_examples([{"name": text, text: "x"}]), [{"generated": text}])
    assert cells(tmp_path / "out.csv") == [["name", f"'{text}", "generated"], [f"'{text}", "x", f"'{text}"]]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
@settings(max_examples=30)
@given(texts=st.lists(st.text("a =+-'\"\t\r\n,;|\x1bé7_"), min_size=1, max_size=4))
def test_any_output_reads_back_exactly(tmp_path_factory, suffix, texts):
    path = tmp_path_factory.getbasetemp() / f"outputs.{suffix}"
    write_rows(path, read_examples([{"name": "Mug", "size": 1}] * len(texts)), [{"generated": text} for text in texts])
    assert read_outputs(path) == texts


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_examples_from_no_table_read_back(tmp_path, suffix):
    examples = [
        Example("a", (Triple("Ada", "born in", "A | B"),)),
        Example("b", (Triple("", "is", "x"),), ("One.", "Two.")),
    ]
    write_rows(tmp_path / f"out.{suffix}", examples, [{}, {}])
    assert read_examples(tmp_path / f"out.{suffix}") == examples


def test_a_second_run_adds_a_column_and_is_the_one_read(tmp_path):
    write_rows(tmp_path / "1.csv", read_examples([{"name": "Mug", "size": 1}]), [{"generated": "The first text."}])
    write_rows(tmp_path / "2.csv", read_examples(tmp_path / "1.csv"), [{"generated": "The second text."}])
    assert cells(tmp_path / "2.csv")[1] == ["Mug", "1", "The first text.", "The second text."]
    assert read_outputs(tmp_path / "2.csv") == ["The second text."]


def test_a_failure_leaves_the_old_file(save):
    def added():
        yield {}
        raise DSGError("stopped")

    path = save("out.csv", "old")
    with pytest.raises(DSGError, match="stopped"):
        write_rows(path, read_examples([{"name": "Mug", "size": 1}] * 2), added())
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
