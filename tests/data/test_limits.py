import gzip
import json
import subprocess
import sys
import tracemalloc

import pytest

from dsg.data import iter_examples, read_examples, write_rows
from dsg.data.limits import MAX_DEPTH, MAX_LINE, MAX_TRIPLES
from dsg.errors import DSGError

TOO_MANY = MAX_TRIPLES + 1


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "src", "amr"])
def test_an_overlong_line(save, suffix):
    with pytest.raises(DSGError, match="line 1: over the limit of 16,777,216 characters"):
        read_examples(save(f"a.{suffix}.gz", gzip.compress(b"a" * (MAX_LINE + 1), 1)))


def test_a_quote_that_never_closes(save):
    with pytest.raises(DSGError, match=r"line 2: .*over the limit"):
        read_examples(save("a.csv", 'name,text\na,"' + ("a" * 2**16 + "\n") * 257))


def test_a_json_value_too_large_to_read_whole(save, monkeypatch):
    monkeypatch.setattr("dsg.data.objects.MAX_DOCUMENT", 100)
    with pytest.raises(DSGError, match="Save it as JSON lines"):
        read_examples(save("a.json", json.dumps([{"triples": []}] * 20)))


def test_nesting(save):
    def nested(depth):
        return save("a.jsonl", '{"triples": [], "x": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}")

    assert len(read_examples(nested(MAX_DEPTH))) == 1
    for depth in (MAX_DEPTH + 1, 100_000):
        with pytest.raises(DSGError, match="line 1: nested over the limit"):
            read_examples(nested(depth))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json.dumps({"triples": [["a", "r", "b"]] * TOO_MANY})),
        ("a.src", " KBSEP ".join(["a RELATION_r b"] * TOO_MANY)),
        ("a.csv", "mr\n" + "a[b] " * TOO_MANY),
        ("a.amr", "(a / b" + " :x 1" * TOO_MANY + ")"),
    ],
    ids=["records", "WITA", "E2E", "AMR"],
)
def test_too_many_triples(save, name, content):
    with pytest.raises(DSGError, match=r"line \d: the example is over the limit of 10,000 triples"):
        read_examples(save(name, content))


@pytest.mark.parametrize(
    ("name", "header", "line"),
    [
        ("a.jsonl", "", '{"triples": [["a%d", "r", "b"]], "text": "A."}\n'),
        ("a.src", "", "a%d RELATION_r b\n"),
        ("a.csv", "name,size,text\n", "a%d,2,A.\n"),
    ],
)
def test_memory_does_not_grow_with_the_file(save, tmp_path, name, header, line):
    def peak(count):
        path = save(name, header + "".join(line % number for number in range(count)))
        tracemalloc.start()
        try:
            assert write_rows(tmp_path / "out.csv", iter_examples(path), ({} for _ in range(count))) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(500) * 1.5 > peak(5000)


def test_importing_the_readers_loads_no_heavy_library():
    script = "import sys, dsg.data; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "dsg.data.amr" in loaded
    assert not {"numpy", "pandas", "pyarrow", "openpyxl", "penman", "lxml", "torch"} & set(loaded)
