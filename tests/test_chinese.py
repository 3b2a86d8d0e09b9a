"""Chinese stock commentary, from a CSV to the report."""

import re

import pytest
import sacrebleu

import dsg
from benchmarks.generators import stocks
from dsg.cli import main
from dsg.data import read_outputs
from dsg.generating.assets import Assets
from dsg.settings import DataSettings

DAYS = stocks.trading_days(60)
TEXTS = [day[stocks.TEXT] for day in DAYS]
OPPOSITES = {"涨": "跌", "流入": "流出", "买入": "卖出", "增加": "减少", "放量": "缩量"}
OPPOSITES |= {fall: rise for rise, fall in OPPOSITES.items()}


def turned(text):
    return re.sub(rf"({'|'.join(OPPOSITES)})(?=\d)", lambda word: OPPOSITES[word[0]], text)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    stocks.write_days(DAYS, path := tmp_path_factory.mktemp("stocks") / "days.csv")
    return path


def test_the_check_of_a_commentary():
    assert stocks.accuracy(DAYS, TEXTS) == {"numbers": 1, "directions": 1}
    assert stocks.accuracy(DAYS, list(map(turned, TEXTS))) == {"numbers": 1, "directions": 0}
    assert stocks.accuracy(DAYS[:1], [""]) == {"numbers": 0, "directions": 0}
    highs = [text.replace(day["上证收盘"], day["上证最高"]) for day, text in zip(DAYS, TEXTS, strict=True)]
    assert stocks.accuracy(DAYS, highs)["numbers"] == pytest.approx(10 / 11)
    assert stocks.accuracy(DAYS, [text + "共5家" for text in TEXTS])["numbers"] == pytest.approx(11 / 12)


def test_the_audit_fails_only_wrong_numbers_and_passes_no_direction_that_it_cannot_read(table):
    examples = dsg.read_examples(table)
    assert not any(pair.errors for pair in dsg.audit(examples))
    wrong = TEXTS[0].replace(DAYS[0]["上证收盘"], "2871.33")
    assert [wrong[start:end] for start, end, *_ in dsg.audit(examples[:1], [wrong])[0].errors] == ["2871.33"]
    assert "pass" not in {pair.verdict for pair in dsg.audit(examples, map(turned, TEXTS), learn=True)}


def test_scores_over_words():
    pytest.importorskip("jieba")
    data = [{"triples": [["", "板块", "银行"]], "text": "今天银行板块表现强势，资金流入。"}]
    scores = dsg.evaluate(["今天银行板块表现强势，资金流出。"], data, metrics=["bleu"], tokenizer="jieba")
    words = "今天 银行 板块 表现 强势 ， 资金 {} 。"
    expected = sacrebleu.corpus_bleu([words.format("流出")], [[words.format("流入")]], tokenize="none")
    assert scores["bleu"] == pytest.approx(expected.score)


def test_no_subword_joins_two_words(table):
    pytest.importorskip("jieba")
    pieces = Assets.learn(dsg.read_examples(table), DataSettings(slots=4)).tokenizer.pieces
    assert {"板块", "表现", "资金"} <= set(pieces)
    assert not {"板块表现", "北向资金", "两市成交"} & set(map(str.strip, pieces))


def test_the_commands_take_a_csv_to_a_report(tmp_path):
    pytest.importorskip("jieba")
    columns = ("日期", "上证最高", "上证收盘", "上证涨跌幅")
    days = [
        {column: day[column] for column in columns} | {stocks.TEXT: day[stocks.TEXT].split("；")[0] + "。"}
        for day in stocks.trading_days(330)
    ]
    old, new, model, outputs, page = (tmp_path / name for name in ("a.csv", "b.csv", "model", "b.txt", "b.html"))
    stocks.write_days(days[:300], old)
    stocks.write_days(days[300:], new)
    sizes = ["--width=32", "--state-width=48", "--lr=0.02", "--max-tokens=400", "--updates=120", "--threads=1"]
    for command in (
        ["train", old, "-o", model, "--preset=table", *sizes],
        ["generate", model, new, "-o", outputs],
        ["report", new, f"table={outputs}", "--tokenizer=zh", "--metrics=bleu,faithfulness", "-o", page],
    ):
        assert main(list(map(str, command))) == 0

    said = [re.findall(r"([\d.]+)%，(?:报|收于)([\d.]+)点。", text) for text in read_outputs(outputs)]
    assert said == [[(day["上证涨跌幅"].strip("-%"), day["上证收盘"])] for day in days[300:]]
    assert "tok:zh" in page.read_text(encoding="utf-8")
