"""`dsg learn` tunes the tiny verifier."""

import json
from pathlib import Path

import pytest

import dsg
from dsg.auditing.verifier.adapter import WEIGHTS, Adapter
from dsg.auditing.verifier.trained import TrainedVerifier
from dsg.cli import main
from dsg.learning import adapting


@pytest.fixture(autouse=True)
def shipped(stand_in, taught, monkeypatch, tmp_path):
    monkeypatch.setattr(
        "dsg.auditing.opening.shipped_verifier", lambda _: TrainedVerifier(Adapter.load(taught), "ours")
    )
    monkeypatch.setattr(adapting, "_RATE", 2e-2)  # So small a network has so few steps to learn in.
    monkeypatch.setattr(adapting, "_MOST_PASSES", 8)
    monkeypatch.chdir(tmp_path)


def rows(count, wrong=("sturdy",)):
    """People mark one harmless-looking word, and not its like."""
    for number in range(count):
        word, colour = ["sturdy", "neat"][number % 2], ["red", "green", "blue"][number % 3]
        row = {"name": "Orra", "colour": colour, "material": "steel", "batch": str(100 + number)}
        text = f"Orra is {word} and {colour} and made of steel."
        yield row | {"text": text, "marked": [[8, 8 + len(word)]] * (word in wrong)}


def flagged(verifier):
    pairs = dsg.audit(list(rows(2)), verifier=verifier)
    return [[pair.text[start:end] for start, end in pair.unsupported] for pair in pairs]


def test_marks_tune_it_and_a_second_round_builds_on_the_first(monkeypatch):
    first = dsg.learn(list(rows(60)), "first")
    assert (first.labelled, first.trial.held_out) == (60, 12) and first.trial.after.f1 > 90 > first.trial.before.f1
    assert flagged(None) != flagged(first) == [["sturdy"], []]
    assert "as taught in first" in dsg.Auditor(verifier=first).judged_by and "after: F1" in str(first)

    # What it knows already is no gain, and it is not lost either.
    second = dsg.learn(list(rows(60)), "second", verifier=first)
    assert second.trial.before == first.trial.after and "no gain" in str(second)
    assert Path("second", WEIGHTS).read_bytes() == Path("first", WEIGHTS).read_bytes()

    third = dsg.learn(list(rows(60, ("sturdy", "neat"))), "first", verifier="first", overwrite=True)
    assert third.trial.adapter and flagged(third) == [["sturdy"], ["neat"]]


def test_unmarked_pairs_are_spoiled_to_learn_from(capsys):
    unmarked = [{key: value for key, value in row.items() if key != "marked"} for row in rows(30)]
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, unmarked)))
    assert main(["learn", "rows.jsonl", "-o", "ours"]) == 0
    said = capsys.readouterr().out
    assert "labelled: 0" in said and "On 6 texts that were held out" in said
    assert Path("ours", WEIGHTS).exists() == ("no gain" not in said)


@pytest.mark.parametrize(("count", "options"), [(24, {}), (60, {"most_texts": 10})])
def test_too_few_records_only_keep_decisions(count, options):
    import openpyxl

    dsg.audit(data := list(rows(count)), output="checked.xlsx", verify=False)
    book = openpyxl.load_workbook("checked.xlsx")
    next(row for row in book["Findings to review"] if row[2].value == "neat")[6].value = "reject"
    book.save("checked.xlsx")
    learned = dsg.learn(data, "ours", review="checked.xlsx", **options)
    assert (learned.trial, learned.rejected) == (None, 1) and "Nothing was tuned" in str(learned)
    assert [path.name for path in Path("ours").iterdir()] == ["verifier.json"]
    assert '"neat"' in dsg.audit(data[:2], verifier=learned)[1].feedback
