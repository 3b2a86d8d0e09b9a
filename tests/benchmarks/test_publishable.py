import csv
import json
from pathlib import Path

import pytest

FLAGS = "--inputs", "inputs.jsonl", "--outputs", "plain=plain.txt", "checked=checked.jsonl", "--sheet", "sheet.tsv"
CHECKED = [("Orra 0 is Welsh.", "pass"), ('"Orra 1" is\twrong.', "pass"), ("Orra 2 is clumsy.", "fail")]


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
    script("writing.publishable", "sheet", *FLAGS)
    cells = {"Welsh.": "yes\tyes\tyes\t", "wrong.": "No\tyes\tyes\tinvents", "clumsy.": "yes\tno\tno\tstilted"}
    return [
        "item\tright\tcomplete\tnatural\treason",
        *(f"{row['item']}\t{cells[row['text'].split()[-1]]}" for row in read("sheet.tsv")),
    ]


def test_the_sheet_is_blind_and_holds_a_shared_text_once(answers):
    assert [row["reason"] for row in read("sheet.tsv")] == [""] * 5
    assert not any(word in Path("sheet.tsv").read_text() for word in ("plain", "checked", "pass", "fail"))


def test_ratings_are_recorded_without_the_corpus_and_give_the_figures(script, answers, capsys):
    Path("sheet.tsv").write_text("\n".join(answers))
    script("writing.publishable", "record", *FLAGS, "-o", "ratings/run.tsv")
    wrong = ["i1", "checked", CHECKED[1][0], "pass", "no", "invents", "no", "yes"]
    assert [*read("ratings/run.tsv")[3].values()] == wrong
    assert not any(word in Path("ratings/run.tsv").read_text() for word in ("Wales", "Reference"))
    capsys.readouterr()
    script("writing.publishable", "figures", "ratings/run.tsv")
    assert [[cell.strip() for cell in line.split("|")[1:-1]] for line in capsys.readouterr().out.splitlines()[-2:]] == [
        ["plain", *["3 of 3: 100% (44 to 100)"] * 3, "", ""],
        [
            "checked",
            "2 of 3: 67% (21 to 94)",
            "1 of 3: 33% (6 to 79)",
            "2 of 3: 67% (21 to 94)",
            *["1 of 2: 50% (9 to 91)"] * 2,
        ],
    ]


@pytest.mark.parametrize(
    ("last", "message"), [("{}\t\t", "does not rate"), ("{}\tno\tno\tno\nr1-0\tno\tno\tno", "none of these")]
)
def test_a_sheet_that_does_not_fit_the_outputs_is_refused(script, answers, capsys, last, message):
    Path("sheet.tsv").write_text("\n".join([*answers[:-1], last.format(answers[-1].split()[0])]))
    with pytest.raises(SystemExit):
        script("writing.publishable", "record", *FLAGS, "-o", "run.tsv")
    assert message in capsys.readouterr().err
    assert not Path("run.tsv").exists()


def test_gem24_keeps_its_halves_apart_and_lines_up_forges_texts(script):
    ids = [f"D2T-2-{kind}-{6 * n}" for kind in ("FA", "CFA", "FI") for n in range(4)]
    rows = [{"id": each, "triples": [["Bo_Li", "Occupation", "judge"]], "forge": f"Text {each}."} for each in ids]
    Path("data/gem24").mkdir(parents=True)
    Path("data/gem24/wikidata.jsonl").write_text("\n".join(map(json.dumps, rows)))
    halves = []
    for flags in ([], ["--dev"]):
        script("writing.gem24", "--work", "out", *flags)
        inputs = Path("out/inputs.jsonl").read_text()
        halves.append([json.loads(line)["id"] for line in inputs.splitlines()])
        assert "Text" not in inputs
        assert Path("out/forge.txt").read_text().splitlines() == [f"Text {each}." for each in halves[-1]]
        assert Path("out/realiser.txt").read_text() == "Bo Li is a judge.\n" * 6
    assert sorted(halves[0] + halves[1]) == sorted(ids)
