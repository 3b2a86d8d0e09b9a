import errno
import os
import pickle
import pty
import resource
import signal
import stat
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsg import cli
from dsg.data import convert
from dsg.errors import DSGError
from dsg.files import atomic_folder, atomic_path, atomic_text, check_output_folder, printable

DSG = [sys.executable, "-m", "dsg.cli"]
ROWS = [{"name": "Mug", "size": 9, "text": "A mug."}]
RECORD = '{"triples": [["Mug", "size", "9"]], "text": "A mug."}\n'


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx"])
def test_a_path_under_a_file_is_named(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(NotADirectoryError) as caught:
        convert(ROWS, path := tmp_path / "file" / name)
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert isinstance(error, DSGError) and isinstance(error, NotADirectoryError)
        assert str(error).startswith(f"{path} could not be written (Not a directory).")
        assert (error.errno, error.filename) == (errno.ENOTDIR, str(path))


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("name", ["out.jsonl", "out.csv.gz", "out.csv.xz", "out.csv.zst", "out.xlsx"])
def test_a_full_disk_is_named(tmp_path, name):
    (tmp_path / name).symlink_to("/dev/full")
    with pytest.raises(DSGError, match=rf"{name} could not be written \(No space left on device\). Make room"):
        convert(ROWS, tmp_path / name)


@pytest.mark.parametrize(("name", "limit"), [("out.jsonl", 9000), ("out.xlsx", 9000), ("out.xlsx", 60_000)])
def test_a_write_that_fails_midway_gives_one_message(tmp_path, name, limit):
    done = subprocess.run(
        [*DSG, "convert", "-", "-o", name],
        input=RECORD * 400,
        text=True,
        capture_output=True,
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert done.returncode == 2 and done.stderr.count("\n") == 1
    assert done.stderr.startswith(f"dsg: error: {name} could not be written (File too large).")
    assert not list(tmp_path.iterdir())


def test_another_file_s_error_is_not_laid_on_the_output(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent") as caught, atomic_path(tmp_path / "out"):
        (tmp_path / "absent").read_text()
    assert not isinstance(caught.value, DSGError)


def start_writing(command, folder):
    """A process that has begun its output, and waits for its standard input."""
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=folder)
    while not any(folder.glob(".*/new/*")):
        assert process.poll() is None
        time.sleep(0.02)
    return process


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_command_leaves_nothing_for_good(tmp_path, number):
    with start_writing([*DSG, "convert", "-", "-o", "out.jsonl"], tmp_path) as process:
        process.send_signal(number)
        assert process.wait() == (143 if number == signal.SIGTERM else -9)
    assert len(os.listdir(tmp_path)) == (number == signal.SIGKILL)
    check_output_folder(tmp_path, [], overwrite=False)
    convert(ROWS, tmp_path / "out.jsonl")
    assert os.listdir(tmp_path) == ["out.jsonl"]


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_second_writer_removes_only_a_dead_one_s_folder(tmp_path, is_killed):
    code = "import sys, dsg.files as f\nwith f.atomic_folder('out') as x: (x / 'first').write_text(sys.stdin.read())"
    with start_writing([sys.executable, "-c", code], tmp_path) as process:
        if is_killed:
            process.kill()
            process.wait()
        with atomic_folder(tmp_path / "out") as folder:
            (folder / "second").touch()
    assert os.listdir(tmp_path) == ["out"]
    assert os.listdir(tmp_path / "out") == ["second" if is_killed else "first"]


def test_the_longest_name_can_be_written(tmp_path):
    with atomic_text(path := tmp_path / ("é" * 127)) as file:
        file.write("text")
    assert path.read_text() == "text"


@given(st.text(st.characters(max_codepoint=0x100) | st.characters(categories=["Cs"])))
def test_printable_text_encodes_and_holds_no_control(text):
    shown = printable(text).encode().decode().replace("\r\n", "")
    assert not any(c < " " or "\x7f" <= c <= "\x9f" for c in shown if c not in "\t\n")
    assert printable(text) == text or not text.isprintable()


@pytest.mark.parametrize("output", ["-", "/dev/stdout"])
def test_a_terminal_gets_no_escape_and_a_pipe_gets_the_text(tmp_path, output):
    (tmp_path / "a.csv").write_text("name,si\x1b[2Jze,text\nMug,9,A \x9b31m mug.\n")
    command = [*DSG, "convert", tmp_path / "a.csv", "-o", output]
    piped = subprocess.run(command, capture_output=True, text=True)
    assert "A \x9b31m mug." in piped.stdout and r"facts: si\u001b[2Jze" in piped.stderr
    screen, terminal = pty.openpty()
    subprocess.run(command, stdout=terminal, stderr=subprocess.DEVNULL, check=True)
    assert rb"A \u009b31m mug." in os.read(screen, 4096)
    os.close(screen), os.close(terminal)


def test_an_error_holds_no_escape(tmp_path, capsys):
    assert cli.main(["convert", str(tmp_path / "a\x1b]0;b\x07\udce9.csv")]) == 2
    assert r"a\u001b]0;b\u0007\xe9.csv does not exist" in capsys.readouterr().err


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture(params=[0o022, 0o027])
def umask(request):
    before = os.umask(request.param)
    yield request.param
    os.umask(before)


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv.gz", "out.xlsx"])
@pytest.mark.parametrize("given", [0o600, 0o664, 0o400])
def test_a_replaced_file_keeps_its_mode(tmp_path, umask, name, given):
    convert(ROWS, path := tmp_path / name)
    assert mode(path) == 0o666 & ~umask
    path.chmod(given)
    (link := tmp_path / f"link-{name}").symlink_to(path)
    for output in (path, link):
        convert(ROWS, output)
        assert mode(path) == given


def test_nobody_else_can_read_an_output_while_it_is_written(tmp_path, umask):
    with atomic_text(tmp_path / "out"):
        assert [mode(each) & 0o077 for each in tmp_path.iterdir()] == [0]


@pytest.mark.skipif(os.geteuid() != 0, reason="needs to give a file to another group")
@pytest.mark.parametrize("may_chown", [True, False])
def test_a_replaced_file_is_not_opened_to_another_group(tmp_path, monkeypatch, may_chown):
    def refuse(*_):
        raise PermissionError

    (path := tmp_path / "out.jsonl").touch()
    path.chmod(0o640)
    os.chown(path, 1234, 4321)
    if not may_chown:
        monkeypatch.setattr(os, "chown", refuse)
    convert(ROWS, path)
    expected = (0o640, 1234, 4321) if may_chown else (0o600, 0, os.getegid())
    assert (mode(path), path.stat().st_uid, path.stat().st_gid) == expected


def test_a_model_s_files_get_the_umask_s_mode_and_keep_the_user_s(tmp_path, umask, untrained):
    from dsg.generating import model_folder

    model_folder.save(untrained(support="learned"), folder := tmp_path / "model", {})
    assert {each.name: mode(each) for each in folder.iterdir()} == dict.fromkeys(model_folder.FILES, 0o666 & ~umask)
    assert mode(folder) == 0o777 & ~umask
    folder.chmod(0o700)
    (folder / "assets.json").chmod(0o600)
    model_folder.save(untrained(), folder, {})
    found = [mode(folder / name) for name in (".", "assets.json", "weights.safetensors")]
    assert found == [0o700, 0o600, 0o666 & ~umask]
