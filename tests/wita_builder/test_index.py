import gzip
import json
import sqlite3
from contextlib import closing

import pytest

from dsg.errors import DSGError
from wita_builder.dates import Date
from wita_builder.index import index_wikidata
from wita_builder.invented.dumps import entity, item_value, quantity_value, time_value
from wita_builder.pipeline.dump_file import MAX_RECORD_BYTES
from wita_builder.store import open_store
from wita_builder.store.base import PREFERRED, Claim, Entity

TWO = [entity("Q1", "Orra", [("P31", item_value("Q2"))], title="Lake Orra"), entity("Q2", "lake", aliases=["tarn"])]
LINES = [json.dumps(each) for each in TWO]


@pytest.fixture
def index(tmp_path):
    """Gives the store of a dump: a path, its content, or a list of entities."""
    with closing(open_store(tmp_path / "kb")) as store:

        def run(dump, **options):
            if isinstance(dump, list):
                dump = "\n".join(map(json.dumps, dump))
            if isinstance(dump, str | bytes):
                (tmp_path / "dump").write_bytes(dump.encode() if isinstance(dump, str) else dump)
                dump = tmp_path / "dump"
            index_wikidata([dump], tmp_path / "kb", **options)
            store.close()
            return store

        yield run


@pytest.mark.parametrize(
    "dump",
    [
        "[\n{},\n{}\n]\n".format(*LINES),
        "[\r\n{},\r\n{},\r\n]  \r\n".format(*LINES),
        "[\n{},\n{},\n".format(*LINES),
        "[{},\n{}]".format(*LINES),
        "{}\n\n{}".format(*LINES),
        json.dumps(TWO),
        json.dumps(TWO, indent=2, sort_keys=True),
        json.dumps({"entities": {each["id"]: each for each in TWO}}),
        "\n".join(LINES).encode("utf-16"),
    ],
    ids=range(9),
)
def test_every_layout_gives_the_same_store(index, dump):
    store = index(dump)
    assert store.entities(["Q1", "Q2", "Q3"]) == {
        "Q1": Entity("Q1", "Orra", "Lake Orra"),
        "Q2": Entity("Q2", "lake", aliases=["tarn"]),
    }
    assert store.claims(["Q1"]) == {"Q1": [Claim("P31", "Q2")]}


def test_claims_that_give_no_triple_are_counted_and_the_others_kept(index):
    old_style = {"value": {"entity-type": "item", "numeric-id": 5}, "type": "wikibase-entityid"}
    texts = [{"value": {"text": "Ore", "language": code}, "type": "monolingualtext"} for code in ("en", "de")]
    values = [("P31", old_style), ("P31", item_value("Q5")), ("P279", item_value("Q1")), ("P910", item_value("Q9"))]
    values += [("P214", {"value": "0042", "type": "string"}), ("P2044", quantity_value(12.5, "Q11573"))]
    values += [("P5", {"value": {"entity-type": "sense", "id": "L4-S1"}}), *(("P1448", text) for text in texts)]
    item = entity("Q1", "Orra", [*values, ("P17", item_value("Q7"))])
    item["claims"]["P17"][0]["rank"] = "deprecated"
    item["claims"]["P19"] = [{"mainsnak": {"snaktype": kind, "property": "P19"}} for kind in ("somevalue", "novalue")]
    store = index([item])
    kept = [Claim("P31", "Q5"), Claim("P2044", "+12.5", "quantity", unit="Q11573"), Claim("P1448", "Ore", "text")]
    assert store.claims(["Q1"])["Q1"] == kept
    once = ["deprecated", "duplicate", "head_is_tail", "housekeeping", "identifier_or_string", "other_kind"]
    assert store.info()["dropped"]["claims"] == dict.fromkeys([*once, "other_language"], 1) | {"no_value": 2}


def test_a_name_is_the_label_or_the_default_label_or_the_title(index):
    def terms(**values):
        return {code: {"language": code, "value": value} for code, value in values.items()}

    empty = {"claims": [], "aliases": [], "sitelinks": [], "descriptions": []}
    aliases = {code: [term] for code, term in terms(en="Or", mul="O.", de="Orre").items()}
    store = index(
        [
            {"id": "Q1", "labels": terms(en="Orra", mul="Ørra"), "aliases": aliases},
            {"id": "Q2", "labels": terms(mul="Tolby", de="Tollbü"), **empty},
            {"id": "Q3", "labels": [], "sitelinks": {"enwiki": {"title": "Zanth"}}},
            {"id": "Q4", "labels": terms(de="See")},
            {"id": "L1", "lemmas": terms(en="lake")},
        ]
    )
    names = [each.names() for each in store.entities(["Q1", "Q2", "Q3", "Q4", "L1"]).values()]
    assert names == [["Orra", "Or", "O."], ["Tolby"], ["Zanth"]]
    assert store.info()["dropped"]["entities"] == {"not_an_item": 1, "unlabelled": 1}


