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
