"""Dates and times that are a whole value of the data, known by their form alone.

Stored models spell their inputs by `iso_parts` and `chinese_day`, so what these two accept must not change.
"""

import re

_ISO = re.compile(r"\+?(\d{4})-(0\d|1[0-2])-([0-3]\d)(?:T00:00:00Z?)?")
_LOOSE_ISO = re.compile(r"(\d{4})-0?([1-9]\d?)-0?([1-9]\d?)")
_YEAR = re.compile(r"1\d{3}|2[01]\d\d")
_WITH_ERA = re.compile(r"(?:\d\d? [A-Z][a-z]{2,8} )?\d{1,4} (?:BCE?|AD|CE)")
_CENTURY = re.compile(r"(?:[1-9]|1\d)(?:st|nd|rd|th) century(?: (?:BCE?|AD|CE))?")
_DECADE = re.compile(r"(?:(?:early|mid|late)[ -])?\d{2,3}0s(?: BCE?)?")
_BEFORE_CHRIST = re.compile(r"-0*(\d{1,9})-(0\d|1[0-2])-([0-3]\d)(?:T00:00:00Z?)?")
_TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(?::00(?:\.0+)?|(:\d\d(?:\.\d+)?))?(Z|[-+]\d\d:?\d\d)?")
_CLOCK = re.compile(r"\d\d?(?::\d\d(?: ?[ap]m)?| ?[ap]m)", re.IGNORECASE)


def iso_parts(value: str) -> tuple[int, int, int] | None:
    """The year, month and day of an ISO date. Wikidata's `+2005-00-00T00:00:00Z` has 0 for what is not known."""
    return (int(match[1]), int(match[2]), int(match[3])) if (match := _ISO.fullmatch(value)) else None


def chinese_day(value: str) -> str | None:
    """`2019-03-07`, or `2019-3-7`, as `2019年3月7日`. None for any other value."""
    return match.expand(r"\1年\2月\3日") if (match := _LOOSE_ISO.fullmatch(value)) else None


def is_plausible_year(value: str) -> bool:
    """Whether it is a bare number from 1000 to 2199."""
    return bool(_YEAR.fullmatch(value))


def is_early_century(value: str) -> bool:
    """Whether it is a century before the 20th, such as `5th century BC`."""
    return bool(_CENTURY.fullmatch(value))


def is_decade(value: str) -> bool:
    """Whether it is a decade, such as `1870s` or `late 1990s`."""
    return bool(_DECADE.fullmatch(value))


def parts_before_christ(value: str) -> tuple[int, int, int] | None:
    """The year, month and day of an ISO date with a minus. As in Wikidata, `-0340` is 340 BC."""
    return (int(match[1]), int(match[2]), int(match[3])) if (match := _BEFORE_CHRIST.fullmatch(value)) else None


def timestamp_parts(value: str) -> tuple[str, str] | None:
    """`2025-09-17T14:00:00Z` as `2025-09-17` and `14:00 UTC`."""
    if not (match := _TIMESTAMP.fullmatch(value)):
        return None
    day, time, seconds, zone = match.groups("")
    return day, time + seconds + (f" UTC{zone.removeprefix('Z')}" if zone else "")


def has_era(value: str) -> bool:
    """Whether it is a year or a day with an era, such as `44 BC` or `15 March 44 BC`."""
    return bool(_WITH_ERA.fullmatch(value))


def is_clock_time(value: str) -> bool:
    """Whether it is a time of day, such as `17:30` or `5 pm`."""
    return bool(_CLOCK.fullmatch(value))
