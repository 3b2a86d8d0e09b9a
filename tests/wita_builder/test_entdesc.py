from array import array

import numpy as np
import pytest

from dsg.data import read_examples
from wita_builder.entdesc import graphs, pagerank
from wita_builder.invented.dumps import WikiPage, entity, item_value, time_value
from wita_builder.settings import EntDescSettings
from wita_builder.wikipedia.leads import LeadShard, title_key


def test_pagerank_solves_its_equations(tmp_path, monkeypatch):
    monkeypatch.setattr(pagerank, "BLOCK_ROWS", 3)
    # "r" redirects to "c". A link twice, to oneself or to no page adds nothing, and "d" links nowhere.
    rows = [array("Q", map(title_key, titles)).tobytes() for titles in ["abcr", "brbx", "cad", "d"]]
    shards = [LeadShard(graph=rows[:1]), LeadShard(), LeadShard(graph=rows[1:], redirects=[("r", "c")])]
    moves = np.array([[0, 0.5, 0.5, 0], [0, 0, 1, 0], [0.5, 0, 0, 0.5], [0.25] * 4])
    expected = np.linalg.solve(np.eye(4) - 0.85 * moves.T, np.full(4, 0.15 / 4))
    assert pagerank.LinkGraph(shards, tmp_path / "edges").pagerank() == pytest.approx(expected, abs=1e-8)


def world(edges, extra=()):
    """Items named by letters, from edges such as "ab". Each has an article and is of type Q1, or else Q2 if "z"."""
    letters = sorted(set("".join(edges)))
    entities = [entity("P1", "to"), entity("P31", "is"), entity("P571", "since")]
    for letter in letters:
        claims = [("P1", item_value(f"Q{ord(tail)}")) for head, tail in edges if head == letter]
        claims += [("P31", item_value("Q2" if letter == "z" else "Q1")), *(extra if letter == "m" else ())]
        entities.append(entity(f"Q{ord(letter)}", letter, claims, title=letter.upper()))
    return entities


def describe(harvest, edges, links, extra=(), **settings):
    page = WikiPage("M", f"'''M''' is a thing. It knows {' '.join(f'[[{x}]]' for x in links)}.\n\nAlso [[y]].")
    record = harvest([page], world(edges, extra), task=EntDescSettings(**settings))["M"]
    return record, {head + tail for head, relation, tail in record["triples"] if relation == "to"}


def test_neighbours_and_paths_of_one_and_two_hops_in_either_direction(harvest, tmp_path):
    paths = ["ma", "bm", "mp", "pc", "mq", "dq", "rm", "re", "sm", "fs"]
    too_far = ["nu", "ug", "vm", "yn"]
    record, edges = describe(harvest, [*paths, "mn", *too_far], "abcdefg", [("P571", time_value(1840, 5))])
    assert edges == {*paths, "mn"} and ["m", "since", "May 1840"] in record["triples"]
    assert record["text"] == "M is a thing. It knows a b c d e f g."
    [example] = read_examples(tmp_path / "corpus/train.jsonl")
    assert (example.root, "".join(example.topics), record["entity_recall"]) == ("m", "abcdef", round(6 / 7, 4))


def test_hubs_are_capped_but_keep_their_variety_and_their_topics(harvest, monkeypatch):
    monkeypatch.setattr(graphs, "MAX_INCOMING", 4)
    middles = "abcdefgh"
    spokes = [middle + end for middle in middles for end in "mt"]
    record, edges = describe(
        harvest, [*spokes, "mu", "mv", "mw", "mx"], "tx", [("P571", time_value(1840))], hub_limit=2
    )
    assert edges == {"mu", "mx"} and ["m", "since", "1840"] in record["triples"]
    monkeypatch.setattr(graphs, "MAX_INCOMING", 8)
    edges = describe(harvest, spokes, "t")[1]
    assert edges < set(spokes) and len(edges) == 2 * len({head for head, _ in edges}) == 2 * graphs.PATHS_PER_TOPIC


@pytest.mark.parametrize(
    ("settings", "titles"),
    [({}, "ABCZ"), ({"top_pages": 2}, "BZ"), ({"top_types": 1}, "ABC"), ({"types": ["Q2"]}, "Z")],
)
def test_main_entities_go_by_rank_and_type(harvest, settings, titles):
    links = {"A": "[[b]] [[z]]", "B": "[[z]]", "C": "[[b]]", "Z": "[[b]]"}
    pages = [WikiPage(name, f"'''{name}''' is a thing.\n== See also ==\n{more}") for name, more in links.items()]
    assert "".join(sorted(harvest(pages, world(["ab", "bc", "cz", "za"]), task=EntDescSettings(**settings)))) == titles
