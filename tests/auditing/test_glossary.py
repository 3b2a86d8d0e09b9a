import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsg
from dsg.cli import main
from dsg.errors import DSGError
from dsg.text.phrases import Phrases

ROW = {"name": "Orra Kettle", "colour": "NVY", "price": "$49", "free_shipping": "no", "WiFi": "no"}
NESTED = {"name": "Orra", "offer": {"price": "$49", "stock": 12}}
ALIASES = {"aliases": {"NVY": ["midnight blue"], "BLK": "jet black", "WiFi": ["wireless internet"]}}


def audited(text, glossary, row=ROW, **options):
    return dsg.audit([row | {"text": text}], glossary=glossary, **options)[0]


def found(pair):
    return [(pair.text[finding.start : finding.end], finding.kind) for finding in pair.findings]


def test_an_alias_states_its_value_and_offsets_are_the_originals():
    text = "The Orra Kettle is Midnight-Blue and costs $59."
    assert 0 in audited(text, None).omitted
    pair = audited(text, ALIASES)
    assert (pair.text, found(pair), 0 in pair.omitted) == (text, [("$59", "number")], False)
    assert "Midnight-Blue" in [text[start:end] for start, end, triple in pair.backing if triple == 0]
    assert pair.corrected == text.replace("59", "49")


def test_an_alias_of_another_value_or_of_a_denied_field_is_an_error(stand_in):
    stand_in.marks("has wi fi", contradicted=0.9, meant="WiFi")  # The verifier is shown the data's words.
    assert "jet black" in audited("The Orra Kettle is jet black.", ALIASES).feedback
    [error] = (pair := audited("The Orra Kettle has wireless internet.", ALIASES)).errors
    assert error.kind == "polarity" and "wireless internet" in pair.text[error.start : error.end]
    assert not audited("The Orra Kettle has no wireless internet.", ALIASES).findings


def test_the_record_may_hold_the_alias():
    assert not audited("The Orra Kettle is NVY.", ALIASES, ROW | {"colour": "midnight blue"}).findings


@given(st.lists(st.sampled_from(["midnight blue", "jet black", "NVY", "$59", "Zanth", "is", ".", "é"]), max_size=9))
def test_spans_stay_inside_the_text_and_in_order(parts):
    pair = audited(" ".join(["Orra", *parts]), ALIASES | {"allowed": ["black Zanth"], "banned": ["is é"]})
    ends = [at for span in pair.unsupported for at in span]
    assert ends == sorted(ends) and all(0 <= at <= len(pair.text) for at in ends)
    assert all(words and words == words.strip() for words, _ in found(pair))
    assert pair.unsupported_words <= pair.words


def test_an_allowed_phrase_needs_no_backing_but_hides_nothing_else(stand_in):
    stand_in.marks("free shipping", contradicted=0.9, meant="free_shipping")
    glossary = {"allowed": ["Zanth Care", "30-day returns", "free shipping"]}
    text = "The Orra Kettle costs $49, with Zanth Care and 30 day returns."
    assert audited(text, None).errors and audited(text, glossary).unsupported == []
    assert "$59" in audited(text.replace("49", "59"), glossary).feedback
    assert [error.kind for error in audited("The Orra Kettle has free shipping.", glossary).errors] == ["polarity"]


def test_a_finding_that_stands_keeps_its_whole_claim(stand_in):
    stand_in.marks("has a large garden", contradicted=0.9, meant="garden")
    row, text = {"data": {"name": "Orra", "garden": False}}, "Orra also has a large garden."
    assert audited(text, {"allowed": "garden"}, row).unsupported == audited(text, None, row).unsupported != []


def test_a_banned_phrase_fails_unless_it_is_part_of_a_value():
    pair = audited("The Orra Kettle is Guaranteed.", {"banned": ["guarantee", "orra"]})
    assert (found(pair), pair.feedback) == ([("Guaranteed", "banned")], '"Guaranteed" must not be used.')


@pytest.mark.parametrize(
    ("phrase", "text", "matches"),
    [
        ("100%", "It is 100 cm, 100 % wool.", ["100 %"]),
        ("US", "Call us in the US.", ["US"]),
        ("best ever", "The best. Ever the best-ever", ["best-ever"]),
        ("cafe", "Cafés, a cafeteria", ["Cafés"]),
        ("最好", "这是最好的", ["最好"]),
    ],
)
def test_phrases(phrase, text, matches):
    assert [text[start:end] for start, end, _ in Phrases([phrase]).find(text)] == matches


@pytest.mark.parametrize(
    ("glossary", "paths"),
    [
        ({"required": ["offer.price"]}, ["offer.price"]),
        ({"required": ["offer"], "optional": ["*.stock"]}, ["offer.price"]),
        ({"required": ["data.offer.*"], "optional": ["offer.price"]}, ["offer.stock"]),
        ({"required": ["parts[*].mass"]}, ["parts[0].mass"]),
    ],
)
def test_fields_of_nested_data_are_paths(glossary, paths):
    data = NESTED | {"parts": [{"name": "lid", "mass": "80 g"}, {"name": "base", "width": "9 cm"}]}
    pair = audited("It is Orra.", glossary, {"data": data})
    assert ([pair.example.paths[triple] for triple in pair.required], pair.verdict) == (paths, "fail")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("banned = [“cheap”]", r"line 1.*straight quotes"),
        ('baned = ["cheap"]', "Did you mean 'banned'"),
        ("banned = [1]", "each in quotes"),
        ('[aliases]\nNVY = "navy"\nbanned = ["cheap"]', "Move it above"),
        ('[aliases]\nSt.Ives = "Saint Ives"', "dot in quotes"),
        ('allowed = ["Cheap"]\nbanned = "cheap"', "both allowed and banned"),
        ('required = ["prize"]', "glossary.*Did you mean 'price'"),
        ("format_version = 2", "Upgrade"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, message):
    (tmp_path / "g.toml").write_text(content)
    with pytest.raises(DSGError, match=message):
        audited("Orra.", tmp_path / "g.toml")


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("The Orra Kettle costs $49.", {"doubt": 0, "omitted": 1}),
        ("The Orra Kettle costs $59.", {"error": 1, "doubt": 1, "date,number": 1, "banned": 0, "eror": 2}),
        ("The Orra Kettle costs $49. People adore gentle whistling sounds.", {"error": 0, "doubt": 1}),
        ("The cheap Orra Kettle costs $49.", {"banned": 1}),
        ("The Orra Kettle is NVY.", {"error": 1, "number": 0}),
    ],
)
def test_the_gate_with_a_glossary_as_notepad_saves_it(tmp_path, monkeypatch, text, codes):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.toml").write_bytes(b'\xef\xbb\xbf# Ours\r\nbanned = ["cheap"]\r\nrequired = "Price"\r\n')
    (tmp_path / "d.jsonl").write_text(json.dumps(ROW | {"text": text}))
    assert {on: main(["audit", "d.jsonl", "--glossary", "g.toml", "--fail-on", on]) for on in codes} == codes
