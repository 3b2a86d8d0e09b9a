import pytest

from dsg.analysis.audit import audit
from dsg.data import read_examples, read_outputs
from dsg.errors import DSGError
from dsg.metrics.corpus import Corpus

LOG = """2024-01-01 10:00:00 | INFO | fairseq_cli.generate | loading model
S-1\tb r c
T-1\tThe reference.
H-1\t-0.2\t▁Second .
D-1\t-0.2\tSecond.
P-1\t-0.1 -0.3
H-1\t-0.9\t▁Worse .
D-1\t-0.9\tWorse.
S-0\ta r b
H-0\t-1e-05\t▁First .
D-0\t-1e-05\tFirst.
S-2\tc r d
H-2\t-inf\t
D-2\t-inf
Generate test with beam=5: BLEU4 = 1.0
"""


@pytest.mark.parametrize(
    ("name", "content", "outputs"),
    [
        ("a.txt", "One, two.\n\nThree\u2028four.\n", ["One, two.", "", "Three\u2028four."]),
        ("a.txt", "\ufeff[a] One.\r\n\r\n", ["[a] One.", ""]),
        ("a.txt", "D-1\tis a vitamin", ["D-1\tis a vitamin"]),
        ("a.txt", "", []),
        ("a.jsonl", '{"id": "1", "text": "One."}\n{"id": "2", "text": ""}\n', ["One.", ""]),
        ("a.out", '{"id": "1", "text": "One."}\n', ["One."]),
        ("a.csv", "name,text,generated\nMug,The reference.,One.\nPan,Another.,\n", ["One.", ""]),
        ("a.csv", "id,text\n1,One.\n", ["One."]),
        ("a.log", LOG, ["First.", "Second.", ""]),
        ("a.log", "H-1\t-1.0\tb\nH-0\t-1.0\ta\n", ["a", "b"]),
    ],
)
def test_outputs(save, name, content, outputs):
    assert read_outputs(save(name, content)) == outputs


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.log", LOG.replace("-2\t", "-4\t"), "lacks the outputs for 2 of the ids 0 to 4, first for 2"),
        ("a.log", LOG + "S-3\td r e\n", "first for 3"),
        ("a.csv", "name,text\nMug,The reference.\n", "no `generated`"),
        ("a.jsonl", '{"text": "One."}\n{"id": "2"}\n', "line 2: .* needs one string in `text`"),
    ],
)
def test_missing_outputs(save, name, content, message):
    with pytest.raises(DSGError, match=message):
        read_outputs(save(name, content))


@pytest.mark.parametrize(
    ("content", "counts", "outputs"),
    [
        ("One.\nTwo.\n\n \r\n", [2], ["One.", "Two."]),
        ("One.\n\n", [2], ["One.", ""]),
        ("One.\n\n\n\n", [2], ["One.", ""]),
        ("One.\n\n\n", [1, 2], ["One."]),
        ("One.\n\nTwo.\n\n", [2], ["One.", "", "Two."]),
    ],
)
def test_blank_lines_at_the_end_are_outputs_only_where_rows_need_them(save, content, counts, outputs):
    assert read_outputs(save("a.txt", content), counts) == outputs


def test_an_audit_and_scores_take_blank_lines_at_the_end(save):
    rows, path = [{"name": "Mug", "size": 9, "text": "A mug."}] * 2, save("a.txt", "A mug.\n\n\n\n")
    assert [pair.text for pair in audit(rows, path)] == ["A mug.", ""]
    assert Corpus(read_examples(rows)).line_up(path, "a") == ["A mug.", ""]


MUGS = "name,size,text\nMug,9,A mug.\nJug,7,A jug.\nMug,5,A small mug.\n"
CODED = "SKU,name,size\n007,Mug,9\n012,Jug,7\n003,Mug,5\n"


@pytest.mark.parametrize(
    ("data", "name", "outputs"),
    [
        (MUGS, "a.csv", "id,generated\n3,C\n1,A\n2,B\n"),
        (MUGS, "a.jsonl", '{"id": 2, "text": "B"}\n{"id": "3", "text": "C"}\n{"id": 1, "text": "A"}\n'),
        (MUGS, "a.csv", "id,generated\n2,C\n0,A\n1,B\n"),
        (MUGS, "a.csv", "name,size,generated\nJug,7,B\nMug,5,C\nMug,9,A\n"),
        (MUGS, "a.csv", "name,size,generated\nJug,7.0,B\nMug,9.0,A\nMug,5.0,C\n"),
        (MUGS, "a.csv", "id,generated\nz,A\ny,B\nx,C\n"),
        (CODED, "a.csv", "SKU,name,generated\n3,Mug,C\n7,Mug,A\n12,Jug,B\n"),
        (CODED, "a.csv", "id,text\n012,B\n003,C\n007,A\n"),
        (CODED, "a.csv", "generated\nA\nB\nC\n"),
        ("id,name,size\nx,Mug,9\ny,Jug,7\nx,Mug,5\n", "a.csv", "id,text\nx,A\nx,C\ny,B\n"),
    ],
)
def test_outputs_are_matched_to_their_rows(save, data, name, outputs):
    data, outputs = save("data.csv", data), save(name, outputs)
    assert [pair.text for pair in audit(data, outputs)] == ["A", "B", "C"]
    assert Corpus(read_examples(data)).line_up(outputs, "a") == ["A", "B", "C"]
    assert Corpus(read_examples(data), rows=(2, 3)).line_up(outputs, "a") == ["B", "C"]


@pytest.mark.parametrize("outputs", ["id,text\n3,C\n2,B\n", "id,text\n2,C\n1,B\n"])
def test_outputs_for_a_range_of_rows_are_matched_too(save, outputs):
    corpus = Corpus(read_examples(save("data.csv", MUGS)), rows=(2, 3))
    assert corpus.line_up(save("a.csv", outputs), "a") == ["B", "C"]


@pytest.mark.parametrize(
    ("data", "outputs", "message"),
    [
        (MUGS, "id,generated\n1,A\n2,B\n2,C\n", "no output for 1 of the data's rows, first for the id '3'"),
        (CODED, "id,generated\na,A\nb,B\nc,C\n", "first for the id '007'"),
        (CODED, "id,generated\n1,A\n2,B\n3,C\n", "first for the id '007'"),
        (MUGS, "name,generated\nMug,A\nPan,B\nMug,C\n", "first for the name 'Jug'"),
    ],
)
def test_outputs_for_other_rows_are_refused(save, data, outputs, message):
    with pytest.raises(DSGError, match=message):
        audit(save("data.csv", data), save("a.csv", outputs))
