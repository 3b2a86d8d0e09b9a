"""Fractions in words, and other amounts whose words may also be no number: `half`, `one in four`, `a dozen`."""

import re
from operator import attrgetter
from typing import NamedTuple

from dsg.text.values import ideographs
from dsg.text.values.hedges import hedge_before
from dsg.text.values.numerals import CARDINALS, ORDINALS, SCALES
from dsg.text.values.quantities import Quantity
from dsg.text.values.units import unit_after
from dsg.text.words import SPACE, Words

_PARTS = {"half": 2, "quarter": 4} | {name: n for name, n in ORDINALS.items() if 2 < n <= 10}
_COUNT = rf"(?:\d{{1,3}}|{'|'.join(CARDINALS)})"
_HAN = "[零一二两三四五六七八九十百千点0-9.]{1,9}"
_SHARE = re.compile(
    rf"(?<![\w.,/])(?:(?:(?P<top>{_COUNT}|an?)[ -])?(?P<part>{'|'.join(_PARTS)})(?P<plural>s)?"
    rf"|(?P<some>{_COUNT})[ -](?:in|out of)[ -](?:every )?(?P<all>{_COUNT})"
    r"|an? (?P<many>dozen|hundred|thousand|million|billion)"
    r"|(?P<over>\d\d?)/(?P<under>\d\d?))(?![\w/]|[.,]\d)",
    re.IGNORECASE,
)
_HAN_SHARE = re.compile(
    rf"(?P<all>{_HAN})分[之の](?P<some>{_HAN})|(?P<tenths>[一二两三四五六七八九1-9])[成割]|一半|半数|半分"
)
_CLUES = frozenset(["dozen", "hundred", "thousand", "million", "billion", "out", "分", "成", "割", "半"])
_CLUES |= {name + ending for name in _PARTS for ending in ("", "s")}
_RATIO = re.compile(rf"(?:/|[\s-]in[\s-](?:every\s)?){_COUNT}\b", re.IGNORECASE)
_FOLDED = attrgetter("folded")
_OF_ONE = re.compile(r"(?: of)?[ -]an?(?=[ -])", re.IGNORECASE)
_AFTER_A_SHARE = frozenset(["of", "full", "the", "its", "more", "less", "fewer", "are", "were"])
_NO_SHARE_AFTER = frozenset(["the", "each", "other", "last", "per", "every", *ORDINALS])


class Share(NamedTuple):
    """A `quantity` with no unit and an amount below 1 is a part of a whole. A `certain` one can be nothing else."""

    quantity: Quantity
    certain: bool


def find_shares(words: Words) -> list[Share]:
    """Those of a text. They may overlap what `find_values` reads, which is the other way to take their words."""
    if _CLUES.isdisjoint(map(_FOLDED, words.items)) and not _RATIO.search(words.text):
        return []
    words = words.unmarked()
    found = [_english(words, match) for match in _SHARE.finditer(words.text)]
    found += [_chinese(words, match) for match in _HAN_SHARE.finditer(words.text)]
    kept: list[Share] = []
    for share in filter(None, found):
        if not (kept and kept[-1].quantity.first <= share.quantity.first < kept[-1].quantity.stop):
            kept.append(share)  # `half a million` holds `a million`.
    return kept


def _count(name: str) -> int:
    return int(name) if name.isdecimal() else CARDINALS.get(name.lower(), 1)


def _english(words: Words, match: re.Match[str]) -> Share | None:
    first, stop = words.touching(*match.span())
    if first >= stop or words.folded(first - 1) in _NO_SHARE_AFTER:
        return None
    if match["many"]:
        amount = SCALES.get(match["many"].lower(), 12.0)
        return _share(words, first, stop, amount, match.end(), certain=amount > 12)
    if not match["part"]:
        top, bottom = _count(match["some"] or match["over"]), _count(match["all"] or match["under"])
        certain = (bool(match["some"]) and bottom not in (5, 10, 100)) or " in " in match[0]
        return _share(words, first, stop, top / bottom, None, certain) if 0 < top < bottom else None
    top, bottom = _count(match["top"] or "a"), _PARTS.get(match["part"].lower(), 0)
    if (
        not 0 < top < bottom
        or ((top > 1) != bool(match["plural"]) and "-" not in match[0])
        or not (match["top"] or bottom == 2)
    ):
        return None
    if words.folded(first - 1) == "and" and match["top"] == "a":
        return None
    if (one := _OF_ONE.match(words.text, match.end())) and (
        size := SCALES.get(words.folded(after := words.touching(0, one.end())[1]))
        or (words.folded(after) == "dozen" and 12)
    ):
        return _share(words, first, after + 1, size * top / bottom, words.ends[after], certain=True)
    end = one.end() if one else match.end()
    if unit_after(words.text, end)[0]:
        return _share(words, first, stop, top / bottom, end, certain=bool(one))
    certain = top > 1 or words.breaks[stop] > SPACE or words.folded(stop) in _AFTER_A_SHARE
    certain = certain or (bottom > 2 and words.folded(first - 1) == "by" and words.items[stop].function)
    return _share(words, first, stop, top / bottom, None, certain)


def _chinese(words: Words, match: re.Match[str]) -> Share | None:
    top, bottom = (
        ideographs.read(Words(part), 0)[1] if Words(part).items else None
        for part in (match["some"] or match["tenths"] or "1", match["all"] or ("10" if match["tenths"] else "2"))
    )
    first, stop = words.touching(*match.span())
    return _share(words, first, stop, top / bottom, None, bool(match["all"])) if top and bottom else None


def _share(words: Words, first: int, stop: int, amount: float, end: int | None, certain: bool) -> Share:
    """Given its `end`, a share takes the unit that follows."""
    units, end = ((), None) if end is None else unit_after(words.text, end)
    if units and end is not None:
        stop = words.touching(end, end)[1]
    hedge = hedge_before(words, first)
    return Share(Quantity(first, stop, "", amount, 0.01, units=units, hedge=hedge.kind, strict=hedge.strict), certain)
