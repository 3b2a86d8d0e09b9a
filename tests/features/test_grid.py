import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsg.data import Example, Triple
from dsg.data.grid import Grid, amount
from dsg.features.grid import AMOUNT, PART, RANK, TIDY, TREND, GridFeaturiser, tidy
from dsg.features.slots import plain_number
from dsg.generating.assets import Assets
from dsg.settings import DataSettings
from dsg.text.values.moments import moment


def table(header, **cells):
    return Example("", tuple(Triple(name.lstrip("_"), header, value) for name, value in cells.items()))


@pytest.fixture(scope="module")
def featuriser(toy):
    assets = Assets.learn(toy[:60], DataSettings(vocabulary_size=400, slots=8))
    return GridFeaturiser(assets.tokenizer, assets.wording)


@pytest.mark.parametrize(
    ("name", "when"),
    [
        *[("2019*", (2019, 0, 0)), ("Q3 '07", (2007, 9, 0)), ("Dec 19", (2019, 12, 0)), ("18/19", (2018, 0, 0))],
        *[("2018/19", (2018, 0, 0)), ("2020-03-01", (2020, 3, 1)), ("March 5, 1998", (1998, 3, 5))],
        *[("18 to 24", None), ("Mayo", None), ("2000.5", None)],
    ],
)
def test_when_a_row_is(name, when):
    assert moment(name) == when


def test_the_amount_of_a_cell():
    cells = "-1,204.50 m", "$12", "3,5%", "−$4", "2016-01-04", "Top 10", ""
    assert list(map(amount, cells)) == [-1204.5, 12, 3.5, -4, None, None, None]


@settings(derandomize=True, max_examples=50)
@given(
    st.text("0123456789.,-/'QH Dec%$", max_size=12), st.from_regex(r"[1-9][0-9]{0,9}(\.[0-9]{1,4})?", fullmatch=True)
)
def test_any_cell_is_read_and_tidying_keeps_the_value(cell, number):
    assert Grid(table("x", **{cell: cell, "2019": "1"})).columns["x"]
    assert plain_number(tidy(number)) == plain_number(number)


@pytest.mark.parametrize("order", [1, -1])
def test_ranks_and_trends_follow_time_and_not_the_tables_order(featuriser, order):
    example = Example("", table("GDP in U.S. dollars", _2017="5.5", _2018="9.5", _2019="7.5").triples[::order])
    features = featuriser(example)
    marks = features["marks"][:, features["places"][PART] == AMOUNT][:, ::order]
    assert marks[RANK].tolist() == [7, 1, 2]
    assert marks[TREND].tolist() == [0, 9, 3]
    assert featuriser.tokenizer.decode(features["tokens"].tolist()).count("GDP in U.S. dollars") == 1


def test_a_number_is_written_as_in_the_table_or_as_in_prose(featuriser):
    example = table("size", Orra="59674.50", Lund="1998")
    for text, marks in [("Orra has 59,674.5 since 1998.", 1), ("Orra has 59674.50 since 1998.", 0)]:
        ids = featuriser.target(example, text).ids
        assert ids.count(TIDY) == marks
        assert featuriser.tokenizer.decode(featuriser.restore(example, ids)) == text
