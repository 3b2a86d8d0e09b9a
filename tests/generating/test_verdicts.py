"""A verdict means the same in `dsg generate`, `dsg audit`, `dsg evaluate` and `dsg report`."""

import json
import logging
from pathlib import Path

import pytest

import dsg
from dsg.analysis.report import write_report
from dsg.cli import main
from dsg.errors import DSGError
from dsg.generating.choosing import Candidate

ROWS = "name,colour,price\nOrra,red,$49\nZanth,blue,$20\nTolby,green,$35\nLeith,grey,$12\n"
TEXTS = ["Orra is red and costs $49.", "Zanth is blue and costs $27.", "Tolby is green.", "Leith was grey, at $12."]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, stand_in):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(ROWS)
    Path("texts.txt").write_text("\n".join(TEXTS) + "\n")
    stand_in.marks("was grey", contradicted=0.9, meant="colour")


@pytest.fixture
def scripted(untrained):
    def make(**settings):
        model = untrained(**settings)
        texts = {text.split()[0]: text for text in TEXTS}
        model.candidates = lambda parts, *_, **__: ([Candidate(texts[part.triples[0].head], False)] for part in parts)
        return model

    return make


def offline(*_):
    raise DSGError("It cannot be loaded.")


def generated_as_audited(model, judging, **options):
    dsg.generate(model, "rows.csv", "out.jsonl", **judging | options)
    records = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    for record, pair in zip(records, dsg.audit("rows.csv", "out.jsonl", **judging), strict=True):
        expected = {key: value for key, value in pair.to_record().items() if key not in ("backing", "words")}
        assert {key: value for key, value in record.items() if key != "fallback"} == expected
    return records


@pytest.mark.parametrize(
    "options", [{}, {"fallback": "template"}, {"verify": True}, {"verify": True, "fallback": "none"}]
)
@pytest.mark.parametrize("judging", [{}, {"strict": True}, {"required": "price"}, {"glossary": {"banned": ["costs"]}}])
def test_a_generated_text_gets_the_audits_record(scripted, judging, options):
    generated_as_audited(scripted(), judging, **options)


def test_the_verifier_gives_the_verdicts_unless_it_is_left_out(scripted, stand_in, caplog):
    caplog.set_level(logging.INFO)
    records = generated_as_audited(scripted(), {"verify": False})
    assert not stand_in.asked and records[3]["verdict"] == "pass" and "with no verifier" in caplog.text
    records = generated_as_audited(scripted(), {})
    assert [record["verdict"] for record in records] == ["pass", "fail", "review", "fail"]
    assert records[1]["corrected"] == "Zanth is blue and costs $20."
    assert "Verdicts: pass 1, review 1, fail 2. Judged by a stand-in verifier." in caplog.text
    generated_as_audited("template", {})


@pytest.mark.parametrize("habit", [False, True])
def test_nothing_passes_where_the_verifier_cannot_be_had(scripted, monkeypatch, habit):
    monkeypatch.setattr("dsg.auditing.opening.shipped_verifier", offline)
    assert "pass" not in {record["verdict"] for record in generated_as_audited(scripted(verify=habit), {})}


def test_plain_lines_load_no_verifier(scripted, monkeypatch):
    monkeypatch.setattr("dsg.auditing.auditor.default_verifier", None)
    monkeypatch.setattr("dsg.auditing.auditor.open_verifier", None)
    assert dsg.generate(scripted(), "rows.csv", "out.txt") == 4 and scripted().generate("rows.csv") == TEXTS
    assert dsg.generate("template", "rows.csv", "out.txt", verifier="mine") == 4


def test_the_scores_name_their_judge_and_verify_only_if_asked(stand_in, capsys):
    command = ["evaluate", "texts.txt", "--data", "rows.csv", "--metrics", "faithfulness"]
    assert main(command) == 0 and "support:lexical" in capsys.readouterr().out and not stand_in.asked
    assert main([*command, "--verify", "--strict"]) == 0
    assert "verifier:a stand-in verifier-strict" in capsys.readouterr().out and stand_in.asked == TEXTS
    assert main([*command, "--no-verify", "--verifier", "mine"]) == 2 and "Leave one out" in capsys.readouterr().err


def test_the_report_names_its_judge_and_gives_the_audits_verdicts():
    for judging, name in [
        ({"required": "price"}, "a stand-in verifier"),
        ({"verify": False}, "values and words alone"),
    ]:
        scores = write_report("page.html", "rows.csv", {"mine": TEXTS}, **judging).comparison.systems["mine"]
        verdicts = [pair.verdict for pair in dsg.audit("rows.csv", TEXTS, **judging)]
        assert [pair.verdict for pair in scores.runs[0].audits] == verdicts
        assert f"Judged by {name}" in Path("page.html").read_text(encoding="utf-8")
