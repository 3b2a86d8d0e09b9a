"""The official Elasticsearch client against a server that fails in the documented ways."""

import base64
import socket
from contextlib import closing

import pytest

from dsg.errors import DSGError
from wita_builder.cli import main
from wita_builder.index import index_wikidata
from wita_builder.invented.dumps import entity, write_wikidata
from wita_builder.store import open_store

BUSY = {"status": 429, "error": {"type": "es_rejected_execution_exception", "reason": "rejected execution"}}
REFUSED = {"status": 400, "error": {"type": "document_parsing_exception", "reason": "failed to parse"}}
PARTIAL = {"status": 200, "timed_out": False, "_shards": {"total": 2, "failed": 1}, "hits": {"hits": []}}
NO_SHARD = {"_id": "Q1", "error": {"type": "no_shard_available_action_exception"}}


@pytest.fixture
def dumps(tmp_path):
    """Two files, and so two shards."""
    write_wikidata(tmp_path / "a.json.gz", [entity("Q1", "a"), entity("Q2", "b")])
    write_wikidata(tmp_path / "b.json.gz", [entity("Q3", "c")])
    return [tmp_path / "a.json.gz", tmp_path / "b.json.gz"]


def loaded(server):
    return [[line["index"]["_id"] for line in lines[::2]] for name, lines in server.requests if name == "_bulk"]


def test_a_busy_server_gets_only_the_rejected_items_again(elasticsearch, dumps, caplog):
    elasticsearch.faults["_bulk"], elasticsearch.item_faults["_bulk"] = [BUSY], [BUSY]
    index_wikidata(dumps, elasticsearch.url)
    assert loaded(elasticsearch) == [["Q1", "Q2"], ["Q1", "Q2"], ["Q1"], ["Q3"]]
    assert [message.split()[-2] for message in caplog.messages if "is busy" in message] == ["0.25", "0.5"]
    assert sorted(elasticsearch.searchable["wita-entities"]) == ["Q1", "Q2", "Q3"]


def test_a_refused_item_stops_the_load_and_is_named(elasticsearch, dumps):
    elasticsearch.item_faults["_bulk"] = [REFUSED]
    with pytest.raises(DSGError, match=r"refused Q1.*failed to parse"):
        index_wikidata(dumps, elasticsearch.url)


def test_a_load_that_gave_up_is_not_used_and_resumes(elasticsearch, dumps, caplog):
    elasticsearch.faults["_bulk"] = [None, *[BUSY] * 10]
    with pytest.raises(DSGError, match="stayed busy"):
        index_wikidata(dumps, elasticsearch.url)
    assert sum(float(message.split()[-2]) for message in caplog.messages if "is busy" in message) == 123.75
    with closing(open_store(elasticsearch.url)) as store:
        assert store.find_info() is None
        elasticsearch.requests.clear()
        index_wikidata(dumps, elasticsearch.url)
        assert loaded(elasticsearch) == [["Q3"]] and len(store.entities(["Q1", "Q2", "Q3"])) == 3


def test_a_failed_look_up_is_never_taken_for_a_miss(elasticsearch, dumps):
    elasticsearch.faults["_refresh"] = [PARTIAL]
    index_wikidata(dumps, elasticsearch.url)
    with closing(open_store(elasticsearch.url)) as store:
        elasticsearch.item_faults = {"_msearch": [BUSY, PARTIAL], "_mget": [NO_SHARD]}
        assert store.ids_by("name", ["a", "b", "c"], 5) == {"a": ["Q1"], "b": ["Q2"], "c": ["Q3"]}
        assert list(store.entities(["Q1", "Q2"])) == ["Q1", "Q2"]
        elasticsearch.item_faults["_msearch"] = [REFUSED]
        with pytest.raises(DSGError, match="refused a look-up"):
            store.ids_by("name", ["a", "b"], 5)


@pytest.mark.parametrize(
    ("environment", "header"),
    [
        ({"USER": "orra", "PASSWORD": "made-up"}, "Basic " + base64.b64encode(b"orra:made-up").decode()),
        ({"API_KEY": "made-up"}, "ApiKey made-up"),
    ],
)
def test_credentials_come_from_the_environment_and_stay_there(
    elasticsearch, invented, tmp_path, monkeypatch, capsys, caplog, contents, environment, header
):
    caplog.set_level("DEBUG")
    elasticsearch.authorization = header
    index = ["index", str(invented / "wikidata.json.gz"), "--kb", elasticsearch.url]
    assert main(index) == main([*index, "--kb", elasticsearch.url.replace("//", "//orra:made-up@")]) == 2
    for name, value in environment.items():
        monkeypatch.setenv(f"WITA_KB_{name}", value)
    build = ["build", str(invented / "wikipedia.xml.bz2"), "--kb", elasticsearch.url, "-o", "corpus", "--limit", "5"]
    assert main(index) == main(build) == 0
    errors = capsys.readouterr().err
    assert errors.count("Set WITA_KB_USER") == 2
    written = errors + caplog.text + str(contents(tmp_path / "corpus"))
    assert "made-up" not in written and header.split()[1] not in written


def test_a_server_that_is_not_there():
    with socket.socket() as silent, pytest.raises(DSGError, match="Is the server running"):
        silent.bind(("127.0.0.1", 0))
        open_store(f"http://127.0.0.1:{silent.getsockname()[1]}")


@pytest.mark.parametrize("name", ["*", "_all", "a,b", "Upper", "kb?key=1"])
def test_a_name_cannot_reach_other_indexes(elasticsearch, name):
    with pytest.raises(DSGError, match="lower-case NAME"):
        open_store(f"{elasticsearch.url}/{name}")
    assert not elasticsearch.requests
