"""A verifier that cannot be had passes nothing."""

import pytest

import dsg
from dsg.auditing.verifier.adapter import GRAPH, WEIGHTS, Adapter, Encoder
from dsg.cli import main

RIGHT = {"name": "Orra", "price": "$49", "text": "Orra costs $49."}
WRONG = RIGHT | {"text": "Orra costs $94."}


@pytest.fixture(params=["no network", "no files"])
def lost(request, monkeypatch, tmp_path, shipped_verifier):
    """The real way to open the verifier, which finds no encoder."""

    def download(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setenv("DSG_ENCODER", str(tmp_path) if request.param == "no files" else "")
    monkeypatch.setattr(Adapter, "load", lambda: Adapter(Encoder(), {}, b""))
    monkeypatch.setattr("dsg.auditing.opening.shipped_verifier", shipped_verifier.__wrapped__)
    return "DSG_ENCODER" if request.param == "no network" else "has no config.json"


def test_it_says_so_and_still_finds_wrong_values(lost, caplog):
    result = dsg.audit([RIGHT, WRONG])
    assert [pair.verdict for pair in result] == ["review", "fail"] and "no verifier" in result.judged_by
    assert "no verdict is `pass`" in caplog.text and lost in caplog.text


def test_it_is_an_error_if_it_was_asked_for(lost):
    with pytest.raises(dsg.DSGError, match=lost):
        dsg.Auditor(verify=True)


def test_it_is_not_missed_if_it_was_declined(lost, caplog):
    result = dsg.audit([RIGHT], verify=False)
    assert result.passed and result[0].verdict == "pass" and "warning" not in caplog.text


@pytest.mark.parametrize("gate", [{}, {"fail_on": "error"}, {"fail_on": "doubt"}, {"fail_above": 0}], ids=str)
def test_a_gate_fails(lost, gate):
    assert "the verifier could not be had" in dsg.audit([RIGHT], **gate).failure


def test_the_filter_keeps_nothing(lost, tmp_path):
    assert dsg.audit([RIGHT]).write_filtered(tmp_path / "kept.jsonl") == 0


def test_the_command_finishes_unless_it_is_a_gate(lost, tmp_path):
    (path := tmp_path / "rows.csv").write_text("name,price,text\nOrra,$49,Orra costs $49.\n")
    codes = {"": 0, "--fail-on error": 1, "--fail-on relation": 2, "--verify": 2}
    assert {flags: main(["audit", str(path), *flags.split()]) for flags in codes} == codes


@pytest.mark.parametrize(("name", "content"), [(WEIGHTS, b"torn"), (GRAPH, None)])
def test_a_damaged_adapter_is_named(tmp_path, name, content):
    Adapter(Encoder(), {}, b"").save(tmp_path)
    (tmp_path / name).write_bytes(content) if content else (tmp_path / name).unlink()
    with pytest.raises(dsg.DSGError, match="is damaged"):
        dsg.Auditor(verifier=tmp_path)


def test_a_newer_adapter_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("dsg.auditing.verifier.adapter.FORMAT_VERSION", 99)
        Adapter(Encoder(), {}, b"").save(tmp_path)
    with pytest.raises(dsg.DSGError, match="Upgrade"):
        dsg.Auditor(verifier=tmp_path)
