import pytest

from dsg.data import Example, Triple
from dsg.features.batches import group_by_length
from dsg.features.featuriser import UNIT, Featuriser, LeviFeaturiser
from dsg.realise.wording import Wording
from dsg.text.camel import relation_words

TRIPLES = Triple("Ada_Byron", "birthPlace", "London"), Triple("Ada_Byron", "birth_date", "1815-12-10")


def units(featuriser, example):
    features = featuriser(example)
    numbers = features["layout"][UNIT]
    return [featuriser.tokenizer.decode(features["tokens"][numbers == n].tolist()) for n in range(numbers[-1])]


def test_linearised_triples_repeat_an_entity(toy_assets):
    found = units(Featuriser(toy_assets.tokenizer, Wording()), Example("1", TRIPLES))
    assert found == ["Ada Byron", "birth place", "London", "Ada Byron", "birth date", "10 December 1815"]


def test_the_levi_graph_has_each_entity_once(toy_assets):
    featuriser, example = LeviFeaturiser(toy_assets.tokenizer, Wording()), Example("1", TRIPLES)
    assert units(featuriser, example) == ["Ada Byron", "birth place", "London", "birth date", "10 December 1815"]
    assert featuriser(example)["members"].T.tolist() == [[1, 1, 1, 0, 0, 0], [1, 0, 0, 1, 1, 0]]


def test_nodes_that_read_alike_stay_apart_and_empty_ends_are_no_nodes(toy_assets):
    triples = Triple("a", "sees", "b"), Triple("", "price", "a")
    example = Example("1", triples, labels={"a": "boy", "b": "boy", "c": "alone"})
    assert units(LeviFeaturiser(toy_assets.tokenizer, Wording()), example) == ["boy", "sees", "boy", "price", "alone"]


@pytest.mark.parametrize(
    ("value", "text", "spelled"),
    [
        ("1954-03-17", "born March 17, 1954", "March 17, 1954"),
        ("1954-03-17", "born 17 March 1954", "17 March 1954"),
        ("1954-03-17", "born 1954-03-17", "1954-03-17"),
        ("2005-00-00", "made in 2005", "2005"),
        ("2005-04-00", "made then", "April 2005"),
        ("AB_12", "the AB_12 drill", "AB_12"),
        ("New_York", "in New York", "New York"),
        ('"Big Blue"', "called Big Blue", "Big Blue"),
    ],
)
def test_values_are_spelled_as_the_corpus_spells_them(value, text, spelled):
    assert Wording.learn([Example("1", (Triple("x", "r", value),), (text,))]).node(value) == spelled


def test_stray_spaces_go_unless_the_corpus_is_tokenised():
    assert Wording().text(" Made ( in 1998 ) , at .5 mm .") == "Made (in 1998), at .5 mm."
    assert Wording(tokenised=True).text("made in 1998 .") == "made in 1998 ."


def test_relation_words():
    assert [relation_words(r) for r in ("isPartOf", "ISBN_number", "1stRunwayLength")] == [
        "is part of",
        "isbn number",
        "1st runway length",
    ]


def test_an_overlong_item_gets_its_own_batch():
    assert list(group_by_length(range(5), [3, 3, 4, 50, 2], max_tokens=9, max_size=9)) == [[0, 1], [2], [3], [4]]


def test_texts_that_never_needed_an_are_still_known_as_english():
    def learned(text):
        return Wording.learn([Example("1", (), (text,))] * 10).english_articles

    assert learned("The Orra is a red phone.")
    assert not learned("Orra va a Madrid.")
