import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsg.data import Columns, Example, Triple, read_examples, write_records
from dsg.errors import DSGError

ADA = {"id": "7", "triples": [["Ada", "born in", "London"]], "text": "Ada was born in London."}
EXAMPLE = Example("7", (Triple("Ada", "born in", "London"),), ("Ada was born in London.",))
LINE = json.dumps(ADA) + "\n"

words = st.text(min_size=1).map(str.strip).filter(bool)
examples = st.builds(
    Example,
    id=words,
    triples=st.lists(st.builds(Triple, words, words, words), max_size=3).map(tuple),
    texts=st.lists(st.text().filter(str.strip), max_size=3).map(tuple),
    labels=st.dictionaries(words, words, max_size=2),
    root=st.none() | words,
    topics=st.lists(words, max_size=2).map(tuple),
    extra=st.fixed_dictionaries({"score": st.floats(0, 1), "mentions": st.lists(st.integers(), max_size=2)}),
)


@given(st.lists(examples, min_size=1, max_size=3))
def test_records_come_back_as_written(tmp_path_factory, written):
    path = tmp_path_factory.getbasetemp() / "round-trip.jsonl.gz"
    assert write_records(written, path) == len(written)
    assert read_examples(path) == written


SHAPES = {
    "lines": LINE * 2,
    "blank lines and a byte-order mark": f"\ufeff{LINE}\r\n \n{LINE}\n",
    "list": json.dumps([ADA, ADA]),
    "indented list": json.dumps([ADA, ADA], indent=2),
    "wrapped list": json.dumps({"version": 1, "data": [ADA, ADA]}, indent=2),
    "wrapped list on one line": json.dumps({"data": [ADA, ADA]}),
    "columns": json.dumps({key: [value] * 2 for key, value in ADA.items()}),
    "pandas columns": json.dumps({key: {"0": value, "1": value} for key, value in ADA.items()}),
    "pandas split": json.dumps({"columns": list(ADA), "data": [list(ADA.values())] * 2}),
    "capital keys": 2 * (json.dumps({key.title(): value for key, value in ADA.items()}) + "\n"),
}


@pytest.mark.parametrize("name", ["a.json", "a"])
@pytest.mark.parametrize("content", SHAPES.values(), ids=SHAPES)
def test_shapes_of_json(save, name, content):
    assert read_examples(save(name, content)) == [EXAMPLE, EXAMPLE]


@pytest.mark.parametrize("indent", [None, 2])
def test_one_record_is_not_taken_for_columns(save, indent):
    record = {"triples": [["a", "r", "b"]], "topics": ["a"]}
    assert read_examples(save("a.json", json.dumps(record, indent=indent)))[0].triples == (("a", "r", "b"),)


@pytest.mark.parametrize(
    "triple", ["Ada | born in | London", {"subject": "Ada", "property": "born in", "object": "London"}]
)
def test_other_spellings_of_a_triple(triple):
    assert read_examples([ADA | {"triples": [triple]}]) == [EXAMPLE]
    assert read_examples([{"input": [triple], "text": "A."}])[0].triples == EXAMPLE.triples


def test_numbers_stay_as_typed_and_ids_count_records(save):
    path = save("a.jsonl", '\n{"triples": [["a", "costs", 19.90]]}\n{"id": 0, "triples": [["a", "new", true]]}')
    assert [(example.id, example.triples[0].tail) for example in read_examples(path)] == [("1", "19.90"), ("0", "true")]


def test_flags_name_other_keys():
    [example] = read_examples([ADA | {"output": "Hi.", "qid": "Q1"}], Columns(text="output", id="qid"))
    assert (example.id, example.texts) == ("Q1", ("Hi.",))
    with pytest.raises(DSGError, match="no key 'outptu'"):
        read_examples([ADA], Columns(text="outptu"))


def test_flat_objects_are_a_table_with_lists_and_objects_spread_out():
    [example] = read_examples([{"name": "Mug", "tags": ["a", "b"], "size": {"cm": 9}, "cost": None, "text": "A mug."}])
    assert example.triples == (("Mug", "tags", "a"), ("Mug", "tags", "b"), ("Mug", "size cm", "9"))


def test_keys_that_first_appear_late_get_roles_too():
    late = {"name": "Pan", "lid": "glass", "text": "A pan.", "old text": "The best pan ever."}
    last = read_examples([{"name": "Mug", "size": 1}] * 500 + [late])[-1]
    assert (last.triples, last.texts) == ((("Pan", "lid", "glass"),), ("A pan.",))


def test_spaces_round_a_nested_key_stay_out_of_the_relation():
    assert read_examples([{"name": "Mug", "size": {"cm ": 9}}])[0].triples == (("Mug", "size cm", "9"),)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"columns": ["name", "size"], "data": [["a", 1, "lost"]]}, "one value for each of `columns`"),
        ({"name": ["a", "b"], "size": [1]}, "columns of different lengths"),
        ({"train": [ADA], "test": [ADA]}, r"several lists of rows \(train, test\)"),
    ],
)
def test_json_whose_rows_are_unclear(save, content, message):
    with pytest.raises(DSGError, match=message):
        read_examples(save("a.json", json.dumps(content)))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"triples": [["a", "r", "b"]', "not JSON"),
        ("[1, 2]", "is not an object"),
        ('{"text": "A."}', "has no `triples`"),
        ('{"triples": [["a", "r"]]}', "is not a triple"),
        ('{"triples": ["abc"]}', "is not a triple"),
        ('{"triples": [["a", "r", ["b"]]]}', "is not a triple"),
        ('{"triples": 3}', "Give a list"),
        ('{"triples": [], "text": {"en": "A."}}', "Give a string"),
        ('{"triples": [], "labels": ["a"]}', "Give an object"),
        ('{"triples": [], "text": "\\ud83d"}', "half a character"),
    ],
)
def test_a_bad_record_is_named_by_its_line(save, line, message):
    with pytest.raises(DSGError, match=rf"a\.jsonl, line 2: .*{message}"):
        read_examples(save("a.jsonl", LINE + line + "\n"))


def test_empty_input(save):
    assert read_examples(save("a.jsonl", "\n"), allow_empty=True) == read_examples([]) == []
    with pytest.raises(DSGError, match="no examples"):
        read_examples([], need_texts=True)


@pytest.mark.parametrize(
    ("products", "heads", "links"),
    [
        (["chair", "table"], ["chair", "table"], []),
        (["chair", "chair"], ["items 1", "items 2"], ["items 1", "items 2"]),
    ],
)
def test_a_rows_list_of_objects_keeps_each_price_with_its_item(products, heads, links):
    items = [{"product": product, "price": price} for product, price in zip(products, ("£60", "£210"), strict=True)]
    [example] = read_examples([{"name": "Order 5", "items": items}])
    prices = [(each.head, each.tail) for each in example.triples if each.relation == "items price"]
    assert prices == list(zip(heads, ("£60", "£210"), strict=True))
    assert [each.tail for each in example.triples if each.relation == "items"] == links
