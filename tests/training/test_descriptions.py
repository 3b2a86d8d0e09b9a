"""Paragraphs about the root of a graph that holds far more than they say."""

import json
import logging
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsg
from dsg.auditing.demands import Demands
from dsg.data import Example, Triple
from dsg.generating.assets import Assets
from dsg.generating.checks import Checks
from dsg.generating.choosing import Candidate
from dsg.generating.joining import joined
from dsg.generating.planning.descriptions import read_descriptions
from dsg.generating.planning.learning import learn_planner
from dsg.generating.planning.planner import ContentPlanner, routes
from dsg.generating.planning.pruning import parser
from dsg.generating.planning.sentence_pairs import sentence_pairs
from dsg.realise.wording import Wording
from dsg.training import described, run
from dsg.training.described import are_descriptions

POET = [
    ("instance of", "human"),
    ("occupation", "poet"),
    ("occupation", "film director"),
    ("country of citizenship", "France"),
    ("date of birth", "2 May 1901"),
    ("date of death", "9 June 1980"),
    ("place of death", "Leith"),
]
LAND = [("instance of", "landlocked country"), ("continent", "Europe"), ("capital", "Tolby"), ("inception", "1901")]
BAND = [("instance of", "rock band"), ("inception", "1990")]


def graph(root, facts, text=None, *others):
    triples = (*(Triple(root, *fact) for fact in facts), *(Triple(*each) for each in others))
    return Example(root, triples, (text,) if text else (), root=root)


def sentences(*pairs):
    """Thrice, since a relation that no word states must be a habit of the corpus."""
    return sentence_pairs(read_descriptions(pairs * 3, Wording())[: len(pairs)], parser())


@pytest.mark.parametrize(
    ("root", "facts", "text", "expected"),
    [
        (
            "Ann Tolby",
            POET,
            "Ann Marie Tolby (Orra; 2 May 1901 – 9 June 1980) was a French novelist, poet and director who shocked "
            "her age. Her books sold well. She died in Leith after a long illness.",
            ["Ann Tolby (2 May 1901 – 9 June 1980) was a French poet and film director.", "Ann Tolby died in Leith."],
        ),
        (
            "Zanthia",
            LAND,
            "Zanthia, officially the Zanthian Republic, is a small landlocked country in the north of Europe. "
            "Its capital is Tolby. The army was founded in 1901.",
            ["Zanthia is a landlocked country in Europe.", "Zanthia's capital is Tolby."],
        ),
        (
            "Dusk",
            BAND,
            "Dusk is the loudest rock band in Leith. The band was founded in 1990 by two brothers.",
            ["Dusk is a rock band.", "Dusk was founded in 1990."],
        ),
        ("Ann", [("citizenship", "United Kingdom"), POET[1]], "Ann was an English poet.", ["Ann was a poet."]),
        ("Dusk", BAND, "Dusk is a quartet. It was not founded in 1990.", []),
    ],
)
def test_sentences_keep_their_facts_and_stand_alone(root, facts, text, expected):
    assert [each.texts[0] for each in sentences(graph(root, facts, text))[0]] == expected


def test_a_sentence_has_only_the_triples_that_it_states():
    [[pair]] = sentences(graph("Ann Tolby", POET, "Ann Tolby was a poet, and her directors hated her."))
    assert pair.triples == (Triple("Ann Tolby", "occupation", "poet"),)


def test_a_value_that_often_means_another_is_a_coincidence():
    speaks, text = [("language", "French"), ("occupation", "poet")], "Ann Tolby was a French poet."
    citizen = graph("Ann Tolby", [*speaks, ("citizenship", "France")], text)
    pairs = [graph("Ann Tolby", speaks, text), citizen, citizen, graph("Ben", speaks, "Ben was a poet.")]
    assert [own[0].texts[0] for own in sentences(*pairs)[:2]] == ["Ann Tolby was a poet.", text]


WORDS = ["Dusk", "is", "a", "the", "rock", "band", "It", "was", "founded", "in", "1990", "and", "loud", *',.()"-']


@given(st.lists(st.sampled_from(WORDS), max_size=14), st.sampled_from([BAND, []]))
def test_pruning_invents_no_word(words, facts):
    text = " ".join(["Dusk is a", *words])
    for pair in sentences(replace(graph("Dusk", facts, text), labels={"Dusk": "Dusk"}))[0]:
        assert set(re.findall(r"\w+", pair.texts[0])) <= {*WORDS, "an", "s"}
        assert pair.triples and pair.texts[0].startswith("Dusk")


