import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from dsg.data import read_examples
from dsg.errors import DSGError
from wita_builder.build import build_corpus
from wita_builder.cli import main
from wita_builder.index import index_wikidata
from wita_builder.invented import UNBACKED_PHRASES
from wita_builder.invented.dumps import WikiPage, entity, item_value
from wita_builder.pipeline.runner import Execution
from wita_builder.settings import PairSettings, Selection

VERSION_1 = Path(__file__).parents[1] / "fixtures/v1"


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return Execution(work_dir=tmp_path_factory.mktemp("work"), keep_shards=True)


@pytest.fixture
def build(invented, tmp_path, work):
    """Builds `tmp_path / "corpus"`. The sentences are aligned once for all the tests."""

    def run(**selection):
        dumps, options = [invented / "wikipedia.xml.bz2"], {"selection": Selection(**selection), "execution": work}
        return build_corpus(dumps, invented / "kb", tmp_path / "corpus", **options)

    return run


def test_the_invented_wiki_gives_noisy_pairs_that_dsg_reads(build, tmp_path):
    assert build(min_recall=0)["splits"] == {"train": 48, "valid": 6, "test": 6}
    examples = read_examples(tmp_path / "corpus/train.jsonl")
    assert all(len(each.triples) >= 2 and all(t.tail in each.texts[0] for t in each.triples) for each in examples)
    assert sum(any(phrase in each.texts[0] for phrase in UNBACKED_PHRASES) for each in examples) > 10


def test_the_manifest_accounts_for_every_page_and_triple(build, invented, tmp_path, records):
    manifest = build(min_recall=1, max_triples=3, max_words=11)
    assert manifest == json.loads((tmp_path / "corpus/manifest.json").read_text())
    counts, dropped = manifest["counts"], manifest["dropped"]
    assert dropped["pages"].keys() == {"redirect", "low_recall", "too_many_triples", "too_many_words"}
    kept = records(tmp_path / "corpus")
    assert counts["pages"] == 100 == len(kept) + sum(dropped["pages"].values())
    assert all(r["entity_recall"] == 1 and len(r["triples"]) <= 3 and len(r["text"].split()) <= 11 for r in kept)
    for entry, name in [(manifest, "wikipedia.xml.bz2"), (manifest["kb"], "wikidata.json.gz")]:
        assert entry["inputs"][0]["sha256"] == hashlib.sha256((invented / name).read_bytes()).hexdigest()
    assert manifest["settings"]["min_recall"] == 1 and manifest["versions"]["spacy_model"].startswith("3.")
    assert "CC BY-SA" in (tmp_path / "corpus/ATTRIBUTION.txt").read_text()
    build(min_recall=0)
    triples = sum(len(record["triples"]) for record in records(tmp_path / "corpus"))
    assert counts["triples"] == triples + sum(dropped.get("triples", {}).values())


def test_splits_have_the_sizes_asked_for_and_follow_the_seed(build, tmp_path, records):
    def subjects(seed):
        build(min_recall=0, valid_size=20, test_size=7, seed=seed)
        return [{r["subject"] for r in records(tmp_path / f"corpus/{n}.jsonl")} for n in ("train", "valid", "test")]

    first = subjects(1)
    assert list(map(len, first)) == [33, 20, 7] and len(set.union(*first)) == 60
    assert subjects(2) != first == subjects(1)
    with pytest.raises(DSGError, match="60 pairs cannot fill"):
        build(min_recall=0, valid_size=61)


def test_a_subject_that_occurs_twice_gives_one_pair(invented, tmp_path):
    dumps = [invented / "wikipedia.xml.bz2", shutil.copy(invented / "wikipedia.xml.bz2", tmp_path)]
    manifest = build_corpus(dumps, invented / "kb", tmp_path / "corpus", task=PairSettings("blank:en"))
    assert manifest["counts"]["pairs"] == manifest["dropped"]["pages"]["duplicate_subject"] == 60


def test_exclusion_by_our_records_by_a_corpus_or_by_anothers_heads(build, tmp_path, records):
    build(min_recall=0)
    earlier = shutil.copytree(tmp_path / "corpus", tmp_path / "earlier")
    name = records(earlier / "train.jsonl")[0]["title"]
    (tmp_path / "other.jsonl").write_text(json.dumps({"triples": [[name.upper().replace(" ", "_"), "is", "x"]]}))
    manifest = build(min_recall=0, exclude=[earlier / "test.jsonl", tmp_path / "other.jsonl"])
    gone = {record["title"] for record in records(earlier)} - {r["title"] for r in records(tmp_path / "corpus")}
    assert gone == {name, *(record["title"] for record in records(earlier / "test.jsonl"))}
    assert manifest["dropped"]["pages"]["excluded"] == 7
    with pytest.raises(DSGError, match="60 excluded"):
        build(min_recall=0, exclude=[earlier])
    assert len(records(tmp_path / "corpus")) == 53
    for own in (tmp_path / "corpus", tmp_path / "corpus/test.jsonl"):
        with pytest.raises(DSGError, match="also an input"):
            build(exclude=[own])


