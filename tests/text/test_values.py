import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsg.text.values import Date, find_values
from dsg.text.values.dates import Day
from dsg.text.values.units import UNITS, unit_in_name
from dsg.text.words import Words


def only(text):
    (value,) = find_values(Words(text))
    return value


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("1,299.50", 1299.5),
        ("1.299,50", 1299.5),
        ("1 299 000", 1_299_000),
        ("12,34,567", 1_234_567),
        ("4,5", 4.5),
        ("３９．９０", 39.9),
        ("1.20750E+03", 1207.5),
        ("2.5e-3", 0.0025),
        ("3 . 3528", 3.3528),
        ("it is -3", -3),
        ("it is −3", -3),
        ("2.5 million", 2_500_000),
        ("$3bn", 3e9),
        ("twenty-five", 25),
        ("two hundred and six", 206),
        ("21st", 21),
        ("2 1/4", 2.25),
        ("1½", 1.5),
        ("four and a half", 4.5),
        ("三百二十", 320),
        ("1.5万", 15_000),
        ("1.2.3", None),
        ("9" * 400, None),
    ],
)
def test_amounts(text, amount):
    assert only(text).amount == amount


@pytest.mark.parametrize(
    ("text", "unit"),
    [("80cm", "cm"), ("€5", "eur"), ("5 €", "eur"), ('27"', "inch"), ("3 square metres", "m2"), ("9 km/sec", "km/s")],
)
def test_units(text, unit):
    assert only(text).units == UNITS[unit]


def test_a_preposition_is_no_inch():
    assert only("ranked 5 in Europe").units == ()


@pytest.mark.parametrize(
    ("name", "unit"),
    [("width_cm", "cm"), ("Price (EUR)", "eur"), ("weightKg", "kg"), ("spoken in", None), ("launch year", None)],
)
def test_a_columns_name_gives_its_unit(name, unit):
    assert unit_in_name(name) == UNITS.get(unit, ())


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("2005-00-00", [Day(2005)]),
        ("2005-03-04T00:00:00Z", [Day(2005, 3, 4)]),
        ("the 4th of March, 2005", [Day(2005, 3, 4)]),
        ("Sept. 2005", [Day(2005, 9)]),
        ("March fourth", [Day(0, 3, 4)]),
        ("04/03/2005", [Day(2005, 3, 4), Day(2005, 4, 3)]),
        ("25.12.2005", [Day(2005, 12, 25)]),
        ("2005年3月4日", [Day(2005, 3, 4)]),
        ("the 1990s", [Day(1990, years=10)]),
    ],
)
def test_dates(text, readings):
    assert list(only(text).readings) == readings


@given(
    st.dates(datetime.date(1000, 1, 1), datetime.date(2999, 12, 31)),
    st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%B %d, %Y", "%b. %d %Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%b-%Y", "%d.%m.%Y"]),
)
def test_a_date_is_read_in_each_usual_spelling(date, spelling):
    assert Day(date.year, date.month, date.day) in only(f"It was on {date.strftime(spelling)}, then.").readings


@given(st.integers(0, 10**12), st.integers(0, 99), st.sampled_from([",.", " ,", "'."]))
def test_a_number_is_read_with_any_separators(whole, cents, marks):
    assert only(f"{whole:,}".replace(",", marks[0]) + f"{marks[1]}{cents:02}").amount == float(f"{whole}.{cents:02}")


PIECES = ["1", "20", "2005", "000", "May", "one", "½", "th", "of", "cm", "$", "十", "²", "٣", *" -/.,:x(%"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_values_are_ordered_disjoint_and_inside_the_text(text):
    words, done = Words(text), 0
    for value in find_values(words):
        assert done <= value.first < value.stop <= len(words)
        assert not isinstance(value, Date) or value.readings
        done = value.stop


def test_a_fraction_sign_before_a_slash_keeps_its_value():
    assert [value.amount for value in find_values(Words("½/1"))] == [0.5, 1]


@pytest.mark.parametrize(("text", "hedge"), [("c. 500", "about"), ("ca. 500", "about"), ("vitamin C. 500", "")])
def test_circa_is_a_hedge(text, hedge):
    assert only(text).hedge == hedge


def test_a_dash_between_degrees_is_no_minus():
    assert [value.amount for value in find_values(Words("17°–24°"))] == [17, 24]
