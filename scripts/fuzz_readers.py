"""Fuzz the data readers with atheris: any input gives examples that survive a round trip, or a DSGError.

    python scripts/fuzz_readers.py wita -max_total_time=60

The other arguments are libFuzzer's. A find is saved as crash-*; turn it into a test in tests/data/.
"""

import json
import logging
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["dsg"]):
    from dsg.data import read_examples, read_outputs
    from dsg.data.e2e import parse_attributes
    from dsg.data.records import from_record, to_record
    from dsg.data.wita import parse_wita_line
    from dsg.errors import DSGError


def check_wita_line(content: bytes) -> None:
    """A line that parses gives the same triples when they are written out again."""
    with suppress(DSGError):
        triples = parse_wita_line(content.decode(errors="replace"))
        parts = (f"{head} RELATION_{relation.replace(' ', '_') or '_'} {tail}" for head, relation, tail in triples)
        assert parse_wita_line(" KBSEP ".join(parts)) == triples


def check_attribute_list(content: bytes) -> None:
    """A list that parses loses nothing but brackets, separators and spaces."""
    text = content.decode(errors="replace")
    with suppress(DSGError):
        kept = "".join(name + value for name, value in parse_attributes(text))
        assert re.sub(r"[][,;\s]", "", kept) == re.sub(r"[][,;\s]", "", text)


def check_outputs(content: bytes) -> None:
    """Any file gives strings, or a clear error."""
    (path := FOLDER / "a.txt").write_bytes(content)
    with suppress(DSGError):
        assert all(isinstance(output, str) for output in read_outputs(path))


def check_file(suffix: str, content: bytes) -> None:
    """The examples of a file that can be read survive being written as records."""
    (path := FOLDER / f"a{suffix}").write_bytes(content)
    try:
        examples = read_examples(path)
    except DSGError:
        return
    again = [from_record(json.loads(json.dumps(to_record(one), ensure_ascii=False).encode()), "") for one in examples]
    assert [(one.triples, one.texts) for one in again] == [(one.triples, one.texts) for one in examples]


FOLDER = Path(tempfile.mkdtemp())

#: Each target's check, and the input to start from.
TARGETS: dict[str, tuple[Callable[[bytes], None], str]] = {
    "wita": (check_wita_line, "Ada RELATION_born_in London KBSEP RELATION_job poet"),
    "e2e": (check_attribute_list, "name[The Mill], near[Inn [old]]"),
    "outputs": (check_outputs, "S-0\ta\nH-0\t-0.5\tb\nD-0\t-1e-05\tb\n"),
    "csv": (partial(check_file, ".csv"), 'mr,ref\n"name[The Mill], area[town]",The Mill is a pub.\n'),
    "tsv": (partial(check_file, ".tsv"), 'Title\n\nid\ttriples\ttext\n"07"\t[["a", "r", 1.0]]\t["A.", "B."]\n'),
    "records": (partial(check_file, ".json"), '[{"id": 1, "triples": [["a", "r", 2.5]], "labels": {"a": "b"}}]'),
    "objects": (partial(check_file, ".json"), '{"columns": ["name", "size"], "data": [["\\u00e9", [1, {"b": 2}]]]}'),
    "amr": (partial(check_file, ".amr"), '# ::id 1\n(g / go-02~e.1 :ARG0 (i / i :op1 "a\\"b") :ARG1-of i :mod -)\n'),
}


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"usage: {sys.argv[0]} {'|'.join(TARGETS)} [libFuzzer's options]")
    check, seed = TARGETS[sys.argv[1]]
    logging.disable()
    corpus = FOLDER / "corpus"
    corpus.mkdir()
    (corpus / "seed").write_text(seed)
    atheris.Setup([sys.argv[0], str(corpus), *sys.argv[2:]], lambda content: check(content))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
