"""Times of day."""

import re
from typing import NamedTuple

from dsg.text.values.numerals import CARDINALS
from dsg.text.values.units import unit_after

_TIME = re.compile(
    r"(?<![\w.,:])(?:(?P<word>(?:12\s)?(?:noon|midday|midnight))\b"
    r"|(?P<hour>[01]?\d|2[0-4])(?:(?P<mark>[:.])(?P<minute>[0-5]\d)(?::00)?)?"
    r"(?:\s?(?P<half>[ap])\.?m\b|(?![\w:]|[.,]\d)))",
    re.IGNORECASE | re.ASCII,
)
# Some programs write no leading zeros: `9:0-17:30`. Alone, `9:0` is a score.
_UNPADDED = re.compile(r"(?<![\w.,:])([01]?\d|2[0-4]):([0-5]?\d) ?[-–] ?([01]?\d|2[0-4]):([0-5]?\d)(?![\w:])", re.ASCII)
_HOURS = {name: hour for name, hour in CARDINALS.items() if 0 < hour <= 12} | {"noon": 12, "midday": 12, "midnight": 0}
_MINUTES = {"half": 30, "quarter": 15, "five": 5, "ten": 10, "twenty": 20, "twenty-five": 25, "twenty five": 25}
# `ten to five` is as often a range, so `to` needs `quarter` or `minutes`.
_SPOKEN = re.compile(
    rf"(?<![\w.,:-])(?P<minutes>{'|'.join(_MINUTES)}|[1-5]?\d)"
    r"(?:(?: minutes)?[ -]past|(?P<before>(?:(?<=quarter)| minutes) to))[ -]"
    rf"(?P<hour>{'|'.join(_HOURS)}|1[0-2]|[1-9])(?: ?(?P<half>[ap])\.?m\b|(?![\w%-]|[.,:]\d))",
    re.IGNORECASE | re.ASCII,
)
# `by a quarter to 6` and `from 20 minutes to 5` are changes.
_SHARE_BEFORE = re.compile(r"\b(?:by|from|up|down) (?:a )?$")
_HALF_DAY = 12 * 60


class Time(NamedTuple):
    """Characters `[start, end)` as minutes after midnight. Without am or pm, `5:30` has two readings."""

    start: int
    end: int
    readings: tuple[int, ...]


def find_times(text: str) -> list[Time]:
    """`17:30`, `5.30 p.m.`, `5pm`, `noon` and `half past ten`. A bare `5` or `5.30` is left to be read as a number."""
    found = find_spoken_times(text)
    for match in _UNPADDED.finditer(text):
        if "0" in (match[2], match[4]):
            for hour in (1, 3):
                minutes = (60 * int(match[hour]) + int(match[hour + 1])) % (2 * _HALF_DAY)
                found.append(Time(match.start(hour), match.end(hour + 1), (minutes,)))
    taken = {at for time in found for at in range(time.start, time.end)}
    for match in _TIME.finditer(text):
        if match.start() in taken:
            continue
        minutes = 60 * int(match["hour"] or 0) + int(match["minute"] or 0)
        if match["word"]:
            readings = [0 if match["word"].lower().endswith("night") else _HALF_DAY]
        elif match["half"]:
            readings = [minutes % _HALF_DAY + (_HALF_DAY if match["half"] in "pP" else 0)]
        elif match["mark"] == ":":
            readings = [minutes] if match["hour"][0] == "0" or minutes >= 13 * 60 else [minutes, minutes + _HALF_DAY]
        else:
            continue
        found.append(Time(*match.span(), tuple(reading % (2 * _HALF_DAY) for reading in readings)))
    return sorted(found)


def find_spoken_times(text: str) -> list[Time]:
    """`half past ten` and `quarter to 8`."""
    found = []
    for match in _SPOKEN.finditer(text) if "past" in text or "r to" in text or "s to" in text else ():
        name, count = match["hour"].lower(), match["minutes"].lower()
        if match["before"] and (unit_after(text, match.end())[0] or _SHARE_BEFORE.search(text[: match.start()][-9:])):
            continue
        hour, minutes = _HOURS[name] if name in _HOURS else int(name), _MINUTES.get(count) or int(count)
        hours = [hour] if name.startswith(("noon", "mid")) else [hour % 12, hour % 12 + 12]
        hours = [hours[-(match["half"] in "pP")]] if match["half"] else hours
        minutes *= -1 if match["before"] else 1
        found.append(Time(*match.span(), tuple((60 * hour + minutes) % (2 * _HALF_DAY) for hour in hours)))
    return found
