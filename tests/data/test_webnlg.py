import gzip
import json
import subprocess

import pandas
import pytest

from dsg.cli import main
from dsg.data import Columns, Example, Triple, read_examples
from dsg.errors import DSGError

XML = """<benchmark><entries>
<entry category="Lake" eid="Id1" size="1">
  <originaltripleset><otriple>Lake_Orra | land | Norge</otriple></originaltripleset>
  <modifiedtripleset><mtriple>Lake_Orra | nearestCity | "Tolby &amp; Å"</mtriple></modifiedtripleset>
  <lex lid="Id1">Orra is <!-- checked -->near Tolby.</lex>
  <lex lid="Id2"><text> By Tolby lies Orra. </text><template>By X lies Y.</template></lex>
  <lex lid="Id3"/>
</entry>
</entries></benchmark>"""


@pytest.mark.parametrize(
    "content",
    [XML, XML.replace("<benchmark>", '<benchmark xmlns="urn:lakes">'), XML.encode("utf-16")],
    ids=["plain", "namespace", "UTF-16"],
)
def test_an_entry_is_one_example_with_all_its_texts(save, content):
    assert read_examples(save("a.xml", content)) == [
        Example(
            "Id1",
            (Triple("Lake_Orra", "nearestCity", '"Tolby & Å"'),),
            ("Orra is near Tolby.", "By Tolby lies Orra."),
            extra={"category": "Lake", "size": "1"},
        )
    ]


def test_a_folder_is_read_in_order_with_distinct_ids(save, tmp_path):
    save("2triples/Lake.XML", XML)
    save("1triples/Lake.xml.gz", gzip.compress(XML.encode()))
    save("1triples/._Lake.xml", b"\0")
    assert [example.id for example in read_examples(tmp_path)] == ["1triples/Lake/Id1", "2triples/Lake/Id1"]


def test_a_folder_of_something_else(save):
    with pytest.raises(DSGError, match=r"Name one of its files; it holds train\.jsonl"):
        read_examples(save("train.jsonl", "").parent)


@pytest.mark.parametrize("declaration", ['[<!ENTITY e "words">]', '[<!ENTITY e SYSTEM "{}">]', 'SYSTEM "{}"'])
def test_entities_are_not_expanded(save, declaration):
    other = save("other.dtd", '<!ENTITY e "words">')
    with pytest.raises(DSGError, match="never expanded"):
        read_examples(save("a.xml", f"<!DOCTYPE benchmark {declaration.format(other)}>" + XML.replace("near ", "&e;")))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (XML[:-40], "broken XML: .*line 7"),
        (XML.replace(" | nearestCity", ""), "line 2: .* is not a triple"),
        (XML.replace('lid="Id2"', 'lang="ru"'), "line 2: the texts are in en and ru. Choose one with --language"),
        ("<mediawiki/>", "starts with <mediawiki>"),
        ("<benchmark>" + "<a>" * 1000, "broken XML: .*depth"),
        ("<benchmark>" + "<a/>" * 100_001, "over the limit of 100,000 elements"),
        ("", "no examples"),
    ],
    ids=range(7),
)
def test_broken_files(save, content, message):
    with pytest.raises(DSGError, match=message):
        read_examples(save("a.xml", content))


def test_original_triples_stand_in_for_modified_ones(save, caplog):
    tails = [
        '"Å, Tolby"@en',
        '"15.0"^^xsd:double',
        '"9.5"^^&lt;http://dbpedia.org/datatype/squareKilometre&gt;',
        "Norge",
    ]
    sets = [[f"<otriple>Orra | has | {tail}</otriple>" for tail in each] for each in (tails, ["Sverige"])]
    entry = "".join(f"<originaltripleset>{''.join(each)}</originaltripleset>" for each in sets)
    [example] = read_examples(save("a.xml", f"<entry>{entry}<modifiedtripleset/><lex>Orra.</lex></entry>"))
    assert [triple.tail for triple in example.triples] == ['"Å, Tolby"', "15.0", "9.5 (square kilometre)", "Norge"]
    assert "first set of original ones" in caplog.text


@pytest.mark.parametrize("mark", ['lang="ru"', 'xml:lang="RU"'])
def test_one_language_is_taken(save, tmp_path, mark):
    path = save("a.xml", XML.replace('lid="Id2"', mark))
    assert read_examples(path, Columns(language="en"))[0].texts == ("Orra is near Tolby.",)
    assert main(["convert", str(path), "--language", "ru", "-o", str(tmp_path / "out.jsonl")]) == 0
    assert read_examples(tmp_path / "out.jsonl")[0].texts == ("By Tolby lies Orra.",)
    with pytest.raises(DSGError, match="no text in 'de', only in en, ru"):
        read_examples(path, Columns(language="de"))


