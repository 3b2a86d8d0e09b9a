"""A model whose search is a table of texts, so that each step of choosing can be seen."""

import csv
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsg
from dsg.cli import main
from dsg.data import Example, Triple
from dsg.data.parts import connected_parts
from dsg.errors import DSGError
from dsg.generating import model_folder
from dsg.generating.choosing import Candidate
from dsg.generating.joining import joined
from dsg.generating.phrasing import Phrasing
from dsg.realise.wording import Wording
from dsg.search.fluency import Fluency

KIND, AUTHOR, YEAR = ("Dusk", "type", "novel"), ("Dusk", "author", "Ann Tolby"), ("Dusk", "publication date", "1990")
GOOD = "Dusk is a novel by Ann Tolby."


def example(*triples):
    return Example("1", tuple(Triple(*triple) for triple in triples))


@pytest.fixture
def generate(untrained, monkeypatch, tmp_path, stand_in):
    stand_in.marks("about Ann Tolby", absent=0.9, meant="author")

    def run(triples, texts, wider=(), strays=True, unspoken=(), seldom=(), phrasing=(), **options):
        model = untrained()
        model.assets = replace(
            model.assets,
            strays=strays,
            unspoken=dict.fromkeys(unspoken, False),
            seldom=dict(seldom),
            phrasing=Phrasing.learn((each, ()) for each in phrasing),
        )

        def candidates(parts, settings, batch_size, most=None):
            for part in parts:
                found = [*texts.get(tuple(map(tuple, part.triples)), ["Wrong 77."]), *wider * (settings.beam > 3)]
                yield [each if isinstance(each, Candidate) else Candidate(each, False) for each in found]

        monkeypatch.setattr(model, "candidates", candidates)
        dsg.generate(model, [example(*triples)], tmp_path / "out.jsonl", **{"verifier": stand_in} | options)
        record = json.loads((tmp_path / "out.jsonl").read_text())
        return record["text"], record["verdict"], record.get("fallback")

    return run


def test_the_first_candidate_that_passes_is_chosen(generate):
    faulty = ["Dusk is a novel by Ann Zanth.", "Dusk is a novel about Ann Tolby.", "Dusk is a novel."]
    texts = {(KIND, AUTHOR): [*faulty, GOOD, "Dusk is a novel written by Ann Tolby."]}
    assert generate([KIND, AUTHOR], texts) == (GOOD, "pass", False)
    assert generate([KIND, AUTHOR], texts, verifier=None) == (faulty[0], "fail", None)


def test_the_most_fluent_faithful_candidate_is_chosen_and_the_verifier_reads_no_more(generate, stand_in):
    rated = {"Dusk is a novel written by Ann Tolby.": -0.5, GOOD: -0.3, "Dusk is a novel about Ann Tolby.": -0.1}
    texts = {(KIND, AUTHOR): [Candidate(text, False, Fluency(mean, -1)) for text, mean in rated.items()]}
    assert generate([KIND, AUTHOR], texts)[0] == GOOD
    assert stand_in.asked == ["Dusk is a novel about Ann Tolby.", GOOD]


def test_a_slip_that_no_training_text_made_is_passed_over(generate):
    seen = example(("Dawn", "type", "play"), ("Dawn", "author", "Ben Zanth"))
    seen = [replace(seen, texts=("Dawn is a play by Ben Zanth.",))]
    slip = Candidate("Dusk is a novel by a Ann Tolby.", False, Fluency(-0.1, -1))
    texts = {(KIND, AUTHOR): [slip, Candidate(GOOD, False, Fluency(-0.15, -1))]}
    assert generate([KIND, AUTHOR], texts)[0] == slip.text
    assert generate([KIND, AUTHOR], texts, phrasing=seen)[0] == GOOD
    assert generate([KIND, AUTHOR], {(KIND, AUTHOR): [slip]}, wider=(GOOD,), phrasing=seen)[0] == GOOD
    assert generate([KIND, AUTHOR], {(KIND, AUTHOR): [slip]}, phrasing=seen) == (slip.text, "pass", False)


def test_doubted_words_of_a_training_text_stay_strange():
    seen = replace(example(KIND), texts=("Dusk is a fine novel.",))
    assert Phrasing.learn([(seen, ())]).strangeness(seen, seen.texts[0]) == 0
    assert Phrasing.learn([(seen, [(10, 14)])]).strangeness(seen, seen.texts[0]) == 5


