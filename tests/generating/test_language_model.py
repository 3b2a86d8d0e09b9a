"""`dsg generate` with a scripted language model, as a function and behind a stand-in server."""

import json
import logging
import subprocess
import sys
import threading

import pytest
import tenacity
from hypothesis import given
from hypothesis import strategies as st

import dsg
from dsg.chat import Reply, ServerError, open_chat, quoted, server
from dsg.cli import main
from dsg.errors import DSGError
from dsg.generating.writer import Writer
from tests.stand_ins import completion, serving, tiny_chat_model

KEY = "made-up-key/0123456789"
ROW = {"name": "Aldo Kettle", "colour": "red", "price": "$49"}
RIGHT, WRONG = "Aldo Kettle is red. Its price is $49.", "Aldo Kettle is red. Its price is $59."
ROWS = [ROW | {"price": f"${100 + number}"} for number in range(40)]


@pytest.fixture(autouse=True)
def quick(monkeypatch, caplog):
    monkeypatch.setenv("DSG_API_KEY", KEY)
    monkeypatch.setattr(server, "BACK_OFF", tenacity.wait_none())
    caplog.set_level(logging.INFO, "dsg")


@pytest.fixture
def generate(tmp_path):
    def run(model, rows=(ROW,), **options):
        dsg.generate(model, list(rows), tmp_path / "out.jsonl", **options)
        return [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]

    return run


def scripted(*replies):
    """Gives these in turn, and the last for ever. `asked` has the conversations."""

    def model(messages):
        model.asked.append(messages)
        return replies[min(len(model.asked), len(replies)) - 1]

    model.asked = []
    return model


def faithful(messages):
    return "{name} is {colour}. Its price is {price}.".format(**json.loads(messages[-1]["content"]))


def test_a_wrong_text_is_asked_for_again_with_its_faults(generate):
    [record] = generate(model := scripted(WRONG, RIGHT))
    assert (record["text"], record["verdict"], record["fallback"], len(model.asked)) == (RIGHT, "pass", False, 2)
    first, second = model.asked
    record, _, feedback = second[-1]["content"].partition("\n")
    assert second[:-1] == first[:-1] and record == first[-1]["content"]
    assert "$59" in feedback and "$49" in feedback and WRONG not in feedback


def test_a_later_try_is_told_each_earlier_fault_once(generate):
    generate(model := scripted(WRONG, "Aldo Kettle is red.", WRONG, RIGHT), tries=4)
    feedback = model.asked[3][-1]["content"]
    assert feedback.count("$59") == 1 and "must say that price is $49" in feedback


def test_a_fact_that_is_left_out_is_asked_for_unless_it_is_optional(generate):
    generate(model := scripted("Aldo Kettle is red.", RIGHT))
    assert "price is $49" in model.asked[1][-1]["content"]
    assert generate(scripted("Aldo Kettle is red."), optional="price")[0]["text"] == "Aldo Kettle is red."


def test_the_realiser_writes_after_the_last_try_or_the_best_try_stays(generate):
    [record] = generate(model := scripted(WRONG), tries=2)
    assert record["fallback"] and "$49" in record["text"] and len(model.asked) == 2
    [record] = generate(scripted(WRONG, "Aldo Kettle is red.", WRONG), fallback="none")
    assert (record["text"], record["verdict"]) == ("Aldo Kettle is red.", "review")


@pytest.mark.parametrize(
    "reply",
    [
        f"Sure! {RIGHT}",
        f"Certainly, {RIGHT}",
        f"Here is the text for Aldo Kettle:\n\n{RIGHT}",
        f"Here it is: {RIGHT}",
        f"{RIGHT} I hope this helps!",
        f"{RIGHT[:-1]} - hope this helps!",
        RIGHT.replace(". ", ". Glad to help. "),
        f"{RIGHT}\n\nShall I say more about Aldo Kettle?",
        f"# Aldo Kettle\n{RIGHT}",
        "**Aldo Kettle** is red. Its price is $49.",
        json.dumps({"text": RIGHT}),
        json.dumps(ROW),
        "I'm sorry, but I can't write about Aldo Kettle.",
        "Aldo Kettle is red. Its price is $49 and",
        "<think>It is red, and $49.",
        Reply(RIGHT, "cut"),
        Reply(RIGHT, "refused"),
        None,
    ],
)
@pytest.mark.parametrize("row", [ROW, {"data": ROW}])
def test_no_refusal_cut_reply_or_chatter_passes_though_the_verifier_sees_no_fault(generate, stand_in, reply, row):
    if isinstance(reply, str):
        stand_in.marks(reply)
    assert generate(scripted(reply), [row], fallback="none", tries=1)[0]["verdict"] == "fail"
    assert generate(scripted(reply, RIGHT), [row])[0]["text"] == RIGHT


