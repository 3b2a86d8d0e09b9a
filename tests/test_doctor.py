from dsg.cli import doctor, main


def test_a_working_installation_passes_and_a_missing_store_gets_its_remedy(tmp_path, capsys):
    assert main(["doctor", "--kb", str(tmp_path / "absent")]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith("ok      fairseq") and lines[1].startswith("ok      spaCy model")
    assert lines[-2].startswith("FAILED  store: There is no finished knowledge base") and "wita index" in lines[-1]
    assert not list(tmp_path.iterdir())


def test_a_crash_is_a_finding_and_only_the_gpu_may_be_absent(monkeypatch, capsys):
    for check in ("_FAIRSEQ", "_SPACY"):
        monkeypatch.setattr(doctor, check, "print('fine')")
    monkeypatch.setattr(doctor, "_GPU", "import os; os._exit(9)")
    assert main(["doctor"]) == 0
    assert "absent  GPU: it ended with status 9" in capsys.readouterr().out

    monkeypatch.setattr(doctor, "_SPACY", "raise OSError('no model')")
    assert main(["doctor"]) == 1
    assert "python -m wita_builder.spacy_model" in capsys.readouterr().out
