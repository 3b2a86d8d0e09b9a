import json
import shutil
from pathlib import Path

import pytest

WITA, WEBNLG, WIKI = "dsg download wita -o {}/wita", "dsg download webnlg -o {}/webnlg", "dumps.wikimedia.org"
GENSIM = "gensim, as {}/wiki/enwiki-xml/"
REMEDIES = {
    "audit.quality": "kasnerz/quintd",
    "audit.quality --only planted": WEBNLG,
    "audit.nested": "as benchmarks/README.md says",
    "audit.ratings": "write {}/ratings/webnlg2020.jsonl",
    "audit.learning": "as benchmarks/README.md says",
    "writing.verified wita": WITA,
    "audit.speed": WITA,
    "builder.matching": WIKI,
    "builder.quality": GENSIM,
    "builder.scale": GENSIM,
    "builder.speed": GENSIM,
    "builder.speed --only index": WIKI,
    "builder.speed --only workers": WIKI,
    "evaluation": WEBNLG,
    "generators amr": "in {}/amr",
    "generators chart2text": "into {}/numeric",
    "generators webnlg": WEBNLG,
    "writing.publishable sheet --outputs a=a.txt --sheet a.tsv": WITA,
    "writing.gem24": "benchmarks.writing.gem24 --help",
    "writing.realiser": WITA,
    "timing.commands": WEBNLG,
    "timing.report": WITA,
    "timing.scaling model": WITA,
    "speed": WEBNLG,
    "timing.pretrained": WEBNLG,
    "writing.webnlg cpu": WEBNLG,
    "writing.wita quick": WITA,
}


@pytest.mark.parametrize("command", REMEDIES)
def test_without_data_a_benchmark_says_how_to_get_it(script, command, tmp_path, capsys):
    with pytest.raises(SystemExit) as ended:
        script(*command.split())
    assert ended.value.code == 2
    assert REMEDIES[command].format(tmp_path / "data") in capsys.readouterr().err


def test_every_benchmark_that_reads_public_data_is_tried():
    folder = Path(__file__).parents[2] / "benchmarks"
    scripts = [path for path in folder.rglob("*.py") if "    add_data_argument(" in path.read_text(encoding="utf-8")]
    readers = {".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__main__") for path in scripts}
    assert readers == {command.split()[0] for command in REMEDIES}


def test_wita_as_downloaded_gives_every_second_test_pair(load, tmp_path):
    (folder := tmp_path / "wita").mkdir()
    (folder / "test.src").write_text("".join(f"Orra {n} RELATION_country Wales\n" for n in range(1, 5)))
    (folder / "test.tgt").write_text("".join(f"Orra {n} is Welsh.\n" for n in range(1, 5)))
    found = [(example.id, *example.texts) for example in load("corpora").wita_revised(tmp_path)]
    assert found == [("1", "Orra 1 is Welsh."), ("3", "Orra 3 is Welsh.")]


def test_rel2text_as_published(load, tmp_path):
    (folder := tmp_path / "rel2text").mkdir()
    pair = {"in": "<head> Orra Hall <rel> owned by <tail> Bo Li", "out": "Bo Li owns Orra Hall."}
    (folder / "dev.json").write_text(json.dumps({"data": [pair]}))
    [example] = load("corpora").rel2text(tmp_path, "valid")
    assert (example.triples, example.texts) == ((("Orra Hall", "owned by", "Bo Li"),), ("Bo Li owns Orra Hall.",))


def test_webnlg_as_downloaded_equals_its_archive(load, tmp_path):
    for name in ("train/1triples/a", "dev/1triples/a", "test/testdata_with_lex"):
        (path := tmp_path / f"plain/webnlg/{name}.xml").parent.mkdir(parents=True)
        entry = f"<modifiedtripleset><mtriple>Orra | part | b</mtriple></modifiedtripleset><lex>{name}</lex>"
        path.write_text(f"<benchmark><entries><entry>{entry}</entry></entries></benchmark>")
    shutil.copytree(tmp_path / "plain/webnlg", tmp_path / "webnlg_challenge_2017")
    shutil.make_archive(tmp_path / "packed/webnlg/webnlg_challenge_2017", "xztar", tmp_path, "webnlg_challenge_2017")
    plain, packed = (load("corpora").webnlg(tmp_path / form) for form in ("plain", "packed"))
    assert plain == packed
    assert [plain[part][0].texts[0][:4] for part in ("train", "dev", "seen")] == ["trai", "dev/", "test"]


def test_marked_texts_are_cut_from_the_quintd_repository(load, tmp_path):
    root = tmp_path / "spans/quintd/data/quintd-1"
    (outputs := root / "outputs/test/wikidata/default").mkdir(parents=True)
    (marks := root / "annotations/human").mkdir(parents=True)
    answer = {"in": "Given:\n```\nOrra Hall\n---\n- motto: Up: and on\n```\n\nWrite.", "out": "A fine, old hall."}
    errors = [{"type": 1, "text": "old", "start": 8}, {"type": 3, "text": "fine", "start": 2}]
    for model in ("gpt-3.5", "llama2", "mistral", "zephyr"):
        (outputs / f"{model}.json").write_text(json.dumps({"generated": [answer] * 3}))
        records = [
            {"dataset": name, "split": "test", "model": model, "table_idx": item, "annotations": found}
            for name, item, found in [("owid", 0, errors), ("wikidata", 0, []), ("wikidata", 2, errors)]
        ]
        (marks / f"{model}.jsonl").write_text("\n".join(map(json.dumps, records)))
    examples = load("audit.quintd").marked_texts(tmp_path)
    assert [(one.id, one.extra["marked"]) for one in examples[::4]] == [("0-gpt-3.5", []), ("2-gpt-3.5", [[8, 11]])]
    assert examples[-1].triples == (("Orra Hall", "motto", "Up: and on"),)
