"""Shows a workbook's value as its number format (ECMA-376, part 1, 18.8.31) does.

It departs from a spreadsheet only where the screen would hide the value or leave it open to misreading.
"""

import operator
import re
from datetime import date, time, timedelta
from decimal import Decimal, localcontext
from typing import Any

from dsg.data.number_formats.moments import show_moment
from dsg.data.number_formats.numbers import show_number
from dsg.data.number_formats.sections import Section, parse

_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "<>": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_DEFAULT_CONDITIONS: dict[int, list[tuple[str, int] | None]] = {
    1: [None],
    2: [(">=", 0), None],
    3: [(">", 0), ("<", 0), None],
}
_BRACKETED = re.compile(r"([^(]*)\(([^)]*\d[^)]*)\)(.*)")


def show(value: Any, code: str) -> str:
    """The value as the format shows it. Empty where the format does not apply, or shows nothing."""
    sections = parse(code)
    if not sections or isinstance(value, bool):
        return ""
    if isinstance(value, str):
        tokens = sections[-1].tokens if "@" in sections[-1].shape else ()
        return "".join(value if kind == "@" else text for kind, text in tokens).strip(" ")
    if isinstance(value, date | time | timedelta):
        return " ".join(show_moment(value, sections[0]).split())
    number = Decimal(f"{value:.15g}" if isinstance(value, float) else value)
    sections = tuple(section for section in sections[:3] if "@" not in section.shape)
    if not sections or not number.is_finite() or abs(number.adjusted()) > 308:
        return ""
    with localcontext() as context:
        context.prec = 1000
        return _signed(number, sections)


def _signed(number: Decimal, sections: tuple[Section, ...]) -> str:
    for section, default in zip(sections, _DEFAULT_CONDITIONS[len(sections)], strict=True):
        if not (condition := section.condition or default) or _COMPARISONS[condition[0]](number, condition[1]):
            break
    else:
        return ""
    text = show_number(abs(number), section)
    if not any(map(str.isalnum, text)) and not number:  # An accountant's dash is a zero.
        return show_number(number, sections[0])
    if number >= 0 or not text:
        return text
    if condition:
        words_its_sign = condition[0] in ("<", "<=", "=") and condition[1] <= 0
    else:
        words_its_sign = len(sections) == 2 and not sections[0].condition
    positive = show_number(-number, sections[0])
    if words_its_sign and "(" not in positive and (parts := _BRACKETED.fullmatch(text)):
        return "-" + "".join(parts.groups()).strip()
    # A section that differs from the first only in its colour still needs the minus.
    if words_its_sign and (text != positive or (section is sections[0] and "-" in text)):
        return text
    return f"-{text}" if re.search("[1-9]", text) else text