def test_languages_do_not_mix_across_files(save, tmp_path):
    save("en/a.xml", XML)
    assert len(read_examples(save("ru/a.xml", XML.replace("<lex ", '<lex lang="ru" ')))[0].texts) == 2
    with pytest.raises(DSGError, match="in en and ru"):
        read_examples(tmp_path)


def test_files_that_repeat_each_other_are_named(save, tmp_path, caplog):
    save("a.xml", XML)
    save("b.xml", XML.replace("nearestCity", "shore"))
    assert len(read_examples(tmp_path)) == 2 and "warning" not in caplog.text
    save("c.xml", XML.replace("lex", "other"))
    assert len(read_examples(tmp_path)) == 3 and "1 of c.xml are in a.xml" in caplog.text


HUB = {
    "category": "Lake",
    "size": 2,
    "eid": "Id1",
    "original_triple_sets": {"otriple_set": [["Orra | land | Norge"], ["Orra | state | Norge"]]},
    "modified_triple_sets": {"mtriple_set": [["Orra | country | Norway", "Orra | depth | 9"]]},
    "lex": {"lid": ["Id1", "Id1"], "text": ["Orra is deep.", "Орра глубока."], "lang": ["en", "ru"]},
    "test_category": "",
}
GEM = {"gem_id": "g1", "input": ["Orra | country | Norway", "Orra | depth | 9"], "webnlg_id": "dev/Lake/2/Id1"}


@pytest.mark.parametrize("form", ["rows", "jsonl", "parquet", "frame"])
@pytest.mark.parametrize(
    ("row", "identifier"),
    [
        (HUB, "2triples/Lake/Id1"),
        (HUB | {"lex": [{"text": "Orra is deep.", "lang": ""}], "test_category": "seen"}, "seen/Lake/Id1"),
        (GEM | {"target": "Orra is deep.", "references": []}, "g1"),
        (GEM | {"target": "Orra is deep.", "references": ["Orra is deep."]}, "g1"),
    ],
    ids=["hub", "list of objects", "GEM train", "GEM test"],
)
def test_the_hubs_layouts(save, tmp_path, form, row, identifier):
    pandas.DataFrame([row]).to_parquet(parquet := tmp_path / "a.parquet")
    forms = {"rows": [row], "jsonl": save("a.jsonl", json.dumps(row)), "parquet": parquet}
    [example] = read_examples(forms.get(form, pandas.read_parquet(parquet)), Columns(language="en"))
    assert example.triples == (Triple("Orra", "country", "Norway"), Triple("Orra", "depth", "9"))
    assert (example.id, example.texts) == (identifier, ("Orra is deep.",))


def test_the_hubs_rows_are_checked_as_the_files_are(save, caplog):
    with pytest.raises(DSGError, match="row 1: the texts are in en and ru"):
        read_examples([HUB])
    with pytest.raises(DSGError, match=r"row 1: `lex` is .* of one length"):
        read_examples([HUB | {"lex": {"text": ["a", "b"], "lang": ["en"]}}])
    bare = HUB | {"modified_triple_sets": {"mtriple_set": []}, "lex": {"text": [], "lang": []}}
    assert read_examples(save("one.json", json.dumps(bare)))[0].triples == (Triple("Orra", "land", "Norge"),)
    read_examples([bare | {"test_category": name} for name in ("no_lex", "with_lex")])
    assert "1 of with_lex are in no_lex" in caplog.text


def test_the_challenge_data(shared_data, tmp_path, caplog):
    subprocess.run(["tar", "-xf", shared_data / "webnlg" / "webnlg_challenge_2017.tar.xz"], cwd=tmp_path, check=True)
    train = read_examples(tmp_path / "webnlg_challenge_2017" / "train")
    assert len({example.id for example in train}) == 6940
    assert sum(len(example.texts) for example in train) == 18102
    assert all(len(example.triples) == int(example.extra["size"]) for example in train)
    assert "warning" not in caplog.text
    read_examples(tmp_path / "webnlg_challenge_2017" / "test")
    assert "1,862 of testdata_with_lex.xml are in testdata_no_lex.xml" in caplog.text
