"""A language model behind an OpenAI-compatible server."""

import logging
import math
import os
import re
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import msgspec
import requests
import tenacity
from requests.adapters import HTTPAdapter, Retry

from dsg.chat.base import ChatModel, Problem, Reply, Request, ServerError
from dsg.errors import DSGError
from dsg.files import printable

logger = logging.getLogger(__name__)

KEY, TIMEOUT = "DSG_API_KEY", "DSG_API_TIMEOUT"
ATTEMPTS, BACK_OFF = 6, tenacity.wait_exponential(multiplier=0.5) + tenacity.wait_random(0, 0.25)
_CONNECT_SECONDS, _REPLY_SECONDS, _LONGEST_WAIT = 10, 120, 300
# So many requests in a row that fail for good mean that the server is gone, and not that one text upsets it.
_MOST_FAILURES = 3
# A shorter key is a stand-in such as `none`, and its letters in a reply are only a word.
_REAL_KEY = 12
_ENDPOINT = "/chat/completions"
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|too long|too many tokens|maximum model length", re.I)
_ENDINGS: dict[str | None, Problem] = {"length": "cut", "content_filter": "refused", "error": "failed", "abort": "cut"}


class _Part(msgspec.Struct):
    type: str = "text"
    text: str = ""


class _Said(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Said
    finish_reason: str | None = None


class _Tokens(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Tokens | None = None


class _Failed(Exception):
    """This request got no reply, though others may."""


class _Busy(_Failed):
    """Another attempt may succeed."""


class ServerModel(ChatModel):
    """A server that cannot be used raises `ServerError`. One that fails on a lone request gives a `failed` reply."""

    def __init__(self, url: str, model_name: str | None, side_by_side: int) -> None:
        self._key = os.environ.get(KEY, "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise DSGError(f"{KEY} has a space or a character that no key has. Set it to the key alone.")
        self._url, self._shown = _addresses(url)
        self._shown = self._without_key(self._shown)
        if not model_name:
            raise DSGError(f"{self._shown} is a server. Say which of its models to use, with --model-name NAME.")
        super().__init__(f"{model_name} at {self._shown}", side_by_side)
        self._model, self._seconds, self._session = model_name, _reply_seconds(), requests.Session()
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(pool_maxsize=side_by_side))
        self._limit_name, self._takes_temperature, self._takes_seed = "max_tokens", True, True
        self._resume_at, self._has_answered, self._failures = 0.0, False, 0

    def _reply(self, request: Request) -> Reply:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_Busy),
            wait=BACK_OFF,
            stop=tenacity.stop_after_attempt(ATTEMPTS) | tenacity.stop_when_event_set(request.abandoned),
            before_sleep=self._count_retry,
            reraise=True,
        )
        try:
            reply = retrying(self._attempt, request)
        except _Failed as failure:
            if request.abandoned.is_set():
                return Reply("", "failed")
            with self._counting:
                self._failures += 1
                if not self._has_answered or self._failures >= _MOST_FAILURES:
                    raise ServerError(f"{self._shown} {failure}") from None
            logger.warning("warning: for one request, %s %s", self._shown, failure)
            return Reply("", "failed")
        self._has_answered, self._failures = True, 0
        return reply

    def _count_retry(self, state: tenacity.RetryCallState) -> None:
        with self._counting:
            self.usage.retries += 1
            if self.usage.retries == 1 and state.outcome:
                logger.info("Trying again, since %s %s", self._shown, state.outcome.exception())

    def _attempt(self, request: Request) -> Reply:
        # A `Retry-After` holds back every thread, and not only the one that was told.
        while (left := self._resume_at - time.monotonic()) > 0 and not request.abandoned.is_set():
            request.abandoned.wait(left)
        if request.abandoned.is_set():
            raise _Failed
        body: dict[str, Any] = {"model": self._model, "messages": list(request.messages)}
        body[self._limit_name] = request.max_tokens
        body |= {"temperature": request.temperature} if self._takes_temperature else {}
        body |= {"seed": request.seed} if self._takes_seed and request.seed is not None else {}
        response = self._post(body)
        if response.status_code == 200:
            return self._read(response, request.max_tokens)
        if response.status_code not in (400, 413, 422):
            raise self._error(response)
        # Reasoning models have another name for the limit, and only one temperature.
        if "max_tokens" in body and re.search(r"(?i)use \W?max_completion_tokens", response.text):
            self._limit_name = "max_completion_tokens"
        elif "temperature" in body and re.search(r"(?i)unsupported.{0,20}temperature", response.text):
            self._takes_temperature = False
        elif "seed" in body and re.search(r"\bseed\b", response.text):
            self._takes_seed = False
        elif response.status_code == 413 or _TOO_LONG.search(response.text):
            return Reply("", "too long")
        elif "content_filter" in response.text:
            return Reply("", "refused")
        else:
            raise _Failed(f"refused the request: {self._quoted(response)}. Check --model-name.")
        return self._attempt(request)

    def _post(self, body: dict[str, Any]) -> requests.Response:
        """No redirect is followed, since the data and the key are only for the URL that the user named."""
        timeout = min(_CONNECT_SECONDS, self._seconds), self._seconds
        try:
            return self._session.post(self._url, json=body, auth=self._sign, timeout=timeout, allow_redirects=False)
        except requests.exceptions.SSLError:
            raise _Failed("has no TLS that can be trusted. Check the URL, or set REQUESTS_CA_BUNDLE.") from None
        except requests.ReadTimeout:
            raise _Busy(f"gave no reply in {self._seconds:g} seconds. {TIMEOUT} sets that time.") from None
        except requests.RequestException as error:  # Its text has the URL's query, which may be a secret.
            raise _Busy(f"cannot be reached ({type(error).__name__}). Check the URL, and that it runs.") from None

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """Without an `auth` of ours, requests would send a password from `~/.netrc` in place of the key."""
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _read(self, response: requests.Response, max_tokens: int) -> Reply:
        try:
            completion = msgspec.json.decode(response.content, type=_Completion)
            choice, tokens = completion.choices[0], completion.usage or _Tokens()
        except (msgspec.DecodeError, UnicodeDecodeError, IndexError):
            raise _Failed(f"sent no chat completion: {self._quoted(response)}. Check the URL.") from None
        content, used = choice.message.content or "", tokens.completion_tokens or 0
        text = content if isinstance(content, str) else "".join(part.text for part in content if part.type == "text")
        # Some servers say `stop` even when they have reached the limit.
        problem = _ENDINGS.get(choice.finish_reason) or ("cut" if used >= max_tokens else None)
        text = self._without_key(text) if len(self._key) >= _REAL_KEY else text
        return Reply(text, "refused" if choice.message.refusal else problem, tokens.prompt_tokens or 0, used)

    def _error(self, response: requests.Response) -> Exception:
        status, said = response.status_code, self._quoted(response)
        if status in (401, 403):  # Its message may show a part of the key.
            remedy = f"Check {KEY}" if self._key else f"Put your key in {KEY}"
            return ServerError(f"{self._shown} does not let us in (HTTP {status}). {remedy}.")
        if 300 <= status < 400:
            place = printable(self._without_key(response.headers.get("Location", "")).partition("?")[0][:200])
            return ServerError(f"{self._shown} redirects to {place}. If your data may go there, give that URL.")
        if status < 500 and status not in (408, 409, 429):
            return ServerError(f"{self._shown} answered {said}. Check --model-name, and the URL: most end in /v1.")
        if (wait := _retry_after(response)) > _LONGEST_WAIT:
            return ServerError(f"{self._shown} asks for a pause of {wait:,.0f} seconds: {said}. Try again later.")
        with self._counting:
            self._resume_at = max(self._resume_at, time.monotonic() + wait)
        return _Busy(f"answered {said}. Try again later, or with fewer --threads.")

    def _quoted(self, response: requests.Response) -> str:
        said = printable(" ".join(self._without_key(response.text).split())[:300])
        return f"HTTP {response.status_code} {said}".strip()

    def _without_key(self, text: str) -> str:
        for spelling in (self._key, self._key.replace("/", r"\/")) if self._key else ():
            edge = "" if len(spelling) >= _REAL_KEY else r"(?<![\w.])"
            text = re.sub(edge + re.escape(spelling) + (edge and r"(?!\w)"), f"[{KEY}]", text)
        return text


