"""The audit of texts about nested records. All the records are invented."""

import random

import pytest
from dsg.text.clauses import Clauses

import dsg
from dsg.text.words import Words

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
        (INN, "Orra Inn is a cosy spot in California with outdoor seating and street parking, but no Wi-Fi."),
        (INN, "It has outdoor seating, and WiFi and garage parking are not available."),
        (INN, "It does not offer WiFi or have a garage. There is no information on a sauna."),
        (INN, "WiFi: no, outdoor seating: yes. It has a lot of charm."),
        (
            INN,
            "It is open from 9 am to 5 pm Monday to Wednesday, and until 10:30 pm on Fridays. It is closed on Sundays.",
        ),
        (INN, "It is open 9:00-17:00 on Monday, Tuesday and Wednesday. It opens four days a week."),
        (INN, "It has 4.5 stars from two reviews. One guest paid $14 for waffles that Ilse baked."),
        (FORECAST, "Temperatures will range from 3°C to 21°C, with a high of 14.6°C on Monday."),
        (FORECAST, "Monday starts with light rain. Tuesday is mild, with temperatures between 3.1°C and 21.4°C."),
        (FORECAST, "Over the next two days the temperature averages 11.8°C. The highest temperature is on March 5."),
        (FORECAST, "At noon on Monday it is 14.6°C (58°F), and there is no rain on Tuesday."),
        (MATCH, "Orra beat Zanth 2-1. Ann Tolby scored in the 12th minute, and Bea Marsk made it 1-1 in the 40th."),
        (MATCH, "The match had three goals. Orra scored two goals and was the winner."),
        (RADIO, "The red Orra Mini has GPS, a non-removable battery and 200 hours of standby. NFC is not present."),
        (MATCH, "Zanth got one card, with Bea Marsk booked in the 55th minute. Cleo Vinter scored for Orra."),
        (YEARS, "It rose from 65.8 years in 1950 to 83.2 years in 2020, an increase of 17.4 years."),
        (YEARS, "It peaked at 83.9 years in 2010, when it first exceeded 80 years."),
        (RADIO, "Notably absent is NFC."),
    ],
)
def test_a_right_text_has_nothing_unsupported(data, text):
    pair = audited(data, text)
    assert (pair.unsupported, pair.errors) == ([], [])


@pytest.mark.parametrize(
    ("data", "text", "words", "path"),
    [
        (INN, "It offers outdoor seating and free Wi-Fi.", "Wi-Fi", "attributes.WiFi"),
        (INN, "It has no WiFi, garage or outdoor seating.", "outdoor seating", "attributes.OutdoorSeating"),
        (INN, "Guests can park in a garage.", "garage", "attributes.Parking.garage"),
        (INN, "There is no parking.", "no parking", "attributes.Parking.street"),
        (INN, "It has a sauna.", "sauna", "attributes.Sauna"),
        (INN, "It has no sauna.", "no sauna", "attributes.Sauna"),
        (INN, "It is open from 9 am to 6 pm on Mondays.", "9 am to 6 pm", "hours.Monday"),
        (INN, "It is open 9 am to 5 pm on Monday and Friday.", "Monday and Friday", "hours.Friday"),
        (INN, "It is open seven days a week.", "seven days a week", None),
        (INN, "It is closed on Tuesdays.", "Tuesdays", "hours.Tuesday"),
        (INN, "It has 4.5 stars from 30 reviews.", "30", None),
        (INN, "A guest praised the host Greta.", "Greta", None),
        (FORECAST, "On Monday the temperature is 21.4°C.", "21.4°C", "list[1].temp"),
        (FORECAST, "The highest temperature is 14.6°C.", "14.6°C", "list[3].temp"),
        (FORECAST, "Temperatures range from 8.2°C to 21.4°C.", "8.2°C", "list[2].temp"),
        (FORECAST, "On Monday the wind speed is 17.2 m/s.", "17.2 m/s", "list[1].wind.speed"),
        (FORECAST, "Expect rain on Tuesday.", "rain", "list[2].sky"),
        (FORECAST, "Expect mist on Saturday.", "Saturday", None),
        (FORECAST, "The lowest temperature is on Monday.", "lowest", "list[2].temp"),
        (MATCH, "Ann Tolby scored in the 77th minute.", "77th", "events[0].minute"),
        (MATCH, "Orra beat Zanth 3-1.", "3-1", "score.home"),
        (MATCH, "The match had four goals.", "four", None),
        (MATCH, "Zanth was the winner.", "winner", "teams.away.winner"),
        (MATCH, "Ann Tolby scored for Zanth.", "Zanth", "events[0].team"),
        (MATCH, "Bea Marsk scored two goals.", "two", None),
        (YEARS, "In 1950 it was 71.2 years.", "71.2 years", "series[0].value"),
        (YEARS, "It peaked at 71.2 years in 1980.", "71.2 years", "series[2].value"),
        (RADIO, "It supports NFC.", "NFC", "specs.NFC"),
        (RADIO, "It lacks NFC and GPS.", "GPS", "specs.Positioning"),
        (RADIO, "It has three hours of standby.", "three hours", "specs.Stand-by"),
        (RADIO, "The Orra Mini comes in blue.", "blue", "specs.Colour"),
        (RADIO, "It has a removable battery.", "removable", "specs.Battery"),
    ],
)
def test_an_error_has_its_words_and_its_field(data, text, words, path):
    pair = audited(data, text)
    assert errors(pair) == [(words, path)]
    assert pair.verdict == "fail"
    assert any(start <= pair.errors[0].start and pair.errors[0].end <= end for start, end in pair.unsupported)


