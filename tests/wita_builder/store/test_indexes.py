"""A server's working indexes stay whole until new ones take their place."""

from contextlib import closing

import pytest
import requests

from dsg.errors import DSGError
from wita_builder import index
from wita_builder.cli import main
from wita_builder.invented.dumps import entity, write_wikidata
from wita_builder.store import open_store
from wita_builder.store.indexes import shards_needed


@pytest.fixture(params=["elasticsearch", "opensearch"])
def kb(request, tmp_path):
    server = request.getfixturevalue(request.param)
    return f"{getattr(server, 'url', server)}/{tmp_path.name.lower()}"


def load(kb, label, **options):
    write_wikidata(f"{label}.json.gz", [entity("Q1", label)])
    index.index_wikidata([f"{label}.json.gz"], kb, **options)


def label_in(kb):
    with closing(open_store(kb)) as store:
        assert store.info()
        return store.entities(["Q1"])["Q1"].label


def indexes(kb):
    return requests.get(f"{kb}-*/_alias").json()


def before_the_switch(monkeypatch, action):
    def then_act(shards):
        monkeypatch.setattr(index, "_with_progress", iter)
        yield from shards
        action()

    monkeypatch.setattr(index, "_with_progress", then_act)


def interrupt():
    raise KeyboardInterrupt


def test_a_stopped_load_leaves_the_working_base_and_the_next_clears_it_away(kb, monkeypatch):
    requests.put(f"{kb}-entities-backup", json={}).raise_for_status()
    load(kb, "first")
    before_the_switch(monkeypatch, interrupt)
    with pytest.raises(KeyboardInterrupt):
        load(kb, "second")
    assert label_in(kb) == "first" and len(indexes(kb)) == 7
    with closing(open_store(kb)) as reader:
        load(kb, "third")
        with pytest.raises(DSGError, match="replaced or deleted while it was in use"):
            reader.entities(["Q1"])
    load(kb, "third")
    aliases = sorted(alias.rpartition("-")[2] for about in indexes(kb).values() for alias in about["aliases"])
    assert label_in(kb) == "third" and len(indexes(kb)) == 4 and aliases == ["entities", "info", "triples"]


def test_indexes_without_aliases_are_replaced_and_the_users_own_are_kept(kb):
    name = kb.rpartition("/")[2]
    requests.put(f"{kb}-entities", json={}).raise_for_status()
    requests.put(f"{kb}-mine", json={"aliases": {f"{name}-triples": {}}}).raise_for_status()
    load(kb, "new")
    assert label_in(kb) == "new" and f"{name}-entities" not in indexes(kb)
    assert indexes(kb)[f"{name}-mine"] == {"aliases": {}}


def test_a_load_that_another_overtook_does_not_replace_it(opensearch, monkeypatch):
    kb = f"{opensearch}/overtaken"
    before_the_switch(monkeypatch, lambda: load(kb, "fast", execution=index.Execution(work_dir="elsewhere")))
    with pytest.raises(DSGError):
        load(kb, "slow")
    assert label_in(kb) == "fast"


def test_shards_and_replicas_can_be_set(opensearch, tmp_path, capsys):
    write_wikidata("a.json.gz", [entity("Q1", "a")])
    command = ["index", "a.json.gz", "--shards", "3", "--replicas", "0", "--kb"]
    assert main([*command, f"{opensearch}/sized"]) == 0
    for part, shards in {"entities": "3", "triples": "3", "info": "1"}.items():
        [about] = requests.get(f"{opensearch}/sized-{part}/_settings").json().values()
        assert [about["settings"]["index"][f"number_of_{each}"] for each in ("shards", "replicas")] == [shards, "0"]
    assert main([*command, "kb.sqlite"]) == main([*command, f"{opensearch}/sized", "--shards", "0"]) == 2
    errors = capsys.readouterr().err
    assert "are for a server" in errors and "--shards must be from 1" in errors


def test_shards_follow_the_size_of_the_dump():
    small, whole = {"kept_entities": 1000}, {"kept_entities": 121_000_000, "kept_claims": 1_000_000_000}
    assert [shards_needed(part, counts) for counts in (small, whole) for part in ("entities", "triples")] == [
        1,
        1,
        2,
        5,
    ]
