"""Talks to Elasticsearch or OpenSearch, with back-off and plain errors.

Each official client refuses the other product, and a server older than itself. The layer below Elasticsearch's client
sends plain JSON, which they all take. So nothing asks what the server is, which would need the `monitor` privilege.
"""

import logging
import re
from collections.abc import Callable, Sequence
from typing import Any

import elastic_transport
import msgspec
import tenacity
from elastic_transport.client_utils import url_to_node_config

from dsg.errors import DSGError
from wita_builder.pipeline.batching import Item
from wita_builder.store import access

logger = logging.getLogger(__name__)

Json = dict[str, Any]

_BUSY = {429, 502, 503, 504}
_TIMEOUT_SECONDS = 120
REPLACED = "The knowledge base was replaced or deleted while it was in use. Give the command again."


class Busy(Exception):
    """The server asks to be tried again later."""


class _TooLarge(DSGError):
    """The server, or a proxy before it, limits the size of a request."""


# About two minutes in all. The transport's own retries are off: they miss the items that fail inside a reply of 200.
BACK_OFF = tenacity.Retrying(
    retry=tenacity.retry_if_exception_type(Busy),
    wait=tenacity.wait_exponential(multiplier=0.25, max=60),
    stop=tenacity.stop_after_attempt(10),
    reraise=True,
)


def check_item(reply: Json) -> None:
    """Raise if one item of a bulk, mget or msearch reply failed, or searched only some shards."""
    shards = reply.get("_shards", {})
    error = reply.get("error")
    if reply.get("status") in _BUSY or re.search("rejected_execution|circuit_breaking|no_shard_available", str(error)):
        raise Busy(str(error))
    if "index_not_found" in str(error):
        raise DSGError(REPLACED)
    if error:
        raise DSGError(f"The server refused {reply.get('_id') or 'a look-up'}: {error}")
    if "hits" in reply and (reply.get("timed_out") or shards.get("failed")):
        raise Busy(f"a search gave only part of its results: {shards}")


def _reason(reply: Any) -> str:
    error = reply.get("error", reply) if isinstance(reply, dict) else reply
    return str(error.get("reason", error) if isinstance(error, dict) else error)[:1000]


