"""Ranks and times, from a dump's statements to the triples of a corpus."""

import random
from pathlib import Path

import pytest

from dsg.auditing.auditor import Auditor
from dsg.realise.values import time_of
from dsg.text.values.units import without_time
from wita_builder.build import build_corpus
from wita_builder.index import index_wikidata
from wita_builder.invented.dumps import WikiPage, entity, item_value, quantity_value, time_value
from wita_builder.settings import EntDescSettings, PairSettings
from wita_builder.store.base import Claim
from wita_builder.wikidata.validity import relation_name

BRENNA = Path(__file__).parents[1] / "fixtures/former_facts"
LENIA, TORMARK, POLAND, MAYOR = map(item_value, ("Q2", "Q3", "Q4", "Q5"))
WORLD = [entity(*each) for each in [("P17", "country"), ("P39", "office"), ("P1082", "population"), ("P31", "is")]]
WORLD += [
    entity("P1365", "replaces"),
    entity("Q5", "mayor"),
    entity("Q6", "town"),
    entity("Q2", "Lenia", title="Lenia"),
]
WORLD += [
    entity("Q3", "Tormark", [("P576", time_value(1918))], title="Tormark"),
    entity("Q4", "Poland", [("P576", time_value(1795)), ("P571", time_value(1918))]),
]
UNKNOWN, NONE = {"snaktype": "somevalue"}, {"snaktype": "novalue"}


def statement(prop, value, rank="normal", **times):
    def snak(each):
        return each if isinstance(each, dict) else {"snaktype": "value", "datavalue": time_value(each)}

    names = {"start": "P580", "end": "P582", "point": "P585", "cause": "P1534"}
    qualifiers = {names[key]: list(map(snak, own if isinstance(own, list) else [own])) for key, own in times.items()}
    main = {"snaktype": "value", "datavalue": value} if value else NONE
    return {"mainsnak": main | {"property": prop}, "rank": rank, "qualifiers": qualifiers}


@pytest.fixture
def facts(harvest):
    """Gives the triples of the town of Orra, which has these statements, without the one that says what it is."""

    def run(statements, words="", task=None):
        orra = entity("Q1", "Orra", [("P31", item_value("Q6"))], title="Orra")
        for each in statements:
            orra["claims"].setdefault(each["mainsnak"]["property"], []).append(each)
        record = harvest([WikiPage("Orra", f"'''Orra''' is a town{words}.")], [*WORLD, orra], task=task)["Orra"]
        return [f"{relation}: {tail}" for _, relation, tail in record["triples"] if relation != "is"]

    return run


def population(amount, rank="normal", **times):
    return statement("P1082", quantity_value(amount), rank, **times)


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ([statement("P17", POLAND), statement("P17", LENIA, "preferred")], ["country: Lenia"]),
        ([statement("P17", POLAND, end=1918), statement("P17", LENIA, "preferred")], ["country: Lenia"]),
        ([statement("P17", POLAND), statement("P17", None, "preferred")], []),
        (
            [statement("P17", POLAND, end=1918), statement("P17", LENIA, start=1918)],
            ["country: Lenia", "country (until 1918): Poland"],
        ),
        ([statement("P17", LENIA, end=NONE)], ["country: Lenia"]),
        ([statement("P17", LENIA, end=UNKNOWN)], ["country (formerly): Lenia"]),
        ([statement("P17", LENIA, cause=UNKNOWN)], ["country (formerly): Lenia"]),
        ([statement("P17", LENIA, "preferred", start=-44, end=12)], ["country (from 44 BC to 12): Lenia"]),
        ([statement("P17", LENIA, start=[1900, 1990], end=1940)], ["country: Lenia"]),
        ([statement("P17", LENIA, start=2999)], ["country (from 2999): Lenia"]),
        (
            [population(1200, point=1250), population(90, point=2021), population(7000, point=1400)],
            ["population (in 2021): 90"],
        ),
        ([population(90, point=2021), population(80, "preferred", point=2020)], ["population (in 2020): 80"]),
        ([statement("P17", TORMARK), statement("P17", POLAND)], ["country: Poland", "country (formerly): Tormark"]),
        ([statement("P1365", TORMARK)], ["replaces: Tormark"]),
        ([statement("P17", TORMARK), statement("P576", time_value(1850))], ["country: Tormark"]),
    ],
)
def test_a_graph_has_the_best_rank_and_says_what_has_ended(facts, statements, expected):
    assert facts(statements, task=EntDescSettings()) == expected


