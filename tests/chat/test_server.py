"""The client against a stand-in server."""

import subprocess
import sys
import threading
import time
import traceback
from email.utils import formatdate

import pytest
import tenacity

from dsg.chat import Reply, open_chat, server
from dsg.errors import DSGError
from tests.stand_ins import completion, serving

KEY = "made-up-key/0123456789"


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setenv("DSG_API_KEY", KEY)
    monkeypatch.setattr(server, "BACK_OFF", tenacity.wait_none())


def ask(model, *texts):
    return model([[{"role": "user", "content": text}] for text in texts or ["Hello"]])


def opened(url, **options):
    return open_chat(url, model_name="small", **options)


def echo(body):
    return body["messages"][0]["content"]


def in_turn(*answers):
    waiting = list(answers)
    return lambda body: waiting.pop(0)


def test_requests_run_side_by_side_and_are_counted():
    together = threading.Barrier(4, timeout=20)
    with serving(lambda body: (together.wait(), echo(body))[1]) as host:
        model = opened(host.url)
        assert [reply.text for reply in ask(model, *"abcdefgh")] == list("abcdefgh")
    assert str(model.usage) == "8 requests, 56 tokens in and 24 out"
    _, headers, body = host.seen[0]
    assert headers["Authorization"] == f"Bearer {KEY}" and (body["model"], body["temperature"]) == ("small", 0)


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_url_may_be_written_in_several_ways_and_no_key_is_needed(ending, monkeypatch):
    monkeypatch.delenv("DSG_API_KEY")
    with serving(echo) as host:
        ask(opened(host.url.removesuffix("/v1") + ending))
    assert host.seen[0][0] == "/v1/chat/completions" and "Authorization" not in host.seen[0][1]


@pytest.mark.parametrize("as_date", [False, True])
def test_it_waits_as_long_as_it_is_told(as_date):
    start, after = time.monotonic(), formatdate(time.time() + 2, usegmt=True) if as_date else 1
    with serving(in_turn((429, "", {"Retry-After": after}), (503, "", {"Retry-After": "soon"}), "Hi")) as host:
        model = opened(host.url)
        assert ask(model)[0].text == "Hi" and model.usage.retries == 2 and time.monotonic() - start > 0.9


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (completion("It wa", "length"), "cut"),
        (completion(None, refusal="No."), "refused"),
        (completion("", "content_filter"), "refused"),
        (completion("<think>Hm.</think> "), "empty"),
        ((400, {"error": {"code": "context_length_exceeded"}}, {}), "too long"),
        (completion([{"type": "text", "text": "Hi"}]), None),
    ],
)
def test_a_reply_that_is_no_answer_says_why(answer, problem):
    with serving(in_turn(answer)) as host:
        assert ask(opened(host.url))[0].problem == problem


def test_it_adapts_to_a_reasoning_model():
    errors = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.", "Unsupported value: 'temperature'"
    with serving(in_turn(*((400, error, {}) for error in errors), "Hi")) as host:
        assert ask(opened(host.url))[0].text == "Hi"
    assert set(host.seen[-1][2]) == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("status", "headers", "message"),
    [
        (401, {}, "Check DSG_API_KEY"),
        (404, {}, "Check --model-name"),
        (400, {}, "refused the request"),
        (500, {}, "HTTP 500"),
        (200, {}, "no chat completion"),
        (429, {"Retry-After": 9000}, "a pause of 9,000 seconds"),
    ],
)
def test_a_server_that_cannot_be_used_is_an_error_without_the_key(status, headers, message, caplog):
    caplog.set_level("INFO")
    with serving(lambda body: (status, {"error": f"about {KEY}"}, headers)) as host, pytest.raises(DSGError) as error:
        ask(opened(f"{host.url}?token=hush"), *"abcdefgh")
    shown = "".join(traceback.format_exception(error.value)) + caplog.text
    assert message in shown and KEY not in shown and "?token=hush\n" not in shown and "hush" not in str(error.value)


def test_a_redirect_is_not_followed():
    with serving(echo) as other, serving(lambda body: (307, "", {"Location": other.url})) as host:
        with pytest.raises(DSGError, match="redirects to"):
            ask(opened(host.url))
        assert not other.seen


def test_one_failing_request_does_not_end_a_run_but_a_dead_server_does():
    with serving(lambda body: (500, "", {}) if echo(body) == "x" else "Hi") as host:
        model = opened(host.url, threads=1)
        assert [reply.problem for reply in ask(model, *"axa")] == [None, "failed", None]
        with pytest.raises(DSGError, match="HTTP 500"):
            ask(model, *"xxxx")


def test_a_silent_server_and_a_dropped_connection(monkeypatch):
    monkeypatch.setenv("DSG_API_TIMEOUT", "0.1")
    with serving(lambda body: time.sleep(1) or "Hi") as host, pytest.raises(DSGError, match=r"no reply in 0\.1 sec"):
        ask(opened(host.url))
    monkeypatch.delenv("DSG_API_TIMEOUT")
    with serving(lambda body: sys.exit()) as host, pytest.raises(DSGError, match="cannot be reached"):
        host.process_request = lambda request, address: request.close()
        ask(opened(host.url))


def test_mistakes_in_naming_one(monkeypatch):
    with serving(echo) as host:
        for source, options, message in [
            (host.url, {}, "--model-name NAME"),
            (host.url.replace("//", "//ann:hush@"), {"model_name": "m"}, "a name or a password"),
            (host.url.replace("http", "ftp"), {"model_name": "m"}, "cannot be read"),
            (host.url, {"model_name": "m", "threads": 0}, "--threads"),
            (echo, {"model_name": "m"}, "Give the server's URL"),
            ("./no/such/folder", {}, "is no model"),
            (7, {}, "cannot be a"),
        ]:
            with pytest.raises(DSGError, match=message) as error:
                open_chat(source, **options)
            assert "hush" not in str(error.value)
        monkeypatch.setenv("DSG_API_KEY", "two\nlines")
        with pytest.raises(DSGError, match="a character that no key has"):
            opened(host.url)


def test_a_function_is_a_model_too():
    model = open_chat(lambda messages: {"a": "Hi", "b": None, "c": Reply("H", "cut"), "d": 7}[messages[0]["content"]])
    assert ask(model, *"abc") == [Reply("Hi"), Reply("", "empty"), Reply("H", "cut")]
    with pytest.raises(DSGError, match="must return the reply as a string"):
        ask(model, "d")


def test_a_url_needs_no_torch():
    program = """import sys
from dsg.auditing.evidence import Evidence
from dsg.auditing.verifier.outside import open_outside_verifier
open_outside_verifier(sys.argv[1], model_name="m")([Evidence([], "Hello there.")])
assert not {"torch", "transformers"} & set(sys.modules)"""
    with serving(echo) as host:
        subprocess.run([sys.executable, "-c", program, host.url], check=True)
    assert host.seen
