import bz2
import gzip
import hashlib
import json
import random
from xml.sax.saxutils import escape

import pytest

from dsg.errors import DSGError
from wita_builder.cli import main
from wita_builder.pipeline import dump_file
from wita_builder.sentences import extract_sentences
from wita_builder.wikipedia import leads


def page(title, text=None, ns=0, extra=""):
    text = escape(f"'''{title}''' is a [[tarn]]." if text is None else text)
    revision = f"<revision><id>70</id><contributor><id>9</id></contributor><text>{text}</text></revision>"
    return f"<page><title>{escape(title)}</title><ns>{ns}</ns><id>7</id>{extra}{revision}</page>\n"


def xml(*pages, schema="0.11"):
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-{schema}/">\n{"".join(pages)}</mediawiki>\n'


@pytest.fixture
def extract(tmp_path, records):
    """Gives the rows and the dropped pages of some dumps: paths, or their content."""

    def run(*dumps, **options):
        paths = []
        for number, dump in enumerate(dumps):
            paths.append(tmp_path / f"dump{number}" if isinstance(dump, str | bytes) else dump)
            if isinstance(dump, str | bytes):
                paths[-1].write_bytes(dump.encode() if isinstance(dump, str) else dump)
        report = extract_sentences(paths, tmp_path / "out.jsonl", **options)
        return records(tmp_path / "out.jsonl"), report["dropped"].get("pages", {})

    return run


def titles(rows):
    return [row["title"] for row in rows]


@pytest.mark.parametrize("schema", ["0.10", "0.11"])
def test_the_namespace_decides_and_links_follow_redirects(extract, schema):
    redirect = page("Tarn", "#REDIRECT [[Pond]]", extra='<redirect title="Pond" />')
    rows, dropped = extract(
        xml(page("Talk: A Film"), page("Talk:Orra", ns=1), redirect, schema=schema),
        xml(page("Pond", "#redirect [[Lake#Small]]")),
    )
    link = {"start": 18, "end": 22, "text": "tarn", "target": "Lake"}
    row = {"title": "Talk: A Film", "text": "Talk: A Film is a tarn.", "links": [link], "page_id": 7, "revision_id": 70}
    assert (rows, dropped) == ([row], {"other_namespace": 1, "redirect": 2})


def test_a_circle_of_redirects_ends(extract):
    rows, _ = extract(xml(page("Orra"), page("Tarn", "#REDIRECT [[Pond]]"), page("Pond", "#REDIRECT [[Tarn]]")))
    assert rows[0]["links"][0]["target"] in ("Tarn", "Pond")


def test_the_newest_revision_counts_and_a_page_may_have_none(extract):
    old = "<revision><id>3</id><text>Orra was a pond.\n== A ==\n" + "Old.\n" * 2000 + "</text></revision>"
    empty = '<page><title>A</title><ns>0</ns></page><page><title>B</title><ns>0</ns><revision><text deleted="deleted"/>'
    rows, dropped = extract(xml(page("Orra", extra=old), empty + "</revision></page>"))
    assert ([row["text"] for row in rows], dropped) == (["Orra is a tarn."], {"no_lead": 2})


def test_a_long_page_keeps_its_lead_and_its_foot(extract):
    body = "\n== A ==\n" + "Går & <b>.\n" * 2000
    hidden = page("Orra", f"<!--{body}-->\n'''Orra''' is a lake.{body}")
    rows, dropped = extract(xml(hidden, page("Or", f"'''Or''' names places.{body}{{{{dab}}}}")))
    assert ([row["text"] for row in rows], dropped) == (["Orra is a lake."], {"disambiguation": 1})


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: gzip.compress(text.encode()),
        lambda text: b"".join(bz2.compress(text[at : at + 50].encode()) for at in range(0, len(text), 50)),
    ],
)
def test_encoding_and_compression_change_nothing(extract, save):
    dump = xml(page("Ørra", "{{Infobox\n|a=b\n}}\n'''Ørra''' is a [[tarn]].\n\nMore."), page("Tolby"))
    assert extract(save(dump)) == extract(dump)


