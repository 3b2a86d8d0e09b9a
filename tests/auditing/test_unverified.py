"""The audit with no verifier. Square brackets mark the errors that a text must have, and it may have no others."""

import json
import re
from pathlib import Path

import pytest

import dsg
from dsg.data import Example, Triple

PAIRS = [json.loads(line) for line in (Path(__file__).parent / "cases/pairs.jsonl").read_text("utf-8").splitlines()]
# These turn on what a sentence means. Exact code decides the rest.
MEANINGS = ("another field's number", "zero is not free", "synonyms belong to a field", "yes/no under a prefixed key")
MEANINGS += ("negation", "relation")


def row(name, **cells):
    return Example("1", tuple(Triple(name, key, value) for key, value in cells.items()))


CHAIR = row(
    "Oslo Chair",
    price="49.99",
    currency="USD",
    width_cm="45",
    height_cm="90",
    weight="4.5 kg",
    colour="blue",
    warranty="2 years",
    in_stock="1",
    stackable="no",
    assembly_required="FALSE",
)
PHONE = row("Nova 5", NFC="Yes", Radio="No", WiFi="No", card_slot="No", status="Out of stock", OS="Android 13")
SHOE = row("Trail Shoe", regular_price="$120", sale_price="$89", gluten_free="yes", discount="0.26", closes="17:30")
PERSON = row(
    "Inés_Carvalho",
    birthDate="1931-12-01",
    deathDate="2010-00-00",
    birthPlace="Porto",
    deathPlace="Washington,_D.C.",
    nationality="Sweden",
    employer="National Aeronautics and Space Administration",
    club="A.F.C._Fylde",
)
TOWN = row("Leeds", population="336265", min_temp="-3", speed="16.76 km/s", bolt="2 1/4 in")
CAFE = row("Orra", opens="11:30", closes="00:00", takeout="no", kid_friendly="yes", meals="£20-25", delivery_fee="0")
COAT = row("Squall", price="89.00", compare_at_price="119.00", size="M", machine_washable="TRUE", fit="slim")
CAR = row("Lumo 14", price_eur="11900", fuel="diesel", air_conditioning="Y", seats="5", range_hours="12", engine_l="2")
LAPTOP = row("Forge", ram_gb="16", storage="512GB SSD", screen_in="14", refresh="165Hz", resolution="3840x2400")
PLAYER = row(
    "Marie Duval", born="1934-06-02", died="2011-01-15", start="1960", end="1985", height="1.86 m", sex="female"
)


def audited(example, marked):
    return dsg.Auditor(verify=False).check(example, re.sub(r"[][]", "", marked))


def check(example, marked, kind=None):
    found = audited(example, marked)
    errors = [(found.text[each.start : each.end], each.kind) for each in found.errors]
    assert errors == [(words, kind) for words in re.findall(r"\[(.*?)]", marked)]


def check_doubts(example, marked, kind):
    """A doubt of this kind touches each marked phrase, and nothing is an error."""
    found = audited(example, marked)
    assert not found.errors and found.verdict != "pass"
    for number, phrase in enumerate(re.finditer(r"\[.*?]", marked)):
        start, end = phrase.start() - 2 * number, phrase.end() - 2 * number - 2
        assert any(each.start < end and start < each.end and each.kind == kind for each in found.findings)


@pytest.mark.parametrize("case", [each for each in PAIRS if each["kind"] not in MEANINGS], ids=lambda case: case["id"])
def test_values_need_no_verifier(case):
    found = audited({"triples": case["triples"]}, case["text"])
    assert bool(found.unsupported) == bool(found.errors) == bool(case["wrong"]), found.explain(*found.findings)
    for phrase in case["wrong"]:
        start = found.text.index(phrase)
        for spans in (found.unsupported, [error[:2] for error in found.errors]):
            assert any(left < start + len(phrase) and start < right for left, right in spans)