@pytest.fixture(scope="module")
def bands(toy):
    """The texts give the kind, the year, and the country of the town that is a topic. They never give a shelf."""
    found = []
    for number, each in enumerate(toy[1:120:3]):
        name, town, year = each.triples[0].head.split()[0], each.triples[1].tail, str(1950 + number)
        facts = [("instance of", "rock band"), ("inception", year), ("location", town)]
        facts += [(f"shelf {mark}", f"{mark}{number}x") for mark in "BCDEF"]
        text = f"{name} is a loud rock band from {town} in Peru. The band was founded in {year}. Critics wept."
        found.append(replace(graph(name, facts, text, (town, "country", "Peru")), topics=(town, "Peru")))
    return found


@pytest.fixture(scope="module")
def prepared(bands, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bands") / "data"
    dsg.prepare(bands, folder, clean=True, vocabulary_size=300)
    return folder


@pytest.fixture
def planned(untrained, prepared):
    """A model with the bands' planner, which words each group of facts in one way."""
    model = untrained()
    model.assets = replace(model.assets, planner=Assets.load(prepared).planner)
    said = {"instance of": ["is a"], "inception": ["was founded in", "was formed in"]}

    def candidates(parts, settings, batch_size=1, most=None):
        for part in parts:
            found = [f"{head} {words} {tail}." for head, name, tail in part.triples[:1] for words in said[name]]
            yield [Candidate(text, False) for text in found or [""]]

    model.candidates = candidates
    return model


def believing(questions):
    return ["stated"] * len(questions)


def test_only_texts_that_say_little_of_a_rooted_graph_are_descriptions(bands, toy):
    assert are_descriptions(bands)
    assert not are_descriptions([replace(each, root=None) for each in bands])
    assert not are_descriptions([replace(each, root=each.triples[0].head) for each in toy[:40]])


def test_the_plan_follows_the_texts_along_a_path(bands, prepared):
    assert len(dsg.read_examples(prepared / "train.jsonl")) == 2 * 39
    demands = Assets.load(prepared).demands()
    groups = [[triple.relation for triple in part.triples] for part in demands.sentences(bands[0])]
    assert groups == [["instance of", "location", "country"], ["inception"]]
    assert "shelf C" in [t.relation for t in replace(demands, required=("shelf c",)).spoken(bands[0]).triples]
    assert len(demands.spoken(graph("Dusk", [("shelf B", "B1x"), ("shelf C", "C1x")])).triples) == 1


@pytest.mark.parametrize("options", [{}, {"verify": True}, {"verify": False}])
def test_what_the_plan_leaves_out_is_no_fault(planned, tmp_path, options):
    data = [graph("Dusk", [("shelf B", "B1x"), ("inception", "1990"), ("instance of", "rock band")]), Example("2", ())]
    dsg.generate(planned, data, tmp_path / "out.jsonl", **options)
    record, empty = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert record["text"] == "Dusk is a rock band. It was founded in 1990."
    assert (record["verdict"], record["omitted"], empty["text"]) == ("pass", [0], "")
    [audit] = dsg.audit(data[:1], [record["text"]], optional="shelf B", **options)
    assert audit.to_record().items() >= {key: record[key] for key in record.keys() - {"fallback"}}.items()
    [written] = planned.write(data[:1], Checks(), audited=True, **options)
    assert {triple for start, end, triple in written.audit.backing if written.text[start:end] == "1990"} == {1}


def test_the_realiser_words_a_relation_that_the_model_hardly_saw(planned):
    data, options = graph("Dusk", [BAND[0], ("mascot", "Orra")]), {"verifier": believing, "required": ["mascot"]}
    assert planned.describe(data, **options) == "Dusk is a rock band. Its mascot is Orra."
    with pytest.raises(KeyError, match="mascot"):  # The model is asked.
        planned.describe(data, fallback="none", **options)


def test_further_texts_are_paragraphs_too(planned, tmp_path):
    dsg.generate(planned, [graph("Dusk", BAND)], tmp_path / "out.txt", nbest=2)
    assert (tmp_path / "out.txt").read_text().split("\t")[1] == "Dusk is a rock band. It was formed in 1990.\n"


def test_a_student_learns_its_teachers_sentences_and_plan(planned, tmp_path, monkeypatch):
    monkeypatch.setattr(run.Stage, "run", lambda *_: 1 / 0)
    data = [graph(name, [*BAND, ("shelf B", "B1x")]) for name in ("Dusk", "Dawn", "Noon")]
    with pytest.raises(ZeroDivisionError):
        dsg.train(data, tmp_path / "model", teacher=planned, verifier=believing, vocabulary_size=300)
    folder = tmp_path / "model.training/data"
    assert [len(each.triples) for each in dsg.read_examples(folder / "train.jsonl")] == [1] * 4
    assert Assets.load(folder).planner == replace(planned.assets.planner, later={"inception": 39 + 3})


def test_without_a_parser_the_pairs_are_cleaned_whole(bands, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(described, "parser", lambda: None)
    dsg.prepare(bands, tmp_path / "data", clean=True, vocabulary_size=300)
    assert "wita_builder.spacy_model" in caplog.text and "Cleaning kept" in caplog.text
    assert Assets.load(tmp_path / "data").planner is None


def test_a_model_from_nothing_is_given_only_sentences_that_it_has_seen_many_times(prepared):
    assets, data = Assets.load(prepared), graph("Dusk", BAND)
    assert assets.demands().spoken(data).triples == data.triples
    assets = replace(assets, planner=replace(assets.planner, later={"inception": 9}))
    assert assets.demands().spoken(data).triples == data.triples[:1]
    assert replace(assets, backbone=object()).demands().spoken(data).triples == data.triples


def test_the_plan_passes_over_a_coincidence_and_a_kind_that_no_text_says(toy):
    pairs = []
    for each in toy[1:90:3]:
        name, town = each.triples[0].head, each.triples[1].tail
        facts = [("instance of", "human"), ("occupation", "poet"), ("favourite town", town), ("nickname", "Bo")]
        pairs.append(graph(name, facts, f"{name} was a poet. Critics in {town} wept."))
    descriptions = read_descriptions(pairs, Wording())
    planner = learn_planner(descriptions, [pair for own in sentence_pairs(descriptions, parser()) for pair in own])
    assert planner.chosen(pairs[0]) == {1}
    assert planner.chosen(graph("Ann", [("instance of", "human"), ("occupation", "judge")])) == {1}


PERSON = ContentPlanner(
    weights={},
    limit=0.0,
    most={"borders": 3},
    openings=(("citizenship", "instance of", "occupation"),),
    later={"employer": 99, "borders": 99},
    known=(
        "occupation",
        "instance of",
        "subclass of",
        "citizenship",
        "employer",
        "borders",
        "member of",
        "birth place",
    ),
)
ANN, SHE, DEAD = [("occupation", "poet")], [("gender", "female")], [("place of death", "Leith")]


@pytest.mark.parametrize(
    ("root", "facts", "written", "expected"),
    [
        ("Ann", ANN, ["Ann was a poet."], "Ann is a poet."),
        (
            "Ann",
            [*ANN, *SHE, *DEAD, ("member of", "Labour Party")],
            ["Ann is a poet."],
            "Ann was a poet. She was a member of the Labour Party.",
        ),
        ("Ann", [*ANN, ("birth place", "Orra")], ["Ann is a poet."], "Ann is a poet who was born in Orra."),
        (
            "Ann",
            [*ANN, *SHE, ("employer", "Orra")],
            ["Ann is a poet.", "Ann works for Orra."],
            "Ann is a poet. She works for Orra.",
        ),
        (
            "Ann",
            [*ANN, *SHE, *DEAD, ("employer", "Orra")],
            ["Ann was a poet.", "Ann works for Orra."],
            "Ann was a poet. She worked for Orra.",
        ),
        (
            "Bears",
            [("instance of", "team"), ("member of", "Orra League")],
            ["The Bears are a team."],
            "The Bears are a team. They are a member of the Orra League.",
        ),
        (
            "Orra",
            [("instance of", "country"), ("borders", "Peru"), ("borders", "Chad"), ("borders", "Mali")],
            ["Orra is a country.", "Orra borders Peru and Chad and Mali."],
            "Orra is a country. It borders Peru, Chad and Mali.",
        ),
        ("Orra", [("instance of", "city"), ("subclass of", "place")], ["Orra is the city."], "Orra is a city."),
        ("Orra Islands", [("instance of", "group")], ["Orra Islands is a group."], "The Orra Islands are a group."),
        ("Ann", [*ANN, ("citizenship", "Peru")], ["Peru is a poet of Ann."], "Ann is a Peruvian poet."),
        ("Ann", [*ANN, ("citizenship", "Peru")], ["Ann is a Peru poet."], "Ann is a Peruvian poet."),
        ("Dusk", [("instance of", "film")], ["The Dusk is a film."], "Dusk is a film."),
        ("fado", [("instance of", "music genre")], ["A fado is a music genre."], "Fado is a music genre."),
        ("rowing", [("instance of", "sport")], ["The rowing is a sport."], "Rowing is a sport."),
        ("Ann", [("occupation", "poet")], ["Ann is poet."], "Ann is a poet."),
        ("Tay", [("instance of", "river")], ["Tay is a river."], "The Tay is a river."),
        ("Orra", [("instance of", "former country")], ["Orra is a former country."], "Orra was a former country."),
        (
            "tin",
            [("instance of", "chemical element")],
            ["The tin is a chemical element."],
            "Tin is a chemical element.",
        ),
        ("Orran", [("instance of", "language")], ["The Orran are a language."], "Orran is a language."),
        ("Ann", [("occupation", "storyboard artist")], ["Ann is a storyboard."], "Ann is a storyboard artist."),
        (
            "Orra",
            [("instance of", "country"), ("borders", "Peru"), ("borders", "Chad")],
            ["Orra is a country.", "Orra is bordered by Peru to Chad."],
            "Orra is a country. It borders Peru and Chad.",
        ),
        ("hour", [("instance of", "unit")], ["An hour is a unit."], "An hour is a unit."),
        (
            "Orra",
            [("instance of", "country"), ("borders", "Peru")],
            ["Orra is a country.", "Orra border is Peru."],
            "Orra is a country. It borders Peru.",
        ),
    ],
)
def test_a_paragraph_agrees_with_the_whole_graph(planned, root, facts, written, expected):
    def candidates(parts, settings, batch_size=1, most=None):
        return ([Candidate(written[not PERSON.opens(part)], False)] for part in parts)

    planned.assets, planned.candidates = replace(planned.assets, planner=PERSON, backbone=object()), candidates
    assert planned.describe(graph(root, facts), verifier=believing) == expected


def test_a_list_has_a_length_and_no_value_twice():
    facts = [("job", job) for job in ("actor", "film actor", "poet", "judge")] + [("field", "poet")]
    planner = ContentPlanner({"job": 1.0}, 0.0, {"job": 2})
    assert planner.chosen(graph("Ann", facts)) == {0, 2}


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ([("continent", "Europe"), ("country", "Wales"), ("located next to", "Tay")], {1, 2}),
        ([("country", "Wales"), ("country of origin", "Peru")], {0, 1}),
        ([("field", "philosophy"), ("occupation", "philosopher")], {1}),
        ([("field", "physics"), ("occupation", "philosopher")], {0, 1}),
        ([("occupation", "songwriter"), ("occupation", "writer")], {0}),
        ([("occupation", "author"), ("occupation", "writer")], {0}),
        ([("field", "musical composition"), ("occupation", "composer"), ("occupation", "musician")], {1, 2}),
        ([("instance of", "state of the United States"), ("part of", "contiguous United States")], {0}),
        ([("instance of", "river"), ("source", "Tolby")], {0, 1}),
        ([("instance of", "stream"), ("source", "Tolby")], {0}),
    ],
)
def test_a_description_has_one_place_and_says_more_than_a_name_does(facts, said):
    planner = ContentPlanner({"country": 1.0, "field": 1.0, "source": -1.0}, 0.0, {"occupation": 2})
    assert planner.chosen(graph("Orra River", facts)) == said


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ([("capital", "Tolby")], {0, 1}),
        ([("capital", "Tolby"), ("capital", "Leith")], {0}),
        ([("language", "Welsh"), ("language", "Manx")], {0, 1, 2}),
        ([("borders", "Peru"), ("borders", "Chad")], {0, 1}),
        ([("country", "Peru"), ("country", "Chad"), ("continent", "Asia")], {0, 3}),
        ([("inception", "1901")], {0, 1}),
        ([("inception", "1901"), ("instance of", "volcanic island")], {0}),
    ],
)
def test_one_of_several_values_is_not_given_as_the_only_one(facts, said):
    planner = ContentPlanner({"language = Manx": -1.0}, 0.0, {"language": 2}, exclusive=("capital", "language"))
    assert planner.chosen(graph("Orra", [("instance of", "territory"), *facts])) == said


