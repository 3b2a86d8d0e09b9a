"""Talks to Elasticsearch or OpenSearch through its official client, with back-off and plain errors."""

import logging
import os
import re
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

import tenacity

from dsg.errors import DSGError, import_extra
from wita_builder.pipeline.batching import Item

logger = logging.getLogger(__name__)

Json = dict[str, Any]

_BUSY = {429, 502, 503, 504}
_TIMEOUT_SECONDS = 120
_CREDENTIALS = "Set WITA_KB_USER and WITA_KB_PASSWORD, or WITA_KB_API_KEY."


class Busy(Exception):
    """The server asks to be tried again later."""


# About two minutes in all. The clients' own retries are off: they miss the items that fail inside a reply of 200.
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
    if error:
        raise DSGError(f"The server refused {reply.get('_id') or 'a look-up'}: {error}")
    if "hits" in reply and (reply.get("timed_out") or shards.get("failed")):
        raise Busy(f"a search gave only part of its results: {shards}")


class Connection:
    """`url` is the server's address, and `name` the last part of the given URL's path, if it has one."""

    def __init__(self, url: str) -> None:
        if "@" in url:
            raise DSGError(f"Keep credentials out of the --kb URL, where logs would show them. {_CREDENTIALS}")
        valid = re.fullmatch(r"(https?://[\w.:\[\]-]+)(?:((?:/[\w.-]+)*)/([a-z0-9][a-z0-9_.-]*))?/*", url)
        if not valid:
            raise DSGError("A --kb URL reads http(s)://HOST:PORT or http(s)://HOST:PORT/NAME, with a lower-case NAME.")
        self.url, self.name = valid[1] + (valid[2] or ""), valid[3] or "wita"
        self._connect()

    def _connect(self) -> None:
        import elasticsearch

        for name in ("elastic_transport", "opensearch"):  # they log each failure that we retry or explain
            logging.getLogger(name).setLevel(logging.ERROR)
        user, key = os.environ.get("WITA_KB_USER"), os.environ.get("WITA_KB_API_KEY")
        login = (user, os.environ.get("WITA_KB_PASSWORD", "")) if user else None
        certificates = {"ca_certs": path} if (path := os.environ.get("WITA_KB_CA_CERTS")) else {}
        try:
            parts = urlsplit(self.url)
            port = parts.port or (443 if parts.scheme == "https" else 80)
            address = self.url if parts.port else parts._replace(netloc=f"{parts.netloc}:{port}").geturl()
            self.client: Any = elasticsearch.Elasticsearch(
                address, basic_auth=login, api_key=key, request_timeout=_TIMEOUT_SECONDS, max_retries=0, **certificates
            )
        except ValueError as error:
            raise DSGError(f"Cannot connect to {self.url}: {error}") from error
        self._errors: tuple[type[Exception], ...] = (elasticsearch.ApiError, elasticsearch.TransportError)
        self._has_answered = False
        # The Elasticsearch client refuses other products (status 200), and OpenSearch refuses its media type.
        if self.call(self.client.info, allowed=(200, 400, 406)) is not None:
            return
        self.client.close()
        opensearch = import_extra("opensearchpy", "opensearch")
        self._errors = (opensearch.OpenSearchException,)
        self.client = opensearch.OpenSearch(
            address, http_auth=login, timeout=_TIMEOUT_SECONDS, max_retries=0, **certificates
        )
        about = self.call(self.client.info)
        version = about.get("version", {}) if isinstance(about, dict) else {}
        if version.get("distribution") != "opensearch":
            raise DSGError(
                f"{self.url} is neither OpenSearch nor an Elasticsearch that the installed client "
                f"{elasticsearch.__versionstr__} accepts (it reports version {version.get('number')}). "
                "Install the `elasticsearch` package of the server's major version."
            )

    def _once(self, method: Callable[..., Any], allowed: Sequence[int], arguments: Json) -> Any:
        try:
            reply = method(**arguments)
        except self._errors as error:
            status = getattr(error, "status_code", None)
            if status in allowed:
                return None
            if status in (401, 403):
                raise DSGError(f"{self.url} refused access ({status}). {_CREDENTIALS}") from None
            unreachable = not isinstance(status, int)
            if status in _BUSY or (unreachable and self._has_answered):
                raise Busy(str(error)) from error
            remedy = " Is the server running there?" if unreachable else ""
            raise DSGError(f"{self.url}: {error}.{remedy}") from error
        self._has_answered = True
        return getattr(reply, "body", reply)

    def call(self, method: Callable[..., Any], allowed: Sequence[int] = (), **arguments: Any) -> Any:
        """The reply of a method of `client`, or None if it failed with an `allowed` status."""
        return self.each([None], lambda _: [self._once(method, allowed, arguments)], _check_whole)[0]

    def many(self, method: Callable[..., Any], items: Sequence[Item], body: Callable[..., Any], key: str) -> list[Json]:
        """Send `items` in one request, whose reply lists their results under `key`, and check each result."""
        return self.each(items, lambda some: self._once(method, (), {"body": body(some)})[key], _check_result)

    def each(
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
        logger.warning("%s is busy; trying again in %g s.", self.url, state.upcoming_sleep)


def _check_whole(reply: Any) -> None:
    """A refresh or a deletion can fail on some shards and still have the status 200."""
    if isinstance(reply, dict) and (failed := reply.get("failures") or reply.get("_shards", {}).get("failed")):
        raise Busy(f"it failed in part: {failed}")


def _check_result(result: Json) -> None:
    check_item(result.get("index", result))  # a bulk reply nests each result under its action
