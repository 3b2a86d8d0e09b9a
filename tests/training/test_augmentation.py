import random

import pytest

from dsg.data import Example, Triple
from dsg.features.featuriser import LeviFeaturiser
from dsg.generating.trim import trimmed
from dsg.realise.wording import Wording
from dsg.settings import LossSettings
from dsg.support.lexical import LexicalSupport
from dsg.training.corpus import hold_out
from dsg.training.name_swap import NameSwap
from dsg.training.pairs import Pairs, with_negatives
from dsg.training.weighted import WeightedPair


@pytest.fixture(scope="module")
def pairs(toy, toy_assets):
    featuriser = LeviFeaturiser(toy_assets.tokenizer, toy_assets.wording)
    lexical = LexicalSupport(strict=True)
    return Pairs(toy, featuriser, LossSettings(name_swap=0.7, trim=0.0), lexical, lexical)


def test_a_swap_changes_triples_and_text_alike_and_moves_the_weights(pairs):
    changed = 0
    for pair in pairs.whole:
        swapped = pairs.names.swap(pair, random.Random(pair.text))
        expected = pair.text
        for key in pair.example.nodes():
            expected = expected.replace(key, f"<{key}>")
        for key in pair.example.nodes():
            expected = expected.replace(f"<{key}>", swapped.example.label(key))
        assert swapped.text == expected
        low = [swapped.text[span.start : span.end] for span in swapped.spans if span.weight < 0.5]
        assert low == [pair.text[span.start : span.end] for span in pair.spans if span.weight < 0.5]
        assert ("famous" in low) == ("famous" in pair.text)
        changed += swapped.example.label(pair.example.triples[0].head) != pair.example.triples[0].head
    assert changed / len(pairs.whole) == pytest.approx(0.7, abs=0.07)


def swapped_value(value, text, *more):
    """The value of a pair after every name that may be swapped has been, for the only other one."""

    def pair(value, text, *more):
        triples = Triple("Ulm", "link", value), *(Triple("Ulm", "other", each) for each in more)
        return WeightedPair(Example("", triples), text, [])

    corpus = [pair(value, text, *more), pair("Peru", "Ulm is from Peru.")]
    names = NameSwap(corpus, Wording(), 1.0)
    names.pools["link", False] = ["Peru"]
    return names.swap(corpus[0], random.Random(0)).example.label(value)


@pytest.mark.parametrize(
    "pair",
    [
        ("Sweden", "Ulm is a Swedish band from Sweden."),
        ("Sweden", "Ulm is a band from Swedenborg."),
        ("France", "Ulm is a French painter from France."),
        ("France", "French painter Ulm comes from France."),
        ("Netherlands", "Ulm is a Dutch painter from the Netherlands."),
        ("United States", "Ulm is an American painter from the United States."),
        ("United States", "Ulm, of the United States, paints U.S. towns."),
        ("Naples", "Ulm is a Neapolitan painter from Naples."),
        ("Mumbai", "Ulm lives in Mumbai, and calls it Bombay."),
        ("Orra Rail Trust", "Ulm works for Orra Rail Trust (ORT)."),
        ("Ana Rey", "Ulm is by Ana Rey. Rey wrote it."),
        ("Orra Credit Union", "Ulm owns Orra Credit Union, a credit union."),
        ("France", "Ulm is from France.", "French"),
    ],
    ids=lambda pair: pair[1],
)
def test_a_name_that_would_leave_a_trace_is_not_swapped(pair):
    assert swapped_value(*pair) == pair[0]


@pytest.mark.parametrize(
    "pair",
    [
        ("France", "Ulm is a painter from France."),
        ("Orra Credit Union", "Ulm owns Orra Credit Union, a credit union.", "credit union"),
        ("Naples", "Ulm is by Ana Rey of Naples.", "Ana Rey"),
    ],
    ids=lambda pair: pair[1],
)
def test_a_name_that_leaves_no_trace_is_swapped(pair):
    assert swapped_value(*pair) == "Peru"


def test_an_epoch_depends_on_its_seed_and_number_alone(pairs):
    def targets(seed, number):
        return [item["target"].tolist() for item in pairs.epoch(seed, number)]

    assert targets(1, 2) != targets(1, 3) != targets(2, 3)
    assert targets(1, 2) == targets(1, 2)


def test_a_negative_is_another_pairs_text():
    for epoch in range(20):
        items = with_negatives([{"target": number} for number in range(3)], 1, epoch)
        assert all(item["negative"] != item["target"] for item in items)


BOOK = Triple("Dusk", "instance of", "epic novel"), Triple("Dusk", "author", "Ana Rey")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dusk is a 1996 British epic novel by Ana Rey.", "Dusk is an epic novel by Ana Rey."),
        ("Dusk is an epic novel by Welsh dramatist Ana Rey.", "Dusk is an epic novel by Ana Rey."),
        ("Dusk is the third epic novel by Ana Rey.", "Dusk is an epic novel by Ana Rey."),
        ("Dusk is an epic novel by Ana Rey about sailing in Norway.", "Dusk is an epic novel by Ana Rey."),
        ("Dusk (French: Crépuscule) is an epic novel by Ana Rey.", "Dusk is an epic novel by Ana Rey."),
        ("Dusk is an epic novel by Ana Rey, which won a prize in 1999.", "Dusk is an epic novel by Ana Rey."),
    ],
)
def test_trimming_leaves_a_sentence(text, expected):
    assert trimmed(Example("", BOOK), text, LexicalSupport(strict=True)) == (Example("", BOOK), expected)


def test_trimming_keeps_a_word_that_the_sentence_needs_and_drops_an_unsaid_triple():
    example, text = trimmed(Example("", BOOK), "Dusk is a romance by Ana Rey.", LexicalSupport(strict=True))
    assert (example.triples, text) == (BOOK[1:], "Dusk is a romance by Ana Rey.")


def test_rows_with_equal_data_are_held_out_together(toy):
    train, valid = hold_out(toy + toy)
    assert (len(train), len(valid)) == (854, 26)
    assert not {example.data_key() for example in train} & {example.data_key() for example in valid}
