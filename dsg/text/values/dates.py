"""Dates in their usual spellings, at any precision."""

import re
from functools import cache
from typing import NamedTuple

from dsg.text.locales import MONTHS, conventions
from dsg.text.values import ideographs
from dsg.text.values.numerals import ORDINALS
from dsg.text.values.units import unit_after
from dsg.text.words import SPACE, Words, fold

_ENGLISH_MONTHS = {name.lower()[:size]: n for n, name in enumerate(MONTHS, 1) for size in (3, 9)} | {"sept": 9}
_DAY_WORDS = {name: n for name, n in ORDINALS.items() if 0 < n <= 30}
_DAY_WORDS |= {f"twenty-{name}": 20 + n for name, n in ORDINALS.items() if 0 < n < 10} | {"thirty-first": 31}

# The case that follows "in", which Babel lacks, from that which follows a day: `в марте`, from `4 марта`.
_IN_A_MONTH = {"ru": (".$", "е"), "uk": (".$", "і"), "pl": ("a$", "u"), "cs": ("a$", "u"), "fi": ("ta$", "ssa")}
_YEAR = r"(?P<y>\d{3,4})(?!\d|[.,]\d)"
_HAN = r"(?:\d\d?|[一二三四五六七八九十]{1,3})"
_HAN_DAY = rf"(?P<m>{_HAN})\s?[月월](?:\s?(?P<d>{_HAN})\s?[日号號일])?"
# The words between the ends of a range of days, and those after which `and` is one.
_UNTIL = (
    r"(?:\s?[-–—~～〜至到]\s?|から|\s(?:to|through|thru|until|till|bis|bis zum|au|al|a|tot|do|по"
    r"|(?P<and>and|&|und|et|y|e))\s(?:the\s|\w{3,6}day,?\s)?)"
)
_ENDING = r"(?:st|nd|rd|th|er|\.)?"
_DAY_BEFORE = re.compile(rf"(?<![\w.,:/$€£-])(?P<d>\d\d?|{'|'.join(_DAY_WORDS)}){_ENDING}{_UNTIL}$", re.IGNORECASE)
_DAY_AFTER = re.compile(
    rf"{_UNTIL}(?P<d>\d\d?)(?:st|nd|rd|th|\s?[日号號일])?(?:,?\s(?P<y>\d{{4}}))?(?![\d%]|[.,:/-]\d)", re.IGNORECASE
)
_ON = ("between", "on", "the", "zwischen", "dem", "am", "les", "le", "entre", "el", "los")
_TIME = r"(?:[T ]00:00(?::00(?:\.0+)?)?Z?)?"


class _Grammar(NamedTuple):
    """The ways to write a date in English and one language more. All words are folded."""

    months: dict[str, int]
    after_number: frozenset[str]
    after_month: frozenset[str]
    from_number: list[re.Pattern[str]]
    from_month: list[re.Pattern[str]]


@cache
def month_names(language: str) -> dict[str, int]:
    """A language's names of one word, in lower case, with the months' numbers."""
    style = conventions(language)
    forms = [style.short_months, style.months, style.months_after_day]
    if language == "he":
        forms.append(tuple(f"ב{name}" for name in style.months))
    if ending := _IN_A_MONTH.get(language):
        forms.insert(0, tuple(re.sub(*ending, name) for name in style.months_after_day))
    return {name.lower(): n for form in forms for n, name in enumerate(form, 1) if len(Words(name)) == 1}


@cache
def _grammar(language: str) -> _Grammar:
    style = conventions(language)
    names = _ENGLISH_MONTHS | month_names(language)
    endings = ["st", "nd", "rd", "th", *(["er", "º"] if style.months != MONTHS else [])]
    of = "|".join(["of", *style.links])
    month = rf"(?P<m>{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})(?![a-zà-ÿа-я])\.?"
    day = rf"(?P<d>\d\d?(?![\d%]|[.,:]\d(?!\d{{3}}))|{'|'.join(_DAY_WORDS)})(?:\s?(?:{'|'.join(endings)})\b)?"
    then = rf"\s?,?\s*(?:(?:{of}|in)\s)?"
    from_number = (
        rf"(?P<y>\d{{4}})(?P<s>\s?[-/.–]\s?)(?P<m>\d\d?)(?P=s)(?P<d>\d\d?)(?!\d){_TIME}",
        r"(?P<a>\d\d?)(?P<s>\s?[-/.]\s?)(?P<b>\d\d?)(?P=s)(?P<y>\d{4}|\d\d)(?![\d]|[-/.]\d)",
        rf"(?P<y>\d{{4}}|[〇零一二三四五六七八九]{{4}})\s?[年년]\s?{_HAN_DAY}",
        _HAN_DAY,
        r"(?P<d>\d\d?)\stháng\s(?P<m>\d\d?)(?:,?\s(?:năm\s)?(?P<y>\d{4}))?",
        rf"{day}[-/]{month}[-/](?P<y>\d{{4}}|\d\d)(?!\d)",
        rf"{day}\.?\s*(?:day\s)?(?:(?:{of})\s)?{month}(?:{then}{_YEAR})?",
        rf"(?P<y>\d{{4}}){'' if style.day_first else '[.]?'}[\s-]{month}[\s-]{day}",
        r"(?P<y>\d{4})-(?P<m>0\d|1[0-2])(?![-\d])",
        r"(?P<m>\d\d?)/(?P<y>[12]\d{3})(?!\d)",
        r"(?P<decade>[12]\d\d0)['’]?s\b",
        rf"{day}[\s-]centur(?P<century>y)",
    )
    from_month = (
        rf"{month}\s*(?:the\s)?{day}(?:{then}{_YEAR})?",
        rf"{month}-?{then}{_YEAR}",
        rf"{month}(?:(?P<dash>-)|\s?['’])(?P<y>\d\d)(?![\w%]|[-.,:/]\d)",
    )
    months = {fold(name): number for name, number in names.items()}
    return _Grammar(
        months,
        frozenset(
            [
                *months,
                *map(fold, [*endings, *style.links]),
                "of",
                "s",
                "century",
                *map(fold, "年月년월"),
                "thang",
                *ORDINALS,
            ]
        ),
        frozenset(["the", "of", *map(fold, style.links)]),
        [re.compile(pattern, re.IGNORECASE) for pattern in from_number],
        [re.compile(pattern, re.IGNORECASE) for pattern in from_month],
    )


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
    dates, done, grammar = [], 0, _grammar(words.language)
    for index in numerals:
        if index < done:
            continue
        month = index - 2 if words.folded(index - 1) in grammar.after_month else index - 1
        date = None
        if (
            words.folded(index + 1) in grammar.after_number
            or words.gaps[index + 1].strip() in ("-", "/", "–")
            or words.items[index].text.count(".") == 2
            or (words.items[index].ideograph and "月" in words.text[words.starts[index] : words.starts[index] + 8])
        ):
            date = _match(words, index, grammar.from_number, grammar.months)
        if date and words.folded(index - 1) == "a" and words.folded(index + 1) == "of":
            date = None  # `a third of January's`
        if month >= done and words.folded(month) in grammar.months:
            date = _match(words, month, grammar.from_month, grammar.months) or date
        if date:
            dates += _with_other_end(words, date, done)
            done = dates[-1].stop
    return dates


