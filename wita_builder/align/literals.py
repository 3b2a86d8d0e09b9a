"""A sentence's dates and numbers as Wikidata would hold them, each with the precision that it is given in.

`dsg.text.values` reads them. This adds what an encyclopaedia needs: eras, and which bare numbers are years.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from dsg.text import values
from dsg.text.values.numerals import SCALES
from dsg.text.values.quantities import ABOUT, read_amount
from dsg.text.words import Words
from wita_builder.dates import CENTURY, DAY, DECADE, MONTH, YEAR, Date

_BC = r"\s?(?:BCE?\b|B\.C\.(?:E\.)?|v\. ?Chr\.|av\. ?J\.-C\.|a\. ?C\.)"
_ERA = re.compile(rf"(?:(?P<bc>{_BC})|(?P<ad> (?:AD|CE)\b))?(?![\w%]|[.,][0-9])", re.I | re.A)
# "384–322 BC" and "13 July 100 – 15 March 44 BC" name their era once.
_RANGE_ENDING_BC = re.compile(rf"(?:/[0-9]+)?\s?(?:[–—-]|to|or|and)\s?(?:c\. ?)?(?:\w+,? ){{0,2}}[0-9/]{{1,9}}{_BC}")
_YEAR = re.compile(r"(?<![\w$£€])(?<![0-9][.,])(?:AD )?(?P<year>[0-9]{1,4})(?P<decade>(?<=[0-9]{2}0)s)?", re.I | re.A)
_SHORT_YEAR_CUE = re.compile(r"(?:\b(?:in|AD|c\.|ca\.|circa|since|from|born|died|year)\s?|[(–—;]\s?)$")
# A year that is short, or stands apart from its day: "19 August AD 14", "9 June [O.S. 30 May] 1672".
_LATE_YEAR = re.compile(r"(?: [\[(][ON]\.S\.[^\])]{0,30}[\])])?,? (?:de |of )?(?:AD )?([0-9]{1,4})")
_INSIDE_A_CODE = re.compile(r"(?<=[\w.,/])")
_SCALE_NAMES = {size: name for name, size in reversed(SCALES.items())}


class DateMention(NamedTuple):
    """A date and its characters."""

    start: int
    end: int
    date: Date


class NumberMention(NamedTuple):
    """A number and its characters. It stands for any amount within half a `step` of `value`."""

    start: int
    end: int
    value: Decimal
    step: Decimal
    spelling: str

    def states(self, amount: str) -> bool:
        """Whether Wikidata's `amount` rounds to this number."""
        try:
            return abs(Decimal(amount) - self.value) * 2 <= self.step
        except ArithmeticError:
            return False


def find_dates(text: str, language: str = "en") -> Iterator[DateMention]:
    """Days, months, years, decades and centuries, in order."""
    words = Words(text, language)
    read = (_in_full(words, value) for value in values.find_values(words) if isinstance(value, values.Date))
    done = 0
    for mention in sorted(filter(None, [*read, *_bare_years(text)]), key=lambda each: (each.start, -each.end)):
        if mention.start >= done:
            done = mention.end
            yield mention


def _in_full(words: Words, value: values.Date) -> DateMention | None:
    """None for a date that has no year, or that may mean something else: `04/05/2020`, the season `2005-06`."""
    (start, end), day = words.span(value.first, value.stop), value.readings[0]
    if len(set(value.readings)) > 1 or day.short:
        return None
    if day.years > 10:
        date = Date(day.year // 100 * 100 + 100, precision=CENTURY)
    elif day.years > 1:
        date = Date(day.year, precision=DECADE)
    elif not day.day and all(word.digits for word in words.items[value.first : value.stop]):
        return None
    else:
        date = Date(day.year, day.month, day.day, DAY if day.day else MONTH if day.month else YEAR)
    if not day.year and (late := _LATE_YEAR.match(words.text, end)):
        date, end = date._replace(year=int(late[1])), late.end()
    elif not day.year and day.day and re.match(_BC, words.text[end : end + 12]):  # "August 30 BC"
        date = Date(day.day, day.month, precision=MONTH)
    return _with_era(words.text, start, end, date)


def _bare_years(text: str) -> Iterator[DateMention]:
    for match in _YEAR.finditer(text):
        date = Date(int(match["year"]), precision=DECADE if match["decade"] else YEAR)
        if not (mention := _with_era(text, *match.span(), date)):
            continue
        before = text[max(mention.start - 8, 0) : mention.start]
        if mention.end - mention.start > 3 or mention.date.year < 0 or _SHORT_YEAR_CUE.search(before):
            yield mention


def _with_era(text: str, start: int, end: int, date: Date) -> DateMention | None:
    if not date.year or not (era := _ERA.match(text, end)):
        return None
    is_bc = era["bc"] or (not era["ad"] and _RANGE_ENDING_BC.match(text, era.end()))
    return DateMention(start, era.end(), date._replace(year=-date.year) if is_bc else date)


def find_numbers(text: str, language: str = "en") -> Iterator[NumberMention]:
    """The numbers in digits, but for ordinals, fractions and the ends of codes such as `A4`.

    A number is as precise as its last digit. After "about" or the like, its closing zeros are rounding too.
    """
    words, done = Words(text, language), 0
    for index, word in enumerate(words.items):
        if index < done or not word.digits:
            continue
        number = read_amount(words, index, done)
        (start, end), done = words.span(index, number.stop), number.stop
        if number.amount is None or number.ordinal or _INSIDE_A_CODE.match(text, start):
            continue
        if text[end : end + 1] == "/" or any("/" in words.gaps[at] + words.folded(at) for at in range(index, done)):
            continue
        scale = Decimal(number.scale) if number.scale in _SCALE_NAMES else Decimal(1)
        value, step = (Decimal(f"{each:.15g}").normalize() for each in (number.amount, number.step))
        digits = f"{value / scale:.{max(-(step / scale).adjusted(), 0)}f}"
        if number.hedge == ABOUT and step == scale and value:
            step *= 10 ** (len(digits) - len(digits.rstrip("0")))
        spelling = f"{digits} {_SCALE_NAMES[number.scale]}" if scale > 1 else digits
        yield NumberMention(start - (value < 0 and text[start - 1] in "-−–"), end, value, step, spelling)
