import gzip
import json
import subprocess
import sys

import pytest

from dsg.cli import main

TABLE = 'code,item,"size, cm",cost,web\n007,Mug,9,2.50,A mug.\n'


def test_the_column_flags(tmp_path):
    (tmp_path / "a.csv").write_text(TABLE)
    flags = ["--text-column", "web", "--subject-column", "item", "--id-column", "code"]
    flags += ["--columns", '"size, cm", cost', "--ignore-columns", "cost"]
    assert main(["convert", str(tmp_path / "a.csv"), "-o", str(tmp_path / "a.jsonl"), *flags]) == 0
    record = {"id": "007", "triples": [["Mug", "size, cm", "9"]], "text": "A mug.", "cost": "2.50"}
    assert json.loads((tmp_path / "a.jsonl").read_text()) == record | {"dsg_columns": {"ignore": ["cost"]}}


@pytest.mark.parametrize(
    "content",
    [
        b"name\tsize\nMug\t9\n",
        gzip.compress(b'{"triples": [["Mug", "size", "9"]]}\n'),
        b"Mug RELATION_size 9\n",
        b"<entry><modifiedtripleset><mtriple>Mug | size | 9</mtriple></modifiedtripleset></entry>",
    ],
    ids=["TSV", "compressed records", "WITA", "XML"],
)
def test_standard_input_to_standard_output(content):
    result = subprocess.run([sys.executable, "-m", "dsg.cli", "convert", "-"], input=content, capture_output=True)
    assert json.loads(result.stdout) == {"id": "1", "triples": [["Mug", "size", "9"]]}
    assert b"Wrote 1 example." in result.stderr


def test_rows_can_be_the_output(tmp_path):
    (tmp_path / "a.src").write_text("Mug RELATION_size 9\n")
    assert main(["convert", str(tmp_path / "a.src"), "-o", str(tmp_path / "a.tsv")]) == 0
    assert (tmp_path / "a.tsv").read_text().splitlines() == ["id\ttriples", '1\t"[[""Mug"", ""size"", ""9""]]"']


@pytest.mark.parametrize(
    ("output", "message"),
    [("a.src", "also an input"), ("a.tgt", "also an input"), ("a.xml", "writes records"), ("old.jsonl", "line 2")],
)
def test_a_mistake_exits_with_2_and_changes_no_file(tmp_path, capsys, output, message):
    files = {"a.src": "Mug RELATION_size 9\nbroken\n", "a.tgt": "One.\nTwo.\n", "old.jsonl": "old"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert main(["convert", str(tmp_path / "a.src"), "-o", str(tmp_path / output)]) == 2
    assert message in capsys.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
