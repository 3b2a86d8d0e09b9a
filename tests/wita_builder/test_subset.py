"""`wita index --for` gives a small knowledge base and the pairs of the whole one."""

import random
from contextlib import closing

import pytest

from dsg.errors import DSGError
from wita_builder.align.facts import ClaimCache, resolve_titles
from wita_builder.build import build_corpus
from wita_builder.cli import main
from wita_builder.index import index_wikidata
from wita_builder.invented import write_invented_wiki
from wita_builder.invented.dumps import WikiPage, entity, item_value, quantity_value, write_wikidata, write_wikipedia
from wita_builder.settings import EntDescSettings
from wita_builder.store import open_store


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_one_part_of_a_wiki_gives_the_same_pairs_from_fewer_entities(invented, tmp_path, records):
    pages, entities = write_invented_wiki("part", articles=15)[0], invented / "wikidata.json.gz"
    assert main(["index", str(entities), "--kb", "small", "--for", str(pages), "--workers", "2"]) == 0
    small, whole = build_corpus([pages], "small", "a"), build_corpus([pages], invented / "kb", "b")
    assert records(tmp_path / "a") == records(tmp_path / "b") and small["counts"]["pairs"] == 15
    kept = small["kb"]["counts"]["kept_entities"]
    assert kept + small["kb"]["dropped"]["entities"]["not_needed"] == whole["kb"]["counts"]["kept_entities"] > 2 * kept

    with pytest.raises(DSGError, match="has other content"):
        build_corpus([invented / "wikipedia.xml.bz2"], "small", "c")
    with pytest.raises(DSGError, match="without --for"):
        build_corpus([pages], "small", "c", task=EntDescSettings())
    with pytest.raises(DSGError, match="would replace the whole"):
        index_wikidata([entities], invented / "kb", for_wikipedia=[pages])
    write_wikipedia("other.xml.bz2", [WikiPage("Nowhere", "'''Nowhere''' is a place without an item.")])
    with pytest.raises(DSGError, match="No item of those articles"):
        index_wikidata([entities], "none", for_wikipedia=["other.xml.bz2"])


@pytest.mark.parametrize("seed", range(12))
def test_every_look_up_agrees_despite_namesakes_redirects_and_later_versions(seed):
    chance, names = random.Random(seed), [f"Orra {letter}{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]

    def item():
        return f"Q{chance.randrange(1, 40)}"

    def version():
        claims = [("P1", item_value(item())), ("P2", quantity_value(3, item()))]
        return entity(item(), chance.choice(names), claims, title=chance.choice([*names, *[""] * 100]))

    write_wikidata("all.json.gz", [entity("P1", "near"), entity("P2", "size"), *(version() for _ in range(70))])
    titles = chance.sample(names, 9)
    pages = [WikiPage(titles[n], f"'''{titles[n]}''' is a village near [[{titles[n + 3]}]].") for n in range(3)]
    redirects = [WikiPage(titles[n], "#REDIRECT", titles[n + 1]) for n in range(5, 8)]
    write_wikipedia("pages.xml.bz2", pages + redirects)

    def seen(kb, **options):
        index_wikidata(["all.json.gz"], kb, **options)
        with closing(open_store(kb)) as store:
            items, facts = resolve_titles(store, titles), ClaimCache(store)
            facts.load(items.values())
            return items, facts.heads, facts.entities

    whole = seen("whole")
    assert seen("small", for_wikipedia=["pages.xml.bz2"]) == whole and whole[0]
