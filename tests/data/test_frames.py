import gzip
from datetime import date
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from dsg.data import convert, read_examples
from dsg.errors import DSGError


@pytest.fixture
def frame():
    columns = {
        "sku": ["007", "010"],
        "name": ["Kettle", "Lamp"],
        "year": [2019, None],
        "price": np.array([19.99, 5], dtype="float32"),
        "stock": pd.array([None, 3], dtype="Int64"),
        "sold": pd.to_datetime([date(2021, 3, 4), None]),
        "tags": [np.array(["red"]), np.array([], dtype=str)],
        "text": ["A kettle.", None],
    }
    return pd.DataFrame(columns, index=[5, 9])


SOURCES = {
    "frame": lambda frame, save: frame,
    "named index": lambda frame, save: frame.set_index("sku"),
    "dicts": lambda frame, save: frame.to_dict("records"),
    "generator": lambda frame, save: (row for row in frame.to_dict("records")),
    "columns": lambda frame, save: frame.to_dict("list"),
    "Arrow": lambda frame, save: pa.Table.from_pandas(frame),
    "Parquet": lambda frame, save: save("a.parquet", frame.to_parquet()),
    "compressed Parquet": lambda frame, save: save("a.gz", gzip.compress(frame.to_parquet())),
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_typed_columns_read_as_a_person_would_write_them(frame, save, source):
    kettle, lamp = read_examples(source(frame, save))
    assert (kettle.id, kettle.texts, lamp.texts) == ("007", ("A kettle.",), ())
    assert [triple[1:] for triple in kettle.triples] == [
        ("year", "2019"),
        ("price", "19.99"),
        ("sold", "2021-03-04"),
        ("tags", "red"),
    ]
    assert lamp.triples == (("Lamp", "price", "5"), ("Lamp", "stock", "3"))


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_records_that_pandas_saved(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    frame = pd.DataFrame([{"triples": [["O'Hara", "r", "b"]], "text": "A.", "seen": date(2020, 1, 2)}])
    getattr(frame, f"to_{suffix}")(path)
    examples = read_examples(path)
    assert examples[0].triples == (("O'Hara", "r", "b"),)
    convert(path, tmp_path / "a.jsonl")
    assert '"seen": "2020-01-02"' in (tmp_path / "a.jsonl").read_text()


class Dataset(list):
    """The parts of a Hugging Face dataset that the reader uses."""

    features = property(lambda self: {"kind": SimpleNamespace(int2str=["cup", "pan"].__getitem__)})

    def with_format(self, kind):
        return self


def test_a_dataset_gives_its_class_labels_by_name():
    examples = read_examples(Dataset([{"name": "Mug", "kind": 0}, {"name": "Lid", "kind": -1}]))
    assert [example.triples for example in examples] == [(("Mug", "kind", "cup"),), ()]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"train": Dataset()}, r"Choose one, as in data\['train'\]"),
        (["a.csv"], "row 1: 'a.csv' is not an object"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "two columns named 'a'"),
        ([{"name": "Mug", "photo": b"\xff\xd8"}], "is not text. Leave its column out"),
        (3, "not data"),
    ],
)
def test_what_is_no_data(source, message):
    with pytest.raises(DSGError, match=message):
        read_examples(source)


def test_a_parquet_file_that_was_cut_short(frame, save):
    with pytest.raises(DSGError, match="not a readable Parquet file"):
        read_examples(save("a.parquet", frame.to_parquet()[:-20]))