def _with_other_end(words: Words, date: Date, done: int) -> list[Date]:
    """A date, and the day that shares its month in `4 to 9 March 2024` or `March 4–9, 2024`."""
    day, (start, end) = date.readings[0], words.span(date.first, date.stop)
    if (
        not day.day
        or len(date.readings) > 1
        or not any(item.text.isalpha() or not item.text.isascii() for item in words.items[date.first : date.stop])
    ):
        return [date]
    if (words.items[date.first].digits or words.folded(date.first) in ORDINALS) and (
        match := _DAY_BEFORE.search(words.text, max(0, start - 32), start)
    ):
        first, number = words.touching(match.start(), start)[0], _number(match["d"])
        joined = (
            words.folded(first - 1) in _ON if match["and"] else number < day.day or words.folded(first - 1) == "from"
        )
        if first >= done and 0 < number <= 31 and joined:
            stop = words.touching(match.start(), match.end("d"))[1]
            stop += words.gaps[stop] == "" and stop < date.first
            return [Date(first, stop, (day._replace(day=number),)), date]
    if words.items[date.stop - 1].text != str(day.year) and (match := _DAY_AFTER.match(words.text, end)):
        first, stop = words.touching(match.start("d"), match.end())
        closed = match["y"] or stop > first + 1 or words.breaks[stop] > SPACE or words.items[stop].function
        named = words.folded(stop) == "of" or words.folded(stop) in _grammar(words.language).months
        if closed and not named and 0 < int(match["d"]) <= 31 and (match["y"] or int(match["d"]) > day.day):
            day = day._replace(year=int(match["y"] or day.year))
            return [date._replace(readings=(day,)), Date(first, stop, (day._replace(day=int(match["d"])),))]
    return [date]


def _match(words: Words, index: int, patterns: list[re.Pattern[str]], months: dict[str, int]) -> Date | None:
    for pattern in patterns:
        match = pattern.match(words.text, words.starts[index])
        if match and "y" in match.re.groupindex and len(match["y"] or "") == 3 and _is_amount(words.text, match.end()):
            match = pattern.match(words.text, match.start(), match.start("y"))
        if match and (readings := _readings(match.groupdict(), months)):
            return Date(*words.touching(*match.span()), readings)
    return None


def _is_amount(text: str, end: int) -> bool:
    """Whether the number that ends at `end` is no early year: `on 20 September, 150 kg less`."""
    return bool(unit_after(text, end)[0]) or text.startswith((" fewer", " more", " less"), end)


def _number(part: str | None, names: dict[str, int] = _DAY_WORDS) -> int:
    if not part:
        return 0
    if part[0] in ideographs.STARTS:
        return int(ideographs.read(Words(part), 0)[1] or 0)
    return int(part) if part.isdecimal() else names.get(fold(part), 0)


def _readings(parts: dict[str, str | None], months: dict[str, int]) -> tuple[Day, ...]:
    if "decade" in parts:
        return (Day(_number(parts["decade"]), years=10),)
    if "century" in parts:
        return (Day(max(1, _number(parts["d"]) * 100 - 100), years=101),)
    year, short = _number(parts.get("y")), len(parts.get("y") or "") == 2
    if "a" in parts:
        a, b = _number(parts["a"]), _number(parts["b"])
        orders = [(b, a), (a, b)] if a and b else []
    else:
        orders = [(_number(parts["m"], months), _number(parts.get("d")))]
    year += 2000 if short else 0
    days = tuple(Day(year, month, day, short=short) for month, day in orders if month <= 12 and day <= 31)
    # A spreadsheet shows both March 2021 and 21 March as `Mar-21`.
    return (*days, Day(0, orders[0][0], year % 100)) if parts.get("dash") and 0 < year % 100 <= 31 else days
