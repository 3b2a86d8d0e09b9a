import bz2
import gzip
import io
import lzma
import zipfile

import pytest

from dsg.data import Columns, Example, Triple, convert, read_examples
from dsg.errors import DSGError

CLEAN = 'sku,name,price,description\n007,Orra Kettle,19.50,"It boils, fast."\n010,Tolby Lamp,NA,A lamp.\n'
EXPECTED = [
    Example("007", (Triple("Orra Kettle", "price", "19.50"),), ("It boils, fast.",)),
    Example("010", (Triple("Tolby Lamp", "price", "NA"),), ("A lamp.",)),
]
SEMICOLONS = "sku;name;price;description\n007;Orra Kettle;19.50;It boils, fast.\n010;Tolby Lamp;NA;A lamp.\n"

SAVED_AS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "bars": SEMICOLONS.replace(";", "|"),
    "declared separator": "sep=;\n" + SEMICOLONS,
    "title": "Spring range,,,\n,,,\n" + CLEAN,
    "export details": "Exported,2024-05-19\nName,Spring range\n" + CLEAN,
    "group names": "Item,,Values,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n010", "\n,,,\n  \n010") + ",,,\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "spaces after separators": SEMICOLONS.replace(";", "; "),
    "capital role names": CLEAN.replace("sku,name", "SKU ,Name").replace("description", "DESCRIPTION"),
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(save, content):
    assert read_examples(save("shop.CSV", content)) == EXPECTED


@pytest.mark.parametrize("name", ["shop.csv.{}", "shop"])
@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(save, name, suffix, module):
    assert read_examples(save(name.format(suffix), module.compress(CLEAN.encode()))) == EXPECTED


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_a_named_encoding_is_read_and_comes_back_as_marked_utf8(save, tmp_path, encoding):
    content = CLEAN.replace("Orra", "Café €").replace("\n", "\r\n")
    convert(save("shop.txt", content.encode(encoding)), tmp_path / "back.csv", Columns(encoding=encoding))
    assert (tmp_path / "back.csv").read_bytes() == content.encode("utf-8-sig")
    assert read_examples(tmp_path / "back.csv", Columns(encoding=encoding))[0].triples[0].head == "Café € Kettle"


def test_a_named_encoding_serves_files_without_a_suffix_and_their_companions(save):
    save("a.tgt", "Café is a town.".encode("utf-16"))
    record = '{"triples": [["Café", "is", "town"]], "text": "Café is a town."}'
    for path in save("a.src", "Café RELATION_is town".encode("utf-16")), save("b", record.encode("utf-16")):
        assert read_examples(path, Columns(encoding="utf-16")) == [
            Example("1", (Triple("Café", "is", "town"),), ("Café is a town.",))
        ]


@pytest.mark.parametrize(("encoding", "message"), [("utf-16", "not utf-16 text"), ("zip", "no text encoding 'zip'")])
def test_a_wrong_encoding_is_named(save, encoding, message):
    with pytest.raises(DSGError, match=message):
        read_examples(save("shop.csv", CLEAN), Columns(encoding=encoding))


def test_links_among_the_facts_are_pointed_out(save, caplog):
    path = save("shop.csv", "name,picture,text\nOrra Kettle,https://shop.example/1.jpg,A kettle.\n")
    assert read_examples(path, Columns(facts=("picture",)))[0].triples and "count as facts" not in caplog.text
    assert read_examples(path)[0].triples and "the links in picture count as facts" in caplog.text


