import json
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import openapi_spec_validator
import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright

import dsg
from dsg.cli import main
from tests.stand_ins import StandInVerifier, serving

MODEL = Path(__file__).parents[1] / "fixtures/v1/model"
KETTLE = {"name": "Orra Kettle", "colour": "red", "price": "$49"}
RIGHT, WRONG = "The Orra Kettle is red and costs $49.", "The Orra Kettle is red and costs $59."
LINES = [
    json.dumps(KETTLE | {"text": WRONG}),
    json.dumps(KETTLE | {"id": "k 🫖", "description": RIGHT}, ensure_ascii=False),
    json.dumps(KETTLE | {"notes": f"{RIGHT} It boils water very quickly, and is loved by all of those who use it."}),
    '{"name": "Orra Mug", "price": 4.90, "stock": 12345678901234567890, "text": "The Orra Mug costs 4.90."}',
    '{"triples": [["Dusk", "author", "Bo Li"]], "texts": ["Dusk is by Bo Li.", "Dusk is by Ana Rey."]}',
    '{"data": {"name": "Orra Inn", "rooms": {"count": 12}, "sauna": null}, "text": "Orra Inn has 14 rooms."}',
]


def conforming(url, response):
    """The reply, once it is known to be as the server's own description says, with no other key."""
    description = requests.get(f"{url}/openapi.json").json()
    for schema in description["components"]["schemas"].values():
        schema.setdefault("additionalProperties", False)
    operation = description["paths"][response.request.path_url][response.request.method.lower()]
    schema = operation["responses"][str(response.status_code)]["content"][response.headers["content-type"]]["schema"]
    jsonschema.validate(response.json(), schema | {"components": description["components"]})
    return response.json()


def wait_until_it_holds(url, count):
    deadline = time.monotonic() + 20
    while requests.get(f"{url}/health").json()["requests"] != count:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_each_reply_is_what_the_command_writes(start, tmp_path):
    url, data, output = start(), tmp_path / "one.jsonl", tmp_path / "out.jsonl"
    for line in LINES:
        data.write_text(line, encoding="utf-8")
        for route, command in (("check", ["audit"]), ("generate", ["generate", "template"])):
            assert main([*command, str(data), "-o", str(output)]) == 0
            reply = conforming(url, requests.post(f"{url}/{route}", line.encode("utf-8-sig")))
            assert reply == json.loads(output.read_text(encoding="utf-8"))


def test_the_description_is_valid_and_its_examples_work(start):
    description = requests.get(f"{(url := start())}/openapi.json").json()
    openapi_spec_validator.validate(description)
    for route, verdict in (("/check", "fail"), ("/generate", "pass")):
        example = description["paths"][route]["post"]["requestBody"]["content"]["application/json"]["example"]
        assert requests.post(url + route, json=example).json()["verdict"] == verdict
    assert conforming(url, requests.get(f"{url}/health"))["judged_by"] == StandInVerifier.name


def test_a_trained_model_is_loaded_once(start, tmp_path):
    record = {"triples": [["Orra Hall", "country", "Wales"]]}
    url = start(shutil.copytree(MODEL, tmp_path / "model"), beam=2)
    shutil.rmtree(tmp_path / "model")
    reply = conforming(url, requests.post(f"{url}/generate", json=record))
    assert reply["text"] == dsg.load(MODEL).describe(record, beam=2)


def test_the_flags_hold_for_both_routes(start):
    url = start(text_column="blurb", glossary={"banned": ["red"]}, required="price", ignore_columns="cost")
    reply = requests.post(f"{url}/check", json=KETTLE | {"cost": None, "blurb": "The Orra Kettle is red."}).json()
    assert reply["feedback"] == '"red" must not be used. The text must say that price is $49 for Orra Kettle.'
    reply = requests.post(f"{url}/generate", json=KETTLE | {"cost": "$12"}).json()
    assert "$49" in reply["text"] and "$12" not in reply["text"] and reply["verdict"] == "fail"