def test_fields_are_optional_unless_required():
    text = "Orra Inn has outdoor seating."
    assert audited(INN, text).verdict == "pass"
    assert audited(INN, text, required=("stars",)).feedback == "The text must say that stars is 4.5 for Orra Inn."


def test_feedback_says_what_follows_from_the_data():
    assert "the highest temp is 21.4" in audited(FORECAST, "The highest temperature is 14.6°C.").feedback


def test_unbacked_wording_beside_prose_is_a_doubt_outside_unsupported():
    pair = audited(INN, "Travellers adore its timeless rustic charm.")
    assert (pair.verdict, pair.unsupported, [each.severity for each in pair.findings]) == ("review", [], ["doubt"])
    assert audited(INN, pair.text, strict=True).unsupported


def test_an_invented_example_is_unsupported():
    pair = audited(INN, "It serves dishes such as soup, waffles and paella.")
    assert [pair.text[start:end] for start, end in pair.unsupported] == ["paella"]


def test_the_verifier_is_asked_only_about_touched_fields_and_reads_a_denial():
    asked = []

    def deny(questions):
        asked.extend(claim for _, claim in questions)
        return ["denied"] * len(questions)

    text = "The owners decided against WiFi."
    assert errors(audited(INN, text)) == [("WiFi", "attributes.WiFi")]
    assert not audited(INN, text, verifier=deny).findings
    assert set(asked) == {"It has wifi."}


def test_prose_can_back_an_unknown_field_and_deny_a_retelling():
    data = INN | {"notes": "After a long day on the trail we warmed up in the sauna, which was a real treat for us."}
    assert audited(data, "It has a sauna.").verdict == "review"
    assert audited(data, "It has a sauna.", verifier=lambda questions: ["stated"] * len(questions)).verdict == "pass"
    pair = audited(INN, "The soup was hot.", verifier=lambda questions: ["denied"] * len(questions))
    assert pair.unsupported == [(0, 16)]


def test_any_mix_of_words_gives_spans_inside_the_text():
    words = [
        *(
            "Monday",
            "to",
            "Friday",
            "from",
            "and",
            ",",
            ".",
            "9",
            "am",
            "17:0",
            "-",
            "2",
            "1",
            "14.6",
            "°C",
            "no",
            "not",
        ),
        *("but", "WiFi", "garage", "parking", "sauna", "closed", "highest", "range", "between", "goals", "Orra", "Ann"),
        *(
            "reviews",
            "such as",
            "(",
            ")",
            ":",
            "rain",
            "morning",
            "until",
            "except",
            "days a week",
            "12th",
            "minute",
            "are",
        ),
    ]
    rng = random.Random(0)
    rows = [
        {"data": data, "text": " ".join(rng.choices(words, k=rng.randrange(25)))}
        for data in (INN, FORECAST, MATCH, YEARS, RADIO, {"a": [], "b": [{}], "": None})
        for _ in range(60)
    ]
    for pair in dsg.audit(rows):
        assert all(0 <= each.start < each.end <= len(pair.text) for each in pair.findings)
        assert all(any(a <= each.start and each.end <= b for a, b in pair.unsupported) for each in pair.errors)
        clauses = Clauses(text := Words(pair.text))
        for spans in (clauses.phrases, clauses.clauses, clauses.sentences):
            assert [at for span in spans for at in range(*span)] == list(range(len(text)))
