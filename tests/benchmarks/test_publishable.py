import csv
import json
from pathlib import Path

import pytest

FLAGS = "--inputs", "inputs.jsonl", "--outputs", "plain=plain.txt", "checked=checked.jsonl", "--sheet", "sheet.tsv"
CHECKED = [("Orra 0 is Welsh.", "pass"), ('"Orra 1" is\twrong.', "pass"), ("Orra 2 is wrong.", "fail")]


def read(name):
    with open(name, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, dialect="excel-tab"))


@pytest.fixture
def answers(script):
    """The lines of a filled sheet, on which only the texts that say "Welsh" are publishable."""
    inputs = [{"id": f"i{n}", "triples": [[f"Orra {n}", "country", "Wales"]], "text": "Reference."} for n in range(3)]
    Path("inputs.jsonl").write_text("\n".join(map(json.dumps, inputs)))
    Path("plain.txt").write_text("".join(f"Orra {n} is Welsh.\n" for n in range(3)))
    Path("checked.jsonl").write_text("\n".join(json.dumps({"text": text, "verdict": word}) for text, word in CHECKED))
    script("publishable.py", "sheet", *FLAGS)
    cells = {True: "yes\t", False: "No\tinvents"}
    return [
        "item\tpublishable\treason",
        *(f"{row['item']}\t{cells['Welsh' in row['text']]}" for row in read("sheet.tsv")),
    ]


def test_the_sheet_is_blind_and_holds_a_shared_text_once(answers):
    assert [row["reason"] for row in read("sheet.tsv")] == [""] * 5
    assert not any(word in Path("sheet.tsv").read_text() for word in ("plain", "checked", "pass", "fail"))


def test_ratings_are_recorded_without_the_corpus_and_give_the_figures(script, answers, capsys):
    Path("sheet.tsv").write_text("\n".join(answers))
    script("publishable.py", "record", *FLAGS, "-o", "ratings/run.tsv")
    assert [*read("ratings/run.tsv")[3].values()] == ["i1", "checked", CHECKED[1][0], "pass", "no", "invents"]
    assert not any(word in Path("ratings/run.tsv").read_text() for word in ("Wales", "Reference"))
    capsys.readouterr()
    script("publishable.py", "figures", "ratings/run.tsv")
    assert [[cell.strip() for cell in line.split("|")[1:-1]] for line in capsys.readouterr().out.splitlines()[-2:]] == [
        ["plain", "3 of 3: 100% (44 to 100)", "", ""],
        ["checked", "1 of 3: 33% (6 to 79)", "1 of 2: 50% (9 to 91)", "0 of 1: 0% (0 to 79)"],
    ]


@pytest.mark.parametrize(("last", "message"), [("{}\t\t", "does not rate"), ("{}\tno\t\nr1-0\tno\t", "none of these")])
def test_a_sheet_that_does_not_fit_the_outputs_is_refused(script, answers, capsys, last, message):
    Path("sheet.tsv").write_text("\n".join([*answers[:-1], last.format(answers[-1].split()[0])]))
    with pytest.raises(SystemExit):
        script("publishable.py", "record", *FLAGS, "-o", "run.tsv")
    assert message in capsys.readouterr().err
    assert not Path("run.tsv").exists()
