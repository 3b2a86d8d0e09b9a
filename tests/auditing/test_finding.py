import copy
import pickle

import dsg
from dsg.auditing.finding import Finding


def test_a_finding_is_four_values_and_keeps_the_rest():
    finding = Finding(1, 4, "number", severity="doubt", path="a.b", reason="b is unknown")
    assert tuple(finding) == (1, 4, "number", None)
    for kept in (pickle.loads(pickle.dumps(finding)), copy.deepcopy(finding), finding._replace(end=5)):
        assert (kept.start, kept.severity, kept.path, kept.reason) == (1, "doubt", "a.b", "b is unknown")


def test_severity_follows_from_the_kind():
    assert [Finding(0, 1, kind).severity for kind in ("phrase", "name")] == ["doubt", "error"]


def test_a_finding_about_nested_data_has_its_path():
    [audit] = dsg.audit([{"data": {"name": "Orra", "offer": {"price": "$49"}}, "text": "Orra's price is $59."}])
    assert [finding["path"] for finding in audit.to_record()["findings"]] == ["offer.price"]