@pytest.mark.parametrize(
    ("example", "text"),
    [
        (CHAIR, "The Oslo Chair costs $49.99 and is 45 cm wide, 90 cm high and blue."),
        (CHAIR, "OSLO CHAIR - $49.99 - 45CM WIDE"),
        (CHAIR, "It is under $50, weighs 4500 g and is 17.7 inches wide."),
        (CHAIR, "It has a 24-month warranty and weighs four and a half kilos."),
        (CHAIR, "Size: 45W x 90H cm. Size: W 45 x H 90 cm. Size: 45 x 90 cm (W x H)."),
        (CHAIR, "Its width and height are 45 and 90 cm."),
        (CHAIR, "It arrives fully assembled, is in stock and cannot be stacked."),
        (CHAIR, "Shoppers pay $49.99."),
        (CHAIR, "<p>The <b>Oslo Chair</b> costs $49.99.</p>"),
        (CHAIR, "1. It is blue.\n2. It weighs 4.5 kg.\n3. It is in stock."),
        (PHONE, "There is no radio, card slot or Wi-Fi, but it has NFC. It is sold out."),
        (SHOE, "The regular price is $120 and the sale price is $89. Save 26%."),
        (SHOE, "It is free of gluten and closes at 5:30 pm."),
        (PERSON, "Ines Carvalho (1 December 1931 – 2010) was Swedish."),
        (PERSON, "Born in Porto on Tuesday, Dec. 1st, 1931, she died in Washington DC in 2010."),
        (PERSON, "Carvalho was born in the 1930s, worked for NASA and played for AFC Fylde."),
        (TOWN, "Leeds has about 340,000 people and a low of -3."),
        (TOWN, "leeds has a speed of 16 . 76 km per sec and a 2.25 inch bolt ."),
        (CAFE, "Orra is open from 11.30 a.m. to midnight, or until 12, and delivery is free."),
        (CAFE, "Children are welcome, but take-out isn't offered. Meals are over £20."),
        (COAT, "Now $89, down from $119, in size medium. Save $30, or 25% off."),
        (CAR, "The Lumo 14 has A/C and runs for up to 12 hours. It costs 11.900 €."),
        (LAPTOP, "It has a 165 Hz display. It has a 3840 x 2400 display."),
        (PLAYER, "She was 6 ft 1 in tall, or 6'1\", and played for 25 years (1960–85). She died in 2011, aged 76."),
    ],
)
def test_a_faithful_text_has_no_error(example, text):
    check(example, text)


@pytest.mark.parametrize(
    ("example", "text"),
    [
        (CHAIR, "It costs [$49.95] and is blue."),
        (CHAIR, "It costs [$499.90] and is blue."),
        (CHAIR, "It is over [$50] and is blue."),
        (CHAIR, "It is [46 cm] wide and blue."),
        (PHONE, "It runs Android [12] and has NFC."),
        (TOWN, "Leeds has [336,256] people."),
        (TOWN, "It has a [2 1/2 inch] bolt."),
        (CAFE, "It opens at [11:00 am] and closes at [noon]."),
        (CAFE, "It opens at [11:30 pm]."),
        (CAFE, "Meals are under [£20]."),
        (COAT, "Save [$40] on it, or take [30%] off."),
        (CAR, "It runs for up to [14 hours]."),
        (PLAYER, "She was [6 ft 4 in] tall."),
    ],
)
def test_a_wrong_number(example, text):
    check(example, text, "number")


@pytest.mark.parametrize(
    ("example", "text"),
    [
        (CHAIR, "It costs [€49.99]."),
        (CHAIR, "It is [45 mm] wide and weighs [4.5 lb]."),
        (CHAIR, "It has a [2-month] warranty."),
        (TOWN, "Its speed is [16.76 miles per second]."),
    ],
)
def test_a_wrong_unit(example, text):
    check(example, text, "unit")


@pytest.mark.parametrize(
    "text", ["She was born on [2 December 1931].", "She was born in [1913].", "She died on [4 May] 2010."]
)
def test_a_wrong_date(text):
    check(PERSON, text, "date")


