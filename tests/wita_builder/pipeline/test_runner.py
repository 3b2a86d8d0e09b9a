import os
import signal
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsg.errors import DSGError
from wita_builder.pipeline import dump_file, progress
from wita_builder.pipeline.runner import Execution, open_runner


def run(output, work, batches, fingerprint="same", **execution):
    with open_runner(output, Execution(**execution)) as runner:
        shards = runner.shards("stage", dict, {"settings": fingerprint})
        runner.run("Working", shards, work, batches, lambda: 0.5)
        return [shard["batch"] for shard in shards], shards.counts()


def work(batch, done=None, stop_at=None):
    if batch == stop_at:
        raise KeyboardInterrupt
    done.append(batch)
    return {"batch": batch, "counts": {}}


def mortal(batch, folder):
    """Kills its worker: the first time for "once", and every time for "always"."""
    if batch == "always" or (batch == "once" and not (folder / "died").exists()):
        (folder / "died").touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return {"batch": batch, "counts": {"done": 1}}


@pytest.mark.parametrize(("fingerprint", "done_again"), [("same", "cd"), ("changed", "abcd")])
def test_a_restart_skips_finished_batches_unless_something_changed(tmp_path, fingerprint, done_again):
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "out", partial(work, done=[], stop_at="c"), "abcd")
    done = []
    assert run(tmp_path / "out", partial(work, done=done), "abcd", fingerprint)[0] == list("abcd")
    assert done == list(done_again) and not list(tmp_path.iterdir())


def test_dead_workers_neither_hang_nor_end_the_run(tmp_path, caplog):
    batches, counts = run(
        tmp_path / "out", partial(mortal, folder=tmp_path), ["a", "once", "b", "always", "c"], workers=2
    )
    assert batches == ["a", "once", "b", "c"] and counts == {"done": 4, "batches.lost": 1}
    assert "Batch 3 killed every worker" in caplog.text


def test_two_runs_never_share_shards(tmp_path):
    with open_runner(tmp_path / "out", Execution()), pytest.raises(DSGError, match="Another run"):
        run(tmp_path / "out", None, "a")


def test_progress_shows_the_time_left_at_this_runs_own_speed(monkeypatch, caplog):
    clock = iter([0, 5, 65])
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    caplog.set_level("INFO", "wita_builder")
    report = progress.Progress("Reading")
    report.skip_to(0.5)
    report.update(0.6)
    assert caplog.messages == ["Reading: 60%, 0:04:00 left"]


@given(st.lists(st.text("ab</", max_size=30)), st.integers(1, 9), st.integers(1, 40))
def test_blocks_hold_every_record_within_the_limit_whole(records, chunk_size, block_size):
    content = "".join(f"{record}</p>" for record in records).encode() + b"rest"
    file = dump_file.DumpFile(Path(__file__))
    file._chunks = lambda: (content[at : at + chunk_size] for at in range(0, len(content), chunk_size))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dump_file, "MAX_RECORD_BYTES", 24)
        blocks = list(file.blocks(b"</p>", block_size))
    kept = [record for record in records if len(record) <= 20]
    assert b"".join(blocks).decode().split("</p>")[:-1] == kept and all(each.endswith(b"</p>") for each in blocks)
    assert (file.oversized, file.rest) == (len(records) - len(kept), b"rest")
