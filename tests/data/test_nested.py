import json
import pickle
from dataclasses import replace
from functools import reduce
from operator import getitem

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsg.data import Columns, Triple, columns_of, convert, read_examples, write_records
from dsg.data.cells import cell_text, json_text
from dsg.errors import DSGError

REVIEW = "We came for the soup on a cold day, and stayed for the cakes."
CAFE = {
    "name": "Orra Cafe",
    "attributes": {"WiFi": "no", "outdoorSeating": True, "Parking": {"lot": False, "valet": None}},
    "specs": [{"name": "Seats", "value": 40}],
    "reviews": [{"stars": 5, "review_text": REVIEW}, {"stars": 2, "review_text": "Slow."}],
}
RECORD = {"id": "7", "data": CAFE, "text": "Orra Cafe has 40 seats.", "marked": [[0, 4]]}


def one(data, columns=None, **beside):
    (example,) = read_examples([{"data": data, **beside}], columns)
    return example


def test_leaves_keep_their_paths():
    (cafe,) = read_examples([RECORD])
    assert list(zip(cafe.labelled_triples(), cafe.paths, strict=True)) == [
        (("Orra Cafe", "WiFi", "no"), "attributes.WiFi"),
        (("Orra Cafe", "outdoor seating", "true"), "attributes.outdoorSeating"),
        (("Orra Cafe", "Parking lot", "false"), "attributes.Parking.lot"),
        (("Orra Cafe", "Seats", "40"), "specs.Seats"),
        (("Orra Cafe", "reviews", "reviews"), "reviews[0]"),
        (("reviews", "stars", "5"), "reviews[0].stars"),
        (("Orra Cafe", "reviews", "reviews"), "reviews[1]"),
        (("reviews", "stars", "2"), "reviews[1].stars"),
    ]
    assert cafe.heads == {"Orra Cafe": "", "#reviews[0]": "reviews[0]", "#reviews[1]": "reviews[1]"}
    assert cafe.unknown == (("Orra Cafe", "Parking valet", "attributes.Parking.valet"),)
    assert cafe.prose == (
        ("#reviews[0]", "review text", REVIEW, "reviews[0].review_text"),
        ("#reviews[1]", "review text", "Slow.", "reviews[1].review_text"),
    )
    assert (cafe.id, cafe.data, cafe.extra) == ("7", CAFE, {"marked": [[0, 4]]})
    assert pickle.loads(pickle.dumps(cafe.keeping([3, 0]))).paths[0].steps == ("specs", 0, "value")


@pytest.mark.parametrize(
    ("data", "triples"),
    [
        ({"name": "A", "tags": ["x", "y"], "none": [], "blank": " "}, "A|tags|x; A|tags|y"),
        ({"name": "A", "owner": {"name": "Ada", "age": 41}}, "A|owner|Ada; Ada|age|41"),
        ({"result": {"title": "A", "details": {"size_cm": 3}}}, "A|size cm|3"),
        ({"count": 2, "town": {"name": "A", "land": "Peru"}}, "A|count|2; A|land|Peru"),
        ({"home": {"name": "A", "score": 1}, "away": {"name": "B"}}, "|home|A; A|score|1; |away|B"),
        ({"winner": "A", "venue": {"name": "B"}}, "|winner|A; |venue|B"),
        ({"fees": [{"Key": "late", "Value": 3, "unit": "EUR"}]}, "|fees late|3; |fees late unit|EUR"),
        ({"specs": [{"group": "Lid", "rows": [{"name": "Size", "value": 2}, {"name": "", "value": "tin"}]}]},
         "|Lid Size|2; |Lid|tin"),
        ({"team": [{"name": "Ada", "stats": [{"name": "runs", "value": 2}]}]}, "|team|Ada; Ada|stats runs|2"),
        ({"team": [{"name": "Ada", "value": 9, "age": 20}]}, "|team|Ada; Ada|value|9; Ada|age|20"),
        ({"list": [{"day": "Mon", "at": "6:00", "sky": [{"kind": "Fog"}]}, {"day": "Mon", "at": "9:00"}]},
         "|at|6:00; 6:00|day|Mon; 6:00|sky kind|Fog; |at|9:00; 9:00|day|Mon"),
        ({"goals": [{"name": "Ada", "minute": 3}, {"name": "Ada", "minute": 50}]},
         "|goals|Ada; Ada|minute|3; |goals|#goals[1]; #goals[1]|minute|50"),
        ({"sets": [[6, 4]]}, "|sets|#sets[0]; #sets[0]|sets|6; #sets[0]|sets|4"),
        ({"name": "A", "marked": [[0, 1]], "trail": {"marked": True}}, "A|trail marked|true"),
    ],
)  # fmt: skip
def test_shapes(data, triples):
    assert "; ".join(map("|".join, one(data).triples)) == triples


