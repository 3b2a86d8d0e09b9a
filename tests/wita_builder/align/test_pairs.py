"""One small knowledge base, whose items all hold more than their sentences say."""

import json

import pytest

from dsg.errors import DSGError
from wita_builder.align import pairs
from wita_builder.align.sentence import similar_keys
from wita_builder.cli import main
from wita_builder.invented.dumps import WikiPage, entity, item_value, quantity_value, time_value
from wita_builder.settings import PairSettings

PROPERTIES = """P17 country; P19 place of birth; P27 citizenship; P31 instance of; P47 borders; P106 occupation
P131 located in; P136 genre; P159 headquarters; P190 twin town; P495 origin; P569 date of birth; P570 date of death
P577 publication date; P1082 population; P2043 length; P6886 writing language; P9999 mascot"""
RELATIONS = dict(each.split(" ", 1) for each in PROPERTIES.replace("\n", "; ").split("; "))
THINGS = {"France": ["French"], "French language": ["French"], "composer": [], "film producer": ["producer"]}
THINGS |= {name: [] for name in ["Athens", "Greece", "town", "lake", "film", "York", "painter", "owl", "Paris"]}
THINGS |= {"strategy video game": [], "kilometre": ["km"], "metre": ["m"], "rock": [], "United States": ["American"]}
THINGS |= {"coral reef": ["atoll"]}
IDS = {name: f"Q{number}" for number, name in enumerate(THINGS, 10)}


def claims(**values):
    return [(prop, item_value(IDS[value]) if isinstance(value, str) else value) for prop, value in values.items()]


OWN_CLAIMS = {"Athens": claims(P17="Greece"), "rock": claims(P495="United States")}
WORLD = [entity(prop, label) for prop, label in RELATIONS.items()]
WORLD += [
    entity(IDS[name], name, OWN_CLAIMS.get(name, ()), aliases, name[0].upper() + name[1:])
    for name, aliases in THINGS.items()
]
WORLD += [entity("Q2", "Paris", title="Paris, Texas")]


@pytest.fixture
def align(harvest):
    """Gives the record of the article "Orra", if it has one."""

    def run(sentence, facts, **options):
        pages = [WikiPage("Orra", f"'''Orra''' {sentence}"), WikiPage("Athina", "#REDIRECT [[Athens]]", "Athens")]
        pages.append(WikiPage("Tolby", "'''Tolby''' (1700–1761) is a [[town]]."))
        tolby = entity("Q3", "Tolby", claims(P31="town"), title="Tolby")
        return harvest(pages, [*WORLD, tolby, entity("Q1", "Orra", facts, title="Orra")], **options).get("Orra")

    return run


@pytest.mark.parametrize(
    ("sentence", "facts", "stated"),
    [
        (
            "was a French composer.",
            claims(P27="France", P6886="French language", P106="composer", P19="France"),
            ["citizenship: France", "occupation: composer"],
        ),
        ("is a town near [[Athens]].", claims(P31="town", P190="Athens", P131="Athens"), ["instance of: town"]),
        ("is twinned with [[Athina|that city]].", claims(P190="Athens"), ["twin town: Athens"]),
        ("is a sea bounded by Italy, Greece and Malta.", claims(P17="Greece", P47="Greece"), ["borders: Greece"]),
        ("is a town in New York.", claims(P31="town", P131="York"), ["instance of: town"]),
        ("is a town in [[Paris, Texas|Paris]].", claims(P31="town", P131="Paris"), ["instance of: town"]),
        ("is an actor and producer.", claims(P106="film producer"), []),
        ("is a film and television producer.", claims(P106="film producer"), ["occupation: film producer"]),
        ("is the son of a painter.", claims(P106="painter"), []),
        ("was the first envoy of France.", claims(P27="France"), []),
        ("is an American [[rock]] band.", claims(P136="rock"), ["genre: rock"]),
        ("is a 2005 film.", claims(P577=time_value(2005, 4, 9)), ["publication date: 2005"]),
        (
            "(4 May 1700 – 1761) was a king.",
            claims(P569=time_value(1700, 5, 4), P570=time_value(1761, 2, 3)),
            ["date of birth: 4 May 1700", "date of death: 1761"],
        ),
        (
            "(1700 – 3 February 1761) was king until his death in 1761.",
            claims(P570=time_value(1761, 2, 3)),
            ["date of death: 3 February 1761"],
        ),
        ("was king from 1740 to 1761.", claims(P570=time_value(1761)), []),
        (
            "is {{convert|12|km|mi}} long.",
            claims(P2043=quantity_value(12.3, IDS["kilometre"])),
            ["length: 12 kilometre"],
        ),
        ("is {{convert|12|km|mi}} long.", claims(P2043=quantity_value(12, IDS["metre"])), []),
        ("has a population of 22,255.", claims(P1082=quantity_value(22255)), ["population: 22255"]),
        ("is a club whose mascot is an owl.", claims(P9999="owl"), ["mascot: owl"]),
        ("is a club that keeps an owl.", claims(P9999="owl"), []),
        ("is a lake.", [("P31", item_value("Q404"))], []),
    ],
)
def test_only_what_the_sentence_states_is_kept(align, sentence, facts, stated):
    record = align(sentence, facts) or {"triples": []}
    assert [f"{relation}: {tail}" for _, relation, tail in record["triples"]] == stated