def test_bad_input_gets_a_4xx_with_its_cause(start):
    url = start(max_bytes=1000)
    for body, status, message in [
        (b"", 400, "not JSON"),
        (b'{"name": "Orra",}', 400, "not JSON"),
        (b"[{}]", 400, "is not an object"),
        ('{"name": "Café"}'.encode("cp1252"), 400, "not UTF-8"),
        (b'{"name": "\\ud83d"}', 400, "half a character"),
        (b"[" * 200 + b"]" * 200, 400, "nested over the limit"),
        (b" " * 1001, 413, "1,000 bytes"),
        (iter([b" " * 600] * 2), 413, "1,000 bytes"),
        (b"{}", 422, "no text"),
        (json.dumps(KETTLE), 422, "no text"),
        (b'{"text": "It is red."}', 422, "no facts"),
        (b'{"triples": [["Orra", "red"]], "text": "It is red."}', 422, "triple"),
    ]:
        response = requests.post(f"{url}/check", body)
        assert response.status_code == status and message in conforming(url, response)["error"], body
    assert requests.get(f"{url}/check").status_code == 405
    assert requests.post(f"{url}/check", json.dumps(KETTLE | {"text": RIGHT}).ljust(1000)).json()["verdict"] == "pass"
    assert requests.post(f"{url}/check", json=KETTLE | {"text": ""}).json()["feedback"] == "The text is empty."


def test_no_json_breaks_it(start):
    keys = st.sampled_from(["text", "texts", "id", "data", "triples", "labels", "root", "name", "unknown", "", "a.b"])
    leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12) | st.just(RIGHT)
    values = st.recursive(leaves, lambda each: st.lists(each, max_size=3) | st.dictionaries(keys, each, max_size=3))
    url = start()

    @given(st.dictionaries(keys, values, max_size=4), st.sampled_from(["check", "generate"]))
    def send(record, route):
        assert requests.post(f"{url}/{route}", json.dumps(record)).status_code in (200, 422)

    send()


def test_a_request_names_no_file_template_or_url(start, tmp_path):
    (pairs := tmp_path / "pairs.jsonl").write_text(json.dumps({"name": "Zanth", "size": "9", "text": "Zanth is 9."}))
    (template := tmp_path / "own.jinja").write_text("Zanth")
    url, output = start(), tmp_path / "out.txt"
    with serving(lambda body: "Zanth") as other:
        named = {"data": pairs, "model": template, "verifier": other.url, "output": output, "size": "{{ 6 * 7 }}"}
        named = {key: str(value) for key, value in named.items()}
        for route in ("check", "generate"):
            assert requests.post(f"{url}/{route}", json=str(pairs)).status_code == 400
            response = requests.post(f"{url}/{route}", params=named, json=KETTLE | named | {"text": RIGHT})
            assert response.ok and "Zanth" not in response.text
    assert "{{ 6 * 7 }}" in response.json()["text"] and not other.seen and not output.exists()


def test_32_clients_each_get_their_own_reply(start):
    url = start()

    def ask(number):
        record = {"id": number, "name": "Orra Kettle", "price": f"${number}", "text": f"It costs ${number + 1000}."}
        checked, written = (requests.post(f"{url}/{route}", json=record).json() for route in ("check", "generate"))
        prices = (re.findall(r"\d+", text) for text in (checked["feedback"], written["text"]))
        return checked["id"], written["id"], *prices

    with ThreadPoolExecutor(32) as pool:
        replies = list(pool.map(ask, numbers := range(100, 164)))
    assert replies == [(str(n), str(n), [str(n + 1000), str(n)], [str(n)]) for n in numbers]


