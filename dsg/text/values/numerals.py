"""Reads one number, in digits, English words, or Chinese or Japanese characters."""

import re
from math import gcd
from typing import NamedTuple

from dsg.text.locales import conventions
from dsg.text.values import ideographs
from dsg.text.values.number_words import find_number_words
from dsg.text.words import SPACE, Words

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_SMALL_TH = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth"
_TENS = dict(
    zip(("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"), range(20, 100, 10), strict=True)
)
CARDINALS = {name: n for n, name in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())} | _TENS
ORDINALS = (
    {name: n for n, name in enumerate(_SMALL_TH.split())}
    | {f"{name}th": n for name, n in CARDINALS.items() if 13 < n < 20}
    | {f"{name[:-1]}ieth": n for name, n in _TENS.items()}
)
SCALES = {"hundred": 1e2, "thousand": 1e3, "lakh": 1e5, "million": 1e6, "crore": 1e7, "billion": 1e9, "trillion": 1e12}
SCALES |= {f"{name}s": size for name, size in SCALES.items()} | {
    "mn": 1e6,
    "mln": 1e6,
    "bn": 1e9,
}

SCALES |= {"万": 1e4, "亿": 1e8}
# `½` folds to `1/2`.
_FRACTIONS = {
    f"{top}/{bottom}": top / bottom
    for bottom in (2, 3, 4, 8, 16, 32)
    for top in range(1, bottom)
    if gcd(top, bottom) == 1
}
NUMERAL_STARTS = frozenset([*_FRACTIONS, *CARDINALS, *ORDINALS, *ideographs.STARTS])

# Each way to write a number: its pattern, the thousands separator and the decimal mark.
_SPELLINGS = [
    (re.compile(r"\d+(\.\d+)?"), ",", "."),
    (re.compile(r"[1-9]\d{0,2}(,\d\d)*(,\d{3})+(\.\d+)?"), ",", "."),
    (re.compile(r"[1-9]\d{0,2}((\.\d{3}){2,}(,\d+)?|\.\d{3},\d+)"), ".", ","),
    (re.compile(r"\d+,\d+"), ".", ","),
]
# Where the decimal mark is a comma, `22.255` is a whole number and `22,255` is not.
_COMMA_SPELLINGS = [(re.compile(r"([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d+)?"), ".", ","), *_SPELLINGS]
_GROUP_GAPS = (" ", "\xa0", "\u202f", "\u2009", "'", "’", " , ")
_BARE_POINT = re.compile(r"(?:[\s$€£¥₹(~+−]|\s-)\.$")
# A float holds no more, so longer runs of digits are compared as they are written.
_MOST_DIGITS = 15


class Numeral(NamedTuple):
    """A number that ends before word `stop`. `step` is the size of its last written digit; a code has no amount."""

    stop: int
    amount: float | None
    step: float = 1.0
    ordinal: bool = False


def read_numeral(words: Words, index: int) -> Numeral:
    """The number that starts at word `index`, which is digits, one of `NUMERAL_STARTS`, or a word for a number."""
    word = words.items[index]
    if word.folded in ideographs.STARTS or (word.digits and ideographs.has_place(words, index + 1)):
        return Numeral(*ideographs.read(words, index))
    if fraction := _fraction(words, index):
        return fraction
    if not word.digits and word.folded not in NUMERAL_STARTS:
        _, stop, amount = next(find_number_words(words, index, index + _MOST_DIGITS), (index, index + 1, None))
        return Numeral(stop, amount)
    whole = _digits(words, index) if word.digits else _english(words, index)
    if whole.amount is None or whole.step != 1 or whole.ordinal or words.gaps[whole.stop] not in ("", " ", "-"):
        return whole
    if [words.folded(at) for at in range(whole.stop, whole.stop + 3)] == ["and", "a", "half"]:
        return Numeral(whole.stop + 3, whole.amount + 0.5, 0.1)
    top, part = (
        CARDINALS.get(words.folded(whole.stop + 1), words.folded(whole.stop + 1) == "a"),
        words.folded(whole.stop + 2),
    )
    if words.folded(whole.stop) == "and" and 0 < top < 4 and part in ("quarter", "quarters"):
        return Numeral(whole.stop + 3, whole.amount + top / 4, 0.01)
    fraction = _fraction(words, whole.stop)
    return fraction._replace(amount=whole.amount + (fraction.amount or 0)) if fraction else whole