def test_a_record_keeps_ids_offsets_and_the_facts_of_linked_heads(align):
    record = align("is a town in [[Athina]], Greece, with a port.", claims(P31="town", P131="Athens"))
    assert record["triples"] == [
        ["Orra", "instance of", "town"],
        ["Orra", "located in", "Athens"],
    ]
    record = align("is a town in [[Athens]], Greece, with a port.", claims(P31="town"))
    assert record["triple_ids"] == [["Q1", "P31", IDS["town"]], [IDS["Athens"], "P17", IDS["Greece"]]]
    mentions = [(record["text"][each["start"] : each["end"]], each["id"]) for each in record["mentions"]]
    assert mentions == [("Orra", "Q1"), *((name, IDS[name]) for name in ("town", "Athens", "Greece"))]
    assert (record["page_id"], record["revision_id"], record["subject"]) == (1, 100_001, "Q1")
    assert record["entity_recall"] == 4 / 5  # the port has no triple


def test_the_papers_matching_asks_nothing_of_the_relation(align):
    record = align("is a town near [[Athens]].", claims(P190="Athens"), task=PairSettings(check_relations=False))
    assert record["triples"] == [["Orra", "twin town", "Athens"]]


def test_verifying_drops_triples_before_recall_is_counted(align, stand_in, tmp_path):
    stand_in.says("country").says("instance of").says("twin town", 0.01)
    arguments = "is a French lake near Athens.", claims(P17="France", P31="lake", P190="Athens")
    plain, checked = (align(*arguments, task=PairSettings(check_relations=False, verify=on)) for on in (False, True))
    assert len(plain["triples"]) == 3 and [tail for *_, tail in checked["triples"]] == ["France", "lake"]
    assert [each["text"] for each in checked["mentions"]] == ["Orra", "French", "lake"]
    assert checked["entity_recall"] < plain["entity_recall"]
    manifest = json.loads((tmp_path / "corpus/manifest.json").read_bytes())
    assert manifest["dropped"]["triples"]["not_verified"] == 1
    assert stand_in.name in manifest["versions"].values()


@pytest.mark.real_verifier
def test_the_real_verifier_refuses_a_relation_that_is_not_stated(align, tmp_path):
    align("is a lake that lies far from [[Athens]].", claims(P31="lake", P131="Athens"))
    build = ["build", str(tmp_path / "pages.xml.bz2"), "--kb", str(tmp_path / "kb"), "-o", str(tmp_path / "checked")]
    assert main([*build, "--any-relation", "--verify"]) == 0
    written = (tmp_path / "checked/train.jsonl").read_text()
    assert '"instance of","lake"' in written and "located in" not in written
    assert main([*build, "--verify", "--task", "entdesc"]) == 2


def test_a_near_name_counts_down_to_the_threshold(align):
    arguments = "is one of the strategy video games.", claims(P31="strategy video game")
    assert align(*arguments)["triples"] == [["Orra", "instance of", "strategy video game"]]
    assert align(*arguments, task=PairSettings(similarity=1)) is None


def test_similarity_is_the_papers_but_keeps_other_things_apart():
    found = similar_keys("real time strategy video game", ["strategy video game", "video game"], 0.75)
    assert found == [("strategy video game", pytest.approx(2 * 19 / (29 + 19)))]
    for one, other in [("south dakota", "north dakota"), ("austria", "australia"), ("apollo 11", "apollo 13")]:
        assert similar_keys(one, [other], 0.75) == []


def test_an_article_joins_its_item_by_sitelink_and_never_by_a_shared_label(harvest):
    pages = [WikiPage(name, f"'''{name}''' is a lake.") for name in ("Orra", "Tolby", "Zanth")]
    items = [("Q1", "Orra", ""), ("Q3", "Orra", "Orra"), ("Q4", "Tolby", ""), ("Q5", "Tolby", ""), ("Q6", "Zanth", "")]
    found = harvest(pages, WORLD + [entity(key, name, claims(P31="lake"), title=title) for key, name, title in items])
    assert {title: record["subject"] for title, record in found.items()} == {"Orra": "Q3", "Zanth": "Q6"}


def test_an_item_can_say_that_its_page_is_a_disambiguation(align):
    assert align("is a lake.", [*claims(P31="lake"), ("P31", item_value("Q4167410"))]) is None


def test_a_sentence_that_breaks_the_matcher_costs_only_itself(align, monkeypatch, tmp_path):
    real = pairs.Sentence
    monkeypatch.setattr(pairs, "Sentence", lambda lead, *rest: 1 / 0 if lead.title == "Orra" else real(lead, *rest))
    assert align("is a lake.", claims(P31="lake")) is None
    assert '"error": 1' in (tmp_path / "corpus/manifest.json").read_text()


def test_another_language(harvest):
    def german(each):
        return each | {"labels": {"de": each["labels"]["en"]}}

    orra = entity("Q1", "Orra", [("P569", time_value(1700, 3, 4)), ("P106", item_value("Q2"))], title="Orra")
    entities = [orra, entity("Q2", "Maler"), entity("P569", "Geburtsdatum"), entity("P106", "Tätigkeit")]
    page = WikiPage("Orra", "'''Orra''' (* 4. März 1700) war ein Maler. Er malte.")
    found = harvest([page], map(german, entities), language="de", task=PairSettings("blank:de"))
    assert found["Orra"]["triples"] == [["Orra", "Geburtsdatum", "4 März 1700"], ["Orra", "Tätigkeit", "Maler"]]
    with pytest.raises(DSGError, match="reads only English"):
        harvest([page], map(german, entities), language="de", task=PairSettings("blank:de", verify=True))
