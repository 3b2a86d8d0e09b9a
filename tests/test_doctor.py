from dsg.auditing.verifier.adapter import ENCODER_FILES
from dsg.cli import doctor, main


def test_a_working_installation_passes_and_a_missing_store_gets_its_remedy(tmp_path, capsys):
    assert main(["doctor", "--kb", str(tmp_path / "absent")]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith("ok      fairseq") and lines[1].startswith("ok      spaCy model")
    assert lines[-2].startswith("FAILED  store: There is no finished knowledge base") and "wita index" in lines[-1]
    assert not list(tmp_path.iterdir())


def test_a_crash_is_a_finding_and_the_gpu_may_be_absent(monkeypatch, capsys):
    for check in ("_FAIRSEQ", "_SPACY", "_VERIFIER"):
        monkeypatch.setattr(doctor, check, "print('fine')")
    monkeypatch.setattr(doctor, "_GPU", "import os; os._exit(9)")
    assert main(["doctor"]) == 0
    assert "absent  GPU: it ended with status 9" in capsys.readouterr().out

    monkeypatch.setattr(doctor, "_SPACY", "raise OSError('no model')")
    assert main(["doctor"]) == 1
    assert "python -m wita_builder.spacy_model" in capsys.readouterr().out


def test_the_verifiers_encoder_is_looked_for_and_not_downloaded(tmp_path, monkeypatch, capsys):
    for check in ("_FAIRSEQ", "_SPACY", "_GPU"):
        monkeypatch.setattr(doctor, check, "print('fine')")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.delenv("DSG_ENCODER", raising=False)
    assert main(["doctor"]) == 0
    printed = capsys.readouterr().out
    assert "absent  verifier" in printed and "has not been downloaded" in printed and not list(tmp_path.iterdir())

    for name in ENCODER_FILES:
        (tmp_path / name).touch()
    monkeypatch.setenv("DSG_ENCODER", str(tmp_path))
    assert main(["doctor"]) == 0 and f"ok      verifier: its encoder is in {tmp_path}" in capsys.readouterr().out
