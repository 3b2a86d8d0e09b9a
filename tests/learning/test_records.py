"""The records that the verifier is trained and developed on."""

from functools import cache

import pytest

from verifier.reading import HERE, PARTIAL, UNSURE, WRONG, aligned, records_in, without_links

FILES = sorted([*HERE.glob("records/*.jsonl"), *HERE.glob("development/*.jsonl")])


@cache
def records(folder):
    return list(records_in(HERE.glob(f"{folder}/*.jsonl")))


def leads_somewhere(record, path):
    place = record.get("data", record.get("triples"))
    try:
        for step in path.strip().split("."):
            place = place[int(step) if isinstance(place, list) else step]
    except (KeyError, IndexError, ValueError, TypeError):
        return isinstance(place, dict) and any(path.endswith(key) for key in place if "." in key)
    return True


def mistakes(record):
    (text, links), read = without_links(record["text"]), aligned(record)
    if not read.facts or "](@" in text or "@)" in text:
        yield "no facts, or a broken link"
    for path in {path for *_, paths in links for path in paths} - {WRONG, UNSURE, PARTIAL}:
        if not leads_somewhere(record, path):
            yield f"no field {path}"
    for right, wrong in read.faults:
        if not right or text.count(right) != 1 or right == wrong:
            yield f"the fault {right!r} has no one place"
    if "kind" in record and (record["kind"] == "faithful") == bool(read.wrong):
        yield "its marks do not fit its kind"


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_record_reads_with_valid_links_and_faults(path):
    assert [(line, each) for line, record in enumerate(records_in([path]), 1) for each in mistakes(record)] == []


@pytest.mark.parametrize("key", ["domain", "text"])
def test_nothing_that_is_developed_on_is_trained_on(key):
    trained, developed = ({each[key].casefold() for each in records(name)} for name in ("records", "development"))
    assert trained and developed and not trained & developed