def test_a_text_that_names_a_value_again_is_passed_over(generate):
    assert generate([KIND, AUTHOR], {(KIND, AUTHOR): ["Dusk is a novel. It is a novel by Ann Tolby.", GOOD]})[0] == GOOD
    assert generate([KIND, AUTHOR], {(KIND, AUTHOR): ["Ann Tolby's novel Dusk is a novel.", GOOD]})[0] == GOOD


@pytest.mark.parametrize(
    "garbled",
    ["Dusk is a novel by Ann Tolby).", "Dusk is a novel.by Ann Tolby.", Candidate(GOOD, False, Fluency(-1, -12))],
)
def test_a_garbled_text_never_passes(generate, garbled):
    assert generate([KIND, AUTHOR], {(KIND, AUTHOR): [garbled]}, fallback="none")[1] == "review"
    assert generate([KIND, AUTHOR], {(KIND, AUTHOR): [garbled]}) == (GOOD, "pass", True)


def test_the_datas_own_punctuation_is_no_garbling(generate):
    triples = (("dusk.com :)", "type", "novel"),)
    assert generate(triples, {triples: ["dusk.com :) is a novel."]}) == ("dusk.com :) is a novel.", "pass", False)


def test_a_forgotten_full_stop_is_added_unless_no_text_has_one(generate):
    assert generate([KIND, AUTHOR], {(KIND, AUTHOR): [GOOD[:-1], "Dusk is a novel."]})[0] == GOOD
    assert generate([KIND, AUTHOR], {(KIND, AUTHOR): [GOOD[:-1]]})[0] == GOOD[:-1]


def test_no_fact_is_bolted_on(generate):
    sold = ("Dusk", "illustrated", "no")
    texts = {(KIND, AUTHOR, sold): [GOOD], (sold,): ["Dusk is not illustrated."]}
    assert generate([KIND, AUTHOR, sold], texts, fallback="none")[:2] == (GOOD, "review")
    assert generate([KIND, AUTHOR, sold], texts, seldom={"illustrated": True}) == (GOOD, "pass", False)
    assert generate([KIND, AUTHOR, sold], texts, seldom={"illustrated": True}, required="illustrated")[2]


def test_a_failing_text_is_tried_with_a_wider_beam(generate):
    assert generate([KIND, AUTHOR], {}, wider=(GOOD,)) == (GOOD, "pass", False)


def test_the_realiser_comes_last_and_can_be_limited_to_errors(generate):
    assert generate([KIND, AUTHOR], {}) == (GOOD, "pass", True)
    assert generate([KIND, AUTHOR], {}, fallback="none")[1:] == ("fail", None)
    short = {(KIND, AUTHOR): ["Dusk is a novel."]}
    assert generate([KIND, AUTHOR], short) == (GOOD, "pass", True)
    assert generate([KIND, AUTHOR], short, fallback_on="error") == ("Dusk is a novel.", "review", False)
    assert generate([KIND, AUTHOR], short, fallback_on="error", required="author") == (GOOD, "pass", True)
    for trigger, replaced in [(None, True), ("error", False)]:
        assert generate([KIND, AUTHOR], short, verifier=None, fallback="template", fallback_on=trigger)[2] is replaced


def test_an_unconnected_triple_is_never_hung_on_the_subject(generate):
    stray = ("Dawn", "author", "Ben Zanth")
    texts = {
        (stray, KIND, AUTHOR): ["Dusk is a novel by Ann Tolby and Ben Zanth."],
        (KIND, AUTHOR): [GOOD],
        (stray,): ["Dawn is by Ben Zanth."],
    }
    assert generate([stray, KIND, AUTHOR], texts) == (f"{GOOD} Dawn is by Ben Zanth.", "pass", False)


def test_a_person_is_not_named_twice_or_given_a_gender():
    job, town = ("Ann Tolby", "occupation", "baker"), ("Ann Tolby", "birthPlace", "Leith")
    pieces = [(example(job), "Ann Tolby is a baker."), (example(town), "Ann Tolby was born in Leith.")]
    assert joined(example(job, town), pieces, Wording()) == "Ann Tolby is a baker and was born in Leith."


