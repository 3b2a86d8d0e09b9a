"""Units, rates, fields' names, addresses, eras, marks and spoken times."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsg.text.values import find_values
from dsg.text.values.addresses import PHONE, find_addresses
from dsg.text.values.agreement import CLOSE, agreement
from dsg.text.values.clock import find_times
from dsg.text.values.eras import with_eras
from dsg.text.values.headings import Heading, read_heading
from dsg.text.values.marks import find_marks
from dsg.text.values.numerals import CARDINALS
from dsg.text.values.units import UNITS
from dsg.text.words import Words

ROOT = Path(__file__).parents[2]
seeded = settings(derandomize=True, max_examples=100, deadline=None)


def only(text):
    (value,) = find_values(Words(text))
    return value


@pytest.fixture(scope="module")
def registry():
    return pytest.importorskip("pint").UnitRegistry()


def test_the_table_of_measures_is_pints(registry):
    script = runpy.run_path(str(ROOT / "scripts" / "make_measures.py"))
    assert (script["LEXICON"] / "measures.tsv").read_text(encoding="utf-8").splitlines() == list(script["lines"]())


def test_reading_units_does_not_load_pint():
    code = "from dsg.text.values import find_values, Words; find_values(Words('5 mmol/L')); import sys; "
    subprocess.run([sys.executable, "-c", code + "assert 'pint' not in sys.modules"], check=True, cwd=ROOT)


KINDS = [
    ["ng", "µg", "mg", "kg", "lb"],
    ["mW", "kW", "MW", "GW"],
    ["kWh", "MWh", "kJ", "MJ"],
    ["mg/dL", "g/L", "µg/mL", "kg/m³"],
    ["kbit/s", "Mbit/s", "MB/s"],
    ["mm/s", "km/h", "mph", "ft/min"],
    ["kPa", "bar", "psi", "mmHg"],
]


@seeded
@given(st.sampled_from(KINDS).flatmap(st.permutations), st.integers(1, 999))
def test_units_convert_as_in_pint_and_are_told_apart(registry, units, amount):
    converted = registry.Quantity(amount, units[0]).to(units[1]).magnitude
    fact = only(f"{amount} {units[0]}")
    assert agreement(only(f"{converted:.4E} {units[1]}"), fact) >= CLOSE
    assert converted == pytest.approx(amount) or agreement(only(f"{amount} {units[1]}"), fact) < CLOSE


@pytest.mark.parametrize("text", ["flat 12A", "1080p", "5 p.m.", "2 Newton Road", "the 'Route 66' sign", "51°30' N"])
def test_what_only_looks_like_a_unit(text):
    assert not find_values(Words(text))[-1].units


@pytest.mark.parametrize(
    ("name", "heading"),
    [
        ("Debt (€m)", Heading(UNITS["eur"], scale=1e6)),
        ("Savings (£000)", Heading(UNITS["gbp"], scale=1e3)),
        ("spend_musd_to_date", Heading(UNITS["usd"], scale=1e6)),
        ("revenue_m", Heading(UNITS["m"], other_scale=1e6)),
        ("depth_m_2025", Heading(UNITS["m"])),
        ("area (in 2021)", Heading()),
        ("depth_m (from 44 BC to the 1950s)", Heading(UNITS["m"])),
        ("fee_hour", Heading(per=UNITS["hour"])),
        ("max_kg", Heading(UNITS["kg"])),
        ("Km/Year Max", Heading(UNITS["km"], UNITS["year"])),
        ("yield_t_ha", Heading(UNITS["tonne"], UNITS["ha"])),
        ("Right foot (mm)", Heading(UNITS["mm"])),
        ("best_day_kwh", Heading(UNITS["kwh"])),
        ("prices_gbp_2h", Heading(UNITS["gbp"])),
        ("usdPerUserPerMonth", Heading(UNITS["usd"], UNITS["month"])),
        ("price billed annually", Heading()),
        ("Required GPA", Heading()),
        ("findings_minor", Heading()),
        ("Target (mm:ss)", Heading()),
    ],
)
def test_headings(name, heading):
    assert read_heading(name) == heading


@seeded
@given(st.from_regex(r"[2-9][0-9]{9}", fullmatch=True), st.data())
def test_a_phone_number_is_the_same_in_each_spelling(digits, data):
    spellings = st.sampled_from(["{}-{}-{}", "({}) {}-{}", "{}.{}.{}", "+1 {} {} {}", "1-{}-{}-{}", "+1{}{}{}"])
    one, other = (data.draw(spellings).format(digits[:3], digits[3:6], digits[6:]) for _ in range(2))
    [said], [fact] = find_addresses(f"Call {one}."), find_addresses(other)
    assert said.sure and said.follows_from(fact)
    assert not find_addresses(one[:-1] + str(9 - int(one[-1])))[0].follows_from(fact)


@seeded
@given(
    st.from_regex(r"[a-v]{1,8}\.(com|co\.uk)(/[a-z0-9]{1,6}){0,3}", fullmatch=True),
    st.sampled_from(["https://{}", "http://www.{}/", "({}).", "**{}**,", "<https://{}>", "见{}。"]),
)
def test_a_web_address_is_the_same_in_each_spelling(address, spelling):
    assert [each.key for each in find_addresses(spelling.format(address))] == [address]


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-04 09", "04.03.2024", "1 299 000", "+1 200 000", "+12345678", "200-3000", "0900-1700", "1990-2005"),
        *("192.168.100.200", "(2019) 123-1456", "0.5 10 20 30 40", "09 10 11 12", "02134-1234"),
    ],
)
def test_other_runs_of_digits_are_no_phone_numbers(text):
    assert not [each for each in find_addresses(text) if each.sure and each.kind == PHONE]


@seeded
@given(st.integers(1, 9999), st.sampled_from(["in {} BC", "in {} B.C.E.", "-{:04}-00-00", "{} v. Chr."]))
def test_a_year_before_christ_is_negative(year, spelling):
    words = Words(spelling.format(year))
    assert [value.readings[0].year for value in with_eras(words, find_values(words))] == [-year]


@seeded
@given(st.sampled_from(list(CARDINALS)[1:12]), st.sampled_from([("half past", 30), ("a quarter to", -15)]))
def test_spoken_times(hour, minutes):
    [time] = find_times(f"at {minutes[0]} {hour} pm")
    assert time.readings == ((CARDINALS[hour] + 12) * 60 + minutes[1],)


PIECES = [*"1209()[].,/-+@ '€m\n", "per", "100", "BC", "www.", "a.com", "555", "km", "month", "past", "ten", "µg", "İ"]


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_text_is_read_in_order(text):
    words = Words(text)
    read_heading(text)
    assert find_marks(words) <= set(range(len(words)))
    for spans, end in ((find_addresses(text), len(text)), (with_eras(words, find_values(words)), len(words))):
        edges = [0, *(edge for span in spans for edge in span[:2]), end]
        assert edges == sorted(edges)
