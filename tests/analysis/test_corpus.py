import gc
import json

import pandas as pd
import pytest

import dsg
from dsg.analysis.audit import audit
from dsg.auditing.concluding import audit_pair
from dsg.data import Example, Triple, read_examples
from dsg.errors import DSGError
from dsg.support.lexical import LexicalSupport

ROWS = [
    {"name": "Alder Desk", "price": "$249", "description": "The Alder Desk costs $249."},
    {"name": "Fjord Lamp", "price": "$49", "description": "The Fjord Lamp costs $94."},
]


def pair(id_, name, text, **facts):
    return Example(id_, tuple(Triple(name, *fact) for fact in facts.items()), (text,))


CORPUS = [
    pair("a", "Ann", "Ann is a famous painter.", job="painter", code="Q1"),
    pair("b", "Bob", "Bob is a famous painter.", job="painter", code="Q2"),
    pair("c", "Cy", "Cy is from Oslo.", birthPlace="Oslo", code="Q3"),
    pair("d", "Cy", "cy is from  Oslo.", code="Q3", birthPlace="Oslo"),
    pair("e", "Di", "Di juggles burning torches.", birthPlace="Rome", code="Q4"),
]


@pytest.mark.parametrize("source", [ROWS, pd.DataFrame(ROWS), iter(ROWS)], ids=["dicts", "frame", "iterator"])
def test_rows_go_in_directly(source):
    assert [row.unsupported for row in dsg.audit(source)] == [[], [(21, 24)]]


def test_outputs_replace_the_texts():
    frame = pd.DataFrame(ROWS).assign(new=["It costs $9.", None])
    result = audit(frame[["name", "price"]], frame["new"])
    assert [(row.text, row.unsupported, row.coverage) for row in result] == [
        ("It costs $9.", [(9, 11)], 0),
        ("", [], 0),
    ]
    with pytest.raises(DSGError, match="1 outputs for 2 rows"):
        audit(ROWS, ["One."])


def test_a_row_without_text_keeps_its_place_and_several_texts_share_one():
    rows = [
        Example("1", CORPUS[2].triples),
        Example("2", CORPUS[2].triples, ("From Oslo.", "From Rome.", "From Oslo.")),
    ]
    result = audit(rows)
    assert [(row.id, row.words, len(row.others)) for row in result] == [("1", 0, 0), ("2", 2, 2)]
    assert [other.text for other in result.rows_above(0)] == ["From Rome."]


def test_the_corpus_gives_what_each_pair_gives(toy):
    support = LexicalSupport.fit(toy[:60])
    alone = [audit_pair(example, example.texts[0], support) for example in toy[:60]]
    assert audit(toy[:60], verify=False, learn=True).pairs == alone
    assert gc.isenabled()


def test_the_summary(stand_in):
    stand_in.marks("famous", absent=0.5)
    summary = audit(CORPUS).summary
    assert (summary.pairs, summary.words, summary.flagged_pairs) == (5, 22, 3)
    assert (summary.unsupported_share, summary.coverage) == (5 / 22, 0.4)
    assert summary.phrases[0] == ("famous", 2, ["job"])
    assert summary.unmentioned_relations == [("code", 5)]
    assert summary.duplicates == [["c", "d"]]
    assert [worst.id for worst in summary.worst] == ["e", "a", "b"]
    assert "2 × famous (with job)" in str(summary)


def test_a_text_cannot_steer_the_terminal():
    assert "\x1b" not in str(audit([pair("\x1b[2J", "Di", "Di juggles \x1b[2J burning torches.", a="b")]).summary)


def test_the_filtered_corpus(tmp_path, caplog, stand_in):
    stand_in.marks("famous", absent=0.5)
    result, path = audit(CORPUS), tmp_path / "kept.jsonl"
    with caplog.at_level("INFO", "dsg"):
        assert result.write_filtered(path) == 1
    assert read_examples(path) == [CORPUS[2]]
    assert "kept 1 of 5 pairs; 3 too unsupported; 1 duplicate" in caplog.text
    assert result.write_filtered(path, max_unsupported=0.2) == 3
    assert result.write_filtered(path, max_unsupported=1, min_coverage=0.5) == 3
    with pytest.raises(DSGError, match="not a share"):
        result.write_filtered(path, max_unsupported=20)


def test_no_limit_lets_a_failed_pair_through_the_filter(tmp_path, caplog):
    rows = [*ROWS, ROWS[0] | {"description": "The Alder Desk."}]
    with caplog.at_level("INFO", "dsg"):
        audit(rows, required="price", filtered=tmp_path / "kept.jsonl", max_unsupported=1)
    assert [each.texts for each in read_examples(tmp_path / "kept.jsonl")] == [(ROWS[0]["description"],)]
    assert "2 with the verdict fail" in caplog.text


def test_a_failed_text_fails_the_audit_unless_another_gate_is_named():
    assert audit(ROWS[:1]).passed and audit([CORPUS[2]]).passed  # The second is only to be reviewed.
    assert not audit(ROWS).passed and "$94" in audit(ROWS).failure
    assert audit(ROWS, fail_on="date").passed and audit(ROWS, fail_above=0.5).passed


@pytest.mark.parametrize("text", ["", "Hello."])
def test_a_text_that_says_nothing_fails_the_audit(text):
    assert not audit(ROWS[:1], [text]).passed


def test_the_filter_keeps_a_rows_good_texts(tmp_path):
    audit([Example("1", CORPUS[2].triples, ("From Rome.", "From Oslo."))]).write_filtered(tmp_path / "kept.jsonl")
    assert read_examples(tmp_path / "kept.jsonl")[0].texts == ("From Oslo.",)


def test_word_weights(tmp_path, stand_in):
    stand_in.marks("famous", absent=0.5)
    audit([pair("a", "Ann", "Ann, a famous painter, sailed from Oslo.", job="painter", b="Oslo")]).write_weights(
        tmp_path / "weights.jsonl"
    )
    record = json.loads((tmp_path / "weights.jsonl").read_text())
    assert record["words"] == [record["text"][start:end] for start, end in record["offsets"]]
    weights = dict(zip(record["words"], record["weights"], strict=True))
    assert weights == {"Ann": 1, "a": 1, "famous": 0, "painter": 1, "sailed": 0.5, "from": 1, "Oslo": 1}


def test_no_export_replaces_the_input(tmp_path):
    (path := tmp_path / "rows.jsonl").write_text(content := json.dumps(ROWS[0]))
    result = audit(path)
    for write in (result.write, result.write_filtered, result.write_weights):
        with pytest.raises(DSGError, match="also an input"):
            write(path)
    assert path.read_text() == content


def test_a_notebook_shows_the_marked_spans_as_text():
    result = audit([ROWS[1] | {"description": "<script>x</script> The Fjord Lamp costs $94."}])
    for html in (result._repr_html_(), result[0]._repr_html_()):
        assert ">$94</mark>" in html
        assert "<script>" not in html
    assert repr(result).startswith("<Audit of 1 text: ")