TERMS = [statement("P39", MAYOR, start=[1990, 2002], end=[1994, 2006])]


@pytest.mark.parametrize(
    ("statements", "words", "expected"),
    [
        ([statement("P17", POLAND), statement("P17", LENIA, "preferred")], ", formerly in Poland", []),
        ([statement("P17", LENIA, start=1806, end=1918)], ", in Lenia until 1918", ["country (until 1918): Lenia"]),
        (
            [statement("P17", TORMARK), statement("P17", LENIA, "preferred")],
            ", once in [[Tormark]]",
            ["country (formerly): Tormark"],
        ),
        (TERMS, " that served as mayor from 1990 to 1994", ["office (from 1990 to 1994): mayor"]),
        (
            [population(1200, point=1250), population(90, "preferred", point=2021)],
            " that had a population of 1,200",
            ["population (in 1250): 1200"],
        ),
    ],
)
def test_a_sentence_gets_a_past_claim_only_with_its_time(facts, statements, words, expected):
    assert facts(statements, words) == expected


@pytest.mark.parametrize(
    ("task", "times"), [(PairSettings(), ["formerly"] * 2), (EntDescSettings(), ["until 1974", "until 1918"])]
)
def test_a_former_county_and_country(task, times, tmp_path, records):
    index_wikidata([BRENNA / "wikidata.jsonl"], tmp_path / "kb")
    manifest = build_corpus([BRENNA / "wikipedia.xml"], tmp_path / "kb", tmp_path / "corpus", task=task)
    assert manifest["tells_former_facts"] and "warning" not in manifest
    [record] = records(tmp_path / "corpus")
    located = "located in the administrative territorial entity"
    assert {tail: relation for _, relation, tail in record["triples"]} == {
        "village": "instance of",
        "Harn County": located,
        "Lenia": "country",
        "Gefel County": f"{located} ({times[0]})",
        "Old Tormark": f"country ({times[1]})",
    }
    assert [relation for _, relation, _ in record["triple_ids"]] == ["P31", "P131", "P17", "P131", "P17"]


def test_the_template_and_the_audit_know_every_time_that_is_written():
    chance = random.Random(0)

    def time():
        year = chance.choice([chance.randint(-20_000, -10), chance.randint(101, 999), chance.randint(1010, 3000)])
        return chance.choice(["", "?", f"{year:+05d}-05-00/{chance.randint(5, 11)}"])

    for _ in range(2000):
        claim = Claim("P17", "Q2", start=time(), end=time(), point=time())
        name = relation_name("country", claim, "en")
        assert without_time(name) == time_of(name, "Lenia")[0] == "country"
        assert name != "country" or not claim.end


def test_other_languages_get_a_time_without_words():
    claim = Claim("P17", "Q2", start="+1806-00-00/9", end="+1918-11-09/11")
    assert relation_name("Staat", claim, "de") == "Staat (1806–1918)"


@pytest.mark.parametrize(
    ("relation", "tail", "right", "wrong"),
    [
        ("country (until 44 BC)", "Lenia", "was in Lenia until 44 BC", "was in Lenia until 45 BC"),
        ("population (in 2021)", "3677472", "had 3.7 million people in 2021", "had 3.7 million people in 2019"),
        ("elevation (in 2021)", "34", "had an elevation of 34 metres in 2021", "had an elevation of 43 in 2021"),
    ],
)
def test_the_audit_reads_the_time(relation, tail, right, wrong):
    auditor, record = Auditor(verify=False), {"triples": [["Orra", relation, tail]]}
    assert [auditor.check(record, f"Orra {words}.").verdict == "fail" for words in (right, wrong)] == [False, True]
