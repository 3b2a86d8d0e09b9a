"""Reads the dates and numbers of a sentence, each with the precision that it is given in."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from wita_builder.dates import CENTURY, DAY, DECADE, MONTH, MONTHS, Date
from wita_builder.names import word_set

_ORDINAL_WORDS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_ORDINALS = _ORDINAL_WORDS.split()
_BC = r"\s?(?:BCE?\b|B\.C\.(?:E\.)?|v\. ?Chr\.|av\. ?J\.-C\.|a\. ?C\.)"
# "384–322 BC" and "13 July 100 – 15 March 44 BC" name their era once.
_RANGE_ENDING_BC = re.compile(rf"(?:/[0-9]+)?\s?(?:[–—-]|to|or|and)\s?(?:c\. ?)?(?:\w+,? ){{0,2}}[0-9/]{{1,9}}{_BC}")
_SHORT_YEAR_CUE = re.compile(r"(?:\b(?:in|AD|c\.|ca\.|circa|since|from|born|died|year)\s?|[(–—;]\s?)$")
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_HEDGE = re.compile(r"\b(?:about|around|approximately|roughly|some|nearly|almost|estimated|circa|c\.) $")
_COMMA_DECIMAL = word_set("bg ca cs da de el es fi fr hu it lv nl no pl pt ro ru sv tr uk")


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


@cache
def _date_pattern(language: str) -> re.Pattern[str]:
    month = "|".join(MONTHS.get(language, ["(?!)"]))
    day = r"[0-3]?[0-9]"
    old_style = r"(?: [\[(][ON]\.S\.[^\])]{0,30}[\])])?"
    return re.compile(
        rf"(?<![\w$£€])(?<![0-9][.,])(?:(?P<iso>[0-9]{{4}}-[01][0-9]-[0-3][0-9])"
        rf"|(?P<century>[0-9]{{1,2}}(?=st|nd|rd|th)|{'|'.join(_ORDINALS)})(?:st|nd|rd|th)?[ -]century"
        rf"|(?P<decade>[0-9]{{2,3}}0)s"
        rf"|(?:(?:(?P<day>{day})(?:st|nd|rd|th|er|\.)? (?:of |de )?)?(?P<month>{month})"
        rf"(?: (?P<late_day>{day})(?:st|nd|rd|th)?(?={old_style},? (?:AD )?[0-9]))?{old_style},? (?:de |of )?)?"
        rf"(?:AD )?(?P<year>[0-9]{{1,4}}))(?:(?P<bc>{_BC})|(?P<ad> (?:AD|CE)\b))?(?![\w%]|[.,][0-9])",
        re.I | re.A,
    )


def find_dates(text: str, language: str = "en") -> Iterator[DateMention]:
    """Days, months, years, decades and centuries. Month names are known for the languages of `MONTHS`."""
    months = [name.lower() for name in MONTHS.get(language, [])]
    for match in _date_pattern(language).finditer(text):
        sign = -1 if match["bc"] or (not match["ad"] and _RANGE_ENDING_BC.match(text, match.end())) else 1
        if match["iso"]:
            year, month, day = map(int, match["iso"].split("-"))
            date = Date(year, month, day, DAY)
        elif century := (match["century"] or "").lower():
            number = int(century) if century.isdecimal() else _ORDINALS.index(century) + 1
            date = Date(sign * number * 100, precision=CENTURY)
        elif match["decade"]:
            date = Date(sign * int(match["decade"]), precision=DECADE)
        elif match["month"]:
            day = int(match["day"] or match["late_day"] or 0)
            date = Date(sign * int(match["year"]), months.index(match["month"].lower()) + 1, day, DAY if day else MONTH)
        elif len(match[0]) > 3 or sign < 0 or _SHORT_YEAR_CUE.search(text[max(match.start() - 8, 0) : match.start()]):
            date = Date(sign * int(match["year"]))
        else:
            continue
        if date.year and date.month <= 12 and date.day <= 31:
            yield DateMention(*match.span(), date)


@cache
def _number_pattern(language: str) -> re.Pattern[str]:
    group, point = ("[. ]", ",") if language in _COMMA_DECIMAL else (",", r"\.")
    return re.compile(
        rf"(?<![\w.,/])(?P<minus>−|(?<![^\s(])-)?(?P<whole>[0-9]{{1,3}}(?:{group}[0-9]{{3}}){{1,6}}|[0-9]{{1,20}})"
        rf"(?:{point}(?P<fraction>[0-9]{{1,20}}))?(?![0-9/]|[.,][0-9]|st\b|nd\b|rd\b|th\b)"
        rf"(?:[ -](?P<scale>{'|'.join(_SCALES)})\b)?"
    )


def find_numbers(text: str, language: str = "en") -> Iterator[NumberMention]:
    """A number is as precise as its last digit. After "about" or the like, its closing zeros are rounding too."""
    for match in _number_pattern(language).finditer(text):
        digits = ("-" if match["minus"] else "") + re.sub(r"\D", "", match["whole"])
        digits += f".{match['fraction']}" if match["fraction"] else ""
        exponent = -len(match["fraction"] or "")
        if not exponent and _HEDGE.search(text[max(match.start() - 16, 0) : match.start()]):
            exponent = len(digits) - len(digits.rstrip("0") or "0")
        scale = _SCALES.get(match["scale"], 0)
        spelling = f"{digits} {match['scale']}" if scale else digits
        yield NumberMention(*match.span(), Decimal(digits).scaleb(scale), Decimal(1).scaleb(exponent + scale), spelling)
