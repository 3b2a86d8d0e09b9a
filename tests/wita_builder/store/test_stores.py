"""What every store must answer alike."""

from contextlib import closing

import pytest

from dsg.errors import DSGError
from wita_builder.build import build_corpus
from wita_builder.index import index_wikidata
from wita_builder.invented.dumps import entity, item_value, write_wikidata
from wita_builder.settings import EntDescSettings, PairSettings
from wita_builder.store import open_store
from wita_builder.store.base import Claim

ODD = 'Ørra "*" OR title:? \\ \' %_'


@pytest.fixture(params=["embedded", "elasticsearch", "opensearch"])
def kb(request, tmp_path):
    if request.param == "embedded":
        return str(tmp_path / "k b?.sqlite")
    server = request.getfixturevalue(request.param)
    return f"{getattr(server, 'url', server)}/{tmp_path.name.lower()}"


def load(kb, folder, *dumps):
    for number, entities in enumerate(dumps):
        write_wikidata(folder / f"{number}.json.gz", entities)
    index_wikidata([folder / f"{number}.json.gz" for number in range(len(dumps))], kb)
    return closing(open_store(kb))


def test_look_ups_are_exact_and_never_cut(kb, tmp_path):
    spokes = [entity(f"Q{number}", "Spoke", [("P1", item_value("Q1"))]) for number in range(2, 1203)]
    hub = entity("Q1", "The Hub", [("P1", item_value("Q2")), ("P2", item_value("Q2"))], title=ODD)
    with load(kb, tmp_path, [hub, *spokes, entity("Q5000", "Zed")]) as store:
        everyone = sorted(each["id"] for each in spokes)
        assert store.ids_by("tail", ["Q1", "Q3"], 20_000) == {"Q1": everyone}
        assert store.ids_by("name", ["hub", "spoke", "spok"], 20_000) == {"hub": ["Q1"], "spoke": everyone}
        crowded = store.ids_by("name", ["zed", "spoke", "hub"], 11)
        assert (len(crowded["spoke"]), crowded["hub"], crowded["zed"]) == (11, ["Q1"], ["Q5000"])
        assert store.ids_by("title", [ODD, ODD.lower(), "*", "Ørra"], 5) == {ODD: ["Q1"]}
        assert sorted(store.entities([*everyone, "Q9999"])) == everyone
        pairs = [("Q1", "Q2"), ("Q2", "Q1"), ("Q1", "Q3")]
        between = {("Q1", "Q2"): [Claim("P1", "Q2"), Claim("P2", "Q2")], ("Q2", "Q1"): [Claim("P1", "Q1")]}
        assert store.claims_between(pairs) == between
        assert store.entities([]) == store.claims([]) == store.ids_by("name", [], 1) == {}


def test_the_later_of_two_versions_counts_and_a_new_index_replaces_the_old(kb, tmp_path):
    with closing(open_store(kb)) as store, pytest.raises(DSGError, match="no finished knowledge base"):
        store.info()
    with load(kb, tmp_path, [entity("Q7", "Gone")]):
        pass
    old, new = (entity("Q1", name, [("P1", item_value(tail))]) for name, tail in [("Old", "Q2"), ("New", "Q3")])
    with load(kb, tmp_path, [old], [new]) as store:
        assert store.claims(["Q1", "Q7"]) == {"Q1": [Claim("P1", "Q3")]}
        assert store.ids_by("name", ["old", "new"], 5) == {"new": ["Q1"]}
        assert store.ids_by("tail", ["Q2", "Q3"], 5) == {"Q3": ["Q1"]}


def test_every_store_gives_the_same_corpus(kb, invented, tmp_path, contents):
    index_wikidata([invented / "wikidata.json.gz"], kb)
    for task in (PairSettings(), EntDescSettings()):
        for name, location in {"this": kb, "embedded": invented / "kb"}.items():
            manifest = build_corpus([invented / "wikipedia.xml.bz2"], location, tmp_path / name, task=task)
            assert manifest["counts"]["pairs"] == 60
        assert contents(tmp_path / "this") == contents(tmp_path / "embedded")
