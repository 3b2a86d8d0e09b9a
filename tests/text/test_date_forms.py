import pytest

from dsg.realise.values import kinds_of
from dsg.text.values.date_forms import chinese_day, iso_parts


@pytest.mark.parametrize(
    ("value", "parts", "chinese"),
    [
        ("2019-03-07", (2019, 3, 7), "2019年3月7日"),
        ("2019-3-7", None, "2019年3月7日"),
        ("+2005-00-00T00:00:00Z", (2005, 0, 0), None),
        ("on 2019-03-07", None, None),
    ],
)
def test_only_a_whole_value_is_a_date(value, parts, chinese):
    assert (iso_parts(value), chinese_day(value)) == (parts, chinese)


@pytest.mark.parametrize(
    ("value", "kinds"),
    [
        ("15 March 44 BC", {"day", "past", "ancient"}),
        ("44 BC", {"month", "past", "ancient"}),
        ("5th century BC", {"century", "past", "ancient"}),
        ("5:30 pm", {"clock"}),
        ("1950", {"bare", "amount", "count", "year", "past"}),
        ("2950", {"bare", "amount", "count"}),
    ],
)
def test_the_realiser_knows_a_time_by_its_form(value, kinds):
    assert kinds_of(value) == kinds
