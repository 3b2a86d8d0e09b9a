import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from dsg.data.download import ORIGINS, Origin, download
from dsg.errors import DSGError

# From `git hash-object`.
HELLO, EMPTY = "ce013625030ba8dba906f756967f9e9ca394464a", "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
TREE = "site/repos/o/r/git/trees/c"


def tree(**changes):
    files = {"d/train.src": HELLO, "d/sub/a b.tgt": EMPTY, "d/notes.md": EMPTY, "e/x.src": EMPTY, "d/../x.src": EMPTY}
    return json.dumps({"tree": [{"path": path, "sha": sha, "type": "blob"} for path, sha in (files | changes).items()]})


@pytest.fixture
def out(save, tmp_path, monkeypatch):
    """An output folder, with the `wita` origin pointed at a local server."""
    save(TREE, tree())
    save("site/o/r/c/d/train.src", "hello\n")
    save("site/o/r/c/d/sub/a b.tgt", "")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        origin = Origin("o/r", "c", "d", (".src", ".tgt"), "By its authors.", {"train.src": HELLO}, url, url)
        monkeypatch.setitem(ORIGINS, "wita", origin)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield tmp_path / "out"
        server.shutdown()


def test_the_folder_is_fetched_with_its_credit(out, caplog):
    assert download("wita", out) == [out / "sub" / "a b.tgt", out / "train.src"]
    assert (out / "train.src").read_text() == "hello\n"
    assert "By its authors." in caplog.text


def test_a_second_run_fetches_only_what_failed(out, save, tmp_path):
    (tmp_path / "site/o/r/c/d/train.src").unlink()
    with pytest.raises(DSGError, match=r"Could not fetch .*train\.src .*404"):
        download("wita", out)
    save("site/o/r/c/d/train.src", "hello\n")
    (tmp_path / "site/o/r/c/d/sub/a b.tgt").unlink()
    assert all(path.exists() for path in download("wita", out))


def test_a_wrong_file_is_not_kept(out, save):
    save("site/o/r/c/d/train.src", "hel")
    with pytest.raises(DSGError, match=f"not {HELLO}"):
        download("wita", out)
    assert not (out / "train.src").exists()


@pytest.mark.parametrize(
    ("listing", "message"), [(tree(**{"d/train.src": EMPTY}), "that are pinned"), ("<html>", "list of files")]
)
def test_a_wrong_listing(out, save, listing, message):
    save(TREE, listing)
    with pytest.raises(DSGError, match=message):
        download("wita", out)


def test_a_users_file_is_replaced_only_on_request(out, save):
    mine = save("out/train.src", "mine")
    with pytest.raises(DSGError, match="--overwrite"):
        download("wita", out)
    assert mine.read_text() == "mine"
    download("wita", out, overwrite=True)
    assert mine.read_text() == "hello\n"
