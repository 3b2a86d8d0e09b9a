"""Invented daily figures of a Chinese stock market, with commentary, and a check of what a commentary says.

    python -m benchmarks.generators.stocks OUTPUT.csv [--days N]

A text gives eleven numbers and five directions. Each direction is only in the sign of a cell, and eight columns are
never mentioned. The wording is drawn at random, so BLEU cannot reach 100.
"""

import argparse
import csv
import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path

Day = Mapping[str, str]
TEXT = "评论"
_TURNOVER, _STEP, _FLOW = "成交额（亿元）", "成交额增减（亿元）", "北向资金净流入（亿元）"

# Each index with its first close and its names.
_INDEXES = {"上证": (3050.0, ("沪指", "上证指数")), "深证": (10800.0, ("深成指",)), "创业板": (1900.0, ("创业板指",))}
_SECTORS = "银行 煤炭 白酒 医药 军工 钢铁 证券 保险 电力 汽车 传媒 半导体 房地产 新能源".split()  # noqa: SIM905
# The words for a rise, and for a fall.
_MOVES = ("上涨", "收涨", "涨"), ("下跌", "收跌", "跌")
_VOLUMES = ("增加", "放量"), ("减少", "缩量")
_FLOWS = ("净流入", "净买入"), ("净流出", "净卖出")
_CLOSES = "报", "收于"
_NUMBER = r"\d+(?:\.\d+)?"


def trading_days(count: int, seed: int = 0) -> list[dict[str, str]]:
    """Rows in date order."""
    chance, today, turnover = random.Random(seed), date(2016, 1, 3), 8000
    closes, rows = {index: first for index, (first, _) in _INDEXES.items()}, []
    for _ in range(count):
        today += timedelta(3 if today.weekday() == 4 else 1)
        row, mood = {"日期": today.isoformat()}, chance.gauss(0, 0.6)
        for index, before in closes.items():
            change = round(mood + chance.gauss(0, 0.9), 2) or 0.01
            closes[index] = close = before * (1 + change / 100)
            row[f"{index}最高"] = f"{max(before, close) * chance.uniform(1.001, 1.01):.2f}"
            row[f"{index}最低"] = f"{min(before, close) * chance.uniform(0.99, 0.999):.2f}"
            row |= {f"{index}收盘": f"{close:.2f}", f"{index}涨跌幅": f"{change:.2f}%"}
        step = round(chance.gauss((8000 - turnover) / 10, 700)) or 1
        turnover += step
        row |= {_TURNOVER: str(turnover), _STEP: str(step), "换手率": f"{chance.uniform(0.5, 2):.2f}%"}
        row |= {
            _FLOW: f"{round(chance.gauss(0, 50), 2) or 0.01:.2f}",
            "市盈率": f"{chance.uniform(11, 17):.1f}",
        }
        row["领涨板块"], row["领跌板块"] = chance.sample(_SECTORS, 2)
        rows.append(row | {TEXT: _commentary(row, chance)})
    return rows


def _commentary(day: Day, chance: random.Random) -> str:
    def moved(column: str, words: Sequence[Sequence[str]]) -> str:
        return chance.choice(words[day[column].startswith("-")]) + day[column].lstrip("-")

    today = date.fromisoformat(day["日期"])
    indexes = [
        chance.choice(names) + moved(f"{index}涨跌幅", _MOVES) + f"，{chance.choice(_CLOSES)}{day[f'{index}收盘']}点"
        for index, (_, names) in _INDEXES.items()
    ]
    rest = [
        f"两市成交{day[_TURNOVER]}亿元，较上一交易日{moved(_STEP, _VOLUMES)}亿元。",
        f"北向资金{moved(_FLOW, _FLOWS)}亿元。",
        f"{day['领涨板块']}板块{chance.choice(['领涨', '表现强势'])}，{day['领跌板块']}板块表现落后。",
    ]
    return f"{today.month}月{today.day}日，{'；'.join(indexes)}。{''.join(chance.sample(rest, 3))}"


def accuracy(days: Sequence[Day], texts: Sequence[str]) -> dict[str, float]:
    """The shares of `numbers` and `directions` that are said of the right thing, and rightly.

    One that is left out counts as wrong, and so does each number too many.
    """
    right: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for day, text in zip(days, texts, strict=True):
        today = date.fromisoformat(day["日期"])
        plain = {r"^(\d+)月": str(today.month), r"^\d+月(\d+)日": str(today.day), r"两市成交(\d+)亿": day[_TURNOVER]}
        signed = [("较上一交易日", _VOLUMES, day[_STEP]), ("北向资金", _FLOWS, day[_FLOW])]
        for index, (_, names) in _INDEXES.items():
            name = f"(?:{'|'.join(names)})"
            plain[f"{name}[^；。]*?(?:报|收于)({_NUMBER})点"] = day[f"{index}收盘"]
            signed.append((name, _MOVES, day[f"{index}涨跌幅"]))
        for subject, words, value in signed:
            plain[rf"{subject}[^\d，；。]*({_NUMBER})"] = value.strip("-%")
            said = re.findall(rf"{subject}([^\d，；。]*)", text)
            right["directions"] += bool(said) and set(said) <= set(words[value.startswith("-")])
        right["numbers"] += sum(set(re.findall(pattern, text)) == {value} for pattern, value in plain.items())
        total.update(numbers=max(len(plain), len(re.findall(_NUMBER, text))), directions=len(signed))
    return {name: right[name] / count for name, count in total.items()}


def write_days(days: Sequence[Day], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(days[0]))
        writer.writeheader()
        writer.writerows(days)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path)
    parser.add_argument("--days", type=int, default=1200)
    args = parser.parse_args()
    write_days(trading_days(args.days), args.output)
