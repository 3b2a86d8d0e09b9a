"""Times of day."""

import re
from typing import NamedTuple

_TIME = re.compile(
    r"(?<![\w.,:])(?:(?P<word>(?:12\s)?(?:noon|midday|midnight))\b"
    r"|(?P<hour>[01]?\d|2[0-4])(?:(?P<mark>[:.])(?P<minute>[0-5]\d)(?::00)?)?"
    r"(?:\s?(?P<half>[ap])\.?m\b|(?![\w:]|[.,]\d)))",
    re.IGNORECASE | re.ASCII,
)
# Some programs write no leading zeros: `9:0-17:30`. Alone, `9:0` is a score.
_UNPADDED = re.compile(r"(?<![\w.,:])([01]?\d|2[0-4]):([0-5]?\d) ?[-–] ?([01]?\d|2[0-4]):([0-5]?\d)(?![\w:])", re.ASCII)
_HALF_DAY = 12 * 60


class Time(NamedTuple):
    """Characters `[start, end)` as minutes after midnight. Without am or pm, `5:30` has two readings."""

    start: int
    end: int
    readings: tuple[int, ...]


def find_times(text: str) -> list[Time]:
    """`17:30`, `5.30 p.m.`, `5pm` and `noon`. A bare `5` or `5.30` is left to be read as a number."""
    found = []
    for match in _UNPADDED.finditer(text):
        if "0" in (match[2], match[4]):
            for hour in (1, 3):
                minutes = (60 * int(match[hour]) + int(match[hour + 1])) % (2 * _HALF_DAY)
                found.append(Time(match.start(hour), match.end(hour + 1), (minutes,)))
    starts = {time.start for time in found}
    for match in _TIME.finditer(text):
        if match.start() in starts:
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
