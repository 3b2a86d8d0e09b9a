import pytest
from rattler import package_streaming

from dsg.errors import DSGError
from wita_builder import spacy_model


@pytest.fixture
def site_packages(tmp_path, monkeypatch):
    monkeypatch.setattr(spacy_model, "MODEL", "absent_model")
    monkeypatch.setattr(spacy_model.sysconfig, "get_path", lambda name: tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


def serve(monkeypatch, failure=None):
    async def download(client, url, folder, checksum):
        (folder / "site-packages/absent_model").mkdir(parents=True)
        if failure:
            raise failure

    monkeypatch.setattr(package_streaming, "download_and_extract", download)


def test_the_model_is_installed_once(site_packages, monkeypatch):
    serve(monkeypatch)
    assert spacy_model.install().startswith("Installed") and "already" in spacy_model.install()
    assert [path.name for path in site_packages.iterdir()] == ["absent_model"]


def test_a_failed_download_leaves_nothing_and_names_the_other_way(site_packages, monkeypatch):
    serve(monkeypatch, OSError("cut off"))
    with pytest.raises(DSGError, match=r"cut off.*spacy download"):
        spacy_model.install()
    assert not list(site_packages.iterdir())