@pytest.mark.parametrize(
    ("example", "text"),
    [
        (CHAIR, "The [Bergen] Chair costs $49.99."),
        (CHAIR, "The [Otta] Chair costs $49.99."),
        (CAR, "The Lumo [5] costs €11,900."),
        (PERSON, "Ines [Cardoso] was born in Porto."),
        (PERSON, "Carvalho, who was [Danish], was born in Porto."),
        (PERSON, "[Lisbon] is the birthplace of Carvalho."),
    ],
)
def test_a_wrong_name(example, text):
    check(example, text, "name")


@pytest.mark.parametrize(
    ("example", "text"),
    [
        (CHAIR, "It is [90 cm wide]."),
        (CHAIR, "It is [45 cm deep]."),
        (CHAIR, "[Width: 90 cm]. [Height: 45 cm]."),
        (CHAIR, "Its width and height are [90 cm] and [45 cm], respectively."),
        (SHOE, "The regular [price is $89] and the sale [price is $120]."),
        (PERSON, "She was [born in 2010] and passed [away in 1931]."),
        (COAT, "Was [$89], now [$119]."),
        (PLAYER, "She [died in 1985]."),
    ],
)
def test_a_figure_that_may_be_another_fields_is_a_doubt(example, text):
    check_doubts(example, text, "field")


@pytest.mark.parametrize(
    ("example", "text"),
    [
        (CHAIR, "It [is stackable]."),
        (CHAIR, "It [is out of stock]."),
        (CHAIR, "[Assembly required: yes]. Price: $49.99."),
        (CHAIR, "It has [no warranty]."),
        (PHONE, "It [has a radio] and [lacks NFC]."),
        (PHONE, "It [has WiFi]."),
        (SHOE, "It [is not free of gluten]."),
        (PERSON, "She was [not born in Porto]."),
        (CAFE, "Orra [is not for children]."),
        (row("Orra", amenities_pool="No"), "Orra [has a pool]."),
        ({"data": {"name": "Orra", "city": "Leeds", "sauna": None}}, "Orra is in Leeds and has a [sauna]."),
    ],
)
def test_a_yes_a_no_and_an_unknown_field_are_doubts(example, text):
    check_doubts(example, text, "polarity")


@pytest.mark.parametrize(
    ("example", "text", "kind"),
    [
        (CHAIR, "The [red] Oslo Chair costs $49.99.", "word"),
        (CHAIR, "The Oslo Chair costs $49.99 with [free] shipping.", "word"),
        (CAR, "The [petrol] Lumo 14 has five seats.", "word"),
        (CHAIR, "The Oslo Chair is blue, and [designers adore its timeless curves].", "phrase"),
        (COAT, "Save [$30], or [25%].", "number"),
        (PLAYER, "She died in 2011, aged [77].", "number"),
        (row("Leeds", min_temp="-3"), "Leeds has a min temp of [3].", "number"),
    ],
)
def test_unbacked_words_computed_figures_and_lost_signs_are_doubts(example, text, kind):
    check_doubts(example, text, kind)


def test_a_text_of_the_datas_own_values_passes():
    assert audited(row("Orra", price="$49", colour="red"), "Orra is red and costs $49.").verdict == "pass"


@pytest.mark.parametrize(
    ("example", "text", "explained"),
    [
        (row("Orra", price="$49", seats="5"), "Orra costs [$94].", "$94 (wrong number; price is $49)"),
        (row("Orra", opens="11:30", fee="0"), "Orra opens at [10:00].", "10:00 (wrong number; opens is 11:30)"),
        (row("Orra", price="$49", deposit="$7"), "Orra: [$94].", "$94 (number not in the data)"),
    ],
)
def test_a_wrong_figure_marks_only_itself_and_names_the_one_fact_of_its_kind(example, text, explained):
    found = audited(example, text)
    assert found.explain(*found.errors) == explained
    assert found.unsupported[-1][1] == found.errors[0].end
    assert found.errors[0].triple is None or found.unsupported == [found.errors[0][:2]]


def test_a_phrase_spares_the_names_that_the_data_has():
    pair = audited(
        row("Orra Naval Museum", country="Malta"), "The Orra Naval Museum is dedicated to documenting wrecks."
    )
    assert [pair.text[start:end] for start, end in pair.unsupported] == ["is dedicated to documenting wrecks"]
