"""What a figure equals, and what it can be computed from."""

import pytest

from dsg.auditing.evidence import Evidence
from dsg.auditing.facts import facts_of
from dsg.auditing.verifier.prompts import hints_of, lines_of
from dsg.data import read_examples

SALES = {"sales": 920, "last_sales": 800}
PARTS = {"parts": [{"name": name, "mass": mass} for name, mass in [("lid", 130), ("base", 410), ("jug", 270)]]}
LIFE = {"born": "1934-06-02", "died": "2011-01-15"}


def evidence(data, text):
    return Evidence(facts_of(read_examples([{"data": {"name": "Orra", **data}}])[0]), text)


def derivations(data, text):
    shown = evidence(data, text)
    [figure] = shown.unbacked
    return [each.formula.format(*(shown.facts[at].field for at in each.facts)) for each in figure.derived]


@pytest.mark.parametrize(
    ("data", "text", "formula"),
    [
        (SALES, "Sales rose by 120.", "sales minus last sales"),
        (SALES, "Sales are up 15%.", "sales percent more than last sales"),
        (SALES, "Last sales were 13% lower.", "last sales percent less than sales"),
        ({"adults": 140, "children": 67}, "It had 207 guests.", "adults plus children"),
        ({"rate": "$42", "nights": 3}, "It comes to $126.", "rate times nights"),
        ({"bill": "$180", "guests": 4}, "That is $45 each.", "bill divided by guests"),
        ({"sold": 150, "seats": 600}, "It is 25% full.", "sold as percent of seats"),
        ({"price": "$200", "discount": "15%"}, "You pay $170.", "price less discount percent"),
        ({"price": "$14"}, "That is $168 a year.", "12 times price"),
        ({"now": "$845 million", "before": "$800 million"}, "It climbed $45 million.", "now minus before"),
        (PARTS, "Their mass is 810.", "total of all mass"),
        ({"tags": "oak, ash, elm, yew"}, "It has four tags.", "count of tags"),
        (LIFE, "She died aged 76.", "time from born to died"),
        ({"start": "2024-03-04", "end": "2024-04-13"}, "It ran for 40 days.", "time from start to end"),
        ({"opens": "22:30", "closes": "01:15"}, "It lasts 165 minutes.", "time from opens to closes"),
        ({"sent": "2024-02-20", "days": 14}, "It is due on 5 March 2024.", "sent moved by days"),
    ],
)
def test_a_derived_figure_has_its_formula(data, text, formula):
    assert formula in derivations(data, text)


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (SALES, "Sales rose by 130."),
        (SALES, "Sales are up 20%."),
        (SALES, "Sales are up 120%."),
        ({"mass": "920 g", "width": "800 mm"}, "It has 120 g more."),
        (PARTS, "Their mass is 830."),
        (LIFE, "She died aged 79."),
        ({"sent": "2024-02-20", "days": 14}, "It is due on 9 March 2024."),
        ({"a": 0, "b": 0}, "It is up 50%."),
    ],
)
def test_a_figure_that_does_not_follow_has_none(data, text):
    assert derivations(data, text) == []


@pytest.mark.parametrize("stamp", [1709562600, 1709562600123, "1709562600.5"])
def test_a_unix_timestamp_is_a_date_and_a_time(stamp):
    assert not evidence({"created": stamp}, "It was created on 4 March 2024 at 2:30 pm.").unbacked
    shown = evidence({"created": stamp}, "It was created on 6 March 2024.")
    assert [each.fault for each in shown.unbacked] == ["date"]
    assert lines_of(shown)[0].text == "created: Monday 4 March 2024 14:30;"


@pytest.mark.parametrize("data", [{"debt": 1700000000}, {"size_bytes": 1709562600}, {"phone": 5550142778}])
def test_an_amount_is_no_timestamp(data):
    assert [fact.moment for fact in evidence(data, "").facts] == [""]


def test_a_timestamp_may_still_be_quoted():
    assert not evidence({"views": 1709562611}, "It has 1,709,562,611 views.").unbacked


def test_prose_backs_its_figures_and_names():
    data = {"review": "Our host Ilse baked fresh waffles for the whole table, and we paid only $14 for them."}
    shown = evidence(data, "The host Ilse took $14, and Greta took $19.")
    assert [shown.words.items[first].text for first, *_ in (*shown.wrong_names, *shown.unbacked)] == ["Greta", "19"]


def test_the_verifier_is_told_what_code_has_found():
    shown = evidence(
        SALES | {"mass": "7.35 kg", "change": "-4.5"}, "Sales hit 920, from 800. It is 7.35 lb. A fall of 4.5."
    )
    assert list(hints_of(shown).values()) == ["[sales]", "[last sales; smaller]", "[wrong unit]", "[change; negative]"]
    assert list(hints_of(evidence(SALES, "It has 3333.")).values()) == ["[not found]"]
    assert lines_of(shown)[1].text == "last sales: 800 (below sales);"


def test_a_wrong_unit_is_told_though_chance_yields_its_number():
    assert "wrong unit" in hints_of(evidence(SALES | {"mass": "2 kg"}, "It is 2 lb."))[3]


def test_the_minutes_of_a_wrong_time_are_no_derived_figure():
    assert derivations({"opens": "9:00", "seats": 80, "stools": 50}, "It opens at 10:30.") == []


def test_the_extremes_of_a_list_are_named():
    texts = [line.text for line in lines_of(evidence(PARTS, ""))]
    assert {"mass: 130 (lowest);", "mass: 410 (highest);", "mass: 270;"} <= set(texts)
