"""Years before Christ, which are negative: `340 BC` and `-0340-00-00` are both in the year -340."""

import re
from collections.abc import Sequence

from dsg.text.values.dates import Date, Day
from dsg.text.values.quantities import Quantity
from dsg.text.words import Words

_BC = re.compile(r"\s?(?:BCE?\b|B\.C\b(?:\.E\b)?|v\. ?Chr\b|av\. ?J\.-C\b|a\. ?C\b|до н\. ?э)")
_BC_BEFORE = re.compile(r"(?:(?<![\w\s)])-|^-|[公紀西]元前)$")
_CLUE = re.compile(r"B\.?C|Chr|-C\b|a\. ?C|до н|元前|^-\d{4}-")
_UNTIL = re.compile(r"\s?(?:[–—-]|to|and|or)\s?(?:c\. ?)?")
_SHORT_YEAR = re.compile(r",? ")


def with_eras(words: Words, values: Sequence[Date | Quantity]) -> list[Date | Quantity]:
    """The values of a text, with each that is marked as BC made a date in a negative year."""
    if not _CLUE.search(words.text):
        return list(values)
    words = words.unmarked()
    found: list[Date | Quantity] = []
    for value in values:
        start, end = words.span(value.first, value.stop)
        if isinstance(value, Quantity) and value.units and _BC.match(words.text, words.ends[value.first]):
            value, end = value._replace(stop=value.first + 1, units=()), words.ends[value.first]  # `v. Chr.`, not volts
        era = _BC.match(words.text, end)
        before = _BC_BEFORE.search(words.text[max(0, start - 3) : start])
        is_signed = before and (before[0] != "-" or (isinstance(value, Date) and start == 1))
        if not (era or is_signed) or not (date := _before_christ(value)):
            found.append(value)
            continue
        if era:
            date = date._replace(stop=words.touching(end, era.end())[1])
        last = found[-1] if found and isinstance(value, Quantity) else None
        follows = last and _SHORT_YEAR.fullmatch(words.text, words.ends[last.stop - 1], start)
        if follows and isinstance(last, Date) and not last.readings[0].year:  # `15 March 44 BC`
            found.pop()
            date = Date(last.first, date.stop, (last.readings[0]._replace(year=date.readings[0].year),))
        # `384–322 BC` names its era once.
        if found and _UNTIL.fullmatch(words.text, words.ends[found[-1].stop - 1], words.starts[date.first]):
            found[-1] = _before_christ(found[-1]) or found[-1]
        found.append(date)
    return found


def _before_christ(value: Date | Quantity) -> Date | None:
    if isinstance(value, Quantity):
        is_year = value.amount and value.amount > 0 and value.step == 1 and not (value.units or value.ordinal)
        return Date(value.first, value.stop, (Day(-int(value.amount or 0)),)) if is_year else None
    if any(day.year <= 0 or day.short for day in value.readings):
        return None
    return value._replace(readings=tuple(day._replace(year=-(day.year + day.years - 1)) for day in value.readings))
