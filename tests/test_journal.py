import errno
import os
import stat

import pytest

from dsg.errors import DSGError
from dsg.files.journal import digest_of_files, open_journal

VALUES = {"a": {"text": "Ann\nTolby \udce9", "chance": 0.1 + 0.2}, "b": [1, None], "c": ""}


def interrupted(output, fingerprint="same", values=VALUES):
    """Leave a journal behind, and return its file."""
    with pytest.raises(KeyboardInterrupt), open_journal(output, fingerprint) as journal:
        for key, value in values.items():
            journal.put(key, value)
        raise KeyboardInterrupt
    return next(output.parent.glob(".*.journal/entries.jsonl"), None)


@pytest.mark.parametrize("name", ["out.jsonl", "é" * 127])
def test_values_outlive_an_interruption_and_not_a_success(tmp_path, name):
    entries = interrupted(tmp_path / name)
    assert [stat.S_IMODE(each.stat().st_mode) for each in (entries, entries.parent)] == [0o600, 0o700]
    with open_journal(tmp_path / name, "same") as journal:
        assert {key: journal.get(key) for key in VALUES} == VALUES
        assert len(journal) == 3 and "c" in journal and journal.get("d") is None
        journal.put("a", (2, 3))
        assert journal.get("a") == [2, 3]
    assert not os.listdir(tmp_path)


def test_a_journal_cut_at_any_byte_keeps_its_whole_lines_and_takes_more(tmp_path):
    content = (entries := interrupted(tmp_path / "out")).read_bytes()
    for size in range(len(content)):
        entries.write_bytes(content[:size])
        interrupted(tmp_path / "out", values={"z": 9})
        whole = list(VALUES)[: max(content[:size].count(b"\n") - 1, 0)]
        with pytest.raises(KeyboardInterrupt), open_journal(tmp_path / "out", "same") as journal:
            found = {key: journal.get(key) for key in "abcz" if key in journal}
            raise KeyboardInterrupt
        assert found == {key: VALUES[key] for key in whole} | {"z": 9}


@pytest.mark.parametrize("change", ["fingerprint", "__version__", "_FORMAT_VERSION"])
def test_stale_work_is_not_used(tmp_path, monkeypatch, change):
    interrupted(tmp_path / "out")
    if change != "fingerprint":
        monkeypatch.setattr(f"dsg.files.journal.{change}", 99)
    with open_journal(tmp_path / "out", "other" if change == "fingerprint" else "same") as journal:
        assert len(journal) == 0 and journal.get("a") is None


def test_a_run_that_did_nothing_leaves_nothing(tmp_path):
    interrupted(tmp_path / "out", values={})
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("output", [None, "-", os.devnull])
def test_a_stream_has_no_journal(tmp_path, monkeypatch, output):
    monkeypatch.chdir(tmp_path)
    with open_journal(output, "same") as journal:
        journal.put("a", 1)
        assert journal.get("a") is None and not os.listdir(tmp_path)


def test_a_second_run_leaves_the_first_one_s_journal_alone(tmp_path):
    with open_journal(tmp_path / "out", "same") as first:
        first.put("a", 1)
        with open_journal(tmp_path / "out", "other") as second:
            second.put("a", 2)
        assert first.get("a") == 1 and os.listdir(tmp_path) == [".out.journal"]


def test_a_bad_path_is_named_as_the_user_gave_it(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(DSGError, match="file/out could not") as caught, open_journal(tmp_path / "file/out", "same"):
        pass
    assert caught.value.errno == errno.ENOTDIR


def test_files_are_told_apart_by_their_bytes_and_not_their_place(tmp_path):
    for name, content in {"a": "1", "b": "1", "c": "2"}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "weights").write_text(content)
    a, b, c = (digest_of_files([tmp_path / name]) for name in "abc")
    assert a == b != c
