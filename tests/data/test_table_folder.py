import pytest

from dsg.data import Triple, input_files, read_examples
from dsg.errors import DSGError


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")


@pytest.mark.parametrize(
    ("tables", "text", "title"), [("", "2.txt", "2.title"), ("data/", "captions/2.txt", "titles/2.txt")]
)
def test_one_table_for_each_text(tmp_path, tables, text, title):
    files = {f"{tables}10.csv": "Year,Sales\n2019,7\n", f"{tables}2.csv": "Year,Sales,Cost\n2020,1.50,\n2021,-3,4\n"}
    write(tmp_path, files | {text: "Sales\nfell.\n", title: "Shops\n"})
    first, second = read_examples(tmp_path)
    cells = [("", "title", "Shops"), ("2020", "Sales", "1.50"), ("2021", "Sales", "-3"), ("2021", "Cost", "4")]
    assert (first.id, list(first.triples), first.texts) == ("2", cells, ("Sales fell.",))
    assert (second.id, second.triples, second.texts) == ("10", (Triple("2019", "Sales", "7"),), ())
    assert tmp_path / text in input_files(tmp_path)


def test_a_broken_table_is_named_with_its_line(tmp_path):
    write(tmp_path, {"a.csv": "Year,Sales\n2019,7\n2020,8\n2021,9,10\n", "a.txt": "Up."})
    with pytest.raises(DSGError, match=r"a\.csv, line 4"):
        read_examples(tmp_path)