@pytest.mark.parametrize(
    ("text", "is_prose"),
    [
        (REVIEW, True),
        ("我们在一个寒冷的日子来这里喝汤，后来因为蛋糕留了下来，下次还会再来。", True),
        ("Orra Tin and Copper Works Inc.", False),
        ("flour, cane sugar, butter, whole eggs, sea salt, dried figs, lemon zest, baking soda.", False),
        ("Sealed against dust and water (up to 2 m for 30 min)\nShock proof from 1.5 m\nWorks from -20 to 55", False),
    ],
)
def test_lists_and_specifications_are_no_prose(text, is_prose):
    example = one({"note": text})
    assert (len(example.prose), len(example.triples)) == (is_prose, not is_prose)


SHOP = {"name": "A", "hours": {"Mon": 9, "Tue": 8}, "price*": 1, "prices": 2, "log": [{"n": 1, "img_url": "u"}] * 2}


@pytest.mark.parametrize(
    ("facts", "ignore", "paths"),
    [
        (["hours"], [], "hours.Mon hours.Tue"),
        (["data.HOURS.mon"], [], "hours.Mon"),
        (["hours.Mon", "prices"], ["hours.*"], "hours.Mon prices"),
        (["hours.*"], ["hours.Mon"], "hours.Tue"),
        (["hours"], ["*.Tue"], "hours.Mon"),
        (["*.Mon", "prices"], ["hours"], "prices"),
        (["price*"], [], "price*"),
        (["pri*"], [], "price* prices"),
        (None, ["hours", "pri*", "*_url"], "log[0] log[0].n log[1] log[1].n"),
        (["log[1].n"], [], "log[1] log[1].n"),
        *(([path], [], "log[0] log[0].n log[1] log[1].n") for path in ("log.n", "log[*].n", "log[].n", "log.*.n")),
    ],
)
def test_choosing_fields_lasts_through_records_and_models(tmp_path, facts, ignore, paths):
    example = one(SHOP, Columns(facts=facts and tuple(facts), ignore=tuple(ignore)))
    assert (" ".join(example.paths), example.triples[0].head) == (paths, "A")
    write_records([example], tmp_path / "a.jsonl")
    assert read_examples(tmp_path / "a.jsonl") == [example]
    assert one(SHOP, Columns(saved=columns_of([example]))).triples == example.triples


def test_the_subject_text_and_id_may_be_paths(tmp_path):
    data = {"ref": {"code": 12}, "maker": "Orra", "copy": REVIEW, "size": 3}
    example = one(data, Columns(text="data.copy", subject="maker", id="ref.code", ignore=("ref",)))
    assert (example.id, example.texts, example.triples, example.prose) == (
        "12",
        (REVIEW,),
        (("Orra", "size", "3"),),
        (),
    )
    assert one(data, Columns(saved=columns_of([example]))).id == "12"
    write_records([replace(example, texts=("Other.",))], tmp_path / "a.jsonl")
    assert read_examples(tmp_path / "a.jsonl") == [replace(example, texts=("Other.",))]


def test_keys_beside_data_are_no_facts_unless_they_are_named(caplog):
    beside = {"sku": "007", "name": "Mug", "description": "A mug.", "model": "big", "labels": ["x"]}
    mug = one({"size": 3}, **beside)
    assert (mug.id, mug.triples, mug.texts) == ("007", (("Mug", "size", "3"),), ("A mug.",))
    assert "ignored: model, labels" in caplog.text
    named = one({"size": 3}, Columns(facts=("model", "data")), **beside)
    assert named.triples == (("Mug", "model", "big"), ("Mug", "data size", "3"))