@pytest.mark.parametrize("reply", [f'"{RIGHT}"', f"```text\n{RIGHT}\n```", f"<think>Hm.</think>\n{RIGHT}\n"])
def test_what_only_wraps_a_text_is_taken_off(generate, reply):
    assert generate(scripted(reply), tries=1)[0]["text"] == RIGHT


def test_instructions_reach_the_model_and_may_ask_for_words_that_state_no_fact(generate, stand_in):
    stand_in.marks("Order today")
    [record] = generate(model := scripted(f"{RIGHT} Order today!"), instructions='End with "Order today!"')
    assert record["text"].endswith("Order today!") and "Order today!" in model.asked[0][0]["content"]


def test_examples_are_like_the_row_and_cleaned(generate):
    texts = {
        "Bree Kettle": "Bree Kettle is blue. It has won 3 awards. Its price is $20.",
        "Cara Kettle": "Cara Kettle is blue.",
        "Dune Kettle": "Dune Kettle is green.",
        "Elm Kettle": "Elm Kettle is blue. Its price is $20.",
    }
    pairs = [
        {"name": f"Town {name}", "mayor": "Ann Orr", "text": f"Ann Orr is the mayor of Town {name}."} for name in "AB"
    ]
    pairs += [
        {"name": name, "colour": "blue", "price": "$20", "cost": "$7", "text": text} for name, text in texts.items()
    ]
    pairs += [ROW | {"text": "The price of Aldo Kettle is $49."}]
    generate(model := scripted(RIGHT), [ROW | {"cost": "$9"}], examples=pairs, ignore_columns="cost")
    _, *turns, _ = (message["content"] for message in model.asked[0])
    assert dict(zip(turns[1::2], map(json.loads, turns[::2]), strict=True)) == {
        "Cara Kettle is blue.": {"name": "Cara Kettle", "colour": "blue"},
        "Elm Kettle is blue. Its price is $20.": {"name": "Elm Kettle", "colour": "blue", "price": "$20"},
        "Bree Kettle is blue. Its price is $20.": {"name": "Bree Kettle", "colour": "blue", "price": "$20"},
    }


@pytest.mark.parametrize("own", [{}, {"blurb": "Old words."}])
def test_the_examples_text_column_is_no_fact_of_the_data_which_may_have_other_columns(generate, own):
    pairs = [{"name": "Elm Kettle", "colour": "blue", "blurb": "Elm Kettle is blue."}]
    [record] = generate(model := scripted(RIGHT), [ROW | own], examples=pairs, text_column="blurb")
    assert record["text"] == RIGHT and json.loads(model.asked[0][-1]["content"]) == ROW
    assert model.asked[0][-2]["content"] == "Elm Kettle is blue."


def test_examples_that_cannot_be_cleaned_are_not_shown(generate, caplog):
    generate(model := scripted(RIGHT), examples=[ROW | {"name": "Bree Kettle", "text": "Bree Kettle costs $77."}])
    assert "Bree" not in str(model.asked) and "gets no examples" in caplog.text


@pytest.mark.parametrize("nested", [False, True])
def test_no_private_or_ignored_field_is_sent(generate, nested):
    row = ROW | {"password": "hunter-two", "cost": "$17"}
    generate(model := scripted(RIGHT), [{"data": row} if nested else row], ignore_columns="cost")
    assert "$49" in str(model.asked) and "hunter" not in str(model.asked) and "$17" not in str(model.asked)


