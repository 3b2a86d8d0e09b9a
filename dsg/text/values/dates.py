"""Dates in their usual spellings, at any precision."""

import re
from typing import NamedTuple

from dsg.text.values.numerals import ORDINALS
from dsg.text.words import Words

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_MONTH_NUMBERS = {name.lower()[:size]: n for n, name in enumerate(MONTHS, 1) for size in (3, 9)} | {"sept": 9}
_DAY_WORDS = {name: n for name, n in ORDINALS.items() if 0 < n <= 30}
_DAY_WORDS |= {f"twenty-{name}": 20 + n for name, n in ORDINALS.items() if 0 < n < 10} | {"thirty-first": 31}

_MONTH = rf"(?P<m>{'|'.join(sorted(_MONTH_NUMBERS, key=len, reverse=True))})(?![a-z])\.?"
_DAY = rf"(?P<d>\d\d?(?![\d%]|[.,:]\d(?!\d{{3}}))|{'|'.join(_DAY_WORDS)})(?:\s?(?:st|nd|rd|th)\b)?"
_YEAR = r"(?P<y>\d{3,4})(?!\d|[.,]\d)"
_THEN = r"\s?,?\s*(?:of\s|in\s)?"
_TIME = r"(?:[T ]00:00(?::00(?:\.0+)?)?Z?)?"
_FROM_NUMBER = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<y>\d{{4}})(?P<s>\s?[-/.–]\s?)(?P<m>\d\d?)(?P=s)(?P<d>\d\d?)(?!\d){_TIME}",
        r"(?P<a>\d\d?)(?P<s>\s?[-/.]\s?)(?P<b>\d\d?)(?P=s)(?P<y>\d{4}|\d\d)(?![\d]|[-/.]\d)",
        r"(?P<y>\d{4})\s?年\s?(?P<m>\d\d?)\s?月(?:\s?(?P<d>\d\d?)\s?[日号])?",
        r"(?P<m>\d\d?)\s?月(?:\s?(?P<d>\d\d?)\s?[日号])?",
        rf"{_DAY}[-/]{_MONTH}[-/](?P<y>\d{{4}}|\d\d)(?!\d)",
        rf"{_DAY}\.?\s*(?:day\s)?(?:of\s)?{_MONTH}(?:{_THEN}{_YEAR})?",
        rf"(?P<y>\d{{4}})[\s-]{_MONTH}[\s-]{_DAY}",
        r"(?P<y>\d{4})-(?P<m>0\d|1[0-2])(?![-\d])",
        r"(?P<m>\d\d?)/(?P<y>[12]\d{3})(?!\d)",
        r"(?P<decade>[12]\d\d0)['’]?s\b",
        rf"{_DAY}[\s-]centur(?P<century>y)",
    )
]
_FROM_MONTH = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (rf"{_MONTH}\s*(?:the\s)?{_DAY}(?:{_THEN}{_YEAR})?", rf"{_MONTH}-?{_THEN}{_YEAR}")
]
_MAY_FOLLOW = frozenset([*_MONTH_NUMBERS, "st", "nd", "rd", "th", "of", "s", "century", "年", "月", *ORDINALS])


class Day(NamedTuple):
    """A part that is not given is 0. `years` is 10 for a decade and 100 for a century; a short year has two digits."""

    year: int
    month: int = 0
    day: int = 0
    years: int = 1
    short: bool = False

    def follows_from(self, fact: "Day") -> bool:
        """Whether `fact` gives every part that this does, and the same."""
        if self.short or fact.short:
            same_year = bool(fact.year) and self.year % 100 == fact.year % 100
        else:
            same_year = self.year <= fact.year and fact.year + fact.years <= self.year + self.years
        return (same_year or not self.year) and self.month in (0, fact.month) and self.day in (0, fact.day)

    def ages_on(self, day: "Day") -> tuple[int, ...]:
        """How old someone who was born on this day can be on another. A vague date leaves two ages."""
        years = day.year - self.year
        if self.day and day.day:
            return (years - ((day.month, day.day) < (self.month, self.day)),)
        return years - 1, years


class Date(NamedTuple):
    """Words `[first, stop)` as a date. `04/05/2020` has two readings."""

    first: int
    stop: int
    readings: tuple[Day, ...]


def find_dates(words: Words, numerals: list[int]) -> list[Date]:
    """The dates that hold one of the words `numerals`. A year alone is left to be read as a number."""
    dates, done = [], 0
    for index in numerals:
        if index < done:
            continue
        month = index - 2 if words.folded(index - 1) in ("the", "of") else index - 1
        date = None
        if (
            words.folded(index + 1) in _MAY_FOLLOW
            or words.gaps[index + 1].strip() in ("-", "/", "–")
            or words.items[index].text.count(".") == 2
        ):
            date = _match(words, index, _FROM_NUMBER)
        if month >= done and words.folded(month) in _MONTH_NUMBERS:
            date = _match(words, month, _FROM_MONTH) or date
        if date:
            dates.append(date)
            done = date.stop
    return dates


def _match(words: Words, index: int, patterns: list[re.Pattern[str]]) -> Date | None:
    for pattern in patterns:
        if (match := pattern.match(words.text, words.starts[index])) and (readings := _readings(match.groupdict())):
            return Date(*words.touching(*match.span()), readings)
    return None


def _number(part: str | None) -> int:
    if not part:
        return 0
    return int(part) if part.isdecimal() else _MONTH_NUMBERS.get(part.lower()) or _DAY_WORDS.get(part.lower(), 0)


def _readings(parts: dict[str, str | None]) -> tuple[Day, ...]:
    if "decade" in parts:
        return (Day(_number(parts["decade"]), years=10),)
    if "century" in parts:
        return (Day(max(1, _number(parts["d"]) * 100 - 100), years=101),)
    year, short = _number(parts.get("y")), len(parts.get("y") or "") == 2
    if "a" in parts:
        a, b = _number(parts["a"]), _number(parts["b"])
        orders = [(b, a), (a, b)] if a and b else []
    else:
        orders = [(_number(parts["m"]), _number(parts.get("d")))]
    year += 2000 if short else 0
    return tuple(Day(year, month, day, short=short) for month, day in orders if month <= 12 and day <= 31)
