"""Values whose meaning depends on a convention: `1,250` on the decimal mark, and `01/07/2019` on a date's order."""

import re
from calendar import monthrange
from functools import lru_cache, partial
from typing import NamedTuple

from dsg.text.locales import MONTHS

POINT, COMMA = "a decimal point", "a decimal comma"
DAY_FIRST, MONTH_FIRST = "the day first", "the month first"

_SPACES = " \xa0\u202f\u2009'’"
_NUMBER = re.compile(rf"\d+(?:[{_SPACES}]\d{{3}}(?!\d))*(?:[.,]\d+)*")
_SPELLINGS = {
    POINT: re.compile(r"(?:\d+|[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+)(?:\.\d+)?"),
    COMMA: re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?"),
}
# With `0` for each number: one amount, a range or dimensions, with a currency or a unit. `A0` and `v0` are codes.
_PREFIX = r"(?:[^\w\s]{1,3}\s?|(?:[A-Z]{3}|[A-Z]{1,2}\$|(?i:ca|approx|kr|rs|rp|fr)\.?)\s?){0,2}"
_AMOUNT = _PREFIX + r"0(?:\s?[^\s0,;][^0,;]{0,15}?)??"
_AMOUNTS = re.compile(rf"{_AMOUNT}(?:\s?(?:[x×*/–-]|to|bis)\s?{_AMOUNT}){{0,2}}")
_DATE = re.compile(r"(?<![\w./])(?<!\w-)(\d\d?)([-/.])(\d\d?)\2([12]\d{3}|\d\d)(?![\d/]|\.\d)(?!-\d\d?(?![\d/.]))")
_MAY_VARY = re.compile(r"\d[.,]\d|\d[-/]\d\d?[-/]\d")
_IP_ADDRESS = re.compile(r"(?:[0-2]?\d\d?\.){3}[0-2]?\d\d?(?!\d)")
_LONGEST = 60


class Spelling(NamedTuple):
    """A value under each convention in which it can be read, spelt so that no convention is needed.

    `is_plain` is false where it may be something else altogether: `38,40` may be two sizes, and `10/12/14` three.
    """

    is_date: bool
    readings: dict[str, str]
    is_plain: bool


@lru_cache(maxsize=1 << 12)
def spelling_of(text: str) -> Spelling | None:
    """None for a value that holds no numeric date, and is no amount with a separator."""
    if len(text) > _LONGEST or not _MAY_VARY.search(text) or _IP_ADDRESS.match(text):
        return None
    if dates := list(_DATE.finditer(text)):
        orders = [order for order in (DAY_FIRST, MONTH_FIRST) if all(_date(date, order) for date in dates)]
        readings = {order: _DATE.sub(partial(_date, order=order), text) for order in orders}
        return Spelling(True, readings, any(len(date[4]) == 4 or date[0].startswith("0") for date in dates))
    if not _AMOUNTS.fullmatch(shape := _NUMBER.sub("0", text)) or not re.search(r"\d[.,]\d", text):
        return None
    numbers = [re.sub(f"[{_SPACES}]", "", number) for number in _NUMBER.findall(text)]
    marks = [mark for mark, pattern in _SPELLINGS.items() if all(map(pattern.fullmatch, numbers))]
    readings = {mark: text if mark == POINT else _NUMBER.sub(_with_point, text) for mark in marks}
    return Spelling(False, readings, shape != "0" or bool(re.match(r"0[.,]|.*(?:\..*,|,.*\.)", text)))


def _with_point(number: re.Match[str]) -> str:
    """`1.299,50` as `1299.50`. `1,250` becomes `1.25`, since `1.250` could again be taken for thousands."""
    whole, _, decimals = re.sub(f"[.{_SPACES}]", "", number[0]).partition(",")
    decimals = decimals.rstrip("0") if len(decimals) == 3 else decimals
    return f"{whole}.{decimals}" if decimals else whole


def _date(date: re.Match[str], order: str) -> str:
    """`2019-07-01`, or `1-Jul-19` where the century is not given. Empty if there is no such day."""
    day, month = (int(date[1]), int(date[3])) if order == DAY_FIRST else (int(date[3]), int(date[1]))
    if not 1 <= month <= 12 or not 1 <= day <= monthrange(int(date[4]) or 2000, month)[1]:
        return ""
    return f"{date[4]}-{month:02}-{day:02}" if len(date[4]) == 4 else f"{day}-{MONTHS[month - 1][:3]}-{date[4]}"
