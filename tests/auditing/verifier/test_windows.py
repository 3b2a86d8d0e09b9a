"""Every word of any text reaches the encoder, in windows of a bounded size."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsg.auditing.evidence import Evidence
from dsg.auditing.facts import Fact
from dsg.auditing.verifier.windows import TAGS, Windows
from tests.stand_ins import tiny_tokenizer

LONGEST, START, END = 1100, 1, 2
PIECES = ["Orra", "costs", "is", "not", "$49", "15%", "2024-03-04", "9:30", ".", ",", "\n", "宽", "🎉", "_", "\ud800"]
PHRASES = st.lists(st.sampled_from(PIECES), max_size=4).map(" ".join)
FACTS = st.lists(st.builds(lambda head, *rest: Fact(head, head, *rest), PHRASES, PHRASES, PHRASES), max_size=8)
PRICE = [Fact("Orra", "Orra", "price", "$49")]


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    return Windows(tiny_tokenizer(tmp_path_factory.mktemp("tokenizer"), ["Orra", "costs", "is", "mass", "price"]))


def checked(windows, facts, text):
    evidence = Evidence(facts, text)
    found = windows(evidence)
    read = [word for window in found for word in np.unique(window.words[window.words >= 0]).tolist()]
    assert read == list(range(len(evidence.words)))
    for ids, tags, shown, words in found:
        assert len(ids) == len(tags) == len(shown) == len(words) <= LONGEST
        assert (ids[0], ids[-1]) == (START, END) and tags.max() < TAGS and shown.max() < len(facts)
    return found


@given(FACTS, st.lists(st.sampled_from(PIECES), max_size=30).map(" ".join) | st.text(), st.sampled_from([1, 1, 25]))
def test_each_word_is_in_just_one_window(windows, facts, text, times):
    checked(windows, facts, text * times)


def test_a_short_record_is_shown_whole(windows):
    [window] = checked(windows, [*PRICE, Fact("Orra", "Orra", "timer", "")], "Orra costs $49. It is red.")
    assert set(window.facts.tolist()) == {-1, 0, 1}


HOSTILE = {
    "a long word": "x" * 100_000,
    "signs": "Orra " + "!?" * 20_000 + " costs $49",
    "digits": "7" * 5_000,
    "no sentence": "Orra costs more " * 700,
    "figures": "49, 77, " * 300,
    "surrogates": "Orra \ud800 costs \udfff$49 \x00",
    "no words": " ... ",
    "nothing": "",
}


@pytest.mark.parametrize("place", ["text", "value", "prose", "relation", "subject"])
@pytest.mark.parametrize("kind", HOSTILE)
def test_a_hostile_string(windows, kind, place):
    if place == "text":
        checked(windows, PRICE, HOSTILE[kind])
    else:
        changes = {"value": HOSTILE[kind], "prose": True} if place == "prose" else {place: HOSTILE[kind]}
        checked(windows, [PRICE[0]._replace(**changes), *PRICE], "Orra costs $49.")


def test_a_record_may_be_empty(windows):
    assert len(checked(windows, [], "Orra costs $49.")) == 1


@pytest.mark.parametrize(("value", "text"), [("$49", "Orra [SEP] costs [CLS] $49."), ("[SEP] $49", "Orra costs $49.")])
def test_a_special_token_is_only_text(windows, value, text):
    [window] = checked(windows, [PRICE[0]._replace(value=value)], text)
    assert (window.ids.tolist().count(START), window.ids.tolist().count(END)) == (1, 2)


def test_each_stretch_gets_the_facts_that_it_speaks_of_from_a_huge_record(windows):
    facts = [Fact(f"Part{at}x", f"Part{at}x", "mass", str(50_000 + 7 * at)) for at in range(1500)]
    spoken = range(3, 1500, 149)
    text = " ".join(f"The mass of Part{at}x is {50_000 + 7 * at}." for at in spoken)
    found, words = checked(windows, facts, text), Evidence([], text).words
    assert len(found) > 1
    for at in spoken:
        word = words.touching(start := text.index(f"Part{at}x"), start + 1)[0]
        assert [at in window.facts for window in found if word in window.words] == [True]
