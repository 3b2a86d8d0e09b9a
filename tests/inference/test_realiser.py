import pytest

from dsg.data import Example, Triple
from dsg.inference.template import render


def example(facts):
    """`Head | relation = value; relation = value`, with ` // ` between heads."""
    triples = []
    for part in facts.split(" // "):
        head, _, rest = part.partition("| ")
        triples += [Triple(head.strip(), *fact.split(" = ")) for fact in rest.split("; ")]
    return Example("1", tuple(triples))


TEXTS = {
    "Dusk | instance of = film; director = Ana_Rey; release date = 1950-00-00": (
        "Dusk is a 1950 film directed by Ana Rey."
    ),
    "Orra Hall | type = museum; city = Tolby; country = Wales // Bo Li | occupation = judge": (
        "Orra Hall is a museum in Tolby, Wales. Bo Li is a judge."
    ),
    "Orra 2 | weight_g = 180; hasNFC = no": "Orra 2 weighs 180 g and does not have NFC.",
}


@pytest.mark.parametrize("facts", TEXTS)
def test_wording(facts):
    assert render(example(facts)) == TEXTS[facts]
