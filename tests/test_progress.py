import logging
from itertools import islice

from dsg.files import progress
from dsg.files.progress import Progress


def test_a_log_gets_the_time_left_each_minute_from_whole_batches(monkeypatch, caplog):
    now = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    with caplog.at_level(logging.INFO, "dsg"), Progress("Writing", 50, done=10) as shown, Progress("", 9) as hidden:
        items = shown.over(range(40))
        while list(islice(items, 10)):
            now[0] += 40
            hidden.update()
    assert caplog.messages == ["Writing: 30 of 50 texts, 01:20 left", "Writing: 50 of 50 texts, 00:00 left"]
