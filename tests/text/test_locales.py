import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsg.text.locales import spell_day
from dsg.text.values import find_values
from dsg.text.values.dates import Day
from dsg.text.words import Words

LANGUAGES = "ar bg ca cs da de el en es fi fr he hi hr hu id it ja ko lt lv nl no pl pt pt-BR ro ru sv tr uk vi zh"


@pytest.mark.parametrize(
    ("text", "language", "day"),
    [
        ("am 1. Dezember 1931.", "de", Day(1931, 12, 1)),
        ("3. Okt. 1990", "de-CH", Day(1990, 10, 3)),
        ("le 1er août 1931", "fr", Day(1931, 8, 1)),
        ("el 4 de marzo de 1931", "es", Day(1931, 3, 4)),
        ("em março de 1931", "pt", Day(1931, 3)),
        ("4 марта 1931 года", "ru", Day(1931, 3, 4)),
        ("1931. március 4.", "hu", Day(1931, 3, 4)),
        ("4 March 1931", "de", Day(1931, 3, 4)),
        ("4 March 1931", "simple", Day(1931, 3, 4)),
    ],
)
def test_dates_are_read_in_the_texts_language_and_in_english(text, language, day):
    [date] = find_values(Words(text, language))
    assert date.readings == (day,)


@pytest.mark.parametrize(("text", "language"), [("4 mars", "en"), ("4 de marés", "pt"), ("4 shtator", "als")])
def test_other_words_are_no_months(text, language):
    assert [value.amount for value in find_values(Words(text, language))] == [4]


@pytest.mark.parametrize(
    ("text", "english", "german"),
    [("22.255", 22.255, 22255), ("22,255", 22255, 22.255), ("22 255,5", 22255.5, 22255.5), ("2.5", 2.5, 2.5)],
)
def test_the_language_decides_only_a_separator_that_is_ambiguous(text, english, german):
    assert [find_values(Words(text, language))[0].amount for language in ("en", "de")] == [english, german]


def test_a_date_is_spelled_with_the_months_right_form_or_in_digits():
    assert spell_day(1931, 3, 4, month_first=True) == "March 4, 1931"
    assert [spell_day(1931, 3, day, language="ru") for day in (4, 0)] == ["4 марта 1931", "март 1931"]
    assert [spell_day(1931, 3, day, language="zh") for day in (4, 0)] == ["1931-03-04", "1931-03"]


@given(st.sampled_from(LANGUAGES.split()), st.integers(1000, 2999), st.integers(1, 12), st.integers(0, 31))
def test_a_spelled_date_is_read_again(language, year, month, day):
    [date] = find_values(Words(spell_day(year, month, day, language=language), language))
    assert date.readings == (Day(year, month, day),)


def test_english_does_not_load_babel():
    code = "from dsg.text.values import find_values, Words; find_values(Words('4 May 1931, 2.5')); import sys; "
    assert subprocess.check_output([sys.executable, "-c", code + "print('babel' in sys.modules)"]) == b"False\n"
