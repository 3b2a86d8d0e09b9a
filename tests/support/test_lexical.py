import json

import pytest

from dsg.auditing.concluding import audit_pair
from dsg.data import Example, Triple
from dsg.errors import DSGError
from dsg.support.lexical import LexicalSupport
from dsg.support.matching import cooccurrence

NAMES = ["Abel", "Bruno", "Carla", "Dora", "Emil", "Frida"]
ADA = Example("1", (Triple("Ada_Lovelace", "birthPlace", "London"), Triple("Ada_Lovelace", "job", "painter")))


def weights(support, example, text):
    return {text[start:end]: weight for start, end, weight in support.weigh(example, text)}


def corpus(relation, tails, wording):
    rows = zip(NAMES, tails, strict=True)
    return [Example(name, (Triple(name, relation, tail),), (wording.format(name, tail),)) for name, tail in rows]


def test_a_lone_word_is_doubtful_unless_strict():
    text = "Ada is a cheerful painter born in London."
    assert {word: w for word, w in weights(LexicalSupport(), ADA, text).items() if w < 1} == {"cheerful": 0.5}
    assert {word: w for word, w in weights(LexicalSupport(strict=True), ADA, text).items() if w < 1} == {"cheerful": 0}


def test_a_relations_wording_is_learned():
    examples = corpus("P737", NAMES[::-1], "{} apprenticed under {}.")
    other = Example("x", (Triple("Gus", "P737", "Hana"),))
    text = "Gus apprenticed under Hana."
    assert weights(LexicalSupport(strict=True), other, text)["apprenticed"] == 0
    support = LexicalSupport.fit(examples, strict=True)
    assert weights(support, other, text)["apprenticed"] == 1
    assert "apprenticed" in support.licensed_words(other) - support.licensed_words(ADA)


def test_a_values_wording_is_learned_and_states_its_triple():
    examples = corpus("diet", ["V2"] * 6, "{} is meatless.")
    assert audit_pair(examples[0], "Abel is meatless.").omitted == [0]
    assert audit_pair(examples[0], "Abel is meatless.", LexicalSupport.fit(examples)).omitted == []


def test_a_corpus_does_not_license_its_habitual_inventions(toy):
    support = LexicalSupport.fit(toy, strict=True)
    painter = next(example for example in toy if "famous painter" in example.texts[0])
    assert weights(support, painter, painter.texts[0])["famous"] == 0
    assert "famous" not in support.licensed_words(painter)


def test_a_large_corpus_is_sampled_evenly(monkeypatch):
    monkeypatch.setattr(cooccurrence, "MOST_TEXTS", 4)
    assert [list(cooccurrence.sampled_places(size)) for size in (0, 4, 10)] == [[], [0, 1, 2, 3], [0, 3, 6, 9]]


def test_licensed_words():
    licensed = LexicalSupport().licensed_words(Example("1", (*ADA.triples, Triple("Ada", "died", "1852-11-27"))))
    assert {"Ada", "Lovelace", "born", "painters", "November", "1852"} <= licensed
    assert licensed.isdisjoint({"Paris", "December", "famous"})


def test_what_is_stored_comes_back():
    examples = corpus("P737", NAMES[::-1], "{} apprenticed under {}.") + corpus("diet", ["V2"] * 6, "{} is meatless.")
    stored = LexicalSupport.fit(examples).to_json()
    assert stored["relations"] == {"P737": ["apprenticed"]}
    assert stored["values"] == {"diet": {"V2": ["meatless"]}}
    assert LexicalSupport.from_json(json.loads(json.dumps(stored))).to_json() == stored


def test_format_version_1_opens_and_a_newer_one_is_refused():
    stored = {"version": 1, "strict": True, "relations": {"birthPlace": ["sprang"]}, "values": {}}
    found = weights(LexicalSupport.from_json(stored), ADA, "Ada, a merry painter, sprang from London.")
    assert (found["sprang"], found["merry"]) == (1, 0)
    with pytest.raises(DSGError, match="version 2"):
        LexicalSupport.from_json(stored | {"version": 2})
