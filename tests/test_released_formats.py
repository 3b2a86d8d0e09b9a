"""Files that released versions of DSG wrote still open, and mean what they did. Never write these fixtures again."""

import json
import shutil
from pathlib import Path

import pytest

import dsg

FIXTURES = Path(__file__).parent / "fixtures"
REVIEW = FIXTURES / "v1/review"
# On the sheet, each accepted finding is followed by a rejected one: wrong prices, names, omissions and phrases.
DECIDED = [
    (True, "number", "$35"),
    (False, "number", "$99"),
    (True, "name", "Zanth Care"),
    (False, "name", "Tolby"),
    (True, "omitted", ""),
    (False, "omitted", ""),
    (True, "phrase", "People adore gentle whistling sounds"),
    (False, "phrase", "Professional chefs praise its sturdy handle"),
]


@pytest.mark.parametrize(
    ("model", "data", "texts"),
    [
        ("v1/model", "v1/corpus/train.jsonl", "v1/texts.txt"),
        ("v2/table-model", "v2/table.csv", "v2/table.txt"),
        ("v2/graph-model", "v2/graph.jsonl", "v2/graph.txt"),
    ],
)
def test_a_stored_model_gives_the_texts_that_it_always_gave(tmp_path, model, data, texts):
    expected = (FIXTURES / texts).read_text().splitlines()
    assert dsg.load(FIXTURES / model).generate(FIXTURES / data) == expected
    dsg.generate(FIXTURES / model, FIXTURES / data, tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text().splitlines() == expected


def audited(**options):
    return {pair.id: pair for pair in dsg.audit(REVIEW / "listings.csv", **options)}


def errors(pair):
    return [pair.text[each.start : each.end] for each in pair.errors]


def assert_the_decisions_hold(folder):
    pairs = audited(verifier=folder, glossary=REVIEW / "glossary.toml")
    assert [errors(pairs[name]) for name in ("001", "002", "003", "004")] == [[], ["$99"], [], ["Tolby"]]
    assert [pairs[name].verdict for name in ("003", "005", "006", "007")] == ["pass", "pass", "fail", "pass"]
    assert errors(pairs["008"]) == [DECIDED[-1][2]]


def test_a_learned_folder_keeps_its_decisions():
    assert_the_decisions_hold(REVIEW / "learned")


def test_a_learned_folder_s_decisions_and_wordings_reach_new_texts():
    auditor = dsg.Auditor(verifier=REVIEW / "learned")
    record = {"name": "Orra Pot", "price": "$41", "colour": "NVY"}
    assert not auditor.check(record, "The Orra Pot costs $35 and is navy. It comes with Zanth Care.").findings
    assert errors(auditor.check(record | {"price": "$50"}, "The Orra Pot costs $35 and is navy.")) == ["$35"]


def test_a_learned_folder_s_wordings_state_their_values():
    record, text = {"name": "Orra Pot", "colour": "NVY"}, "The Orra Pot is navy."
    assert dsg.Auditor().check(record, text).omitted == [0]
    assert dsg.Auditor(verifier=REVIEW / "learned").check(record, text).verdict == "pass"


@pytest.mark.parametrize("earlier", [False, True])
def test_a_review_sheet_or_a_learned_folder_can_be_learned_from(tmp_path, earlier):
    if earlier:
        source = {"data": REVIEW / "listings.csv", "verifier": shutil.copytree(REVIEW / "learned", tmp_path / "old")}
    else:
        source = {"data": REVIEW / "checked.xlsx"}
    learned = dsg.learn(output=tmp_path / "new", glossary=REVIEW / "glossary.toml", **source)
    assert (learned.accepted, learned.rejected) == (4, 4)
    stored = json.loads((tmp_path / "new/verifier.json").read_text())
    assert stored["model"] == "" and stored["wordings"]["values"]["colour"]["NVY"] == ["navy"]
    assert [(each["accepted"], each["kind"], each["wording"]) for each in stored["decisions"]] == DECIDED
    assert_the_decisions_hold(tmp_path / "new")


def test_a_glossary_keeps_its_meaning():
    pairs = audited(glossary=REVIEW / "glossary.toml")
    assert errors(pairs["009"]) == ["cheap"] and not pairs["010"].findings  # "white" is an alias of C-17.
    assert pairs["005"].verdict == "fail" and not errors(pairs["005"])  # It leaves out the price.
    auditor = dsg.Auditor(glossary=REVIEW / "glossary.toml")
    checked = auditor.check({"name": "Orra", "price": "$5", "colour": "red"}, "Orra costs $5, with 30-day returns.")
    assert not checked.findings and not checked.missing
