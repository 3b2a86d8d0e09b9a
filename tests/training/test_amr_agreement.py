import pytest

from dsg.data import read_examples
from dsg.training.amr_agreement import agrees

SEE = '(s / see-01 :ARG0 (b / boy) :ARG1 (f / fox :quant 3) :location (c / city :name (n / name :op1 "Orra")))'
CANNOT = "(c / contrast-01 :ARG2 (p / possible-01 :polarity - :ARG1 (s / swim-01 :ARG0 (i / i))))"
UNHAPPY = "(h / happy-01 :polarity - :ARG1 (k / king))"
DATED = "(l / leave-11 :ARG0 (w / we) :time (d / date-entity :year 1943 :month 4 :day 6))"


@pytest.mark.parametrize(
    ("graph", "text", "expected"),
    [
        (SEE, "The boy saw three foxes in Orra.", True),
        (SEE, "The boy saw four foxes in Orra.", False),
        (SEE, "The boy saw three foxes in the city.", False),
        (SEE, "The boy never saw three foxes in Orra.", False),
        (SEE, "Three foxes are in Orra.", False),
        (SEE, "The tall boy saw three wild foxes in Orra.", False),
        (CANNOT, "But I ca n't swim .", True),
        (CANNOT, "But I can swim .", False),
        (CANNOT, "But I can not swim and swim and swim .", False),
        (UNHAPPY, "The king is unhappy.", True),
        (UNHAPPY, "The king is happy.", False),
        (DATED, "We left on April 6, 1943.", True),
        (DATED, "We left on May 6, 1943.", False),
        ("(i / it)", '" ... "', False),
    ],
)
def test_a_sentence_must_have_the_graphs_values_negation_and_concepts(graph, text, expected, tmp_path):
    (tmp_path / "in.amr").write_text(graph)
    assert agrees(read_examples(tmp_path / "in.amr")[0], text) is expected
