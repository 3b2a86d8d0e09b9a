"""The routes, and the status of each failure."""

import logging
from collections.abc import Sequence
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from dsg import __version__
from dsg.chat import ServerError
from dsg.errors import DSGError
from dsg.serving.openapi import DESCRIPTION
from dsg.serving.page import page, tried
from dsg.serving.reading import body_of, record_in
from dsg.serving.service import Service
from dsg.serving.waiting import Queue

logger = logging.getLogger(__name__)


def application(service: Service, *, hosts: Sequence[str], max_bytes: int, workers: int, queue: int) -> Starlette:
    """`hosts` are the names by which a request may call the server."""
    checking, writing = Queue(workers, queue), Queue(workers, queue)  # A slow writer holds up no check.

    async def check(request: Request) -> Response:
        record = record_in(await body_of(request, max_bytes))
        return JSONResponse(await checking.run(request, lambda: service.check(record).to_record()))

    async def generate(request: Request) -> Response:
        record = record_in(await body_of(request, max_bytes))
        return JSONResponse(await writing.run(request, lambda: service.generate(record)))

    async def health(request: Request) -> Response:
        held = checking.held + writing.held
        return JSONResponse({"status": "ok", "version": __version__, "judged_by": service.judged_by, "requests": held})

    async def description(request: Request) -> Response:
        return JSONResponse(DESCRIPTION)

    async def form(request: Request) -> Response:
        if request.method != "POST":
            return page(service)
        typed: dict[str, str] = {}
        try:
            fields = dict(parse_qsl(await body_of(request, max_bytes)))
            typed = {name: fields.get(name, "").replace("\r\n", "\n") for name in ("record", "text")}
            writes = "write" in fields
            shown = await (writing if writes else checking).run(request, lambda: tried(service, writes=writes, **typed))
        except (DSGError, HTTPException) as error:
            failure = _failure(error)
            return page(service, failure.status_code, error=failure.detail, **typed)
        return page(service, 200, **typed | shown)

    routes = [
        Route("/check", check, methods=["POST"]),
        Route("/generate", generate, methods=["POST"]),
        Route("/health", health),
        Route("/openapi.json", description),
        Route("/", form, methods=["GET", "POST"]),
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(TrustedHostMiddleware, hosts, www_redirect=False)],
        exception_handlers=dict.fromkeys([DSGError, HTTPException, ClientDisconnect, Exception], _reply_to),
    )


async def _reply_to(request: Request, error: Exception) -> Response:
    failure = _failure(error)
    return JSONResponse({"error": failure.detail}, failure.status_code, failure.headers)


def _failure(error: Exception) -> HTTPException:
    match error:
        case HTTPException():
            return error
        case ServerError():  # Its message is about the URL and the key, which are not the caller's to know or mend.
            logger.error("error: %s", error)
            return HTTPException(502, "The language model's server cannot be used. DSG's log says why.")
        case DSGError():
            return HTTPException(422, str(error))
        case ClientDisconnect():
            return HTTPException(400, "The connection was closed.")
    return HTTPException(500, "DSG failed on this request. Its log has the traceback.")