def zipped(*names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in names:
            archive.writestr(name, CLEAN)
    return buffer.getvalue()


def test_a_zip_of_one_file(save):
    assert read_examples(save("shop.zip", zipped("shop.csv", "__MACOSX/._shop.csv"))) == EXPECTED


def test_a_title_above_columns_with_unknown_names(save):
    [example] = read_examples(save("a.csv", "Sortiment\n\nArtikel;Preis\nKanne;12,50\n"))
    assert example.triples == (("Kanne", "Preis", "12.50"),)


def test_separators_inside_a_cell_of_many_lines_do_not_count(save):
    [example] = read_examples(save("a.csv", 'triples,text\n"a | r | b\nb | s | c\nc | t | d\nd | u | e",Hello.\n'))
    assert example.triples[-1] == ("d", "u", "e")


def test_unquoted_tsv_keeps_quotes_that_belong_to_the_text(save):
    texts = ['"Dusk" is a film.', '"Dawn is unclosed.', 'A 12" record.', "Plain."]
    content = "name\tkind\ttext\n" + "".join(f"n\tk\t{text}\n" for text in texts)
    assert [example.texts[0] for example in read_examples(save("a.tsv", content))] == texts


def test_a_long_cell_is_not_cut(save):
    text = "word " * 100_000
    assert read_examples(save("a.csv", f"name,kind,text\na,b,{text}\n"))[0].texts == (text,)


@pytest.mark.parametrize(
    ("row", "warning"),
    [
        ("Total,,39,", "line 4: this looks like a row of totals"),
        (",,EUR,", "line 4: 'name' is empty"),
        ("011,Mug,#DIV/0!,A mug.", "line 4: a cell holds a spreadsheet error"),
        ("011,Mug", "line 4: the row has fewer cells"),
    ],
)
def test_odd_rows_are_kept_with_a_warning(save, caplog, row, warning):
    examples = read_examples(save("a.csv", CLEAN + row))
    assert len(examples) == 3
    assert "#DIV/0!" not in str(examples[2].triples)
    assert warning in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CLEAN + "011,Mug,4,A mug, green.\n", "line 4: 5 cells under 4 column names"),
        ("a.csv", CLEAN + '011,Mug,4,"A mug.\n012,Pan,5,A pan.\n', "line 4: .* starts a broken row"),
        ("a.csv", "007,Orra Kettle,The kettle boils water very fast.\n", "Add a header row"),
        ("a.csv", CLEAN.replace("Orra", "Café").encode("cp1252"), r"not UTF-8 text \(near .*Caf"),
        ("a.csv", CLEAN.encode("utf-16")[:-1], "not utf-16"),
        ("a.csv", "", "no examples"),
        ("a.csv", "name,text\n", "no examples"),
        ("a.csv", "text\nHello.\n", "has no facts"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-12], "damaged or cut short"),
        ("a.csv.xz", b"not compressed", "damaged or cut short"),
        ("a.zip", zipped("train.csv", "test.csv"), "holds 2 files .*Unzip it"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1", "Save it as .xlsx"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_broken_file_is_refused_with_its_cause(save, name, content, message):
    with pytest.raises(DSGError, match=message):
        read_examples(save(name, content))


def test_a_missing_file(tmp_path):
    with pytest.raises(DSGError, match=r"a\.csv does not exist"):
        read_examples(tmp_path / "a.csv", Columns())


def test_a_date_saved_as_a_day_number_gets_a_warning(save, caplog):
    read_examples(save("a.csv", "name,updates,Release date,text\nMug,44269,2021,A mug.\nPan,1,44269,A pan.\n"))
    assert "line 3: 'Release date' looks like a spreadsheet's day number" in caplog.text
    assert "'updates' looks like" not in caplog.text


@pytest.mark.parametrize("title", ["", "Pairs of March\n"])
@pytest.mark.parametrize("count", [1, 2, 3, 7])
@pytest.mark.parametrize("separator", ",;")
def test_bars_in_cells_of_many_lines_are_no_separator(tmp_path, title, count, separator):
    triples = "\n".join(f"Ada | knows | Person {number}" for number in range(count))
    rows = [["id", "triples", "text"]] + [[str(row), f'"{triples}"', "Ada knows them."] for row in range(250)]
    (path := tmp_path / "pairs.csv").write_text(title + "".join(separator.join(row) + "\n" for row in rows))
    examples = read_examples(path)
    assert [len(example.triples) for example in examples] == [count] * 250
