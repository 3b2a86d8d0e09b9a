import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsg.text.camel import relation_words, split_camel
from dsg.text.stems import root, stem
from dsg.text.words import SENTENCE, Words, key_of, runs, spaced


def texts(text):
    return [item.text for item in Words(text).items]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It's 80cm, isn't it?", ["It", "s", "80", "cm", "isn't", "it"]),
        ("1,299.50 for Zoë’s café", ["1,299.50", "for", "Zoë", "s", "café"]),
        ("Zoe\u0308 नमस्ते", ["Zoe\u0308", "नमस्ते"]),
        ("宽80厘米", ["宽", "80", "厘", "米"]),
        ('<p class="a">Oak&nbsp;<b>desk</b></p>', ["Oak", "desk"]),
        ("a < b and <script>", ["a", "b", "and", "script"]),
        ("", []),
    ],
)
def test_words(text, expected):
    assert texts(text) == expected


@given(st.text() | st.lists(st.sampled_from(["<p>", "&amp;", "A.", " ", "1,5", "é", "n't", "\n", "宽"])).map("".join))
def test_offsets_point_at_the_words(text):
    words = Words(text)
    assert [text[start:end] for start, end in zip(words.starts, words.ends, strict=True)] == texts(text)
    assert all(end <= start for end, start in zip(words.ends, words.starts[1:], strict=False))
    assert len(words.breaks) == len(words.gaps) == len(words) + 1


@given(st.text(st.sampled_from("ab'tT 1.,_-")))
def test_ascii_is_split_as_any_other_text(text):
    assert texts(f"{text} é") == [*texts(text), "é"]


@pytest.mark.parametrize(
    ("text", "openings"),
    [
        ("Dr. J. Smith left. He ran.", ["Dr", "He"]),
        ("It is No. 5. Pets: no. Price: 3 . 5", ["It", "Pets", "Price"]),
        ("<li>One</li><li>Two <i>parts</i></li>", ["One", "Two"]),
    ],
)
def test_sentences(text, openings):
    words = Words(text)
    assert [item.text for item, gap in zip(words.items, words.breaks, strict=False) if gap == SENTENCE] == openings


def test_keys_ignore_case_accents_and_inflection():
    assert key_of("CAFÉS") == key_of("cafe") != key_of("cave")
    assert spaced("birthPlace_ofXMLFile") == "birth Place of XML File"


@given(st.lists(st.booleans()))
def test_runs_cover_exactly_the_flags(flags):
    found = runs(flags)
    assert [index for first, stop in found for index in range(first, stop)] == [i for i, on in enumerate(flags) if on]
    assert all(stop < first for (_, stop), (first, _) in zip(found, found[1:], strict=False))  # noqa: RUF007


@pytest.mark.parametrize(
    ("name", "plain", "with_acronyms", "relation"),
    [
        ("birthPlace", "birth Place", "birth Place", "birth place"),
        ("ISBNNumber", "ISBNNumber", "ISBN Number", "isbnnumber"),
        ("soil_pH", "soil_p H", "soil_p H", "soil ph"),
        ("top10Hits", "top10Hits", "top10Hits", "top10 hits"),
        ("URLs", "URLs", "URLs", "urls"),
    ],
)
def test_camel_case(name, plain, with_acronyms, relation):
    assert split_camel(name) == plain and split_camel(name, acronyms=True) == with_acronyms
    assert relation_words(name) == relation


def test_a_root_joins_what_a_stem_keeps_apart():
    assert stem("founded") == stem("founding") != stem("founder")
    assert root("founded") == root("founders") and root("directed") == root("director") != root("developer")
