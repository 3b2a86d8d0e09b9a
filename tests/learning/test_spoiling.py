"""Spoiling keeps its labels on the right characters."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsg.learning.spoiling import ABSENT, CONTRADICTED, SUPPORTED, UNLABELLED, UNSUPPORTED, Spoiler
from verifier.reading import aligned

RECORDS = [
    {
        "data": {"name": "Orra Kettle", "colour": "red", "price": 49, "old_price": 80, "cordless": True, "lid": None},
        "text": "🎉 The Orra Kettle is [red](@colour@). It costs [$49](@price@), not [$80](@old_price@). "
        "It is [cordless](@cordless@).",
        "faults": [["The Orra", "The prized Orra"], ["It costs", "It saves"]],
    },
    {
        "data": {"name": "Tolby Mug", "colour": "green", "mass": 310, "cordless": False},
        "text": "The [green](@colour@) Tolby Mug has a mass of [310](@mass@), and [sings](@!@) [softly](@?@).",
        "faults": [],
    },
    {
        "triples": [["Ann Vinter", "birthPlace", "Leeds"], ["Ann Vinter", "employer", "Zanth"]],
        "text": "Ann Vinter [was born in Leeds](@0@) and [works for Zanth](@1@).",
        "faults": [["works for", "founded"]],
    },
]
TEXTS = list(map(aligned, RECORDS))
SPOILER = Spoiler(TEXTS)
SEEDS = st.integers(0, 1 << 32).map(random.Random)


def labels_of(labelled, words):
    start = labelled.text.find(words)
    return set(labelled.labels[start : start + len(words)].tolist()) if start >= 0 else set()


@settings(max_examples=200)
@given(st.sampled_from(TEXTS), SEEDS)
def test_labels_and_links_fit_the_text_and_the_facts(source, chance):
    before = list(source.facts)
    facts, text, labels, links, meant, said = SPOILER.spoiled(source, chance)
    assert len(labels) == len(links) == len(text) > 0 and len(said) == len(facts)
    assert UNLABELLED <= labels.min() <= labels.max() <= UNSUPPORTED and links.max() < len(meant)
    assert all(0 <= at < len(facts) for own in meant for at in own) and set(said) <= {UNLABELLED, 0, 1}
    assert source.facts == before


@settings(max_examples=300)
@given(SEEDS)
def test_a_value_is_supported_just_while_the_record_has_it(chance):
    spoiled = SPOILER.spoiled(TEXTS[0], chance)
    for field, value in {"colour": "red", "price": "49", "old price": "80"}.items():
        [at] = [at for at, fact in enumerate(spoiled.facts) if fact.field == field] or [None]
        now, labels = "" if at is None else spoiled.facts[at].value, labels_of(spoiled, value)
        if now == value:
            assert labels <= {SUPPORTED}
            assert spoiled.said[at] == bool(labels) or spoiled.facts[at].subject != "Orra Kettle"  # Renamed.
        else:
            assert labels <= ({CONTRADICTED, ABSENT} if now else {ABSENT})
            assert at is None or spoiled.said[at] == 0
        if labels and at is not None:
            assert spoiled.meant[spoiled.links[spoiled.text.index(value)]] == [at]


@settings(max_examples=200)
@given(st.sampled_from(TEXTS), SEEDS)
def test_a_written_fault_and_a_marked_word_are_never_supported(source, chance):
    spoiled = SPOILER.spoiled(source, chance)
    for words in ("prized", "saves", "founded", "sings"):
        assert labels_of(spoiled, words) <= {CONTRADICTED, ABSENT, UNSUPPORTED}
    assert SUPPORTED not in labels_of(spoiled, "softly")


def test_an_unspoiled_text_has_only_its_own_marks():
    kept = SPOILER.unspoiled(TEXTS[1])
    assert (kept.text, set(kept.facts)) == (TEXTS[1].text, set(TEXTS[1].facts))
    assert [labels_of(kept, words) for words in ("The green Tolby Mug", "sings", "softly")] == [
        {SUPPORTED},
        {UNSUPPORTED},
        {UNLABELLED},
    ]


def test_a_seed_settles_the_result_and_some_texts_stay_faithful():
    one, again = ([SPOILER.spoiled(TEXTS[0], random.Random(seed)) for seed in range(100)] for _ in range(2))
    assert all(a[:2] == b[:2] and np.array_equal(a.labels, b.labels) for a, b in zip(one, again, strict=True))
    assert 15 <= sum((each.labels == SUPPORTED).all() for each in one) <= 45
    assert {CONTRADICTED, ABSENT, UNSUPPORTED} <= {label for each in one for label in each.labels.tolist()}


@pytest.mark.parametrize("text", ["Hello.", "...", ""])
@given(chance=SEEDS)
def test_a_text_without_links_or_facts(text, chance):
    for facts in (TEXTS[0].facts, []):
        source = type(TEXTS[0])(facts, text, [])
        assert (Spoiler([source]).spoiled(source, chance).labels == SUPPORTED).all()
