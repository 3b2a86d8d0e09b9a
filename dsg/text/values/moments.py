"""The point in time that labels a row of a series, such as `Q3 '07`."""

import re

from dsg.text.locales import MONTHS

Moment = tuple[int, int, int]
"""A year, a month and a day. What is not given is 0, and a quarter or a half counts as its last month."""

MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS)
YEAR = r"(?<![\d.,])(?:1[6-9]|2[01])\d\d(?![.,]?\d)"

_ISO = re.compile(rf"({YEAR})-(0[1-9]|1[0-2])(?:-(\d\d))?(?!\d)")
_SHORT_YEAR = re.compile(rf"(?:['’]|\b(?:{MONTH}|[QH]\d|FY) ?|^(?=\d\d/\d\d\b))(\d\d)\b")
_PART = re.compile(r"\b(?:([QHS]) ?([1-4])|([1-4])([QH]))(?!\d)")
_DAY = re.compile(rf"\b(\d\d?) (?:{MONTH})|(?:{MONTH}) (\d\d?)\b(?=.*\d)")


def moment(name: str) -> Moment | None:
    """When a row such as `2019*`, `Q3 '07`, `Dec 19`, `2018/19` or `2020-03-01` is."""
    if iso := _ISO.search(name):
        return int(iso[1]), int(iso[2]), int(iso[3] or 0)
    if found := re.search(YEAR, name):
        year = int(found[0])
    elif found := _SHORT_YEAR.search(re.sub(r"\d\d?, ", "", name)):
        year = int(found[1]) + (2000 if int(found[1]) < 60 else 1900)
    else:
        return None
    if part := _PART.search(name):
        return year, int(part[2] or part[3]) * (3 if "Q" in part[0] else 6), 0
    month, day = re.search(rf"\b(?:{MONTH})\b", name), _DAY.search(name)
    number = 1 + [each[:3] for each in MONTHS].index(month[0][:3]) if month else 0
    return year, number, int(day[1] or day[2]) if day else 0