def test_a_wrong_path_is_named(caplog):
    with pytest.raises(DSGError, match=r"has no field 'img_url'. Did you mean 'log\[\*\].img_url'"):
        one(SHOP, Columns(ignore=("img_url",)))
    assert one(SHOP, Columns(ignore=("*.rain",))).triples == one(SHOP).triples
    assert "'*.rain' matches no field" in caplog.text


def test_data_beside_triples_or_as_no_object_means_what_it_did():
    beside = one({"size": 3}, triples=[["a", "r", "b"]])
    assert (beside.triples, beside.data, beside.extra) == ((("a", "r", "b"),), None, {"data": {"size": 3}})
    assert one([1, 2], name="A").triples == (("A", "data", "1"), ("A", "data", "2"))


def test_a_model_that_learned_data_as_a_column_keeps_its_relations():
    columns = Columns(saved=Columns(text="text", id="id", facts=("data", "marked")))
    for source in [RECORD], read_examples([RECORD]):
        (cafe,) = read_examples(source, columns)
        assert cafe.triples[:2] == (("", "data name", "Orra Cafe"), ("", "data attributes WiFi", "no"))
        assert "marked" not in {triple.relation for triple in cafe.triples}


def test_every_layout_gives_the_same_facts(save, tmp_path):
    frame = pd.DataFrame([RECORD])
    frame.to_parquet(tmp_path / "a.parquet")
    layouts = [json.dumps(RECORD), json.dumps(RECORD, indent=1), json.dumps([RECORD]), frame.to_json()]
    files = [save(f"{number}.json", layout) for number, layout in enumerate(layouts)]
    for source in RECORD, frame, tmp_path / "a.parquet", *files:
        assert [example.triples for example in read_examples(source)] == [one(CAFE).triples]


def test_records_of_both_kinds_and_without_data_share_a_file():
    rows = [RECORD, {"triples": [["a", "r", "b"]]}, {"data": None}]
    assert [len(example.triples) for example in read_examples(rows)] == [8, 1, 0]
    with pytest.raises(DSGError, match="row 201: `data` is 'timeout'"):
        read_examples([RECORD] * 200 + [{"data": "timeout"}])


def test_convert_changes_nothing_and_a_table_shows_the_triples(save, tmp_path):
    line = '{"id": "1", "data": {"name": "Mug", "price": 19.90}, "text": "A mug.", "marked": [[0, 1]]}\n'
    convert(save("a.jsonl", line), tmp_path / "b.jsonl")
    assert (tmp_path / "b.jsonl").read_text() == line
    convert(tmp_path / "b.jsonl", tmp_path / "c.csv")
    (mug,) = read_examples(tmp_path / "c.csv")
    assert (mug.triples, mug.texts, mug.extra["marked"]) == ((("Mug", "price", "19.90"),), ("A mug.",), [[0, 1]])


def test_changed_triples_are_written_as_triples(tmp_path):
    write_records([replace(one(CAFE), triples=(Triple("a", "r", "b"),))], tmp_path / "a.jsonl")
    assert read_examples(tmp_path / "a.jsonl")[0].triples == (("a", "r", "b"),)


def test_limits():
    loop = {}
    loop["a"] = loop
    cases = {"100 levels": loop, "10,000 triples": {"a": [1] * 10_001}, "200,000 values": {"a": [1] * 200_001}}
    for limit, data in (cases | {"2,000 characters": {"a" * 2001: 1}}).items():
        with pytest.raises(DSGError, match=f"row 1: .* over the limit of {limit}"):
            one(data)


KEYS = st.sampled_from(["name", "value", "title", "unit", "data", "id", "day", "a.b", "a[0]", ""])
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["Ada", "Bo", "x", " ", REVIEW])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3))


@given(st.dictionaries(KEYS, VALUES, max_size=4))
def test_paths_lead_to_their_values_and_records_read_the_same_again(data):
    example = one(data)
    for (head, _, tail), path in zip(example.triples, example.paths, strict=True):
        value = reduce(getitem, path.steps, data)
        assert path.steps[: len(example.heads[head].steps)] == example.heads[head].steps
        assert (
            example.heads[tail].steps == path.steps
            if isinstance(value, list | dict)
            else (example.label(tail) == cell_text(value))
        )
    again = one(json.loads(json_text(data)))
    assert (again.triples, again.paths, again.unknown) == (example.triples, example.paths, example.unknown)
