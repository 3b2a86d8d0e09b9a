import threading
from contextlib import ExitStack
from queue import SimpleQueue

import pytest
import uvicorn

import dsg


@pytest.fixture
def start(monkeypatch):
    """Runs `dsg.serve` in a thread, on a free port of loopback, and gives its URL."""
    started, real_run = SimpleQueue(), uvicorn.Server.run

    def run(server, sockets):
        started.put((server, sockets[0].getsockname()[1]))
        real_run(server, sockets)

    def serve(*model, **options):
        try:
            dsg.serve(*model, port=0, **options)
        except Exception as error:
            started.put(error)

    def start(*model, **options):
        (thread := threading.Thread(target=serve, args=model, kwargs=options, daemon=True)).start()
        if isinstance(given := started.get(timeout=60), Exception):
            raise given
        stack.callback(thread.join, 20)
        stack.callback(setattr, given[0], "should_exit", True)
        return f"http://127.0.0.1:{given[1]}"

    monkeypatch.setattr(uvicorn.Server, "run", run)
    with ExitStack() as stack:
        yield start