def _addresses(url: str) -> tuple[str, str]:
    """Where requests go, and how messages show it. A bare host gets `/v1`."""
    try:
        parts = urlsplit(url.strip())
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise DSGError("The server's URL cannot be read. Write it as http://localhost:8000/v1 or https://HOST/v1.")
    if "@" in parts.netloc:
        raise DSGError(f"The server's URL has a name or a password in it. Leave that out, and put your key in {KEY}.")
    path = parts.path.rstrip("/")
    base = parts._replace(path=path.removesuffix(_ENDPOINT) if path else "/v1", fragment="")
    return base._replace(path=base.path + _ENDPOINT).geturl(), base._replace(query="").geturl()


def _reply_seconds() -> float:
    given = os.environ.get(TIMEOUT) or _REPLY_SECONDS
    with suppress(ValueError):
        if 0 < float(given) < math.inf:
            return min(float(given), 1e6)
    raise DSGError(f"{TIMEOUT} cannot be {given!r}. Give the seconds that a reply may take, such as 300.")


def _retry_after(response: requests.Response) -> float:
    """The seconds that the server asks us to wait. It may give them as a number or as a date."""
    given = response.headers.get("Retry-After", "0")
    with suppress(ValueError):
        return float(given) if 0 <= float(given) < math.inf else 0.0
    with suppress(Exception):  # urllib3 has an error of its own for a bad date.
        return Retry().parse_retry_after(given)
    return 0.0
