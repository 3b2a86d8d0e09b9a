import shlex

from dsg.cli import demo_run, main
from dsg.data import write_records
from dsg.errors import DSGError
from dsg.generating.model_folder import save


def test_the_demo_goes_from_dumps_to_a_report(tmp_path, capsys):
    assert main(["demo", "-o", str(tmp_path / "demo"), "--updates", "12"]) == 0
    printed = capsys.readouterr().out
    assert sum("plain: " in line and "| DSG: " in line for line in printed.splitlines()) == 5
    assert "verifier:a stand-in verifier" in printed and "strict" not in printed
    assert "All of this data is invented" in printed
    assert printed.endswith(f"Report: {tmp_path / 'demo/report.html'}\n")
    assert "DSG on an invented wiki" in (tmp_path / "demo/report.html").read_text(encoding="utf-8")

    commands = [shlex.split(line)[1:] for line in printed.splitlines() if line.startswith("$ ")]
    assert [words[1] for words in commands[2:]] == ["index", "build", *["train", "generate"] * 2, "report"]
    assert main([*commands[-1][1:-1], str(tmp_path / "again.html")]) == 0
    assert (tmp_path / "again.html").read_bytes() == (tmp_path / "demo/report.html").read_bytes()

    (tmp_path / "demo/notes.txt").write_text("mine")
    assert main(["demo", "-o", str(tmp_path / "demo")]) == 2
    assert "holds other files, such as notes.txt" in capsys.readouterr().err


def test_the_demo_finishes_without_the_verifier(toy, untrained, tmp_path, monkeypatch, capsys, caplog):
    def offline(*_):
        raise DSGError("It cannot be loaded.")

    for split in ("train", "test"):
        write_records(toy[:6], tmp_path / f"{split}.jsonl")
    monkeypatch.setattr(demo_run, "_harvest", lambda folder: tmp_path)
    monkeypatch.setattr("dsg.cli.train.run", lambda args: save(untrained(), args.output, {}))
    monkeypatch.setattr("dsg.auditing.opening.shipped_verifier", offline)
    assert main(["demo", "-o", str(tmp_path / "demo")]) == 0
    printed = capsys.readouterr().out
    assert "--no-verify --strict --learn -o" in printed and "support:lexical-strict" in printed
    assert "judges word by word" in caplog.text
    assert "with no verifier" in (tmp_path / "demo/report.html").read_text(encoding="utf-8")