def test_the_plan_learns_which_wordings_leave_no_room_for_another_value():
    facts = [*LAND, ("population", "1200"), ("shares border with", "Peru")]
    text = "Orra is a landlocked country. Its capital is Tolby. Its population is 1200. It shares a border with Peru."
    descriptions = read_descriptions([graph("Orra", facts, text)] * 3, Wording())
    assert learn_planner(descriptions, []).exclusive == ("capital", "population")


def test_a_place_without_its_article_goes_to_the_realiser(planned):
    planner = ContentPlanner({}, 0.0, {}, (("country", "instance of"),))
    planned.assets = replace(planned.assets, planner=planner, backbone=object())
    planned.candidates = lambda parts, *_: ([Candidate("Orra is a city in United Kingdom.", False)] for _ in parts)
    written = planned.describe(
        graph("Orra", [("instance of", "city"), ("country", "United Kingdom")]), verifier=believing
    )
    assert written == "Orra is a city in the United Kingdom."


@pytest.mark.parametrize(
    ("facts", "written", "expected"),
    [
        ([BAND[0], ("continent", "Asia")], "Orra is a rock band in the Asia.", "Orra is a rock band in Asia."),
        ([POET[1], POET[4]], "Orra (2 May 1901) is a poet.", "Orra (born 2 May 1901) is a poet."),
        ([POET[1], POET[4]], "Orra (born May 2, 1901) is a poet.", "Orra (born May 2, 1901) is a poet."),
    ],
)
def test_a_stray_article_or_an_unexplained_date_goes_to_the_realiser(planned, facts, written, expected):
    planner = ContentPlanner({}, 0.0, {}, (tuple(relation for relation, _ in facts),))
    planned.assets = replace(planned.assets, planner=planner, backbone=object())
    planned.candidates = lambda parts, *_: ([Candidate(written, False)] for _ in parts)
    assert planned.describe(graph("Orra", facts), verifier=believing) == expected


