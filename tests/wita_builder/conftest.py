import json
from functools import cache

import pytest

from wita_builder.align import pairs
from wita_builder.build import build_corpus
from wita_builder.index import index_wikidata
from wita_builder.invented import write_invented_wiki
from wita_builder.invented.dumps import write_wikidata, write_wikipedia
from wita_builder.settings import Selection
from wita_builder.splits import SPLITS

_load_once = cache(pairs.Parser)


@pytest.fixture(autouse=True)
def _one_spacy_and_no_credentials(monkeypatch):
    monkeypatch.setattr(pairs, "Parser", _load_once)
    for name in ("USER", "PASSWORD", "API_KEY", "CA_CERTS", "FINGERPRINT"):
        monkeypatch.delenv(f"WITA_KB_{name}", raising=False)


@pytest.fixture(scope="session")
def invented(tmp_path_factory):
    """A folder with `wikipedia.xml.bz2` (60 articles), `wikidata.json.gz` and their `kb`."""
    folder = tmp_path_factory.mktemp("invented")
    _, wikidata = write_invented_wiki(folder, articles=60)
    index_wikidata([wikidata], folder / "kb")
    return folder


@pytest.fixture(scope="session")
def records():
    """Reads JSON lines, or the splits of a corpus."""

    def read(path):
        files = [path / f"{name}.jsonl" for name in SPLITS] if path.is_dir() else [path]
        return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]

    return read


@pytest.fixture(scope="session")
def contents():
    """Gives every file of a folder, hidden ones included, with its bytes."""
    return lambda folder: {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def harvest(tmp_path, records):
    """Builds `tmp_path / "corpus"` from pages and entities, and gives its records by title."""

    def run(pages, entities, language="en", **options):
        write_wikipedia(tmp_path / "pages.xml.bz2", pages)
        write_wikidata(tmp_path / "entities.json.gz", entities)
        index_wikidata([tmp_path / "entities.json.gz"], tmp_path / "kb", language=language, wiki="enwiki")
        options.setdefault("selection", Selection(min_recall=0))
        build_corpus([tmp_path / "pages.xml.bz2"], tmp_path / "kb", tmp_path / "corpus", **options)
        return {record["title"]: record for record in records(tmp_path / "corpus")}

    return run