def test_a_model_whose_texts_left_strays_out_lists_them_as_omitted(generate):
    stray = ("Dawn", "illustrator", "Ben Zanth")
    texts = {(KIND, AUTHOR): [GOOD], (stray,): ["Dawn was illustrated by Ben Zanth."]}
    assert generate([stray, KIND, AUTHOR], texts, strays=False) == (GOOD, "review", False)
    assert generate([stray, KIND, AUTHOR], texts, strays=False, verifier=None)[:2] == (GOOD, "review")
    assert generate([stray, KIND, AUTHOR], texts, strays=False, required="*")[1] == "pass"


def test_the_fallback_leaves_out_an_unspoken_column(generate):
    triples = [KIND, AUTHOR, ("Dusk", "supplier code", "X7")]
    assert generate(triples, {}, unspoken=["supplier code"], verifier=None, fallback="template") == (GOOD, "pass", True)


def test_further_texts_are_written_with_the_required_fields(untrained, tmp_path):
    model, other = untrained(), "Dusk is a novel written by Ann Tolby."
    model.assets = replace(model.assets, unspoken={"author": False})
    model.candidates = lambda parts, *_, **__: (
        [Candidate(text, False) for text in ([GOOD, other] if part.triples[1:] else ["Dusk is a novel."])]
        for part in parts
    )
    dsg.generate(model, [example(KIND, AUTHOR)], tmp_path / "out.txt", nbest=2, required="author")
    assert (tmp_path / "out.txt").read_text() == f"{GOOD}\t{other}\n"


def test_an_amr_graph_keeps_the_models_text(untrained, tmp_path, stand_in):
    (tmp_path / "in.amr").write_text("(s / sleep-01 :polarity - :ARG0 (b / boy) :time (t / today))")
    model, asked = untrained(), []
    model.candidates = lambda parts, *_: (
        asked.append(part) or [Candidate("The boy is up 2.", False)] for part in parts
    )
    assert model.generate(tmp_path / "in.amr", verifier=stand_in) == ["The boy is up 2."]
    assert {len(part.triples) for part in asked} == {3}


@given(st.lists(st.tuples(*[st.sampled_from("abcdef")] * 3), max_size=8))
def test_parts_hold_each_triple_once_and_no_link_crosses_them(triples):
    parts = connected_parts(example(*triples))
    assert sorted(index for part in parts for index in part) == list(range(len(triples)))
    for part in parts:
        others = {triples[index][0] for index in range(len(triples)) if index not in part}
        assert others.isdisjoint(end for index in part for end in triples[index][::2])


def test_a_model_that_verifies_by_habit_works_without_the_verifier(untrained, toy, monkeypatch, caplog):
    def offline(*_):
        raise DSGError("It cannot be loaded.")

    monkeypatch.setattr("dsg.auditing.opening.shipped_verifier", offline)
    model = untrained(verify=True)
    assert dsg.audit(toy[:2], model.generate(toy[:2]), verify=False).summary.verdicts["pass"] == 2
    assert "only the values are checked" in caplog.text
    with pytest.raises(DSGError, match="cannot be loaded"):
        model.generate(toy[:1], verify=True)


def test_texts_with_no_training(untrained, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("name,type,author\nDusk,novel,Ann Tolby\n")
    (tmp_path / "own.jinja").write_text("{{ name }} is a {{ type }} of 300 pages.")
    assert main(["generate", "template", "in.csv"]) == 0 and capsys.readouterr().out == f"{GOOD}\n"
    assert main(["generate", "own.jinja", "in.csv", "-o", "out.csv"]) == 0
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["verdict"], row["omitted"]) == ("fail", "author: Ann Tolby") and "300" in row["reasons"]
    assert main(["generate", "template", "in.csv", "--beam", "3"]) == 2
    with pytest.raises(DSGError, match="--no-verify"):
        dsg.generate("template", "in.csv", verifier="mine", verify=False)
    model_folder.save(untrained(), "template", {})
    assert main(["generate", "template", "in.csv"]) == 0 and GOOD not in capsys.readouterr().out


def test_the_realiser_stands_aside_for_other_languages(tmp_path, caplog):
    rows = [{"name": "Orra", "Farbe des Gehäuses": "dunkelgrün", "Geeignet für": "draußen und unterwegs"}]
    dsg.generate("template", rows, tmp_path / "out.txt")
    assert "writes only English" in caplog.text and "dunkelgrün" in (tmp_path / "out.txt").read_text()
