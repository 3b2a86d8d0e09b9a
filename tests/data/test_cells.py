from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from dsg.data import read_examples
from dsg.data.cells import cell_text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        *((np.datetime64("2021-03-04", unit), "2021-03-04") for unit in ("D", "h", "m", "s", "ms", "us", "ns")),
        (np.datetime64("2021-03-04T09:30", "ns"), "2021-03-04 09:30:00"),
        (np.datetime64("1970-01-02", "ps"), "1970-01-02"),
        (np.datetime64("2021-03"), "2021-03"),
        (np.datetime64("2021"), "2021"),
        (np.datetime64("-0043-03-15"), "-043-03-15"),
        (np.datetime64("NaT", "ns"), ""),
        (np.timedelta64("NaT", "ns"), ""),
        (np.timedelta64(90 * 10**9, "ns"), "0:01:30"),
        (np.timedelta64(-1, "h"), "-1:00:00"),
        (np.timedelta64(3, "M"), "3 months"),
        (np.array([["2021-03-04", "NaT"]], "M8[ns]"), '[["2021-03-04", null]]'),
        (np.float16(0.1), "0.1"),
        (np.longdouble("nan"), ""),
        (np.bool_(True), "true"),
        (pd.Timestamp("2021-03-04"), "2021-03-04"),
        (pd.Timedelta(minutes=90), "1:30:00"),
        (pd.Period("2021-03"), "2021-03"),
        (pd.NaT, ""),
        (pa.scalar(None), ""),
        (pa.scalar(True), "true"),
        (pa.scalar(np.datetime64("2021-03-04", "ns")), "2021-03-04"),
        (pa.chunked_array([[1], [2]]), "[1, 2]"),
        (Decimal("1.5E+3"), "1500"),
        (Decimal("NaN"), ""),
    ],
)
def test_the_values_of_libraries(value, text):
    assert cell_text(value) == text


def test_a_column_of_numpy_dates():
    examples = read_examples({"name": ["Mug", "Pan"], "since": np.array(["2021-03-04", "NaT"], "M8[ns]")})
    assert [example.triples for example in examples] == [(("Mug", "since", "2021-03-04"),), ()]