def test_a_full_queue_refuses_at_once_and_a_caller_who_left_costs_nothing(start):
    may_answer, asked = threading.Event(), []

    def writer(messages):
        asked.append(messages)
        may_answer.wait(30)
        return RIGHT

    url = start(writer, workers=1, queue=2)
    with ThreadPoolExecutor() as pool:
        served = [pool.submit(requests.post, f"{url}/generate", json=KETTLE) for _ in range(2)]
        wait_until_it_holds(url, 2)
        with pytest.raises(requests.Timeout):
            requests.post(f"{url}/generate", json=KETTLE, timeout=0.2)
        wait_until_it_holds(url, 3)
        refused = requests.post(f"{url}/generate", json=KETTLE)
        checked = requests.post(f"{url}/check", json=KETTLE | {"text": RIGHT})
        may_answer.set()
    assert refused.status_code == 503 and refused.headers["Retry-After"] and "--queue" in refused.json()["error"]
    assert checked.ok and [conforming(url, each.result())["text"] for each in served] == [RIGHT] * 2
    wait_until_it_holds(url, 0)
    assert len(asked) == 2


def test_a_failure_behind_the_server_is_no_4xx_and_does_not_last(start, caplog):
    answers = iter([(401, {}, {}), RIGHT])
    with serving(lambda body: next(answers)) as other:
        url = start(other.url, model_name="any")
        failed, served = (requests.post(f"{url}/generate", json=KETTLE) for _ in range(2))
    assert failed.status_code == 502 and other.url not in conforming(url, failed)["error"] and "401" in caplog.text
    assert served.json()["text"] == RIGHT

    failed = requests.post(f"{start(lambda messages: 1 / 0)}/generate", json=KETTLE)
    assert failed.status_code == 500 and "log" in failed.json()["error"]


def test_pages_of_other_sites_are_refused(start):
    url = start(allow_host="dsg.example.org")
    for headers, status in [
        ({"Origin": url}, 200),
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "dsg.example.org"}, 200),
        ({"Origin": "https://dsg.example.org", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "https://other.example.org"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "other.example.org"}, 400),
    ]:
        assert requests.post(f"{url}/generate", json=KETTLE, headers=headers).status_code == status, headers


def test_wrong_flags_and_a_port_in_use_are_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        for flags, message in [
            (["--port", port], "Choose another --host or --port"),
            (["--port", "70000"], "--port cannot be 70000"),
            (["--port", port, "--host", ""], "--host is empty"),
            (["--port", port, "--workers", "0"], "--workers cannot be 0"),
            (["--port", port, "--queue", "-1", "--max-bytes", "9"], "--queue cannot be -1"),
            (["--port", port, "--allow-host", "http://dsg"], "Give a name alone"),
            (["--port", "0", "absent.jinja"], "absent.jinja"),
        ]:
            assert main(["serve", *flags]) == 2 and message in capsys.readouterr().err


def test_the_command_listens_on_loopback_and_logs_no_record():
    command = [sys.executable, "-m", "dsg.cli", "serve", "--port", "0", "--no-verify"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.match(r"Serving on (http://127\.0\.0\.1:\d+),", server.stderr.readline())[1]
            assert requests.post(f"{url}/check", json=KETTLE | {"text": WRONG}).json()["verdict"] == "fail"
        finally:
            server.terminate()
        assert server.stderr.read() == "dsg: interrupted\n" and server.wait() == 128 + signal.SIGTERM


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_the_page_checks_and_writes_and_keeps_what_was_typed(start):
    url, typed = start(), '\n🫖 The Orra Kettle costs $59. </textarea><b id="typed">'
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(url)
        page.get_by_label("Text").fill(typed)
        page.get_by_role("button", name="Check").click()
        expect(page.locator("mark.error").first).to_have_text("$59")
        expect(page.get_by_label("Text")).to_have_value(typed)
        expect(page.locator("#typed")).to_have_count(0)

        page.get_by_role("button", name="Write").click()
        expect(page.locator("#result h2")).to_contain_text("Pass")
        expect(page.get_by_label("Text")).to_have_value(re.compile(r"\$49"))

        page.get_by_label("Record").fill("{<i>")
        page.get_by_role("button", name="Check").click()
        expect(page.get_by_role("alert")).to_contain_text("not JSON")
        expect(page.get_by_label("Record")).to_have_value("{<i>")
