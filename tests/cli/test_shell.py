import os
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
