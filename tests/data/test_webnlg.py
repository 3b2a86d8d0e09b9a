import gzip
import subprocess

import pytest

from dsg.data import Example, Triple, read_examples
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
        (XML.replace("modifiedtripleset", "other"), "line 2: this entry has original triples only"),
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


def test_the_challenge_data(shared_data, tmp_path):
    subprocess.run(["tar", "-xf", shared_data / "webnlg" / "webnlg_challenge_2017.tar.xz"], cwd=tmp_path, check=True)
    train = read_examples(tmp_path / "webnlg_challenge_2017" / "train")
    assert len({example.id for example in train}) == 6940
    assert sum(len(example.texts) for example in train) == 18102
    assert all(len(example.triples) == int(example.extra["size"]) for example in train)
