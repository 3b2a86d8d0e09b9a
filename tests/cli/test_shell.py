import os
import signal
import subprocess
import sys

import pytest

from dsg import cli
from dsg.files import atomic_folder, atomic_text
from wita_builder import cli as wita

PROBE = """
import contextlib, sys
from {module} import COMMANDS, main
for arguments in [[], *([command] for command in COMMANDS)]:
    with contextlib.suppress(SystemExit):
        main([*arguments, "--help"])
sys.exit(" ".join(sorted({{"torch", "spacy", "fairseq"}} & set(sys.modules))) or None)
"""


@pytest.mark.parametrize("module", [cli, wita])
def test_help_imports_nothing_heavy(module):
    done = subprocess.run([sys.executable, "-c", PROBE.format(module=module.__name__)], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("usage:") == len(module.COMMANDS) + 1


def test_a_missing_file_exits_with_2_and_one_message(tmp_path, capsys):
    assert cli.main(["prepare", str(tmp_path / "absent.jsonl"), "-o", str(tmp_path / "out")]) == 2
    message = capsys.readouterr().err
    assert "absent.jsonl" in message and message.count("\n") == 1


def test_a_failed_write_leaves_what_was_there(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/old.txt").write_text("old")
    with pytest.raises(OSError, match="full"), atomic_text(tmp_path / "folder/old.txt") as file:
        file.write("new")
        raise OSError("full")
    with pytest.raises(OSError, match="full"), atomic_folder(tmp_path / "folder") as folder:
        (folder / "new.txt").write_text("new")
        raise OSError("full")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["folder", "old.txt"]
    assert (tmp_path / "folder/old.txt").read_text() == "old"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    with atomic_text(tmp_path / "pipe") as file:
        file.write("text")
    assert os.read(reader, 10) == b"text" and (tmp_path / "pipe").is_fifo()
    os.close(reader)


@pytest.mark.parametrize("writer", ["template", "own.jinja"])
@pytest.mark.parametrize("flags", [[], ["-o", "out.jsonl", "--threads", "1"], ["-o", "out.xlsx"]])
def test_a_template_imports_no_torch(tmp_path, writer, flags):
    (tmp_path / "rows.csv").write_text("name,colour\n" + "Mug,red\n" * 300)
    (tmp_path / "own.jinja").write_text("{{ subject }} is {{ colour }}.")
    (tmp_path / "template").mkdir()  # It is no model.
    code = "import sys; from dsg.cli import main; sys.exit(main() or 'torch' in sys.modules)"
    command = [sys.executable, "-c", code, "generate", writer, "rows.csv", "--no-verify", *flags]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_a_command_runs_where_there_is_no_sighup(tmp_path, monkeypatch):
    monkeypatch.delattr(signal, "SIGHUP")
    (tmp_path / "rows.csv").write_text("name,colour\nMug,red\n")
    assert cli.main(["generate", "template", str(tmp_path / "rows.csv"), "-o", str(tmp_path / "out.txt")]) == 0
    assert (tmp_path / "out.txt").read_text() == "The colour of Mug is red.\n"
