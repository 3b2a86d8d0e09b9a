"""Rows that are too large for a generator are refused before any work, by name."""

import pytest

import dsg
from dsg.analysis.report import page, write_report
from dsg.data import Example, Triple, write_records
from dsg.errors import DSGError
from dsg.generating.model import Model

FACT = (Triple("Bako", "occupation", "judge"),)


def facts(count):
    return tuple(Triple("Bako", f"field {number}", f"value {number}") for number in range(count))


LARGE_DATA = {
    "2,000 facts": Example("big", facts(2000), ("Bako.",)),
    "characters": Example("big", (Triple("Bako", "story", "x" * 10**6),), ("Bako.",)),
    "subwords of data": Example("big", (Triple("Bako", "story", "a " * 9000),), ("Bako.",)),
    "names and values": Example("big", (), ("Bako.",), {str(number): "a" for number in range(5000)}),
}
LARGE_TEXTS = {
    "subwords in its text": Example("big", FACT, ("a " * 20_000,)),
    "characters in its text": Example("big", FACT, ("x" * 10**6,)),
}


@pytest.mark.parametrize("what", LARGE_DATA)
def test_generating_refuses_a_large_last_row_before_the_first_is_decoded(untrained, toy, tmp_path, monkeypatch, what):
    monkeypatch.setattr(Model, "search", lambda *_: pytest.fail("A row was decoded."))
    rows, model = [*toy * 3, LARGE_DATA[what]], untrained(encoder="gcn", chains=True)
    write_records(rows, tmp_path / "data.jsonl")
    with pytest.raises(DSGError, match=rf"data.jsonl: row 1,321 \(id .big.\) has .*{what}"):
        dsg.generate(model, tmp_path / "data.jsonl", tmp_path / "out.txt")
    with pytest.raises(DSGError, match="row 1,321"):
        model.generate(rows)
    assert not (tmp_path / "out.txt").exists()


@pytest.mark.parametrize(("what", "row"), (LARGE_DATA | LARGE_TEXTS).items(), ids=list(LARGE_DATA | LARGE_TEXTS))
def test_training_preparing_and_explaining_refuse_a_large_row(untrained, toy, tmp_path, what, row):
    message = rf"row 21 \(id .big.\) has .*{what}"
    with pytest.raises(DSGError, match=message):
        dsg.train([*toy[:20], row], tmp_path / "model", preset="hvmha")
    with pytest.raises(DSGError, match=message):
        dsg.prepare(toy[:20], tmp_path / "data", valid=[*toy[:20], row])
    with pytest.raises(DSGError, match=what):
        untrained().explain(row, row.texts[0])
    assert not list(tmp_path.iterdir())


def test_hundreds_of_facts_get_a_text_whatever_their_reference(untrained):
    assert untrained(encoder="transformer").generate([Example("1", facts(300), ("a " * 20_000,))], max_length=3)[0]


def test_a_wide_search_gets_smaller_batches_and_no_text_is_endless(untrained, toy, monkeypatch):
    seen = []

    def search(network, batch, tokenizer, settings, limits, *_):
        seen.append(limits)
        raise KeyboardInterrupt

    monkeypatch.setattr("dsg.generating.model.beam_search", search)
    with pytest.raises(KeyboardInterrupt):
        untrained().generate(toy, beam=100, max_length=10**9)
    assert seen[0] == [4096]


@pytest.mark.parametrize(
    "write", [lambda rows, path: dsg.audit(rows, html=path), lambda rows, path: write_report(path, rows, {"a": []})]
)
def test_a_page_is_refused_at_its_first_row_too_many(toy, tmp_path, monkeypatch, write):
    monkeypatch.setattr(page, "MOST_ROWS", 5)
    rows = iter(toy)
    with pytest.raises(DSGError, match="at most 5 rows"):
        write(rows, tmp_path / "page.html")
    assert next(rows) is toy[6]
