"""However a command is run, killed or starved, its output is the same."""

import resource
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from dsg.errors import DSGError
from wita_builder import build
from wita_builder.cli import main
from wita_builder.invented import write_invented_wiki
from wita_builder.pipeline import executors
from wita_builder.wikidata import dump as wikidata_dump
from wita_builder.wikipedia import dump as wikipedia_dump

BATCHES = {(wikidata_dump, "BATCH_BYTES"): 1, (wikipedia_dump, "BATCH_BYTES"): 4, (build, "BATCH_LEADS"): 100}
# The same batches, and a pause after the second shard of the stage in argv[1], in which the test kills the command
PAUSING = f"""
import importlib, sys, time
from wita_builder.cli import main
from wita_builder.pipeline.shards import Shards
for module, name, size in {[(module.__name__, name, size) for (module, name), size in BATCHES.items()]}:
    setattr(importlib.import_module(module), name, size)
write = Shards.write
def pausing(self, number, data):
    write(self, number, data)
    if self.folder.name == sys.argv[1] and len(self) == 2:
        print("paused", flush=True)
        time.sleep(600)
Shards.write = pausing
main(sys.argv[2:])
"""
STAGES = {"sentences": "leads", "index": "entities", "build": "pairs"}


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wiki")
    write_invented_wiki(folder, articles=900)
    assert main(["index", str(folder / "wikidata.json.gz"), "--kb", str(folder / "kb")]) == 0
    return folder


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    for (module, name), size in BATCHES.items():
        monkeypatch.setattr(module, name, size)


def arguments(command, wiki, folder):
    """A command that writes in `folder`, and nowhere else."""
    pages, kb = wiki / "wikipedia.xml.bz2", wiki / "kb"
    rest = {
        "sentences": [pages, "-o", folder / "out"],
        "index": [wiki / "wikidata.json.gz", "--kb", folder / "out"],
        "build": [pages, "--kb", kb, "-o", folder, "--spacy-model", "blank:en"],
    }
    return [command, *map(str, rest[command])]


@pytest.fixture
def plain_run(wiki, tmp_path, contents):
    """Gives the files of an undisturbed run in one process."""

    def run(command, source=wiki):
        assert main(arguments(command, source, tmp_path / "plain")) == 0
        return contents(tmp_path / "plain")

    return run


def kill_midway(command_line, *flags):
    script = [sys.executable, "-c", PAUSING, STAGES[command_line[0]], *command_line, *flags]
    with subprocess.Popen(script, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"paused\n"
        finally:
            process.kill()
        # Workers hold the pipe too, so it ends only when they have followed their parent.
        process.communicate(timeout=120)
    assert process.returncode == -signal.SIGKILL


@pytest.mark.parametrize(("command", "before", "after"), [("sentences", 3, 1), ("index", 1, 2), ("build", 2, 1)])
def test_killed_and_resumed_on_other_workers(wiki, tmp_path, plain_run, contents, caplog, command, before, after):
    command_line = arguments(command, wiki, tmp_path / "killed")
    kill_midway(command_line, "--workers", str(before))
    assert all(path.name.startswith(".") for path in (tmp_path / "killed").iterdir())
    assert main([*command_line, "--workers", str(after)]) == 0
    assert "resuming, 2 batches are done" in caplog.text
    assert contents(tmp_path / "killed") == plain_run(command)


@pytest.mark.parametrize("command", ["sentences", "index"])
def test_a_changed_input_is_never_mixed_with_old_shards(wiki, tmp_path, plain_run, contents, caplog, command):
    source = shutil.copytree(wiki, tmp_path / "source")
    kill_midway(arguments(command, source, tmp_path / "killed"))
    write_invented_wiki(source, articles=900, seed=1)
    assert main(arguments(command, source, tmp_path / "killed")) == 0
    assert "have changed" in caplog.text and contents(tmp_path / "killed") == plain_run(command, source)


def test_a_changed_setting_is_never_mixed_with_old_shards(wiki, tmp_path, caplog):
    command_line = [*arguments("build", wiki, tmp_path), "--limit", "20", "--keep-shards"]
    assert main(command_line) == main([*command_line, "--min-recall", "0.5"]) == 0
    assert "have changed" not in caplog.text
    assert main([*command_line, "--similarity", "1"]) == 0
    assert "have changed" in caplog.text


def test_a_dask_cluster_gives_the_same_bytes_and_survives_a_worker(wiki, tmp_path, plain_run, contents):
    from distributed import Client, LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        for command in STAGES:
            command_line = arguments(command, wiki, tmp_path / command)
            assert main([*command_line, "--scheduler", cluster.scheduler_address]) == 0
            assert contents(tmp_path / command) == plain_run(command)
            shutil.rmtree(tmp_path / "plain")
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

        def die_once(marker=tmp_path / "died"):
            if not marker.exists():
                marker.touch()
                signal.raise_signal(signal.SIGKILL)
            return "done"

        pool = executors.DaskPool(cluster.scheduler_address)
        assert pool.executor.submit(die_once).result(timeout=120) == "done"
        pool.close()


def test_a_scheduler_that_is_not_there(monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent, pytest.raises(DSGError, match="No Dask scheduler answers"):
        silent.bind(("127.0.0.1", 0))
        executors.DaskPool(f"tcp://127.0.0.1:{silent.getsockname()[1]}")


@pytest.mark.parametrize("command", STAGES)
@pytest.mark.parametrize("room", [3000, 100_000])
def test_a_full_disk_gives_one_message_and_keeps_the_earlier_output(wiki, tmp_path, contents, capsys, command, room):
    command_line = arguments(command, wiki, tmp_path)
    assert main(command_line) == 0
    earlier, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    # Python ignores the signal of this limit, so a write past it fails as on a full disk.
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        exit_code = main(command_line)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert exit_code == 2 and "room" in capsys.readouterr().err
    assert {name: (tmp_path / name).read_bytes() for name in earlier} == earlier
    assert main(command_line) == 0 and contents(tmp_path) == earlier