def _fraction(words: Words, index: int) -> Numeral | None:
    """`1/2` or `½`."""
    written, stop = words.folded(index), index + 1
    is_divided = written not in _FRACTIONS and stop < len(words.items) and words.gaps[stop] == "/"
    if is_divided and "/" not in (words.gaps[index], words.gaps[stop + 1]):
        written, stop = f"{written}/{words.folded(stop)}", stop + 1
    return Numeral(stop, _FRACTIONS[written], 0.001) if written in _FRACTIONS else None


def _digits(words: Words, index: int) -> Numeral:
    written, stop = words.items[index].folded, index + 1
    if len(written) <= 3 and written.isdecimal():
        # Thousands parted by spaces or apostrophes, or by the spaced commas of tokenised text.
        while words.gaps[stop] in _GROUP_GAPS and _is_group(words.folded(stop)):
            written += words.folded(stop)
            stop += 1
    if words.gaps[stop] == " . " and words.folded(stop).isdecimal() and "." not in written:
        written += "." + words.folded(stop)
        stop += 1
    if written.isdecimal() and _opens_with_point(words, index):
        written = "0." + written
    has_comma = conventions(words.language).decimal_mark == ","
    for pattern, separator, mark in _COMMA_SPELLINGS if has_comma else _SPELLINGS:
        if pattern.fullmatch(written):
            whole, _, decimals = written.replace(separator, "").partition(mark)
            if len(whole) > _MOST_DIGITS:
                break
            decimals = decimals[:_MOST_DIGITS]
            if (power := _exponent(words, stop, bool(decimals))) is not None:
                return Numeral(stop + 2, float(f"{whole}.{decimals}e{power}"), 10.0 ** (power - len(decimals)))
            ordinal = words.gaps[stop] == "" and words.folded(stop) in ("st", "nd", "rd", "th")
            return Numeral(stop + ordinal, float(f"{whole}.{decimals}"), 10.0 ** -len(decimals), ordinal)
    return Numeral(stop, None)


def _opens_with_point(words: Words, index: int) -> bool:
    """`.75` and `$.75`, but not `Rs.75` or `No.75`."""
    gap = words.gaps[index]
    return gap.endswith(".") and bool(_BARE_POINT.search(gap if index else f" {gap}"))


def _exponent(words: Words, index: int, after_decimals: bool) -> int | None:
    """The power of ten in `3.99E+01`. With neither decimals nor a plus, as in `1E5`, it is a code."""
    if words.gaps[index] or words.folded(index) != "e":
        return None
    sign, digits = words.gaps[index + 1], words.folded(index + 1)
    is_power = sign == "+" or (after_decimals and sign in ("", "-"))
    return int(sign + digits) if is_power and digits.isdecimal() and len(digits) <= 2 else None


def _is_group(word: str) -> bool:
    return word[:3].isdecimal() and len(word) >= 3 and word[3:4] in ("", ".", ",")


def _english(words: Words, index: int) -> Numeral:
    total, group, step, stop = 0.0, 0.0, 1.0, index
    room = 100  # The next word must be less than this: "twenty five" is one number, "five twenty" two.
    while stop == index or words.breaks[stop] <= SPACE:
        name = words.folded(stop)
        if ORDINALS.get(name, room) < room and (stop == index or name != "second" or words.gaps[stop] == "-"):
            return Numeral(stop + 1, total + group + ORDINALS[name], ordinal=True)
        if CARDINALS.get(name, room) < room:
            group, step, room = group + CARDINALS[name], 1.0, 10 if name in _TENS else 0
        elif name == "dozen" and 0 < group < 100:
            group, room = group * 12, 0
        elif name == "hundred" and 0 < group < 100:
            group, room = group * 100, 100
        elif name in ("thousand", "million", "billion") and group:
            total, group, step, room = total + group * SCALES[name], 0.0, SCALES[name], 100
        elif not (name == "and" and room == 100 and words.folded(stop + 1) in CARDINALS):
            break
        stop += 1
    return Numeral(stop, total + group, step)