class Connection:
    """`url` is the server's address, and `name` the last part of the given URL's path, if it has one."""

    def __init__(self, url: str) -> None:
        if "@" in url:
            raise DSGError(f"Keep credentials out of the --kb URL, where logs would show them. {access.CREDENTIALS}")
        valid = re.fullmatch(r"(https?://[\w.:\[\]-]+)(?:((?:/[\w.-]+)*)/([a-z0-9][a-z0-9_.-]*))?/*", url)
        if not valid:
            raise DSGError("A --kb URL reads http(s)://HOST:PORT or http(s)://HOST:PORT/NAME, with a lower-case NAME.")
        self.url, self.name = valid[1] + (valid[2] or ""), valid[3] or "wita"
        logging.getLogger("elastic_transport").setLevel(logging.ERROR)  # it logs each failure that we retry or explain
        self._headers = {"Accept": "application/json", **access.authorization()}
        self._has_answered = False
        self._too_many_bytes = float("inf")
        try:
            node = url_to_node_config(self.url, use_default_ports_for_scheme=True)
            self._transport = elastic_transport.Transport(
                [node.replace(request_timeout=_TIMEOUT_SECONDS, **access.trust(self.url))],
                node_class=access.Node,
                serializers={"application/*": elastic_transport.JsonSerializer()},
                max_retries=0,
            )
        except ValueError as error:
            raise DSGError(f"Cannot connect to {self.url}: {error}") from error

    def close(self) -> None:
        """Release the sockets."""
        self._transport.close()

    def _once(self, method: str, path: str, body: Json | list[Json] | None, may_be_missing: bool = False) -> Any:
        kind = "application/x-ndjson" if isinstance(body, list) else "application/json"
        headers = self._headers if body is None else self._headers | {"Content-Type": kind}
        encoder = msgspec.json.Encoder()
        data = None if body is None else encoder.encode_lines(body) if isinstance(body, list) else encoder.encode(body)
        if data and len(data) >= self._too_many_bytes:
            raise self._too_large(len(data))
        try:
            meta, reply = self._transport.perform_request(method, f"/{path}", body=data, headers=headers)
        except elastic_transport.TransportError as error:
            if self._has_answered:
                raise Busy(str(error.message)) from error
            raise DSGError(self._why_unreachable(error)) from error
        if meta.status == 401:
            problem = "does not accept these credentials" if "Authorization" in headers else "asks for credentials"
            raise DSGError(f"{self.url} {problem} (401). {access.CREDENTIALS}")
        if meta.status == 403:
            raise DSGError(
                f"{self.url} refused access (403): {_reason(reply)}. On the indexes {self.name}-*, `wita build` needs "
                "the privilege read, and `wita index` also write and manage."
            )
        if meta.status == 413:
            self._too_many_bytes = len(data or b"")
            raise self._too_large(self._too_many_bytes)
        if meta.status in _BUSY:
            raise Busy(_reason(reply))
        if not isinstance(reply, dict):
            raise DSGError(
                f"{self.url} does not answer as Elasticsearch or OpenSearch does (status {meta.status}, "
                f"{meta.mimetype}). Check the host and the port, which is 9200 as a rule."
            )
        self._has_answered = True
        if meta.status == 404 and may_be_missing:
            return None
        if meta.status >= 300:
            raise DSGError(f"{self.url} refused {method} /{path} ({meta.status}): {_reason(reply)}")
        return reply

    def _too_large(self, size: int) -> _TooLarge:
        return _TooLarge(
            f"{self.url} takes no request of {size:,} bytes (413), and this one cannot be split. Raise the limit "
            "of the proxy (nginx's client_max_body_size) or of the server (http.max_content_length), and run again."
        )

    def _why_unreachable(self, error: elastic_transport.TransportError) -> str:
        cause = str(error.message)[:300].rstrip(".")
        if isinstance(error, elastic_transport.SerializationError):
            return f"{self.url} does not answer as Elasticsearch or OpenSearch does ({cause}). Check the port."
        if re.search("WRONG_VERSION_NUMBER|record layer failure", cause):
            return f"{self.url} does not speak TLS ({cause}). Start the URL with http://."
        if isinstance(error, elastic_transport.TlsError):
            return f"The certificate of {self.url} is not trusted ({cause}). {access.why_untrusted(cause)}"
        if self.url.startswith("http:") and "Connection aborted" in cause:
            return f"{self.url} hung up, as a server with TLS does on plain HTTP. Start the URL with https://."
        return f"{self.url}: {cause}. Is the server running there?"

    def call(self, method: str, path: str, body: Json | None = None, *, may_be_missing: bool = False) -> Any:
        """The reply to one request, or None for a 404 that `may_be_missing` allows."""
        return self._each([None], lambda _: [self._once(method, path, body, may_be_missing)], _check_whole)[0]

    def many(self, path: str, items: Sequence[Item], body: Callable[..., Any], key: str) -> list[Json]:
        """Send `items`, whose results the reply lists under `key`, and check each result."""

        def send(some: Sequence[Item]) -> list[Json]:
            return self._each(some, lambda rest: self._once("POST", path, body(rest)).get(key, []), _check_result)

        return in_parts(items, send)

    def _each(
        self, items: Sequence[Item], send: Callable[[list[Item]], list[Any]], check: Callable[[Any], None]
    ) -> list[Any]:
        """One reply for each item. Only the items that found the server busy are sent again."""
        replies: dict[int, Any] = {}

        def send_the_rest() -> None:
            waiting = [index for index in range(len(items)) if index not in replies]
            answers = send([items[index] for index in waiting]) if waiting else []
            if len(answers) != len(waiting):
                raise DSGError(f"{self.url} answered {len(answers)} of {len(waiting)} requests.")
            cause = None
            for index, answer in zip(waiting, answers, strict=True):
                try:
                    check(answer)
                    replies[index] = answer
                except Busy as busy:
                    cause = busy
            if cause:
                raise cause

        try:
            BACK_OFF.copy(before_sleep=self._warn)(send_the_rest)
        except Busy as cause:
            raise DSGError(f"{self.url} stayed busy or out of reach ({cause}). Run again to resume.") from cause
        return [replies[index] for index in range(len(items))]

    def _warn(self, state: tenacity.RetryCallState) -> None:
        cause = str(state.outcome and state.outcome.exception())[:200]
        logger.warning("%s is busy (%s); trying again in %g s.", self.url, cause, state.upcoming_sleep)


def in_parts(items: Sequence[Item], send: Callable[[Sequence[Item]], list[Json]]) -> list[Json]:
    """The replies to one request for all `items`, or to those for its halves if it is too large."""
    try:
        return send(items)
    except _TooLarge:
        if len(items) < 2:
            raise
    half = len(items) // 2
    return in_parts(items[:half], send) + in_parts(items[half:], send)


def _check_whole(reply: Any) -> None:
    """A refresh or a deletion can fail on some shards and still have the status 200."""
    if isinstance(reply, dict) and (failed := reply.get("failures") or reply.get("_shards", {}).get("failed")):
        raise Busy(f"it failed in part: {failed}")


def _check_result(result: Json) -> None:
    check_item(result.get("index", result))  # a bulk reply nests each result under its action