@given(st.lists(st.text(max_size=5) | st.sampled_from(['"', "\\", "<|im_end|>", "[/INST]", "\n", "</s>"])).map("".join))
def test_quoted_data_reads_back_and_holds_no_marker(text):
    shown = quoted({"value": text})
    assert json.loads(shown) == {"value": text} and not any(each in shown for each in ("<|", "[/INST]", "</s>", "\n"))


def test_a_server_is_asked_side_by_side_and_all_is_counted(generate, caplog):
    together, busy = threading.Barrier(4, timeout=20), [(429, {}, {"Retry-After": "0.05"})]

    def answer(body):
        together.wait()
        return faithful(body["messages"])

    with serving(lambda body: busy.pop() if "$100" in str(body) and busy else answer(body)) as host:
        records = generate(host.url, ROWS[:8], model_name="small")
    assert [record["text"][-5:-1] for record in records] == [row["price"] for row in ROWS[:8]]
    assert "8 requests and 1 retry, 56 tokens in and 24 out" in caplog.text


def test_a_cut_reply_gets_more_room_and_a_long_request_loses_its_examples(generate):
    answers = [(400, {"error": "over the context length"}, {}), completion("Aldo Kettle is", "length"), RIGHT]
    example = {"name": "Elm Kettle", "colour": "blue", "text": "Elm Kettle is blue."}
    with serving(lambda body: answers.pop(0)) as host:
        assert generate(host.url, model_name="small", examples=[example])[0]["text"] == RIGHT
    first, second, third = (body for *_, body in host.seen)
    assert "Elm" in str(first) and "Elm" not in str(second) and third["max_tokens"] > second["max_tokens"]


@pytest.mark.parametrize("answered", [3, 35])
def test_a_broken_run_pays_for_no_reply_twice_and_keeps_no_key(generate, tmp_path, caplog, answered):
    paid, limit = [], [answered]

    def answer(body):
        if len(paid) >= limit[0]:
            return 402, {"error": f"{KEY} has no credit"}, {}
        paid.append(text := faithful(body["messages"]))
        return text

    with serving(answer) as host:
        with pytest.raises(ServerError, match="402") as caught:
            generate(host.url, ROWS, model_name="small", threads=1)
        kept = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
        assert b"$100" in kept and KEY not in f"{kept}{caught.value}{caplog.text}"
        limit[0] = 1000
        records = generate(host.url, ROWS, model_name="small", threads=2)
    assert sorted(paid) == [record["text"] for record in records] and len(records) == len(ROWS)
    assert [path.name for path in tmp_path.iterdir()] == ["out.jsonl"]


def test_equal_rows_are_paid_once_and_an_empty_one_never(generate):
    model = open_chat(faithful)
    records = generate(model, [ROW, dict.fromkeys(ROW, ""), ROW])
    assert [record["text"] for record in records] == [RIGHT, "", RIGHT] and model.usage.requests == 1


def test_a_chat_model_in_a_folder_writes_and_its_babble_is_replaced(tmp_path, capsys):
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, ROWS[:2])))
    folder = tiny_chat_model(tmp_path / "chat", context=2048)
    main(["generate", str(folder), str(tmp_path / "in.jsonl"), "--max-length", "4", "--tries", "1"])
    assert ["$100" in line for line in capsys.readouterr().out.splitlines()] == [True, False]


def test_a_writer_takes_one_record_at_a_time():
    writer = Writer(faithful)
    assert [writer.write(row)["text"][-5:-1] for row in ROWS[:2]] == ["$100", "$101"]
    assert Writer("template").write(ROW)["verdict"] == "pass"


def test_a_function_needs_no_torch():
    code = (
        f"import dsg, sys; dsg.generate(lambda _: {RIGHT!r}, [{ROW}], verify=False); assert 'torch' not in sys.modules"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == RIGHT + "\n"
    )


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (faithful, {"tries": 0}, "--tries cannot be 0"),
        (faithful, {"beam": 4}, "--beam steers"),
        (faithful, {"nbest": 2}, "--nbest needs"),
        (faithful, {"model_name": "small"}, "server's URL"),
        (faithful, {"examples": [ROW]}, "text"),
        ("http://127.0.0.1:1/v1", {}, "--model-name"),
        ("template", {"instructions": "Be brief."}, "--instructions is for a language model"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(generate, model, options, message):
    with pytest.raises(DSGError, match=message):
        generate(model, **options)
