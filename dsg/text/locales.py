"""How each language writes dates and numbers, from Babel's copy of the Unicode locale data.

A language is a code such as `de` or `pt-BR`. One that Babel does not know is read as English.
"""

import re
from functools import cache
from typing import NamedTuple

# Written out, so that work in English never waits for Babel, and a stored model's dates never depend on its version.
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_SHORT_MONTHS = tuple(name[:3] for name in MONTHS)


class Conventions(NamedTuple):
    """`months` stand alone, and `months_after_day` are those of a full date: `март`, but `4 марта`.

    `links` are the words between a date's parts, such as `de`. `day_first` is whether the day stands before the month's
    name and the year, as it does not in Hungarian or Chinese. `scales` are words such as `Millionen` and `Mio`.
    """

    months: tuple[str, ...] = MONTHS
    months_after_day: tuple[str, ...] = MONTHS
    short_months: tuple[str, ...] = _SHORT_MONTHS
    links: tuple[str, ...] = ()
    day_first: bool = True
    decimal_mark: str = "."
    scales: tuple[tuple[str, float], ...] = ()


@cache
def conventions(language: str) -> Conventions:
    """Those of a language in its region, or else of the language."""
    general = re.split("[-_]", language)[0]
    if general.lower() == "en":
        return Conventions()
    from babel import Locale, localedata

    # Only a code that has data of its own: Babel's guesses take Wikipedia's Alemannic, `als`, for Albanian.
    if not (code := localedata.normalize_locale(language.replace("-", "_")) or localedata.normalize_locale(general)):
        return Conventions()
    locale = Locale.parse(code)

    def names(context: str, width: str) -> tuple[str, ...]:
        return tuple(locale.months[context][width][month] for month in range(1, 13))

    layout = locale.date_formats["long"].pattern
    # A pattern such as `0 Millionen` has one digit at the size that its word stands for.
    scales = {
        match[1]: float(size)
        for width in ("short", "long")
        for patterns in locale.compact_decimal_formats.get(width, {}).values()
        for size, pattern in patterns.items()
        if (match := re.fullmatch(r"0\s([^\s.']{3,})(?:'?\.'?)?", pattern.pattern))
    }
    return Conventions(
        names("stand-alone", "wide"),
        names("format", "wide"),
        tuple(name.rstrip(".") for name in names("format", "abbreviated")),
        links=tuple(dict.fromkeys(re.findall(r"[dM.]\s'(\w+)'\s[My]", layout))),
        day_first=layout.startswith("d"),
        decimal_mark=locale.number_symbols["latn"]["decimal"],
        scales=tuple(scales.items()),
    )


def spell_day(year: int | str, month: int, day: int = 0, *, month_first: bool = False, language: str = "en") -> str:
    """`4 May 1761`, `May 4, 1761` or, with no day, `May 1761`. A language that cannot be written so gets ISO's form."""
    style = conventions(language)
    name = (style.months_after_day if day else style.months)[month - 1]
    if not style.day_first or not name.isalpha():
        return f"{year}-{month:02d}-{day:02d}" if day else f"{year}-{month:02d}"
    if not day:
        return f"{name} {year}"
    return f"{name} {day}, {year}" if month_first else f"{day} {name} {year}"
