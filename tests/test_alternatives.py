"""Several texts for a row, and sampled ones."""

import csv
import json

import pytest

import dsg
from dsg.cli import main
from dsg.data import Example, Triple, read_outputs, write_records
from dsg.errors import DSGError
from dsg.generating import model_folder
from dsg.generating.choosing import Candidate
from dsg.generating.model import Model

BAKO = Example("1", (Triple("Bako", "occupation", "judge"), Triple("Bako", "birthPlace", "Ulm")))
CANDIDATES = [
    ("Bako is a judge from Ulm.", False),
    ("Bako is a Judge, from Ulm", False),
    ("Bako is a judge from Peru.", False),
    ("Bako is a judge.", False),
    ("Bako, born in Ulm, is a judge and", True),
    ("Bako, born in Ulm, is a judge.", False),
    ("Bako, born in Ulm, is a judge.", False),
    ("", False),
    ("The judge Bako was born in Ulm.", False),
    ("Bako is not a judge from Ulm.", False),
]


@pytest.fixture
def scripted(untrained, monkeypatch):
    def decode_window(self, window, settings, batch_size, most):
        return [
            [Candidate(*each) for each in (CANDIDATES if row.triples else [("", False)])[:most]] for row, _ in window
        ]

    monkeypatch.setattr(Model, "_decode_window", decode_window)
    return untrained()


def test_alternatives_differ_in_their_words_and_add_no_fault(scripted, tmp_path, caplog, stand_in):
    texts, rows = [CANDIDATES[at][0] for at in (0, 5, 8)], [BAKO, Example("bare", ())]
    for name in ("out.txt", "out.jsonl", "out.csv"):
        assert dsg.generate(scripted, rows, tmp_path / name, nbest=4) == 2
    assert (tmp_path / "out.txt").read_text() == "\t".join(texts) + "\n\n"
    assert [json.loads(line)["alternatives"] for line in (tmp_path / "out.jsonl").open()] == [texts[1:], []]
    row = next(csv.DictReader((tmp_path / "out.csv").open(encoding="utf-8-sig")))
    assert [row[f"generated{end}"] for end in ("", "_2", "_3", "_4")] == [*texts, ""]
    assert read_outputs(tmp_path / "out.csv") == read_outputs(tmp_path / "out.jsonl") == [texts[0], ""]
    assert "fewer than 4 different texts as faithful as the first: 2" in caplog.text
    assert set(stand_in.asked) == {texts[0], ""}


def test_the_command_samples_by_its_seed_and_keeps_its_first_text(untrained, toy, tmp_path, capsys):
    model_folder.save(untrained(), tmp_path / "model", {})
    write_records(toy[:4], tmp_path / "data.jsonl")

    def first_texts(*flags):
        assert not main(["generate", str(tmp_path / "model"), str(tmp_path / "data.jsonl"), *flags])
        return [line.split("\t")[0] for line in capsys.readouterr().out.splitlines()]

    sampled = first_texts("--sampling", "--seed=3")
    assert sampled == first_texts("--sampling", "--seed=3", "--batch-size=1", "--nbest=2")
    assert sampled == untrained().generate(toy[:4], sampling=True, seed=3) != first_texts("--sampling")
    assert first_texts("--nbest=2") == first_texts() != sampled


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"nbest": 0}, "from 1 to 25"),
        ({"temperature": 0.5}, "needs --sampling"),
        ({"sampling": True, "seed": -1}, "-1"),
    ],
)
def test_wrong_settings_are_refused(untrained, tmp_path, options, message):
    with pytest.raises(DSGError, match=message):
        dsg.generate(untrained(), [BAKO], tmp_path / "out.txt", **options)
