"""The connection to a server that fails in the documented ways."""

import base64
import hashlib
import socket
import ssl
from contextlib import closing

import pytest
import trustme

from dsg.errors import DSGError
from wita_builder.cli import main
from wita_builder.index import index_wikidata
from wita_builder.invented.dumps import entity, item_value, write_wikidata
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
    assert sorted(elasticsearch.searchable[elasticsearch.resolve("wita-entities")]) == ["Q1", "Q2", "Q3"]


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
        ({"API_KEY": "made-up\n"}, "ApiKey made-up"),
        ({"API_KEY": "7:made-up"}, "ApiKey " + base64.b64encode(b"7:made-up").decode()),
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


def test_a_key_needs_no_privilege_beyond_its_indexes(elasticsearch, dumps):
    index_wikidata(dumps, elasticsearch.url)
    elasticsearch.privileges = {"read"}
    with closing(open_store(elasticsearch.url)) as store:
        assert store.info()["language"] == "en" and store.ids_by("name", ["a"], 5) == {"a": ["Q1"]}
    with pytest.raises(DSGError, match=r"403.*granted by \[manage\].*indexes wita-\*"):
        index_wikidata(dumps[:1], elasticsearch.url)


def fingerprint(pem):
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(pem.decode())).digest()


@pytest.mark.parametrize("trust", ["file", "fingerprint", "as openssl prints it"])
def test_tls_and_a_password(secure, dumps, monkeypatch, trust):
    digest = fingerprint(secure.ca_file.read_bytes())
    if trust == "file":
        monkeypatch.setenv("WITA_KB_CA_CERTS", str(secure.ca_file))
    else:
        printed = digest.hex() if trust == "fingerprint" else f"sha256 Fingerprint={digest.hex(':').upper()}"
        monkeypatch.setenv("WITA_KB_FINGERPRINT", printed)
    secure.authorization = "Basic " + base64.b64encode("orra:mäde up".encode()).decode()
    monkeypatch.setenv("WITA_KB_USER", "orra")
    with pytest.raises(DSGError, match="does not accept these credentials"):
        open_store(secure.url)
    monkeypatch.setenv("WITA_KB_PASSWORD", "mäde up")
    index_wikidata(dumps, secure.url)
    assert sorted(secure.searchable[secure.resolve("wita-entities")]) == ["Q1", "Q2", "Q3"]


@pytest.mark.parametrize(
    ("variable", "cause"),
    [
        ("USER", "certificate verify.*Set WITA_KB_CA_CERTS.*WITA_KB_FINGERPRINT"),
        ("CA_CERTS", "certificate verify.*No authority in other.crt"),
        ("FINGERPRINT", "match.*WITA_KB_FINGERPRINT is of no certificate"),
    ],
)
def test_an_untrusted_server_is_named_as_such_and_gets_no_request(secure, tmp_path, monkeypatch, variable, cause):
    other = trustme.CA().cert_pem
    other.write_to_path(tmp_path / "other.crt")
    values = {"USER": "orra", "CA_CERTS": "other.crt", "FINGERPRINT": fingerprint(other.bytes()).hex()}
    monkeypatch.setenv(f"WITA_KB_{variable}", values[variable])
    with pytest.raises(DSGError, match=rf"is not trusted.*{cause}"):
        open_store(secure.url)
    assert not secure.requests


def test_the_users_authority_does_not_vouch_for_another_host(secure, monkeypatch):
    monkeypatch.setenv("WITA_KB_CA_CERTS", str(secure.ca_file))
    with pytest.raises(DSGError, match="a host or address that the certificate names"):
        open_store(secure.url.replace("127.0.0.1", "localhost"))
    assert not secure.requests


def test_a_request_that_a_proxy_finds_too_large_is_split(elasticsearch, tmp_path):
    ids = [f"Q{number}" for number in range(1, 301)]
    write_wikidata(dump := tmp_path / "a.json.gz", [entity(key, key, [("P1", item_value("Q999"))]) for key in ids])
    write_wikidata(again := tmp_path / "b.json.gz", [entity(key, key, [("P1", item_value("Q998"))]) for key in ids])
    elasticsearch.most_bytes = 2000
    index_wikidata([dump, again], elasticsearch.url)
    with closing(open_store(elasticsearch.url)) as store:
        assert list(store.entities(ids)) == ids
        assert store.ids_by("name", [key.lower() for key in ids], 2) == {key.lower(): [key] for key in ids}
        assert store.ids_by("tail", ["Q998", "Q999"], 500) == {"Q998": sorted(ids)}
    assert 0 < [name for name, _ in elasticsearch.requests].count("413") < 30  # a refused size is not tried again
    write_wikidata(dump, [entity("Q1", "a" * 2000)])
    with pytest.raises(DSGError, match=r"413.*cannot be split.*client_max_body_size"):
        index_wikidata([dump], elasticsearch.url)


def test_plain_http_to_a_server_with_tls(secure):
    with pytest.raises(DSGError, match="Start the URL with https://"):
        open_store(secure.url.replace("https", "http"))


def test_tls_to_a_server_without_it(elasticsearch):
    with pytest.raises(DSGError, match="Start the URL with http://"):
        open_store(elasticsearch.url.replace("http", "https"))


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"CA_CERTS": "absent.crt"}, "absent.crt, which is not a file"),
        ({"CA_CERTS": __file__}, "is not trusted"),
        ({"FINGERPRINT": "ab:cd"}, "64 hexadecimal digits"),
        ({"CA_CERTS": __file__, "FINGERPRINT": "ab" * 32}, "Unset one"),
        ({"USER": "orra", "API_KEY": "made-up"}, "Unset one"),
        ({"API_KEY": "ApiKey made-up"}, "is not a key"),
    ],
)
def test_variables_that_cannot_work(secure, monkeypatch, environment, message):
    for name, value in environment.items():
        monkeypatch.setenv(f"WITA_KB_{name}", value)
    with pytest.raises(DSGError, match=message):
        open_store(secure.url)


def test_a_web_page_is_not_taken_for_an_empty_store(elasticsearch):
    elasticsearch.faults["_doc"] = [{"status": 404, "page": "Not found"}]
    with pytest.raises(DSGError, match="does not answer as Elasticsearch"):
        open_store(elasticsearch.url)


def test_a_server_that_is_not_there():
    with socket.socket() as silent, pytest.raises(DSGError, match="Is the server running"):
        silent.bind(("127.0.0.1", 0))
        open_store(f"http://127.0.0.1:{silent.getsockname()[1]}")


@pytest.mark.parametrize("name", ["*", "_all", "a,b", "Upper", "kb?key=1"])
def test_a_name_cannot_reach_other_indexes(elasticsearch, name):
    with pytest.raises(DSGError, match="lower-case NAME"):
        open_store(f"{elasticsearch.url}/{name}")
    assert not elasticsearch.requests
