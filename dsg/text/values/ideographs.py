"""Chinese and Japanese numerals, alone or mixed with digits: `三万五千`, `3万5000`, `二点五亿`."""

import re

from dsg.text.words import Words

DIGITS = {name: n for row in ("零一二三四五六七八九", "〇壹贰叁肆伍陆柒捌玖") for n, name in enumerate(row)} | {
    "两": 2,
    "兩": 2,
}
_PLACES = {"十": 1e1, "百": 1e2, "千": 1e3, "拾": 1e1, "佰": 1e2, "仟": 1e3}
_MYRIADS = {"万": 1e4, "萬": 1e4, "亿": 1e8, "億": 1e8, "兆": 1e12}
_SIZES = _PLACES | _MYRIADS
# `陆` is also "land", and `伍` "ranks".
STARTS = frozenset([*DIGITS, *"十百千"]) - set("陆伍肆")
# With these, `千` and `兆` are the kilo- and mega- of a unit.
_PREFIXED = frozenset("米克瓦卡焦帕赫字")
_NUMBER = re.compile(r"[0-9]{1,3}(,[0-9]{3}){1,3}(\.[0-9]{1,9})?|[0-9]{1,12}(\.[0-9]{1,9})?")
_KANA = re.compile("[\u3040-\u30ff]")
_LONGEST = 24


def has_place(words: Words, index: int) -> bool:
    """Whether word `index` multiplies the number before it."""
    name = words.folded(index)
    return (
        name in _SIZES
        and words.gaps[index] in ("", " ")
        and (name not in "千兆" or words.folded(index + 1) not in _PREFIXED)
    )


def is_word(words: Words, index: int) -> bool:
    """Whether a `百` or `千` that no numeral follows is part of a word, as in `百度`."""
    after = words.folded(index + 1)
    return words.folded(index) in ("百", "千") and after not in DIGITS and after != "百"


def read(words: Words, index: int) -> tuple[int, float | None, float]:
    """Where the number at word `index` stops, its amount, and the size of its last digit."""
    total = group = digit = 0.0
    step, place, stop, figures = 1.0, 0.0, index, ""
    while stop - index < _LONGEST and (stop == index or words.gaps[stop] == "" or has_place(words, stop)):
        name = words.folded(stop)
        if name in DIGITS and len(figures) < 12:
            step = step / 10 if "." in figures else 1.0
            digit, figures = digit * (1 if "." in figures else 10) + DIGITS[name] * step, figures + name
        elif not figures and _NUMBER.fullmatch(name):
            digit, step, figures = float(name.replace(",", "")), 10.0 ** -len(name.partition(".")[2]), name
        elif name in ("点", "點") and "." not in figures and _are_decimals(words, stop + 1):
            step, figures = 1.0, figures + "."
        elif name in _SIZES and (stop == index or has_place(words, stop)):
            place = _SIZES[name]
            if name in _PLACES:
                group += (digit or 1) * place
            elif total < place:
                total, group = (total + group + digit) * place, 0.0
            else:
                total, group = total + (group + digit) * place, 0.0
            step = step * place if name in _MYRIADS else 1.0
            digit, figures = 0.0, ""
        else:
            break
        stop += 1
    if stop == index:
        return index + 1, None, 1.0
    if (
        figures in DIGITS
        and place > 10
        and not _KANA.search(words.text, max(0, words.starts[index] - 40), words.starts[index] + 40)
    ):
        digit *= place / 10  # In Chinese, `三万五` is 35,000. In Japanese, which has kana, `百五` is 105.
    return stop, round(total + group + digit, 9), step


def _are_decimals(words: Words, index: int) -> bool:
    """`三点五` is 3.5, but `三点五十分` is a time of day."""
    return words.folded(index) in DIGITS and words.folded(index + 1) not in ("十", "分", "刻")
