"""`dsg serve`: listens, loads the models, and answers until it is stopped."""

import logging
import socket
from ipaddress import ip_address
from typing import Any

import uvicorn

from dsg.errors import DSGError, checked
from dsg.generating.writer import WRITER_KEYWORDS
from dsg.serving.app import application
from dsg.serving.service import Service

logger = logging.getLogger(__name__)


@checked(passes_on=(*WRITER_KEYWORDS, "columns", "device", "int8", "threads"))
def serve(
    model: Any = "template",
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    allow_host: tuple[str, ...] = (),
    max_bytes: int = 100_000,
    workers: int = 4,
    queue: int = 64,
    **options: Any,
) -> None:
    """Answer `POST /check` and `POST /generate` until Ctrl-C. `model` and the other keywords are `dsg.Writer`'s.

    Each of the two runs `workers` requests at a time, and lets `queue` more wait. Port 0 takes any free one.
    """
    for flag, value, least in (("--max-bytes", max_bytes, 1), ("--workers", workers, 1), ("--queue", queue, 0)):
        if value < least:
            raise DSGError(f"{flag} cannot be {value}. It must be at least {least}.")
    if wrong := [name for name in allow_host if "/" in name or "*" in name or name.count(":") == 1]:
        raise DSGError(f"--allow-host cannot be {wrong[0]!r}. Give a name alone, such as dsg.example.org.")
    with _listening(host, port) as listener:  # First, so that a port in use is known before a model is loaded.
        address, port = listener.getsockname()[:2]
        name, is_local = f"[{address}]" if ":" in address else address, ip_address(address).is_loopback
        # A site can point a name of its own at 127.0.0.1, and its pages could then read the replies.
        hosts = ["localhost", name, host, *allow_host] if is_local or allow_host else ["*"]
        service = Service(model, **options)
        app = application(service, hosts=hosts, max_bytes=max_bytes, workers=workers, queue=queue)
        if not is_local:
            logger.warning("warning: anyone who reaches %s can use this server: it has no password and no TLS.", name)
        logger.info("Serving on http://%s:%d, judged by %s. Ctrl-C stops it.", name, port, service.judged_by)
        uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, lifespan="off")).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    if not host:  # To the system, that means every network.
        raise DSGError("--host is empty. Give 127.0.0.1 for this machine alone, or 0.0.0.0 for every network.")
    if not 0 <= port <= 65535:
        raise DSGError(f"--port cannot be {port}. It must be from 0 to 65535.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        raise DSGError(f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port.") from None
    # asyncio sets this only on sockets of its own making. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
