"""The audit of texts about nested records. All the records are invented."""

import random

import pytest

import dsg
from dsg.auditing.facts import facts_of

INN = {
    "name": "Orra Inn",
    "state": "CA",
    "hours": {"Monday": "9:0-17:0", "Tuesday": "9:0-17:0", "Wednesday": "9:0-17:0", "Friday": "9:0-22:30"},
    "attributes": {
        "WiFi": "no",
        "OutdoorSeating": True,
        "Sauna": None,
        "Parking": {"street": True, "garage": False, "valet": None},
    },
    "stars": 4.5,
    "reviews": [
        {"score": 5, "body": "Our host Ilse baked fresh waffles for the whole table, and we paid only $14 for them."},
        {"score": 2, "body": "The soup was cold. We waited for a very long time, and nobody came to say sorry to us."},
    ],
}
HOURS = [
    ("04", 6, 8.2, "light rain"),
    ("04", 12, 14.6, "clear sky"),
    ("05", 6, 3.1, "clear sky"),
    ("05", 12, 21.4, "mist"),
]
FORECAST = {
    "city": {"name": "Halvane"},
    "list": [
        {
            "time": f"2024-03-{day} {hour:02}:00:00",
            "temp": temp,
            "sky": sky,
            "wind": {"speed": hour / 4, "gust": temp + 9},
        }
        for day, hour, temp, sky in HOURS
    ],
}
MATCH = {
    "venue": "Tolby Park",
    "teams": {"home": {"name": "Orra", "winner": True}, "away": {"name": "Zanth", "winner": False}},
    "score": {"home": 2, "away": 1},
    "events": [
        {"minute": 12, "player": "Ann Tolby", "team": "Orra", "type": "Goal"},
        {"minute": 40, "player": "Bea Marsk", "team": "Zanth", "type": "Goal"},
        {"minute": 55, "player": "Bea Marsk", "team": "Zanth", "type": "Card"},
        {"minute": 77, "player": "Cleo Vinter", "team": "Orra", "type": "Goal"},
    ],
}
YEARS = {
    "title": "Life expectancy",
    "series": [
        {"date": 1950, "value": 65.8},
        {"date": 1980, "value": 71.2},
        {"date": 2010, "value": 83.9},
        {"date": 2020, "value": 83.2},
    ],
}
RADIO = {
    "name": "Orra Mini",
    "specs": [
        {"name": "NFC", "value": "No"},
        {"name": "Positioning", "value": "GPS, GLONASS"},
        {"name": "Battery", "value": "5000 mAh, non-removable"},
        {"name": "Stand-by", "value": "Up to 200 h"},
        {"name": "Talk time", "value": "Up to 3 h"},
        {"name": "Colour", "value": "red"},
    ],
}


def audited(data, text, **options):
    return dsg.audit([{"data": data, "text": text}], **options)[0]


def errors(pair):
    return [(pair.text[error.start : error.end], error.path) for error in pair.errors]


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (INN, "It has outdoor seating, and WiFi and garage parking are not available."),
        (INN, "It is open from 9 am to 5 pm Monday to Wednesday, and until 10:30 pm on Fridays."),
        (INN, "It is open 9:00-17:00 on Monday, Tuesday and Wednesday. It opens four days a week."),
        (INN, "It has 4.5 stars from two reviews. One guest paid $14 for waffles that Ilse baked."),
        (FORECAST, "Temperatures will range from 3°C to 21°C, with a high of 14.6°C on Monday."),
        (FORECAST, "Over the next two days the temperature averages 11.8°C. The highest temperature is on March 5."),
        (MATCH, "Orra beat Zanth 2-1. Ann Tolby scored in the 12th minute, and Bea Marsk made it 1-1 in the 40th."),
        (MATCH, "The match had three goals. Orra scored two goals and was the winner."),
        (RADIO, "The red Orra Mini has GPS, a non-removable battery and 200 hours of standby. NFC is not present."),
        (YEARS, "It rose from 65.8 years in 1950 to 83.2 years in 2020, an increase of 17.4 years."),
    ],
)
def test_a_right_text_has_no_error_by_its_values(data, text):
    assert errors(audited(data, text, verify=False)) == []


@pytest.mark.parametrize(
    ("data", "text", "words", "path"),
    [
        (INN, "It is open from 9 am to 6 pm on Mondays.", "6 pm", None),
        (INN, "A guest praised the host Greta.", "Greta", None),
        (INN, "It has 3.7 stars.", "3.7", None),
        (FORECAST, "Expect mist on Saturday.", "Saturday", None),
        (RADIO, "It has a 5000 Ah battery.", "5000 Ah", "specs.Battery"),
    ],
)
def test_a_wrong_value_is_an_error_with_no_verifier(data, text, words, path):
    pair = audited(data, text, verify=False)
    assert (errors(pair), pair.verdict) == ([(words, path)], "fail")


@pytest.mark.parametrize(
    ("data", "text", "words", "path"),
    [
        (INN, "It has outdoor seating and Wi-Fi.", "Wi-Fi", "attributes.WiFi"),
        (INN, "It has outdoor seating and a garage.", "garage", "attributes.Parking.garage"),
        (INN, "It has outdoor seating and a sauna.", "sauna", "attributes.Sauna"),
        (FORECAST, "The highest temperature is 14.6°C.", "14.6°C", "list[3].temp"),
        (MATCH, "Ann Tolby scored in the 77th minute.", "77th", "events[0].minute"),
        (RADIO, "It has NFC.", "NFC", "specs.NFC"),
    ],
)
def test_an_error_has_the_path_of_the_fact_that_the_verifier_names(stand_in, data, text, words, path):
    paths = [fact.path for fact in facts_of(dsg.read_examples([{"data": data}])[0])]
    stand_in.marks(words, **{"absent" if words == "sauna" else "contradicted": 0.9}, meant=paths.index(path))
    pair = audited(data, text)
    assert (errors(pair), pair.verdict, pair.unsupported) == ([(words, path)], "fail", [pair.errors[0][:2]])


def test_an_error_about_hours_names_the_day_that_disagrees(stand_in):
    stand_in.marks("9 am to 5 pm", contradicted=0.9, meant="hours Monday")
    pair = audited(INN, "It is open 9 am to 5 pm on Monday and Friday.")
    assert [path for _, path in errors(pair)] == ["hours.Friday"]


def test_fields_are_optional_unless_required():
    text = "Orra Inn has outdoor seating."
    assert audited(INN, text).verdict == "pass"
    assert audited(INN, text, required=("stars",)).feedback == "The text must say that stars is 4.5 for Orra Inn."


@pytest.mark.parametrize("verify", [True, False])
def test_any_mix_of_words_gives_spans_inside_the_text(verify):
    words = "Monday to Friday from and , . 9 am 17:0 - 2 1 14.6 °C no not but WiFi garage parking sauna closed highest"
    words += " range between goals Orra Ann reviews such as ( ) : rain morning until except days a week 12th minute are"
    chance = random.Random(0)
    rows = [
        {"data": data, "text": " ".join(chance.choices(words.split(), k=chance.randrange(25)))}
        for data in (INN, FORECAST, MATCH, YEARS, RADIO, {"a": [], "b": [{}], "": None})
        for _ in range(30)
    ]
    for pair in dsg.audit(rows, verify=verify):
        assert all(0 <= each.start < each.end <= len(pair.text) for each in pair.findings)
        assert all(any(a < each.end and each.start < b for a, b in pair.unsupported) for each in pair.errors)
