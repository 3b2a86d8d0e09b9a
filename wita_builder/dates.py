"""Dates at a stated precision, as Wikidata holds them and as a text gives them."""

import re
from typing import NamedTuple

from dsg.text.locales import spell_day

CENTURY, DECADE, YEAR, MONTH, DAY = 7, 8, 9, 10, 11  # Wikidata's own numbers
UNKNOWN_TIME = "?"

_TIME = re.compile(r"([+-]?[0-9]{1,16})-(0[0-9]|1[0-2])-([0-3][0-9])")


class Date(NamedTuple):
    """A year before 1 is BC: there is no year 0. Fields finer than `precision` mean nothing."""

    year: int
    month: int = 0
    day: int = 0
    precision: int = YEAR

    @classmethod
    def from_wikidata(cls, time: str, precision: int) -> "Date | None":
        """Read `+1952-03-11`, in its own calendar. None if it is malformed or coarser than a century."""
        if precision < CENTURY or not (match := _TIME.match(time)):
            return None
        year, month, day = map(int, match.groups())
        return cls(year, month, day, min(precision, YEAR if not month else MONTH if not day else DAY))

    @classmethod
    def from_qualifier(cls, time: str) -> "Date | None":
        """Read a claim's start, end or point in time, `+1952-03-11/11`. None if it has none, or an unknown one."""
        day, _, precision = time.partition("/")
        return cls.from_wikidata(day, int(precision)) if precision else None

    def _parts(self, precision: int) -> tuple[int, ...]:
        if precision == CENTURY:
            return self.year < 0, (abs(self.year) + 99) // 100
        if precision == DECADE:
            return self.year < 0, abs(self.year) // 10
        return (self.year, self.month, self.day)[: precision - YEAR + 1]

    def stated_by(self, text: "Date") -> "Date | None":
        """This date, cut to what `text` gives of it. None if they differ, or if only `text` knows the year."""
        precision = min(self.precision, text.precision)
        if precision < min(text.precision, YEAR) or self._parts(precision) != text._parts(precision):
            return None
        return self._replace(precision=precision)

    def spell(self, language: str = "en") -> str:
        """`15 October 1841`, `October 1841`, `1841`, `1840s`, `19th century` or `120 BC`."""
        year, era = abs(self.year), " BC" if self.year < 0 else ""
        if self.precision == CENTURY:
            century = self._parts(CENTURY)[1]
            ending = "th" if century // 10 % 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(century % 10, "th")
            return f"{century}{ending} century{era}"
        if self.precision == DECADE:
            return f"{year // 10 * 10}s{era}"
        if self.precision == YEAR:
            return f"{year}{era}"
        return spell_day(year, self.month, self.day if self.precision == DAY else 0, language=language) + era
