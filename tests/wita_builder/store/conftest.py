"""Two servers: the real OpenSearch, and a local one that replies as Elasticsearch's REST reference says."""

import json
import ssl
import subprocess
import sys
import threading
from fnmatch import fnmatch
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from wita_builder.store import connection


@pytest.fixture(scope="session")
def opensearch():
    script = Path(__file__).parents[3] / "scripts/opensearch.py"
    with subprocess.Popen([sys.executable, script, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:"), "OpenSearch did not start; see the captured errors"
            yield url
        finally:
            server.terminate()


PRIVILEGES = {
    **dict.fromkeys([("PUT", ""), ("DELETE", ""), ("POST", "_refresh"), ("POST", "_aliases")], "manage"),
    ("GET", "_alias"): "manage",
    **dict.fromkeys([("PUT", "_doc"), ("POST", "_bulk"), ("POST", "_delete_by_query")], "write"),
}


def failure(status, kind):
    return {"error": {"type": kind, "reason": kind.replace("_", " ")}, "status": status}


class Elasticsearch(ThreadingHTTPServer):
    """Searches see only what was refreshed, and give 10 hits unless asked for more.

    `faults` maps an endpoint to replies that take the place of the next real ones, and `item_faults` does so for the
    items inside a reply. The user has `privileges` on the indexes, and none on the cluster. A proxy before it
    takes bodies of `most_bytes`.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.documents, self.searchable, self.faults, self.item_faults = {}, {}, {}, {}
        self.requests, self.authorization, self.most_bytes = [], None, 1 << 30
        self.aliases_of, self.settings = {}, {}
        self.privileges = {"read", *PRIVILEGES.values()}

    def reply(self, method, path, lines):
        index, endpoint, key = [*([""] if path[0].startswith("_") else []), *path, "", ""][:3]
        self.requests.append((endpoint, lines))
        if self.faults.get(endpoint) and (fault := self.faults[endpoint].pop(0)):
            return fault["status"], fault
        needed = PRIVILEGES.get((method, endpoint), "read") if index or endpoint else "monitor"
        if needed not in self.privileges:
            return 403, {"error": {"type": "security_exception", "reason": f"granted by [{needed}]"}, "status": 403}
        if not index:
            return 200, getattr(self, endpoint[1:])(lines)
        if endpoint == "_alias":
            listed = {name: self.aliases_of[name] for name in self.documents}
            matching = [name for name in listed if any(fnmatch(each, index) for each in [name, *listed[name]])]
            return 200, {name: {"aliases": {alias: {} for alias in listed[name]}} for name in matching}
        if method == "PUT" and not endpoint:
            if self.resolve(index) in self.documents:
                return 400, failure(400, "resource_already_exists_exception")
            self.create(index, **lines[0])
        elif (index := self.resolve(index)) not in self.documents:
            return 404, failure(404, "index_not_found_exception")
        elif method == "DELETE":
            del self.documents[index]
        elif endpoint == "_refresh":
            self.searchable[index] = dict(self.documents[index])
        elif endpoint == "_delete_by_query":
            [(field, values)] = lines[0]["query"]["terms"].items()
            for found in [name for name, source in self.searchable[index].items() if source[field] in values]:
                del self.documents[index][found]
        elif method == "PUT":
            self.documents[index][key] = lines[0]
        else:
            document = self.get({"_index": index, "_id": key})
            return 200 if document["found"] else 404, document
        return 200, {"acknowledged": True}

    def create(self, index, aliases=(), settings=None, mappings=None):
        self.documents[index], self.searchable[index] = {}, {}
        self.aliases_of[index], self.settings[index] = set(aliases), settings

    def resolve(self, name):
        [index] = [index for index in self.documents if name in self.aliases_of[index]] or [name]
        return index

    def aliases(self, lines):
        for [(action, about)] in map(dict.items, lines[0]["actions"]):
            if action == "remove_index":
                del self.documents[about["index"]]
            else:
                getattr(self.aliases_of[about["index"]], action)(about["alias"])
        return {"acknowledged": True}

    def item(self, endpoint, real):
        return self.item_faults[endpoint].pop(0) if self.item_faults.get(endpoint) else real()

    def put(self, action, source):
        documents = self.documents[action["_index"]]
        result = {"result": "updated", "status": 200} if action["_id"] in documents else {"result": "created"}
        documents[action["_id"]] = source
        return {"status": 201} | result

    def bulk(self, lines):
        items = [
            {"index": line["index"] | self.item("_bulk", lambda a=line["index"], s=source: self.put(a, s))}
            for line, source in zip(lines[::2], lines[1::2], strict=True)
        ]
        return {"errors": any("error" in item["index"] for item in items), "items": items}

    def get(self, wanted):
        if (index := self.resolve(wanted["_index"])) not in self.documents:
            return {"_id": wanted["_id"], "error": {"type": "index_not_found_exception"}}
        source = self.documents[index].get(wanted["_id"])
        fields = {"_source": {name: source[name] for name in wanted.get("_source", source)}} if source else {}
        return {"_index": index, "_id": wanted["_id"], "found": bool(source), **fields}

    def mget(self, lines):
        return {"docs": [self.item("_mget", lambda wanted=wanted: self.get(wanted)) for wanted in lines[0]["docs"]]}

    def search(self, header, body):
        if body.get("size", 10) > 10_000:
            return failure(400, "illegal_argument_exception")
        [(field, values)] = body["query"]["terms"].items()
        sources = self.searchable[self.resolve(header["index"])].values()
        found = sorted([source[each] for each in body["sort"]] for source in sources if source[field] in values)
        hits = [{"sort": key} for key in found if key > body.get("search_after", [])][: body.get("size", 10)]
        return {"timed_out": False, "_shards": {"total": 1, "failed": 0}, "hits": {"hits": hits}, "status": 200}

    def msearch(self, lines):
        searches = zip(lines[::2], lines[1::2], strict=True)
        return {"responses": [self.item("_msearch", lambda each=each: self.search(*each)) for each in searches]}


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        lines = [json.loads(line) for line in self.rfile.read(int(self.headers["Content-Length"] or 0)).splitlines()]
        path = [unquote(part) for part in urlsplit(self.path).path[1:].split("/")]
        # A server takes `compatible-with` only for its own major version and the one before.
        if "compatible-with" in f"{self.headers['Accept']} {self.headers['Content-Type']}":
            status, reply = 400, failure(400, "media_type_header_exception")
        elif self.headers["Authorization"] != self.server.authorization:
            status, reply = 401, failure(401, "security_exception")
        elif int(self.headers["Content-Length"] or 0) > self.server.most_bytes:
            self.server.requests.append(("413", lines))
            status, reply = 413, {"page": "Request Entity Too Large"}
        else:
            status, reply = self.server.reply(self.command, path, lines)
        self.send_response(status)
        self.send_header("X-Elastic-Product", "Elasticsearch")
        self.send_header("Content-Type", "text/html" if "page" in reply else "application/json")
        self.send_header("Content-Length", str(len(body := json.dumps(reply).encode())))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_PUT = do_POST = do_DELETE = answer

    def log_message(self, *arguments):
        pass


@pytest.fixture
def elasticsearch(monkeypatch):
    monkeypatch.setattr(connection.BACK_OFF, "sleep", lambda seconds: None)
    with Elasticsearch() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def authority_without_key_usage():
    """As Elasticsearch made them before April 2025."""
    usual = trustme.CA()
    old = x509.load_pem_x509_certificate(usual.cert_pem.bytes())
    key = serialization.load_pem_private_key(usual.private_key_pem.bytes(), None)
    kept = [each for each in old.extensions if not isinstance(each.value, x509.KeyUsage)]
    dates = old.not_valid_before_utc, old.not_valid_after_utc
    new = x509.CertificateBuilder(old.issuer, old.subject, key.public_key(), old.serial_number, *dates, kept)
    pem = new.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
    return trustme.CA.from_pem(pem, usual.private_key_pem.bytes())


@pytest.fixture
def secure(elasticsearch, tmp_path, monkeypatch):
    """As Elasticsearch first starts: TLS, and an authority of its own, which it sends after its certificate."""
    default_context = ssl.create_default_context

    def as_in_python_3_13(*arguments, **options):
        strict = default_context(*arguments, **options)
        strict.verify_flags |= ssl.VERIFY_X509_STRICT
        return strict

    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    authority, context = authority_without_key_usage(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    elasticsearch.ca_file, chain = tmp_path / "http_ca.crt", tmp_path / "chain.pem"
    authority.cert_pem.write_to_path(elasticsearch.ca_file)
    chain.write_bytes(authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.bytes())
    authority.cert_pem.write_to_path(chain, append=True)
    context.load_cert_chain(chain)
    accept = elasticsearch.get_request

    def accept_with_tls():
        plain, address = accept()
        return context.wrap_socket(plain, server_side=True), address

    elasticsearch.get_request, elasticsearch.url = accept_with_tls, elasticsearch.url.replace("http", "https")
    elasticsearch.handle_error = lambda *request: None  # a client that hangs up after it has seen the certificate
    return elasticsearch


@pytest.fixture(autouse=True)
def _shards_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
