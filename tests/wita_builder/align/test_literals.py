from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wita_builder.align.literals import find_dates, find_numbers
from wita_builder.dates import CENTURY, DAY, Date


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("(May 4, 1761 – 3rd of June 1800)", ["4 May 1761", "3 June 1800"]),
        ("in March 1999, on 2001-09-11", ["March 1999", "11 September 2001"]),
        ("(384–322 BC)", ["384 BC", "322 BC"]),
        ("(23 September 63 BC – 19 August AD 14)", ["23 September 63 BC", "19 August 14"]),
        ("a 19th-century poet of the 1840s and the third century BC", ["19th century", "1840s", "3rd century BC"]),
        ("9 June [O.S. 30 May] 1672", ["9 June 1672"]),
        ("the September 11 attacks of 2001", ["2001"]),
        ("born Oct 24, 1957, in the twenty-first century", ["24 October 1957", "21st century"]),
        ("in August 30 BC and the 840s", ["August 30 BC", "840s"]),
        ("the 2005-06 season, on 04/05/2020 or 25/12/2020", ["2005", "2020", "25 December 2020"]),
        ("12 towns, 1,999 people, $2000, 3.1415 and 1999%", []),
    ],
)
def test_dates_have_the_precision_of_the_text(text, dates):
    assert [each.date.spell() for each in find_dates(text)] == dates


@pytest.mark.parametrize(
    ("time", "precision", "text", "recorded"),
    [
        ("+2005-04-09", 11, "in 2005", "2005"),
        ("+2005-04-09", 11, "in April 2005", "April 2005"),
        ("+2005-04-09", 11, "on 10 April 2005", None),
        ("+2005-01-01", 9, "on 1 January 2005", "2005"),
        ("+1900-00-00", 7, "in the 19th century", "19th century"),
        ("+1901-00-00", 7, "in the 19th century", None),
        ("+1900-00-00", 7, "in 1900", None),
        ("+1849-00-00", 8, "in the 1840s", "1840s"),
        ("-0044-03-15", 11, "in 44 BC", "44 BC"),
        ("-0044-03-15", 11, "in AD 44", None),
        ("+00000001712-02-30", 11, "on 30 February 1712", "30 February 1712"),
    ],
)
def test_a_date_is_recorded_as_far_as_both_sides_give_it(time, precision, text, recorded):
    [mention] = find_dates(text)
    stated = Date.from_wikidata(time, precision).stated_by(mention.date)
    assert (stated and stated.spell()) == recorded


@pytest.mark.parametrize(
    ("text", "language", "amount", "is_stated"),
    [
        ("22,255 people", "en", "+22255", True),
        ("22,000 people", "en", "+22255", False),
        ("about 22,000 people", "en", "+22255", True),
        ("3.4 million", "en", "+3421829", True),
        ("3.5 million", "en", "+3421829", False),
        ("at −12.5 m", "en", "-12.54", True),
        ("at 12.5 m", "en", "-12.5", False),
        ("22.255,5", "de", "+22255.5", True),
        ("c. 22,000", "en", "+22255", True),
        ("$3.6 bn", "en", "+3612000000", True),
        ("22\u202f255", "fr", "+22255", True),
        ("12", "en", "twelve", False),
    ],
)
def test_a_number_states_what_rounds_to_it(text, language, amount, is_stated):
    [number] = find_numbers(text, language)
    assert number.states(amount) == is_stated


def test_numbers_keep_their_digits_and_codes_and_fractions_are_none():
    text = "17°–24° at −0.50 m, 1,200.0 million, 3rd, H.263, A4, 2 1/2, 3½, two"
    assert [(text[each.start : each.end], each.spelling) for each in find_numbers(text)] == [
        ("17", "17"),
        ("24", "24"),
        ("−0.50", "-0.50"),
        ("1,200.0 million", "1200.0 million"),
    ]


@given(st.integers(-(10**12), 10**12), st.integers(0, 3), st.sampled_from(["en", "de"]))
def test_a_written_number_is_found_exactly(digits, decimals, language):
    value = Decimal(digits).scaleb(-decimals)
    written = f"{value:,f}" if language == "en" else f"{value:,f}".translate(str.maketrans(",.", ".,"))
    assert list(find_numbers(written, language)) == [(0, len(written), value, Decimal(10) ** -decimals, f"{value:f}")]


@given(st.integers(-3000, 2999).filter(bool), st.integers(1, 12), st.integers(1, 31), st.integers(CENTURY, DAY))
def test_a_spelled_date_is_found_again(year, month, day, precision):
    date = Date(year, month, day, precision)
    if abs(year) >= 100:  # "the 40s" could be those of any century
        [found] = find_dates(f"in {date.spell()}.")
        assert found.start == 3 and date.stated_by(found.date) == date
