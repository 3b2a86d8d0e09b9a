import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsg.data import Columns, Example, Triple, read_examples
from dsg.data.e2e import parse_attributes
from dsg.data.wita import parse_wita_line
from dsg.errors import DSGError

SOURCE = "Ada  RELATION_place_of_birth London KBSEP RELATION_occupation  poet\nOrra RELATION_country"
phrases = st.lists(st.text("abé,.|Ł", min_size=1), max_size=3).map(" ".join)
gaps = st.sampled_from(["", " ", "  ", "\t", "\xa0"])


def test_wita_with_irregular_spaces_and_empty_ends(save):
    save("a.tgt.gz", gzip.compress(b"Ada, a poet.\r\nOrra.\r\n\r\n"))
    assert read_examples(save("a.src", SOURCE)) == [
        Example("1", (Triple("Ada", "place of birth", "London"), Triple("", "occupation", "poet")), ("Ada, a poet.",)),
        Example("2", (Triple("Orra", "country", ""),), ("Orra.",)),
    ]


@given(st.lists(st.tuples(phrases, phrases.filter(bool), phrases)), gaps, gaps, gaps.filter(bool), gaps, gaps)
def test_any_wita_line_parses_back(triples, before, after, gap, left, right):
    parts = (f"{head}{before}RELATION_{after}{name.replace(' ', '_')}{gap}{tail}" for head, name, tail in triples)
    assert list(parse_wita_line(f"{left}KBSEP{right}".join(parts))) == triples


@pytest.mark.parametrize("name", ["a.src", "inputs.txt"])
def test_wita_with_no_space_before_the_marker(save, name):
    path = save(name, "Orra HallRELATION_country Wales\nUKRELATION_capital LondonKBSEPUK RELATION_code CORRELATION_ID")
    assert [example.triples for example in read_examples(path)] == [
        (Triple("Orra Hall", "country", "Wales"),),
        (Triple("UK", "capital", "London"), Triple("UK", "code", "CORRELATION_ID")),
    ]


def test_a_column_that_holds_the_marker_is_no_wita(save):
    [example] = read_examples(save("export", "name,CORRELATION_id,text\nMug,7,A mug.\n"))
    assert example.texts == ("A mug.",)


@given(st.lists(st.tuples(st.text("abC", min_size=1), phrases)), st.sampled_from([",", ", ", "; ", " "]))
def test_any_attribute_list_parses_back(pairs, separator):
    assert parse_attributes(separator.join(f"{name}[{value}]" for name, value in pairs)) == pairs


def test_wita_without_texts(save):
    path = save("a.src", SOURCE)
    assert [example.texts for example in read_examples(path)] == [(), ()]
    with pytest.raises(DSGError, match=r"no texts .* X\.tgt beside it"):
        read_examples(path, need_texts=True)


def test_blank_lines_and_unused_flags_are_warned_of(save, caplog):
    assert len(read_examples(save("a.src", SOURCE.replace("\n", "\n\n")), Columns(text="text"))) == 2
    assert "line 2: the line is blank" in caplog.text
    assert "holds WITA, not a table" in caplog.text


@pytest.mark.parametrize(
    ("source", "texts", "message"),
    [
        (SOURCE, "One.", r"a\.tgt ends before line 2, but .*a\.src goes on"),
        (SOURCE, "One.\nTwo.\nThree.", r"a\.src ends before line 3"),
        ("Ada place_of_birth London", "One.", "line 1: .* has 0 words that start with RELATION_"),
        ("a RELATION_r b c RELATION_s d", "One.", "line 1: .* has 2 words"),
    ],
)
def test_broken_wita(save, source, texts, message):
    save("a.tgt", texts)
    with pytest.raises(DSGError, match=message):
        read_examples(save("a.src", source))


def test_the_public_wita_files(shared_data):
    revised = read_examples(shared_data / "wita" / "revised.src", need_texts=True)
    assert len(revised) == 200
    assert sum(any(not head or not tail for head, _, tail in example.triples) for example in revised) == 4
    assert len(read_examples(shared_data / "wita" / "noisy.src")) == 5000


def test_entdesc(save):
    save("dev-entity.txt", "Orra <SEP> Norway <SEP> Tolby\n")
    save("dev_surface.pp.txt", "Orra is a lake .\n")
    [example] = read_examples(save("dev-triples.txt", "Orra | country | Norway < TSP > Orra | motto | a | b\n"))
    assert example == Example(
        "1",
        (Triple("Orra", "country", "Norway"), Triple("Orra", "motto", "a | b")),
        ("Orra is a lake .",),
        labels={"Tolby": "Tolby"},
        root="Orra",
        topics=("Norway", "Tolby"),
    )


def test_entdesc_with_no_break_spaces(save):
    [example] = read_examples(save("dev-triples.txt", "a | r | b < TSP > b | s | c".replace(" ", "\xa0")))
    assert example.triples == (Triple("a", "r", "b"), Triple("b", "s", "c"))


def test_entdesc_under_any_name_and_its_errors(save):
    with pytest.raises(DSGError, match=r"line 2: 'a \| r' is not a triple"):
        read_examples(save("inputs", "a | r | b < TSP > b | s | c\na | r\n"))
