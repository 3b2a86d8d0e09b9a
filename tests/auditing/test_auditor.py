"""`Auditor` is the one way in, and a verdict means the same whatever the way."""

import csv
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import dsg
from dsg.auditing.evidence import Evidence
from dsg.auditing.facts import facts_of
from dsg.auditing.verifier.windows import Windows
from tests.stand_ins import tiny_tokenizer

CASES = Path(__file__).parent / "cases"
ROW = {"name": "Orra Kettle", "colour": "red", "price": "$49", "weight": "1.2 kg", "released": "2021-03-04"}
either_way = pytest.mark.parametrize("verify", [True, False])


def found(pair):
    return [(pair.text[each.start : each.end], each.kind, each.severity) for each in pair.findings]


@either_way
def test_a_row_is_judged_alike_as_csv_as_json_and_under_data(tmp_path, verify):
    row = ROW | {"cordless": "no"}
    fails = {
        "The Orra Kettle is red and costs $49.": False,
        "The Orra Kettle costs $79.": True,
        "The Orra Kettle weighs 1.2 lb.": True,
        "The Orra Kettle was released on 4 March 2021 in Paris.": True,
        "The Orra Kettle is red. People adore gentle whistling sounds.": False,
        "The Orra Kettle is not cordless.": False,
        "Hello.": True,
    }
    with open(tmp_path / "rows.csv", "w", newline="") as file:
        csv.writer(file).writerows([[*row, "text"], *([*row.values(), text] for text in fails)])
    for name, record in {"flat": row, "nested": {"data": row}}.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(json.dumps(record | {"text": text}) for text in fails))
    table, *others = (dsg.audit(tmp_path / name, verify=verify) for name in ("rows.csv", "flat.jsonl", "nested.jsonl"))
    for pairs in (table, *others):
        assert {pair.text: pair.verdict == "fail" for pair in pairs} == fails
        assert list(map(found, pairs)) == list(map(found, table))


@either_way
def test_no_verdict_depends_on_other_rows(stand_in, verify):
    stand_in.marks("silk", absent=0.5).marks("allergen free", absent=0.5)
    examples = dsg.read_examples(CASES / "learned.csv")
    together = dsg.audit(examples, verify=verify).pairs
    assert together == [dsg.audit([each], verify=verify)[0] for each in examples]
    assert all(pair.findings and pair.verdict != "pass" for pair in together)


@either_way
def test_a_price_is_no_error_beside_a_shipping_cost(verify):
    assert not dsg.audit(CASES / "shipping.csv", verify=verify)[0].errors


@either_way
def test_german_nouns_are_no_invented_names(stand_in, verify):
    text = "Der Orra ist ein Wasserkocher mit einem Griff aus Holz und kostet 49 €. Die Farbe ist rot."
    check, row = dsg.Auditor(verify=verify).check, {"name": "Orra", "Preis": "49 €", "Farbe": "rot"}
    assert check(row, text).verdict == "review" and "name" not in [each.kind for each in check(row, text).findings]
    assert "59" in check(row, text.replace("49", "59")).feedback
    assert not stand_in.asked


def steps(work):
    """The lines of Python that some work runs, which a busy machine does not change."""
    count, before = 0, sys.gettrace()

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return count


@pytest.mark.parametrize("shape", ["flat", "list"])
def test_work_is_linear_in_a_records_fields(tmp_path, shape):
    windows = Windows(tiny_tokenizer(tmp_path))

    def work(size):
        numbers = range(10 * size, 11 * size)  # No cache has seen these.
        if shape == "flat":
            data = {f"mass {n}x": f"{n} g" for n in numbers}
        else:
            data = {"parts": [{"name": f"Part{n}x", "mass": n} for n in numbers[::2]]}
        text = f"Orra has a mass of {numbers[0]} g, up 15% from 77 g. It is not from Zanth."
        [example] = dsg.read_examples([{"data": {"name": "Orra", **data}, "text": text}])
        for verify in (True, False):
            dsg.Auditor(verify=verify).check(example)
        windows(Evidence(facts_of(example), text))

    work(10)
    assert steps(lambda: work(600)) < 8 * steps(lambda: work(100))


def test_threads_share_an_auditor_and_get_what_a_whole_audit_gives():
    rows = [ROW | {"price": f"${n}", "text": f"The cheap Orra Kettle is at ${n + n % 2 * 7}."} for n in range(100, 140)]
    options = {"glossary": {"banned": ["cheap"]}}
    with ThreadPoolExecutor(4) as pool:
        checked = list(pool.map(dsg.Auditor(**options).check, rows))
    assert [pair.feedback for pair in checked] == [pair.feedback for pair in dsg.audit(rows, **options)]
    assert [len(pair.errors) for pair in checked] == [1, 2] * 20


def test_what_a_record_may_be():
    auditor = dsg.Auditor(required="price")
    assert "must say" in auditor.check(pd.Series(ROW), "The Orra Kettle is red.").feedback
    assert auditor.check(ROW, "").verdict == "fail"
    with pytest.raises(dsg.DSGError, match="one dict"):
        auditor.check([ROW], "It is red.")


def test_a_required_field_that_no_record_has_had_is_refused():
    with pytest.raises(dsg.DSGError, match="Did you mean 'price'"):
        dsg.Auditor(required="prise").check(ROW, "It is red.")
    auditor = dsg.Auditor(required="price")
    auditor.check(ROW, "It is red.")
    assert auditor.check({"name": "Orra", "colour": "red"}, "Orra is red.").verdict == "pass"


@either_way
def test_prose_may_be_required(stand_in, verify):
    records = dsg.read_examples(CASES / "required.jsonl")
    assert not any(pair.feedback for pair in dsg.audit(records, verify=verify))
    pairs = dsg.audit(records, required="warning", verify=verify)
    assert ["must say that warning is" in pair.feedback for pair in pairs] == [True, True]
    stand_in.says("warning")
    text = "Orra Bar costs $2. It contains peanuts and tree nuts and is not suitable for children under three."
    assert dsg.Auditor(required="warning", verify=verify).check(records[0], text).feedback == ""


@pytest.mark.parametrize(("rows", "verify", "told"), [(120, True, True), (20, True, False), (120, False, False)])
def test_a_long_audit_says_at_once_how_long_it_will_take(stand_in, monkeypatch, caplog, rows, verify, told):
    monkeypatch.setattr("dsg.auditing.auditor.time", SimpleNamespace(monotonic=lambda: 2.0 * len(stand_in.asked)))
    dsg.audit([{"name": f"Orra {n}", "colour": "red", "text": "It is red."} for n in range(rows)], verify=verify)
    message = "The verifier needs about 4 min for 120 texts. --no-verify checks only their values."
    assert [each for each in caplog.messages if "verifier needs" in each] == [message] * told


def test_the_verifier_reads_the_same_pair_once(stand_in):
    dsg.audit([ROW | {"text": "It is red."}] * 3)
    assert stand_in.asked == ["It is red."]
