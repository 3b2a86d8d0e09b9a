"""The words and signs that make a number a guess or a bound."""

import re
from typing import NamedTuple

from dsg.text.words import SPACE, Words

ABOUT, OVER, UNDER, UP_TO = "about", "over", "under", "up to"


class Hedge(NamedTuple):
    """A `strict` bound leaves out its own number, and a `strict` guess is `nearly`. Its `words` precede it."""

    kind: str = ""
    strict: bool = False
    words: int = 0


_BEFORE = {
    (
        ABOUT,
        False,
    ): "about, around, approximately, approx, roughly, some, circa, near, close to, estimated, 约, 約, 近, "
    "およそ, etwa, rund, ungefähr, environ, unos, unas, aproximadamente, alrededor de, cerca de, ongeveer, około, "
    "около, примерно",
    (ABOUT, True): "nearly, almost, shy of, just short of, not quite, "
    "将近, 接近, knapp, presque, près de, casi, quasi, quase, bijna, prawie, почти",
    (
        OVER,
        False,
    ): "at least, upwards of, minimum of, 至少, mindestens, au moins, al menos, almeno, pelo menos, не менее",
    (OVER, True): "over, above, more than, greater than, higher than, larger than, longer than, exceeding, exceeds, "
    "in excess of, 超过, 超過, 超, 逾, 多于, mehr als, über, plus de, más de, mais de, più di, oltre, meer dan, ponad, "
    "более, свыше",
    (UNDER, False): "at most, 至多, 最多, 不超过, höchstens, au plus, не более",
    (UNDER, True): "under, below, less than, fewer than, lower than, smaller than, shorter than, 不到, 不足, 少于, "
    "weniger als, moins de, menos de, meno di, minder dan, менее",
    (UP_TO, False): "up to, bis zu",
}
_AFTER = {
    (ABOUT, False): "or so, odd, ish, 左右, 前後",
    (OVER, False): "or more, or over, or above, or higher, 以上, 多, 余",
    (UNDER, False): "or less, or fewer, or under, or below, or lower, 以下, 以内",
    (UNDER, True): "未満",
}
_SIGNS = {
    "~": Hedge(ABOUT),
    "≈": Hedge(ABOUT),
    "≥": Hedge(OVER),
    "≤": Hedge(UNDER),
    ">=": Hedge(OVER),
    "<=": Hedge(UNDER),
}
_SIGNS |= {">": Hedge(OVER, True), "<": Hedge(UNDER, True), "＞": Hedge(OVER, True), "＜": Hedge(UNDER, True)}
# A `>` that opens a line quotes it, and that of `->` is an arrow's head.
_SIGN = re.compile(r"(?:(~|≈|≥|≤|[<>]=|[<＜＞])|(?<![-=>\n])(>)) ?[$€£¥₹]?$")
_SPREADS = ("spread", "distributed", "arranged", "set", "laid", "out", "split", "divided", "built")


def _index(phrases: dict[tuple[str, bool], str]) -> dict[tuple[str, ...], Hedge]:
    split = [(Words(phrase).items, key) for key, listed in phrases.items() for phrase in listed.split(", ")]
    return {tuple(item.folded for item in items): Hedge(*key, len(items)) for items, key in split}


_LEADING, _TRAILING = _index(_BEFORE), _index(_AFTER)
_LAST_WORDS, _FIRST_WORDS = {phrase[-1] for phrase in _LEADING}, {phrase[0] for phrase in _TRAILING}


def hedge_before(words: Words, first: int) -> Hedge:
    """That of the number, or the currency, at word `first`."""
    gap = words.gaps[first]
    if first and gap.strip() == "." and words.items[first - 1].text in ("c", "ca"):
        return Hedge(ABOUT)
    if gap != " " and (sign := _SIGN.search(f"\n{gap}" if gap.startswith("> ") and not first else gap)):
        return _SIGNS[sign[1] or sign[2]]
    if words.breaks[first] > SPACE or words.folded(first - 1) not in _LAST_WORDS:
        return Hedge()
    phrases = (tuple(map(words.folded, range(first - size, first))) for size in (3, 2, 1))
    hedge = next(filter(None, map(_LEADING.get, phrases)), Hedge())
    before = words.folded(first - hedge.words - 1)
    if hedge.words == 1 and first > 1 and words.gaps[first - 1] == "-" and hedge.kind != ABOUT:
        return Hedge()  # As in golf's `three-under 69`.
    if hedge.kind in (OVER, UNDER) and before in ("no", "not", "nicht", "pas"):
        return Hedge(OVER if hedge.kind == UNDER else UNDER)
    return Hedge() if before in _SPREADS and words.folded(first - 1) == "over" else hedge


def hedge_after(words: Words, stop: int) -> Hedge:
    """That of the number which ends before word `stop`: `400+`, `400 or more`."""
    if words.gaps[stop].startswith("+") and not words.folded(stop)[:1].isdecimal():
        return Hedge(OVER)
    if words.breaks[stop] > SPACE or words.folded(stop) not in _FIRST_WORDS:
        return Hedge()
    hedge = _TRAILING.get((words.folded(stop), words.folded(stop + 1))) or _TRAILING.get((words.folded(stop),))
    return hedge._replace(words=0) if hedge else Hedge()
