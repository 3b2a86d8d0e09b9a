"""Small hard pairs. An error must overlap each `wrong` phrase, and where there is none nothing may be unsupported."""

import json
from pathlib import Path

import pytest

import dsg
from dsg.auditing.verifier import open_verifier
from dsg.data import Example, Triple

CASES = [json.loads(line) for line in Path(__file__).with_name("audit_cases.jsonl").read_text("utf-8").splitlines()]
# These turn on what a sentence means. Exact code decides the rest.
MEANINGS = ("yes/no under a prefixed key", "negation", "relation")


@pytest.fixture(scope="module")
def verifier():
    return open_verifier(device="cpu")


def check(case, verifier=None):
    text = case["text"]
    [found] = dsg.audit([Example("1", tuple(Triple(*t) for t in case["triples"]), (text,))], verifier=verifier).pairs
    assert bool(found.unsupported) == bool(case["wrong"]), found.explain(*found.findings)
    for phrase in case["wrong"]:
        start = text.index(phrase)
        for spans in (found.unsupported, [error[:2] for error in found.errors]):
            assert any(left < start + len(phrase) and start < right for left, right in spans)


def named(case):
    return f"{case['id']} {case['kind']}"


@pytest.mark.parametrize("case", [case for case in CASES if case["kind"] not in MEANINGS], ids=named)
def test_values_need_no_verifier(case):
    check(case)


@pytest.mark.parametrize("case", CASES, ids=named)
def test_with_the_verifier(case, verifier):
    check(case, verifier)
