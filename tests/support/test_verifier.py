"""The seam with functions that answer as they are told, and the default model on a few plain cases."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import dsg
from dsg.auditing.verifier import Chances, Question, open_verifier
from dsg.auditing.verifier.claims import claim
from dsg.cli import main
from dsg.data import Example, Triple
from dsg.errors import DSGError

FILM = ("Orra", "director", "Ann Tolby"), ("Orra", "runtime", "92 minutes")


def pair(text, *triples):
    return Example("1", tuple(Triple(*triple) for triple in triples or FILM), (text,))


def audited(verifier, text, *triples, **options):
    return dsg.audit([pair(text, *triples)], verifier=verifier, **options)[0]


def always(answer):
    return lambda questions: [answer] * len(questions)


@pytest.fixture(scope="module")
def default():
    return open_verifier(device="cpu")


@pytest.mark.parametrize(
    ("triple", "answer", "expected"),
    [
        (("Orra", "birthPlace", "Leith"), None, "The birth place of Orra is Leith."),
        (("Orra", "instance of", "island"), None, "Orra is an island."),
        (("Orra", "owned_by", "Zanth"), None, "Orra is owned by Zanth."),
        (("", "price", "$4"), None, "The price is $4."),
        (("Orra", "waterproof", "no"), False, "Orra is not waterproof."),
        (("Orra", "hasGarden", "yes"), True, "Orra has garden."),
    ],
)
def test_a_triple_is_one_plain_claim(triple, answer, expected):
    assert claim(*triple, answer) == expected


def test_each_distinct_question_is_asked_once_even_from_several_threads():
    batches = []
    verifier = open_verifier(lambda questions: batches.append(questions) or [len(q.text) % 2 for q in questions])
    questions = [Question("x" * (number % 60), "claim") for number in range(200)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(verifier, [questions] * 4))
    assert all([chances.stated for chances in found] == [number % 2 for number in range(200)] for found in results)
    assert sum(map(len, batches)) == 60 and 1 < len(batches) < 10


@pytest.mark.parametrize("answer", [(1, 0, 0), 1.0, True, "Stated.", {"stated": 1, "denied": 0, "absent": 0}])
def test_a_function_may_answer_in_several_ways(answer):
    assert open_verifier(always(answer))([Question("a", "b")]) == [Chances(1, 0, 0)]


@pytest.mark.parametrize("answerer", [always("maybe"), always(7), always((1, 0)), lambda questions: []])
def test_an_answer_that_makes_no_sense_is_refused(answerer):
    with pytest.raises(DSGError, match="The verifier"):
        open_verifier(answerer)([Question("a", "b")])


@pytest.mark.parametrize(
    "text", ["Ann Tolby directed the 97 minutes of Orra.", "Ben Zanth directed the 92 minutes of Orra."]
)
def test_a_wrong_value_is_never_cleared(text):
    found, plain = audited(always("stated"), text), dsg.audit([pair(text)])[0]
    assert found.errors == plain.errors != [] and found.omitted == plain.omitted != [] and found.verdict == "fail"


def test_a_text_about_another_head_does_not_state_the_subjects_triples():
    triples = ("Orra", "author", "Ann Tolby"), ("Orra", "has part", "Dusk"), ("Dusk", "author", "Ann Tolby")
    assert audited(always("stated"), "Dusk is by Ann Tolby.", *triples).omitted == [0, 1]


def test_the_verifier_decides_what_is_stated_and_what_is_paraphrase():
    text = "Orra, 92 minutes long, came about beneath the watchful guiding eye of Ann Tolby."
    assert dsg.audit([pair(text)])[0].verdict == "review"
    assert audited(always("stated"), text).verdict == "pass"
    assert audited(always(0.1), text).omitted == [0, 1]
    assert audited(always(None), text).to_record() == dsg.audit([pair(text)])[0].to_record()


@pytest.mark.parametrize(
    ("text", "triple", "wrong"),
    [
        ("Ann Tolby was born in Leith.", ("Ann Tolby", "birthPlace", "Leith"), None),
        ("Ann Tolby retired to Leith.", ("Ann Tolby", "birthPlace", "Leith"), "retired to"),
        ("Ben Zanth is the father of Ann Tolby.", ("Ann Tolby", "father", "Ben Zanth"), None),
        ("Ann Tolby is the father of Ben Zanth.", ("Ann Tolby", "father", "Ben Zanth"), "is the father of"),
        ("Zanth Group owns Orra.", ("Orra", "owned by", "Zanth Group"), None),
        ("Orra owns Zanth Group.", ("Orra", "owned by", "Zanth Group"), "owns"),
        ("Ben Zanth is married to Ann Tolby.", ("Ann Tolby", "spouse", "Ben Zanth"), None),
    ],
)
def test_the_default_finds_wrong_and_reversed_relations(default, text, triple, wrong):
    found = audited(default, text, triple)
    assert (found.verdict, found.omitted) == (("fail", [0]) if wrong else ("pass", []))
    assert not wrong or any(wrong in text[error.start : error.end] and error.triple == 0 for error in found.errors)


def test_the_default_stands_aside_for_other_languages_and_a_named_one_does_not(default, caplog):
    text, triple = "Ann Tolby wurde in Leith geboren und ist dort aufgewachsen.", ("Ann Tolby", "Geburtsort", "Leith")
    assert audited(default, text, triple).to_record() == dsg.audit([pair(text, triple)])[0].to_record()
    assert "reads only English" in caplog.text
    assert audited(always("absent"), text, triple).omitted == [0]


@pytest.mark.parametrize(
    ("text", "demands", "verdict", "feedback"),
    [
        ("Orra, directed by Ann Tolby, runs 92 minutes.", {}, "pass", ""),
        ("Orra was directed by Ann Tolby.", {}, "review", ""),
        ("Orra was directed by Ann Tolby.", {"optional": "RUN*"}, "pass", ""),
        (
            "Orra was directed by Ann Tolby.",
            {"optional": "*", "required": ["Runtime"]},
            "fail",
            "The text must say that runtime is 92 minutes for Orra.",
        ),
        ("Orra, directed by the famous Ann Tolby, runs 92 minutes.", {}, "review", ""),
        ("", {"optional": "*"}, "fail", "The text is empty."),
        ("Orra has a runtime of 97 minutes.", {}, "fail", '"97 minutes" is wrong: runtime is 92 minutes for Orra.'),
    ],
)
def test_verdicts(text, demands, verdict, feedback):
    (found,) = dsg.audit([pair("unused")], [text], **demands)
    assert (found.verdict, found.feedback) == (verdict, feedback)


def test_the_flags_and_the_keys(tmp_path, capsys):
    data, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    data.write_text(json.dumps({"triples": FILM, "text": "Orra runs 97 minutes."}))
    assert main(["audit", str(data), "--required", "director", "-o", str(out)]) == 0
    record = json.loads(out.read_text())
    assert [each["severity"] for each in record["findings"]] == ["error"] and "director" in record["feedback"]
    assert main(["audit", str(data), "-o", str(tmp_path / "out.csv")]) == 0
    with open(tmp_path / "out.csv", encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["verdict"] == "fail"
    assert main(["audit", str(data), "--required", "directr"]) == 2
    assert "no row has a field 'directr'" in capsys.readouterr().err
    assert main(["audit", str(data), "--verifier", str(tmp_path)]) == 2


def test_a_thing_is_not_its_maker():
    maker = ("Orra", "production company", "Halvane Pictures")
    [error] = audited(always("stated"), "Orra is a Halvane Pictures.", maker).errors
    assert error == (5, 9, "relation", 0)
    assert not audited(always("stated"), "Orra is a Halvane Pictures film.", maker).errors


def test_an_unexplained_word_can_deny_a_yes_no_field():
    text = "Orra skips NFC."
    assert not audited(always("denied"), text, ("Orra", "NFC", "No")).errors
    assert audited(always("denied"), text, ("Orra", "NFC", "Yes")).errors == [(11, 14, "polarity", 0)]
    assert not audited(always("denied"), "Orra has NFC.", ("Orra", "NFC", "Yes")).errors


def test_the_default_knows_a_demonym_and_the_dates_of_a_life(default):
    text = "Ann Tolby (May 2, 1901 – June 9, 1980) was an American novelist and poet."
    facts = [("country of citizenship", "United States of America"), ("date of death", "9 June 1980")]
    wrong = [("place of death", "United States of America"), ("date of death", "2 May 1901")]
    for triples, omitted in ((facts, []), (wrong, [0, 1])):
        assert audited(default, text, *(("Ann Tolby", *each) for each in triples)).omitted == omitted