def test_wikiextractor_output_in_both_forms(extract):
    text = 'Orra is a &lt;a href="mountain%20lake"&gt;tarn&lt;/a&gt; in Kent. It is cold.'
    doc = f'<doc id="7" url="?curid=7" title="Orra">\nOrra\n\n{text}\n</doc>\n'
    rows, _ = extract(doc, json.dumps({"id": "7", "revid": "70", "title": "Orra", "text": text}))
    assert [(row["text"], row["page_id"]) for row in rows] == [("Orra is a tarn in Kent.", 7)] * 2
    assert [row["links"] for row in rows] == [[{"start": 10, "end": 14, "text": "tarn", "target": "Mountain lake"}]] * 2


def test_xml_entities_are_not_expanded(extract, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    entities = f'<!ENTITY inner "private"><!ENTITY outer SYSTEM "{(tmp_path / "private.txt").as_uri()}">'
    pages = [page("A", "It is X.").replace("X", f"&{name};") for name in ("inner", "outer")]
    header = "<siteinfo><dbname>&inner;</dbname></siteinfo>"
    rows, dropped = extract(f"<!DOCTYPE mediawiki [{entities}]>" + xml(header, *pages, page("Orra")))
    assert (titles(rows), dropped) == (["Orra"], {"malformed": 2})


def test_one_bad_page_costs_only_itself(extract, monkeypatch):
    real = leads.read_lead
    monkeypatch.setattr(leads, "read_lead", lambda p, *a, **k: 1 / 0 if p.title == "Odd" else real(p, *a, **k))
    dump = xml(page("A"), page("Bad").replace("</title>", ""), page("Odd"), page("Byte"), page("B")).encode()
    rows, dropped = extract(dump.replace(b"Byte", b"\xff"))
    assert (titles(rows), dropped) == (["A", "B"], {"malformed": 2, "error": 1})


def test_a_page_over_the_limit_is_counted_and_the_rest_kept(extract, caplog):
    huge = page("Huge", "Huge is a page." + " " * dump_file.MAX_RECORD_BYTES)
    rows, dropped = extract(xml(page("A"), huge, page("B")))
    assert (titles(rows), dropped) == (["A", "B"], {"too_large": 1})
    assert "over 32 MiB" in caplog.text


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_cut_off_dump_keeps_what_was_whole_and_says_so(extract, caplog, compress):
    names = [f"Lake {number**3}" for number in range(400)]
    whole = compress(xml(*map(page, names)).encode())
    rows, _ = extract(whole[: len(whole) // 2])
    assert 100 < len(rows) < 300 and titles(rows) == names[: len(rows)]
    assert "cut off" in caplog.text


def test_a_damaged_or_missing_block_of_a_multistream_dump(extract, caplog):
    parts = ["<mediawiki><siteinfo></siteinfo>", page("A"), page("B"), page("C"), page("D")]
    streams = [bz2.compress(part.encode()) for part in parts]
    streams[2] = streams[2][:30] + bytes(20) + streams[2][50:]
    rows, dropped = extract(b"".join(streams)[:-30])
    assert (titles(rows), dropped) == (["A", "C"], {"damaged_block": 2})
    assert "cut off" in caplog.text


def test_a_block_whose_start_is_damaged_is_counted(extract):
    parts = ["<mediawiki><siteinfo></siteinfo>", page("A"), page("B"), page("C"), page("D"), "</mediawiki>"]
    streams = [bz2.compress(part.encode()) for part in parts]
    streams[3] = bytes(4) + streams[3][4:]
    rows, dropped = extract(b"".join(streams))
    assert (titles(rows), dropped) == (["A", "B", "D"], {"damaged_block": 1})


@pytest.fixture(scope="module")
def one_stream():
    """Titles, and their pages as one bzip2 stream of 25 blocks."""
    noise, names = random.Random(0), [f"Lake {number}" for number in range(300)]
    pages = [page(name, f"{name} is a tarn.\n== A ==\n{noise.randbytes(4000).hex()}") for name in names]
    packed = bz2.compress(xml(*pages).encode(), 1)
    assert len(packed) > dump_file._MIN_PARALLEL_BYTES
    return names, packed


def test_one_stream_is_unpacked_in_parallel(extract, one_stream, caplog):
    names, packed = one_stream
    assert titles(extract(packed)[0]) == names and titles(extract(packed, limit=3)[0]) == names[:3]
    assert "cut off" not in caplog.text


@pytest.mark.parametrize("rest", [b"", bytes(50_000), b"?"], ids=["cut", "never written", "one byte"])
def test_one_stream_gives_only_what_precedes_its_damage(extract, one_stream, caplog, rest):
    names, packed = one_stream
    rows, dropped = extract(packed[:1_150_000] + rest + (packed[1_150_000 + len(rest) :] if rest else b""))
    assert 230 < len(rows) < 290 and titles(rows) == names[: len(rows)] and not dropped
    assert "cut off" in caplog.text


@pytest.fixture
def export(tmp_path):
    (folder := tmp_path / "bzip2").mkdir()
    for name in "AB":
        (folder / f"enwiki-20260101-p{name}.xml.bz2").write_bytes(bz2.compress(xml(page(name)).encode()))
    return folder


def list_sums(folder, name, algorithm, line="{}  {}\n"):
    sums = {path.name: hashlib.new(algorithm, path.read_bytes()).hexdigest() for path in sorted(folder.glob("*.bz2"))}
    (folder / name).write_text("".join(line.format(digest, file) for file, digest in sums.items()))


def test_a_folder_as_it_is_published(export, tmp_path, records, caplog):
    list_sums(export, "SHA256SUMS", "sha256")
    for name in ("_SUCCESS", "dumpstatus.json", "index.html", "enwiki-20260101-page.sql.gz"):
        (export / name).touch()
    for given in ([export], sorted(export.iterdir())):
        assert extract_sentences(given, tmp_path / "out.jsonl")["dropped"] == {"files": {"not_a_dump": 5}}
        assert titles(records(tmp_path / "out.jsonl")) == ["A", "B"]
    (export / "enwiki-20260101-pB.xml.bz2").unlink()
    assert extract_sentences([export], tmp_path / "out.jsonl")["dropped"]["files"]["listed_but_absent"] == 1
    assert "absent: enwiki-20260101-pB.xml.bz2" in caplog.text
    with pytest.raises(DSGError, match="No dump among _SUCCESS"):
        extract_sentences([export / "_SUCCESS"], tmp_path / "out.jsonl")


@pytest.mark.parametrize(
    ("name", "algorithm", "line"),
    [
        ("SHA256SUMS", "sha256", "{}  {}\n"),
        ("SHA256SUMS.txt", "sha256", "{} *./{}\r\n"),
        ("enwiki-20260101-md5sums.txt", "md5", "{}  {}\n"),
        ("enwiki-latest-sha1sums.txt", "sha1", "{}  {}\n"),
    ],
)
def test_a_dump_must_have_the_sum_that_is_listed_beside_it(export, extract, name, algorithm, line):
    list_sums(export, name, algorithm, line)
    dump = export / "enwiki-20260101-pB.xml.bz2"
    dump = dump.rename(export / "enwiki-latest-pB.xml.bz2") if "latest" in name else dump
    assert dump_file.Inputs([dump], "pages", None).report()[0]["checked_against"] == name
    dump.write_bytes(bz2.compress(xml(page("C")).encode()))
    for given in (export, dump):
        with pytest.raises(DSGError, match=rf"pB.xml.bz2 has the {algorithm} sum .* {name} gives"):
            extract(given)


def test_a_limit_counts_articles(extract, invented, caplog):
    rows, _ = extract(invented / "wikipedia.xml.bz2", limit=5)
    assert rows == extract(invented / "wikipedia.xml.bz2")[0][:5]
    assert "cut off" not in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ('[\n{"id": "Q1", "labels": {}}\n]', "goes to `wita index`"),
        ('{"index": {}}\n{"title": "A", "text": "B"}', "CirrusSearch"),
        ("<html><body>Not found</body></html>", "neither a Wikipedia XML dump"),
    ],
)
def test_another_kind_of_file_is_named(extract, content, message):
    with pytest.raises(DSGError, match=message):
        extract(content)


def test_the_command_prints_rows_and_never_writes_over_its_input(tmp_path, capsys):
    (dump := tmp_path / "dump.xml").write_text(xml(page("Orra")))
    assert main(["sentences", str(dump)]) == 0
    assert json.loads(capsys.readouterr().out)["text"] == "Orra is a tarn."
    assert main(["sentences", str(tmp_path), "-o", str(dump)]) == 2
    assert "also an input" in capsys.readouterr().err and dump.read_text() == xml(page("Orra"))


# Each file's pages, as `grep -c '</page>'` counts them, the fewest sentences, and the start of one of them
REAL = {
    "enwiki-xml/enwiki-2016-first206.xml.bz2": (206, 95, "Anarchism is a political philosophy that advocates self-"),
    "enwiki-xml/enwiki-2019-middle196.xml.bz2": (196, 62, "Robert Poujade (Moulins (Allier), May 6, 1928) is a"),
    "enwiki-xml/enwiki-2020-first76.xml.bz2": (76, 12, "Actresses (Catalan: Actrius) is a 1997"),
    "enwiki-xml/enwiki-2021-export27.xml.bz2": (27, 23, "? (also written Tanda Tanya, meaning"),
    "enwiki-xml/enwiki-2021-redirects.xml.bz2": (7421, 4, "Playtronic Industrial Ltda. is a"),
    "enwiki-xml/enwiki-2025-first70.xml.bz2": (70, 6, "Abraham Lincoln (February 12, 1809 – April"),
    "enwiki-xml/simplewiki-2019-first7.xml.bz2": (7, 6, "April is the 4th month"),
    "enwiki-xml/simplewiki-2023-truncated.xml": (7, 6, "April (Apr.) is the fourth month"),
    "joined/enwiki-leads-multistream.xml.bz2": (1822, 1400, "Andreas Aagesen (5 August 1826 – 26 October 1879) was a"),
    "joined/enwiki-plain-paragraphs.xml.bz2": (14707, 12900, "The Philippines, officially the Republic of the Phil"),
    "other-wikis/bgwiki-utf16.xml.bz2": (3, 1, "Григорианският календар ("),
    "other-wikis/dewiki-2021-export2.xml.bz2": (2, 2, "Arthur Schopenhauer (* 22. Februar 1788 in"),
    "other-wikis/elwikivoyage-multistream.xml.bz2": (17, 16, "Η Τύνιδα ("),
    "other-wikis/ltgwiki-2017-pages-articles.xml.bz2": (2004, 840, "Laika skaiteišonys zeimeibā 18"),
}


@pytest.mark.parametrize("name", REAL)
def test_real_dumps(extract, shared_data, caplog, name):
    pages, sentences, start = REAL[name]
    # A shell's pattern also gives the index of a multistream dump.
    rows, dropped = extract(*sorted((shared_data / "wiki").glob(name.partition(".")[0] + "*")))
    assert len(rows) + sum(dropped.values()) == pages and len(rows) >= sentences
    assert not dropped.keys() & {"error", "malformed"} and ("cut off" in caplog.text) == ("truncated" in name)
    assert any(row["text"].startswith(start) for row in rows)
    signs = ("{{", "}}", "[[", "]]", "''", "<ref", "&nbsp;", "()", "( ", "(;", "(,", "thumb|")
    assert sum(any(sign in row["text"] for sign in signs) for row in rows) <= len(rows) / 1000
