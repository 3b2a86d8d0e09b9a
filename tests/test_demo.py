from dsg.cli import main


def test_the_demo_goes_from_dumps_to_a_report(tmp_path, capsys):
    assert main(["demo", "-o", str(tmp_path / "demo"), "--updates", "12"]) == 0
    printed = capsys.readouterr().out
    assert sum("plain: " in line and "| DSG: " in line for line in printed.splitlines()) == 5
    assert "support:lexical-strict" in printed
    assert "All of this data is invented" in printed
    assert printed.endswith(f"Report: {tmp_path / 'demo/report.html'}\n")
    assert "DSG on an invented wiki" in (tmp_path / "demo/report.html").read_text(encoding="utf-8")

    (tmp_path / "demo/notes.txt").write_text("mine")
    assert main(["demo", "-o", str(tmp_path / "demo")]) == 2
    assert "holds other files, such as notes.txt" in capsys.readouterr().err
