import pytest

from dsg.auditing.pair import audit_pair
from dsg.auditing.verifier import open_verifier
from dsg.data import Example, Triple
from dsg.generating.suspicions import with_suspicions

PLACES = ("Orra", "located in", "Tolby Vale"), ("Tolby Vale", "type", "district")
BOOK = ("Dusk", "author", "Ann Tolby"), ("Ann Tolby", "award", "Zanth Prize")
GAME = ("Dusk", "type", "game"), ("Dusk", "platform", "Velmo")


def doubted(text, triples, familiar=("author",), verifier=None):
    audit = audit_pair(Example("1", tuple(Triple(*triple) for triple in triples)), text)
    (found,) = with_suspicions([audit], familiar, verifier)
    assert not found.errors
    return [text[finding.start : finding.end] for finding in found.findings]


@pytest.mark.parametrize(
    ("text", "triples", "expected"),
    [
        ("Orra is located in the district Tolby Vale.", PLACES, []),
        ("Orra is located in Tolby Vale, a district.", PLACES, []),
        ("Orra is a district located in Tolby Vale.", PLACES, ["district"]),
        ("Orra is the Tolby Vale.", PLACES[:1], ["Tolby Vale"]),
        ("Dusk is by Ann Tolby, who was awarded the Zanth Prize.", BOOK, []),
        ("Dusk is by Ann Tolby. It was awarded the Zanth Prize.", BOOK, ["Zanth Prize"]),
        ("Dusk is a game for the Velmo platform.", GAME, []),
        ("Dusk is a Velmo platform.", GAME, ["platform"]),
    ],
)
def test_what_is_doubted(text, triples, expected):
    assert doubted(text, triples) == expected


def test_a_bare_preposition_is_enough_only_for_a_familiar_relation():
    assert doubted("Dusk is a game by Velmo.", GAME) == ["Velmo"]
    assert doubted("Dusk is a game for Velmo.", GAME, familiar=["platform"]) == []


def test_the_data_must_bear_out_each_sentence_about_several_heads():
    denying = open_verifier(lambda questions: ["absent"] * len(questions))
    text = "Dusk is by Ann Tolby, who was awarded the Zanth Prize"
    assert doubted(text, BOOK, verifier=denying) == [text]
    assert doubted("Dusk is by Ann Tolby.", BOOK[:1], verifier=denying) == []