def test_a_kind_that_takes_no_article_goes_to_the_realiser(planned):
    planned.assets = replace(planned.assets, planner=replace(PERSON, openings=(("subclass of",),)), backbone=object())
    planned.candidates = lambda parts, *_: ([Candidate("Optics is a physics.", False)] for _ in parts)
    written = planned.describe(graph("optics", [("subclass of", "physics")]), verifier=believing)
    assert written == "Optics is a branch of physics."


def test_a_role_shares_its_sentence_with_the_kind_that_it_repeats():
    planner = ContentPlanner({}, 0.0, {}, (("continent", "instance of"),))
    facts = [("instance of", "capital"), ("continent", "Europe"), ("capital of", "Orra"), ("mascot", "Bo")]
    assert planner.sentences(graph("Tolby", facts)) == [[0, 1, 2], [3]]


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("rs"), st.sampled_from("abcde")), max_size=8))
def test_each_chosen_fact_is_linked_to_the_root_and_in_one_sentence(triples):
    example = Example("1", (Triple("a", "r", "z"), *(Triple(*each) for each in triples)), root="a")
    demands = Demands(planner=ContentPlanner({"r/s": 1.0, "^s": 1.0, "s": 1.0}, 0.5, {}, (("s",),)))
    spoken = demands.spoken(example)
    assert len(routes(spoken)) == len(spoken.triples)
    assert sorted(triple for part in demands.sentences(example) for triple in part.triples) == sorted(spoken.triples)


def test_a_paragraph_keeps_a_plural_and_strings_no_three_sentences_together():
    def paragraph(example, *texts):
        return joined(example, [(example, text) for text in texts], Wording())

    team = graph("Bears", [("instance of", "team")])
    assert paragraph(team, "The Bears are a team.", "The Bears play in Leith.").endswith(". They play in Leith.")
    texts = "Ann was a poet.", "Ann was born in Orra.", "Ann died in Leith."
    assert paragraph(graph("Ann", POET), *texts) == "Ann was a poet and was born in Orra. Ann died in Leith."
