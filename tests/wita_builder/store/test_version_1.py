"""A knowledge base that version 1 left on a server. test_build.py has the one in a file."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import requests

from wita_builder.build import build_corpus
from wita_builder.settings import EntDescSettings, PairSettings

VERSION_1 = Path(__file__).parents[2] / "fixtures/v1"


def write_version_1(url):
    """Put the stored file's entities on a server, in the documents and indexes of version 1."""
    with closing(sqlite3.connect(f"{(VERSION_1 / 'kb.sqlite').as_uri()}?mode=ro", uri=True)) as database:
        [(info,)] = database.execute("SELECT json FROM info")
        rows = database.execute("SELECT id, name, title, entity, claims FROM entities").fetchall()
    entities, triples = {}, {}
    for key, name, title, entity, claims in rows:
        entities[key] = {"id": key, "name": name, "title": title, "entity": entity.decode(), "claims": claims.decode()}
        for prop, tail, *rest in json.loads(claims):
            if rest[:1] in ([], ["item"]):
                triple = triples.setdefault(f"{key}|{tail}", {"id": key, "tail": tail, "properties": []})
                triple["properties"].append(prop)
    state = {"state": {"info": json.loads(info), "shards": 0, "finished": True}}
    for part, fields, documents in [("entities", "id name title", entities), ("triples", "id tail", triples)]:
        properties = {field: {"type": "keyword"} for field in fields.split()}
        write_index(f"{url}-{part}", properties, documents)
    write_index(f"{url}-info", {}, state)


def write_index(url, properties, documents):
    server, _, index = url.rpartition("/")
    requests.put(url, json={"mappings": {"dynamic": False, "properties": properties}}).raise_for_status()
    lines = [line for key, source in documents.items() for line in ({"index": {"_index": index, "_id": key}}, source)]
    body = "".join(json.dumps(line) + "\n" for line in lines)
    assert not requests.post(f"{server}/_bulk", body, headers={"Content-Type": "application/x-ndjson"}).json()["errors"]
    requests.post(f"{url}/_refresh").raise_for_status()


@pytest.mark.parametrize("kind", ["elasticsearch", "opensearch"])
def test_it_gives_the_corpus_that_the_file_does(kind, request, tmp_path, contents):
    server = request.getfixturevalue(kind)
    write_version_1(url := f"{getattr(server, 'url', server)}/first")
    for task in (PairSettings(), EntDescSettings()):
        for name, kb in {"server": url, "file": VERSION_1 / "kb.sqlite"}.items():
            manifest = build_corpus([VERSION_1 / "wikipedia.xml.bz2"], kb, tmp_path / name, task=task)
            assert manifest["counts"]["pairs"] == 10 and not manifest["tells_former_facts"]
        assert contents(tmp_path / "server") == contents(tmp_path / "file")
