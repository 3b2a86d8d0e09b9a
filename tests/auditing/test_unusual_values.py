"""Values and texts that are easily taken for something else."""

import pytest

import dsg
from dsg.auditing.evidence import Evidence
from dsg.auditing.facts import facts_of
from dsg.auditing.verifier.prompts import lines_of


def check(data, text, **options):
    return dsg.Auditor(**options).check({"data": data}, text)


@pytest.mark.parametrize(
    ("field", "moment"),
    [("createdAt", "2015-04-10 01:01"), ("dt", "2015-04-10 01:01"), ("population", ""), ("phone", "")],
)
def test_only_a_field_that_is_named_like_a_time_holds_a_timestamp(field, moment):
    [fact] = facts_of(dsg.read_examples([{"data": {"name": "Orra", field: 1428627663}}])[0])
    assert fact.moment == moment


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ({"start": "2024-03-05T14:30:45Z"}, "Orra started at 14:30:45 on 5 March 2024."),
        ({"start": "2024-03-05T14:30:00Z"}, "Orra started at 2.30 pm on 5 March 2024."),
        ({"province": "Nan"}, "Orra is in Nan."),
        ({"revenue": 1534200123, "prior revenue": 1400000001}, "Orra's revenue rose 9.6%."),
        ({"Zimmer": 3}, "Die Wohnung hat 3 Zimmer."),
        ({"Preis": "49 €"}, "Der Wasserkocher Orra aus Edelstahl kostet 49 €."),
        ({"Preis": "49 €"}, "Orra: roter Wasserkocher aus Edelstahl, 49 €."),
        ({"цена": "4900 руб."}, "У Орра цена 4900 руб."),
    ],
)
def test_a_faithful_text_has_no_error(data, text):
    assert check({"name": "Орра" if "Орра" in text else "Orra", **data}, text, verify=False).errors == []


def test_a_short_german_text_does_not_go_to_the_english_verifier():
    assert not check({"name": "Orra", "Zimmer": 3}, "Die Wohnung hat 3 Zimmer.").is_verified
    assert check({"name": "Orra", "rooms": 3}, "Orra has 3 rooms.").is_verified


def test_names_in_a_language_that_the_verifier_cannot_read_do_not_pass():
    pair = check({"name": "奥拉", "导演": "张三", "编剧": "李四"}, "奥拉的导演是李四，编剧是张三。")
    assert pair.verdict == "review"


@pytest.mark.parametrize("text", ["Orra.", "It’s here."])
def test_a_text_that_states_no_fact_fails_without_the_verifier(text):
    assert check({"name": "Orra", "price": "$49"}, text, verify=False).verdict == "fail"


def test_a_price_for_no_period_is_not_multiplied_by_twelve():
    assert check({"name": "Orra", "price": "$49"}, "Orra costs $588.", verify=False).verdict == "fail"
    assert check({"name": "Orra", "monthly price": "$49"}, "Orra costs $588.", verify=False).verdict == "review"


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ({"floor": 3}, "Orra is on the 5th floor."),
        ({"价格": "49元"}, "奥拉水壶降价10元，红色。"),
        ({"revenue": "$845 million"}, "Orra revenue is up $45 million."),
        ({"price": "$49"}, "Get $10 off the price of Orra."),
        ({"price": "$49"}, "The price of Orra is $10 lower than before."),
    ],
)
def test_a_figure_that_may_be_of_something_else_is_not_corrected(data, text):
    pair = check({"name": "Orra", **data}, text)
    assert pair.errors and pair.corrected is None


def test_the_verifier_is_shown_the_same_whichever_column_was_taken_for_the_subject():
    row = {"Seller": "Ann Rey", "Buyer": "Bo Tam", "Price": "$49", "text": "Ann Rey sold it to Bo Tam."}
    shown = []
    for subject in ("Seller", "Buyer"):
        [example] = dsg.read_examples([row], dsg.Columns(subject=subject))
        shown.append([line.text for line in lines_of(Evidence(facts_of(example), row["text"]))])
    assert shown == [["buyer: Bo Tam;", "seller: Ann Rey;", "price: $49;"]] * 2


@pytest.mark.parametrize("text", ["Hi Owen, it costs $49.", "Dear Mr Pargeter, it costs $49."])
def test_a_greeting_or_a_title_is_no_part_of_a_name(text):
    pair = check({"name": "Orra", "customer": "Owen Pargeter", "price": "$49"}, text, verify=False)
    assert [finding for finding in pair.errors if finding.triple is not None] == []
