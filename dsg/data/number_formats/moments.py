"""A date, a time of day or a duration, in one section of a number format."""

import re
from datetime import date, datetime, time, timedelta

from dsg.data.number_formats.sections import Section
from dsg.text.values.dates import MONTHS

_EPOCH = datetime(1899, 12, 30)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SECONDS = {"h": 3600, "m": 60, "s": 1}


def show_moment(value: date | time | timedelta, section: Section) -> str:
    """A whole date is written year first, as 03/04/21 has several readings, and it is the locale that picks one."""
    codes = _codes(section)
    letters = {code[0] for code in codes.values() if code.rstrip("d") or len(code) < 3}
    if not codes or (isinstance(value, time | timedelta) and letters & set("yM")):
        return ""
    fraction = re.search(r"(?<=t)\.(0{1,6})", section.shape)
    places = len(fraction[1]) if fraction else 0
    length = _since_epoch(value)
    sign = "-" if isinstance(value, timedelta) and length.days < 0 else ""
    length = -length if sign else length
    step = timedelta(microseconds=10 ** (6 - places))
    length = (length + step / 2) // step * step
    moment = _EPOCH + min(length, datetime.max - _EPOCH)
    if letters >= set("yMd"):
        weekday = "".join(f"{_part(code, moment, False)} " for code in codes.values() if code.startswith("ddd"))
        has_time = "h" in letters and moment.time() != time()
        clock = f" {moment.time().isoformat('seconds' if 's' in letters else 'minutes')}" if has_time else ""
        return f"{weekday}{moment.date().isoformat()}{clock}"

    texts = [text for _, text in section.tokens]
    for index, code in codes.items():
        if code.startswith("["):
            texts[index] = str(length // timedelta(seconds=_SECONDS[code[1]])).zfill(len(code) - 2)
        elif code in ("d", "dd") and "h" in letters and "M" not in letters and length.days < 32:
            texts[index] = str(max(length.days - 1, 0)).zfill(len(code))  # A count of days, from 1 January 1900.
        else:
            texts[index] = _part(code, moment, "a" in letters)
    if fraction:
        texts[slice(*fraction.span(1))] = f"{moment.microsecond:06}"[:places]
    return sign + "".join(texts)


def _since_epoch(value: date | time | timedelta) -> timedelta:
    if isinstance(value, timedelta):
        return value
    if isinstance(value, time):
        value = datetime.combine(_EPOCH, value)
    if not isinstance(value, datetime):
        value = datetime.combine(value, time())
    return value.replace(tzinfo=None) - _EPOCH


def _codes(section: Section) -> dict[int, str]:
    """The code at each place, with `M` for the month: `m` is the minute only after hours or before seconds."""
    codes = {index: text.lower() for index, (kind, text) in enumerate(section.tokens) if kind == "t"}
    letters = ["", *(code.lstrip("[")[0] for code in codes.values()), ""]
    for (index, code), before, after in zip(codes.items(), letters, letters[2:], strict=False):
        if code[0] == "m" and (len(code) > 2 or (before != "h" and after != "s")):
            codes[index] = code.upper()
    return codes


def _part(code: str, moment: datetime, has_noon: bool) -> str:
    letter, size = code[0], len(code)
    if letter == "a":
        return code.upper().split("/")[moment.hour >= 12]
    if letter == "y":
        return f"{moment.year:04}"[-2 if size < 3 else 0 :]
    if letter in "Md" and size > 2:
        name = MONTHS[moment.month - 1] if letter == "M" else _WEEKDAYS[moment.weekday()]
        return name[:3] if size == 3 else name
    hour = (moment.hour - 1) % 12 + 1 if has_noon else moment.hour
    number = {"M": moment.month, "d": moment.day, "h": hour, "m": moment.minute, "s": moment.second}[letter]
    return str(number).zfill(min(size, 2))
