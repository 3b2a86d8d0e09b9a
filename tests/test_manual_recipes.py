"""The manual's recipes for a user's own tests also stop a wrong text. test_docs.py runs them as they stand."""

import re
from pathlib import Path

import pytest

SECTION = (Path(__file__).parents[1] / "docs/python.md").read_text(encoding="utf-8").split("## In your tests")[1]
FOR_PYTEST, FOR_EVALS = re.findall(r"^```python\n(.*?)^```$", SECTION, re.MULTILINE | re.DOTALL)


def overpriced(record):
    return f"The {record['name']} is {record['colour']} and costs $59."


def test_the_assertion_prints_what_the_manual_says():
    exec(FOR_PYTEST, names := {})
    test, [record] = names["test_the_text_keeps_to_its_record"], names["RECORDS"]
    test(record)
    names["describe"] = overpriced
    with pytest.raises(AssertionError) as failure:
        test(record)
    assert f"`AssertionError: {failure.value}`" in SECTION


def test_the_metric_tells_a_wrong_text_from_a_right_one():
    exec(FOR_PYTEST + FOR_EVALS, names := {})
    [right], [wrong] = (names["dataset"].evaluate_sync(writer).cases for writer in (names["describe"], overpriced))
    assert right.assertions["faithful"].value and right.scores["coverage"].value == 1
    assert not wrong.assertions["faithful"].value and "$59" in wrong.assertions["faithful"].reason
    assert (right.labels["verdict"].value, wrong.labels["verdict"].value) == ("pass", "fail")