def test_a_year_before_christ_is_not_shifted(index):
    [claim] = index([entity("Q1", "Orl", [("P569", time_value(-120))])]).claims(["Q1"])["Q1"]
    assert Date.from_wikidata(claim.value, claim.precision).spell() == "120 BC"


def test_bad_lines_cost_only_themselves(index):
    lines = [
        LINES[0],
        '{"id": "Q8", "labels',
        '{"id":"Q9","x":' + "[" * 100_000,
        " " * (MAX_RECORD_BYTES + 1),
        LINES[1],
    ]
    info = index("\n".join(lines)).info()
    assert info["counts"]["kept_entities"] == 2 and info["dropped"]["entities"] == {"malformed": 2, "too_large": 1}


def test_a_cut_off_dump_keeps_what_was_whole_and_says_so(index, caplog):
    whole = gzip.compress(("[\n" + ",\n".join(json.dumps(entity(f"Q{n}", str(n**5))) for n in range(900))).encode())
    info = index(whole[: len(whole) // 2]).info()
    assert 300 < info["counts"]["kept_entities"] < 600 and "entities" not in info["dropped"]
    assert info["inputs"][0]["cut_off"] and "cut off" in caplog.text


def test_a_trial_reads_the_first_entities_and_never_replaces_a_whole_store(index):
    assert list(index(TWO, limit=1).entities(["Q1", "Q2"])) == ["Q1"]
    index(TWO)
    with pytest.raises(DSGError, match="trial would replace"):
        index(TWO, limit=1)


def test_nothing_usable_is_an_error_that_keeps_the_earlier_store(index):
    store = index(TWO)
    with pytest.raises(DSGError, match=r"label in 'de'.*2 unlabelled"):
        index(TWO, language="de")
    with pytest.raises(DSGError, match="goes to `wita build`"):
        index("<mediawiki><page></page></mediawiki>")
    assert store.info()["counts"]["kept_entities"] == 2


def test_no_other_file_is_replaced(tmp_path):
    (dump := tmp_path / "dump.json").write_text(LINES[0])
    with pytest.raises(DSGError, match="also an input"):
        index_wikidata([dump], dump)
    (tmp_path / "notes.txt").write_text("My notes. " * 20)
    with closing(sqlite3.connect(tmp_path / "own.db")) as database:
        database.execute("CREATE TABLE mine(x)")
    for name in ("notes.txt", "own.db"):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(DSGError, match="not a knowledge base"):
            index_wikidata([dump], tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize(
    ("name", "entities", "key", "label"),
    [
        ("wikidata-json/dump-2015-first1000.json.bz2", 1000, "Q1", "universe"),
        ("wikidata-json/dump-2021-first99.json.gz", 99, "Q31", "Belgium"),
        ("wikidata-json/dump-head49-unclosed.json.bz2", 49, "Q31", "Belgium"),
        ("wikidata-json/filtered-100.json.bz2", 100, "Q31", "Belgium"),
        ("wikidata-json/recent-changes-2019-635.ndjson.bz2", 635, "Q53368678", "Single step isolation"),
        ("wikidata-json/wikidatawiki-2020-export47.xml.bz2", 47, "Q74056970", "IRAS 23346"),
        ("wikidata-json/entitydata", 14, "Q42", "Douglas Adams"),
    ],
)
def test_real_dumps(index, shared_data, name, entities, key, label):
    store = index(shared_data / "wiki" / name)
    info = store.info()
    assert info["counts"]["entities"] == entities and "malformed" not in info["dropped"].get("entities", {})
    assert store.entities([key])[key].label.startswith(label) and info["counts"]["kept_claims"]
    assert any(each["cut_off"] for each in info["inputs"]) == ("unclosed" in name)


def test_a_julian_date_stays_in_its_calendar(index, shared_data):
    claims = index(shared_data / "wiki/wikidata-json/entitydata/Q8413.json.gz").claims(["Q8413"])["Q8413"]
    assert Claim("P570", "+0337-05-22", "time", 11, rank=PREFERRED) in claims
