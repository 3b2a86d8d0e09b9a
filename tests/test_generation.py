import csv
import json
import subprocess
import sys

import pytest
import torch

import dsg
from dsg.cli import main
from dsg.data import Example, Triple, write_records
from dsg.errors import DSGError
from dsg.generating import model_folder
from dsg.realise.template import render_plain


@pytest.fixture
def folder(untrained, tmp_path):
    model_folder.save(untrained(), tmp_path / "model", {})
    return tmp_path / "model"


@pytest.fixture
def data(toy, tmp_path):
    write_records([toy[1], Example("bare", ()), toy[0], toy[1]], tmp_path / "data.jsonl")
    return tmp_path / "data.jsonl"


def test_a_saved_model_gives_the_same_texts(untrained, folder, toy):
    assert dsg.load(folder).generate(toy[:5]) == untrained().generate(toy[:5])
    assert dsg.load(folder).describe(toy[1].triples) == untrained().generate(toy[:2])[1]


def test_batches_side_by_side_give_the_texts_of_one_thread(folder, toy):
    model, before = dsg.load(folder), torch.get_num_threads()
    texts = {}
    for threads in (1, 3):
        torch.set_num_threads(threads)
        texts[threads] = model.generate(toy[:12], batch_size=2)
        assert torch.get_num_threads() == threads
    torch.set_num_threads(before)
    assert texts[1] == texts[3] and len(set(texts[1])) > 1


def test_a_loaded_model_can_be_saved_again(folder, toy, tmp_path):
    model_folder.save(dsg.load(folder), tmp_path / "again", {})
    assert (tmp_path / "again/weights.safetensors").read_bytes() == (folder / "weights.safetensors").read_bytes()


def test_each_format_has_one_output_for_each_row_in_order(folder, data, tmp_path, caplog):
    for name in ("out.txt", "out.jsonl", "out.csv"):
        assert main(["generate", str(folder), str(data), "-o", str(tmp_path / name)]) == 0
    lines = (tmp_path / "out.txt").read_text().splitlines()
    records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    with open(tmp_path / "out.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))

    assert lines[0] == lines[3] != lines[2] and lines[1] == ""
    assert lines == [record["text"] for record in records] == [row["generated"] for row in rows]
    assert [record["id"] for record in records] == ["1", "bare", "0", "1"]
    assert {"unsupported", "unsupported_share", "omitted", "coverage"} <= set(records[0])
    assert "Rows with no data, whose text is empty: 1." in caplog.text


def test_a_text_that_reaches_the_limit_is_marked_and_counted(folder, toy, tmp_path, caplog):
    dsg.generate(folder, toy[:2], tmp_path / "out.jsonl", max_length=1)
    assert [json.loads(line)["cut"] for line in (tmp_path / "out.jsonl").read_text().splitlines()] == [True, True]
    assert "length limit: 2" in caplog.text


def test_inputs_are_read_only_as_outputs_are_taken(untrained, toy):
    def endless():
        while True:
            yield from toy

    assert next(untrained(beam=1, max_length=1).stream(endless())).example is toy[0]


def test_the_fallback_replaces_only_what_fails_the_audit(untrained, toy, tmp_path, monkeypatch):
    model, example = untrained(), Example("1", (Triple("Bako", "occupation", "judge"),))
    texts = iter(["Bako is a judge.", "Bako is a judge from Peru."])
    monkeypatch.setattr(model.assets.tokenizer, "decode", lambda ids: next(texts))
    monkeypatch.setattr(model, "search", lambda examples, *_: [[dsg.search.beam.Hypothesis([], 0, [], False)]] * 2)
    dsg.generate(model, [example, example], tmp_path / "out.jsonl", fallback="template")
    records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [(record["text"], record["fallback"]) for record in records] == [
        ("Bako is a judge.", False),
        ("Bako is a judge.", True),
    ]


def test_the_plain_template_says_each_fact():
    triples = [
        ("Dusk", "instance of", "epic film"),
        ("Dusk", "castMember", "Ana_Rey"),
        ("Dusk", "castMember", "Bo Li"),
        ("Dusk", "based on", "Dawn"),
        ("Dusk", "isPartOf", "Days"),
        ("", "price", "4.50"),
    ]
    assert render_plain(Example("", tuple(Triple(*triple) for triple in triples))) == (
        "Dusk is an epic film. The cast member of Dusk is Ana Rey and Bo Li. Dusk is based on Dawn. "
        "Dusk is part of Days. The price is 4.50."
    )


def test_int8_scores_stay_close(folder, toy):
    scores = []
    for model in (dsg.load(folder), dsg.load(folder, int8=True)):
        batch = dsg.features.batches.collate([model.featuriser(toy[0])], model.network.pad)
        scores.append(model.search(toy[:1], batch, model.search_settings.updated({"max_length": 2}))[0][0].score)
    assert scores[0] != scores[1] == pytest.approx(scores[0], abs=0.2)


def test_a_copied_word_is_explained_by_where_it_was_copied_from(untrained, toy):
    model = untrained()
    model.network.pointer.gates.bias.data[-1] = -30  # The vocabulary gets no chance.
    job = toy[0].triples[0].tail
    found = model.explain(toy[0], job)
    assert found.attention[0][found.source.index(f" {job}")] == pytest.approx(1, abs=1e-3)


def test_an_explanation_has_a_row_for_each_subword(untrained, toy):
    found = untrained().explain(toy[0], "is a judge")
    assert "".join(found.target) == " is a judge" and found.source[0] == "<entity>"
    assert [sum(row) for row in found.attention] == pytest.approx([1] * len(found.target))
    assert [len(row) for row in found.supportiveness] == [len(found.source)] * len(found.target)


@pytest.mark.parametrize("name", model_folder.FILES)
@pytest.mark.parametrize("fault", ["missing", "halved"])
def test_a_damaged_folder_gets_one_message(folder, data, name, fault, capsys):
    content = (folder / name).read_bytes()
    (folder / name).unlink()
    if fault == "halved":
        (folder / name).write_bytes(content[: len(content) // 2])
    assert main(["generate", str(folder), str(data)]) == 2
    message = capsys.readouterr().err
    assert str(folder) in message and message.count("\n") == 1


def test_a_newer_format_is_refused(folder):
    stored = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(stored | {"format_version": 99, "model": "changed"}))
    with pytest.raises(DSGError, match=r"format version 99.*Upgrade"):
        dsg.load(folder)


def test_inputs_are_not_overwritten(folder, data):
    for output in (data, folder / "model.json"):
        with pytest.raises(DSGError, match="also an input"):
            dsg.generate(folder, data, output)


def test_a_model_loads_without_fairseq(folder):
    code = f"import dsg, sys; dsg.load({str(folder)!r}).describe([('a', 'b', 'c')]); sys.exit('fairseq' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