@pytest.mark.parametrize(
    ("title", "wikitext", "stage"),
    [
        ("Orra", "{{Infobox}}", "reading pages.*1 no lead"),
        ("Tolby", "'''Tolby''' is a lake.", "joining articles to items.*1 no item"),
        ("Orra", "'''Orra''' is a town.", "finding triples.*1 no triple"),
        ("Orra", "'''Orra''' is a lake near Tolby.", "selecting pairs.*1 low recall"),
    ],
)
def test_an_empty_build_names_the_stage(harvest, tmp_path, title, wikitext, stage):
    entities = [entity("Q1", "Orra", [("P31", item_value("Q2"))]), entity("Q2", "lake"), entity("P31", "is")]
    with pytest.raises(DSGError, match=stage) as caught:
        harvest([WikiPage(title, wikitext)], entities, selection=Selection(min_recall=1))
    assert json.loads((tmp_path / "corpus/manifest.json").read_text())["empty"] == str(caught.value)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--spacy-model", "xx_absent_sm"], "python -m spacy download xx_absent_sm"),
        (["--kb", "absent"], "wita index WIKIDATA --kb absent"),
        (["--language", "de"], "wita index --language de"),
        (["--min-recall", "30"], "from 0 to 1, not 30"),
        (["--workers", "0"], "at least 1"),
        (["--limit", "0"], "at least 1"),
        (["--task", "entdesc", "--types", "human"], "Q5"),
        (["--exclude", "absent.jsonl"], "absent.jsonl"),
        (["-o", __file__], "is a file"),
    ],
)
def test_a_mistake_exits_with_2_before_any_work(invented, tmp_path, monkeypatch, capsys, flags, message):
    monkeypatch.chdir(tmp_path)
    assert main(["build", str(invented / "wikipedia.xml.bz2"), "--kb", str(invented / "kb"), "-o", "out", *flags]) == 2
    assert message in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_stats_prints_the_papers_table_beside_other_data(build, tmp_path, capsys):
    build(min_recall=0)
    rows = [
        {"triples": [["A", "r", "B"], ["A", "s", "C"]], "texts": ["A has B and C.", "A has C, B."]},
        {"triples": [["B", "r", "D"]], "text": "B has D."},
    ]
    (other := tmp_path / "other.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert main(["stats", str(other), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[str(other)] == {
        "pairs": 3,
        "relations": 2,
        "entities": 4,
        "text_length": {"mean": 4, "median": 4, "min": 3, "max": 5},
        "triples": {"mean": 5 / 3, "median": 2, "min": 1, "max": 2},
        "vocabulary": 6,
        "entity_recall": None,
    }
    assert main(["stats", str(tmp_path / "corpus"), str(other)]) == 0
    table = capsys.readouterr().out.splitlines()
    assert table[1].split() == ["Pairs", "60", "3"] and table[-1].split()[-2].startswith("0.9")


def test_a_corpus_of_version_1_opens(capsys):
    [example] = read_examples(VERSION_1 / "corpus/test.jsonl")
    assert example.texts == ("Dagask is a village in Tevuth, Guloria.",)
    assert example.triples[1] == ("Dagask", "located in", "Tevuth")
    assert main(["stats", str(VERSION_1 / "corpus"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[str(VERSION_1 / "corpus")]["pairs"] == 10


def test_a_knowledge_base_of_version_1_gives_the_same_corpus(tmp_path, records):
    before = (VERSION_1 / "kb.sqlite").read_bytes()
    manifest = build_corpus([VERSION_1 / "wikipedia.xml.bz2"], VERSION_1 / "kb.sqlite", tmp_path)
    assert not manifest["tells_former_facts"] and "cannot tell former facts" in manifest["warning"]
    built, stored = ([(r["text"], r["triples"]) for r in records(path)] for path in (tmp_path, VERSION_1 / "corpus"))
    assert built == stored and (VERSION_1 / "kb.sqlite").read_bytes() == before


def test_a_newer_or_damaged_knowledge_base_is_refused(tmp_path):
    kb = Path(shutil.copy(VERSION_1 / "kb.sqlite", tmp_path))
    with closing(sqlite3.connect(kb)) as database, database:
        database.execute("UPDATE info SET json = json_set(json, '$.format_version', 3)")
    with pytest.raises(DSGError, match=r"format version 3.*Upgrade"):
        build_corpus([VERSION_1 / "wikipedia.xml.bz2"], kb, tmp_path / "corpus")
    kb.write_bytes(kb.read_bytes()[:5000])
    with pytest.raises(DSGError, match="is damaged"):
        build_corpus([VERSION_1 / "wikipedia.xml.bz2"], kb, tmp_path / "corpus")


def test_real_dumps_give_pairs(shared_data, tmp_path, records):
    joined = shared_data / "wiki/joined"
    info = index_wikidata([joined / "wikidata.json.gz"], tmp_path / "kb")
    assert info["counts"]["entities"] == 77_840 and info["dropped"]["entities"].keys() == {"unlabelled"}
    for name in ("leads-multistream", "plain-paragraphs"):
        dumps, everything = [joined / f"enwiki-{name}.xml.bz2"], Selection(min_recall=0)
        build_corpus(dumps, tmp_path / "kb", tmp_path / name, selection=everything, limit=200)
        found = {record["title"]: record for record in records(tmp_path / name)}
        assert len(found) >= 20 and len(read_examples(tmp_path / name / "train.jsonl")) > len(found) / 2
        assert ["Albert Einstein", "date of birth", "14 March 1879"] in found["Albert Einstein"]["triples"]
        assert all(r["text"][m["start"] : m["end"]] == m["text"] for r in found.values() for m in r["mentions"])


def test_building_again_keeps_the_modes_of_the_corpus_and_the_knowledge_base(harvest, tmp_path):
    pages = [WikiPage("Tolby", "'''Tolby''' is a [[town]] by the sea.")]
    entities = [entity("P31", "instance of"), entity("Q2", "town", title="Town")]
    entities.append(entity("Q1", "Tolby", [("P31", item_value("Q2"))], title="Tolby"))
    harvest(pages, entities)
    files = [tmp_path / "kb", *(tmp_path / "corpus").iterdir()]
    for file in files:
        file.chmod(0o600)
    assert list(harvest(pages, entities)) == ["Tolby"]
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600}
