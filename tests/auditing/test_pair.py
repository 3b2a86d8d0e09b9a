import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsg.auditing.concluding import audit_pair
from dsg.data import Example, Triple
from dsg.support.base import WeightedSpan
from dsg.support.lexical import LexicalSupport

FACTS = {"place of birth": "London", "occupation": "mathematician", "date of birth": "1815-12-10"}
ADA = Example("7", tuple(Triple("Ada Lovelace", relation, tail) for relation, tail in FACTS.items()))


def cut(found, spans):
    return [found.text[span[0] : span[1]] for span in spans]


def test_an_invention_is_one_phrase():
    found = audit_pair(ADA, "Ada Lovelace, born in London, loved riding horses on the moors.")
    assert cut(found, found.unsupported) == ["loved riding horses on the moors"]
    assert (found.unsupported_share, found.omitted) == (6 / 11, [1, 2])
    assert found.coverage == pytest.approx(1 / 3)


def test_a_lone_word_counts_once_the_text_has_invented():
    text = "Ada Lovelace was a mathematician with flair."
    assert audit_pair(ADA, text).unsupported == []
    found = audit_pair(ADA, f"{text} She loved riding horses.")
    assert cut(found, found.unsupported) == ["with flair", "She loved riding horses"]


def test_a_contradiction_marks_only_its_own_words_and_states_nothing():
    found = audit_pair(ADA, "Ada Lovelace was a mathematician with flair. She was born on 11 December 1815.")
    assert cut(found, found.unsupported) == ["11 December 1815"]
    assert (found.errors[0].triple, found.omitted) == (2, [0, 2])


def test_which_triple_backs_which_words():
    found = audit_pair(ADA, "The mathematician was born in London.")
    assert [(found.text[start:end], triple) for start, end, triple in found.backing] == [
        ("mathematician", 1),
        ("born", 0),
        ("London", 0),
    ]


@pytest.mark.parametrize(
    ("text", "repeated"),
    [
        ("Ada was born in London. Ada was a mathematician.", []),
        ("Ada was born in London. Ada was born in London.", ["Ada was born in London"]),
        ("Ada, from London, was a London mathematician.", ["London"]),
        ("Ada was a a mathematician.", ["a"]),
        ("Ada was a mathematician, a mathematician.", ["a mathematician"]),
    ],
)
def test_repetition(text, repeated):
    found = audit_pair(ADA, text)
    assert cut(found, found.repeated) == repeated


def test_offsets_count_characters():
    found = audit_pair(ADA, "🎉 Ada Lovelace was born in 1851 in London.")
    assert found.findings[-1][:3] == (27, 31, "date")


def test_nothing_to_say_or_nothing_said():
    empty, bare = audit_pair(ADA, ""), audit_pair(Example("1", ()), "Ada rode horses daily.")
    assert (empty.unsupported_share, empty.coverage) == (0, 0)
    assert (bare.unsupported_share, bare.coverage) == (1, 1)


def test_nodes_are_read_by_their_labels():
    example = Example("1", (Triple("a", "ARG0", "b"),), labels={"a": "sing", "b": "prince"})
    found = audit_pair(example, "The prince sings.", LexicalSupport(strict=True))
    assert (found.unsupported, found.omitted) == ([], [])


def test_another_source_of_support_decides_the_spans():
    class DoubtsLondon:
        def weigh(self, example, text):
            return [WeightedSpan(text.index("London"), len(text), 0.2)]

    found = audit_pair(ADA, "Ada was born in 1999 in London.", DoubtsLondon())
    assert cut(found, found.unsupported) == ["London"]


PIECES = ["Ada", "London", "born", "died", "not", "no", "without", "yes", "wide", "width", "height", "W", "H", "x"]
PIECES += ["5", "1815", "May", "1/2", "cm", "$", "and", "or", "by", "is", "a", "red", "Zed", "extra", "宽", *".,:(-\n"]
PHRASES = st.lists(st.sampled_from(PIECES), max_size=3).map(" ".join)


@given(
    st.lists(st.builds(Triple, PHRASES, PHRASES, PHRASES), max_size=5),
    st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join) | st.text(),
    st.booleans(),
)
def test_any_pair_gives_ordered_spans_and_shares(triples, text, strict):
    found = audit_pair(Example("1", tuple(triples)), text, LexicalSupport(strict=strict))
    for spans in (found.unsupported, found.repeated):
        cuts = [0, *(cut for span in spans for cut in span), len(text)]
        assert cuts == sorted(cuts)
        assert all(start < end for start, end in spans)
    assert 0 <= found.unsupported_share <= 1
    assert bool(found.errors) <= bool(found.unsupported) == (found.unsupported_share > 0) <= bool(found.findings)
    assert all(0 <= each.start < each.end <= len(text) for each in found.findings)
    assert set(found.omitted) | {triple for *_, triple in found.backing} <= set(range(len(triples)))
