"""Finds a table's header, which may have a title above it and several rows."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from statistics import median
from typing import NamedTuple

from dsg.data.cells import excerpt
from dsg.data.columns import Columns, fold
from dsg.data.limits import MAX_COLUMNS
from dsg.data.tables.names import KNOWN_NAMES
from dsg.data.tables.profile import is_sentence
from dsg.errors import DSGError

logger = logging.getLogger(__name__)

#: For a row's place, the columns that each of its merged cells covers.
Spans = Mapping[str, Sequence[range]]

_MOST_ROWS = 4
_FIGURE = re.compile(r"\W{0,3}\d")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/–]\d{2,4})?")
_BRACKETED = re.compile(r"[(\[](\D.*)[)\]]")
_KEY = re.compile(r"[a-z][a-zA-Z\d_.]*|\w+_\w+")
_DASH = re.compile(r"[-–—]+")
#: What people type where they lack a value.
_NO_VALUE = re.compile(r"[^\w%°$€£¥]*|#.*|n/?a|nan|null|none|tb[acd]|to ?do|unknown|missing", re.IGNORECASE)


class Header(NamedTuple):
    """The columns' names, and the rows `[start, stop)` that hold them."""

    names: list[str]
    start: int
    stop: int


def find_header(places: Sequence[str], rows: Sequence[list[str]], columns: Columns, spans: Spans) -> Header:
    """Read the header from the first filled rows of a table."""
    given = {fold(name) for name in columns.named() + (columns.saved.named() if columns.saved else [])}
    start = _main_row(rows, given)
    names, stop = rows[start], start + 1
    _check(places[start], names)
    width = max(map(len, rows[max(start - 1, 0) :]))
    if width > MAX_COLUMNS:
        return Header(names, start, stop)
    grid = [[text.strip() for text in row[:width]] + [""] * (width - len(row)) for row in rows]
    merged = [spans.get(place, ()) for place in places]

    if start and _groups_above(grid[start - 1], grid[start], merged[start - 1]):
        start, stop = start - 1, start
        names = _joined(_spread(grid[start], grid[stop], merged[start]), grid[stop])
        stop += 1
    while stop < min(len(grid) - 1, start + _MOST_ROWS):
        is_first = stop == start + 1
        upper = _spread(grid[start], grid[stop], merged[start]) if is_first else names
        pair = _Pair(upper, _spread(grid[stop], None, merged[stop]), grid[stop + 1 :])
        if pair.names_again():
            names = max(pair.labels_first(), key=lambda row: len(given & set(map(fold, row))))
        elif pair.adds_to_names() or (not is_first and pair.fills_gaps()):
            names = _joined(pair.upper, pair.lower)
        else:
            pair.refuse_if_unclear(places[stop])
            break
        stop += 1
    if stop > start + 1:
        logger.info("%s: the header has %d rows, read as %s", places[start], stop - start, excerpt(names))
    return Header(names, start, stop)


def _main_row(rows: Sequence[list[str]], given: set[str]) -> int:
    """The row that names the most columns that we know; failing that, the first that is about as full as the rest."""
    widths = [sum(bool(text.strip()) for text in row) for row in rows]
    candidates = rows[: widths.index(max(widths)) + 1]
    names = [{fold(text) for text in row if len(text) < 100} for row in candidates]
    scores = [len(row & KNOWN_NAMES) + 2 * len(row & given) for row in names]
    if max(scores) >= 2:
        return max(range(len(scores)), key=lambda index: (scores[index], widths[index]))
    wide = [index for index, width in enumerate(widths) if 2 * width > median(widths[index:])]
    # A lone cell is a title, unless the table has only one column.
    return next(index for index in wide if widths[index] > 1 or max(widths) == 1)


def _check(place: str, names: list[str]) -> None:
    if len(names) > MAX_COLUMNS:
        raise DSGError(f"{place}: {len(names):,} columns are over the limit of {MAX_COLUMNS:,}.")
    sentences = [name for name in names if name.rstrip().endswith(".") and len(name.split()) > 4]
    data = sentences + [name for name in names if name.startswith("name[")]
    if data and not any(fold(name) in KNOWN_NAMES for name in names):
        raise DSGError(f"{place}: {excerpt(data[0])} reads like data, not a column's name. Add a header row above it.")


def _spread(row: list[str], below: list[str] | None, merged: Sequence[range]) -> list[str]:
    """Repeat a group's name over its columns: those that it is merged over or, failing that, the blanks after it."""
    spread = list(row)
    for span in merged:
        for index in range(span.start, min(span.stop, len(row))):
            spread[index] = row[span.start]
    if below and not merged:
        for index in range(1, len(row)):
            if not row[index] and below[index] and below[index - 1]:
                spread[index] = spread[index - 1]
    return spread


def _groups(row: list[str]) -> list[list[int]]:
    """The runs of columns that share a name."""
    runs = (list(run) for name, run in groupby(range(len(row)), row.__getitem__) if name)
    return [run for run in runs if len(run) > 1]


def _groups_above(above: list[str], names: list[str], merged: Sequence[range]) -> bool:
    """Whether the row above the names holds their groups, and is no title."""
    if not all(map(_is_label, filter(None, above))):
        return False
    spread = _spread(above, names, merged)
    groups = _groups(spread)
    repeated = {name for name, count in Counter(names).items() if name and count > 1}
    told_apart = [(group, name) for group, name in zip(spread, names, strict=True) if name in repeated]
    if told_apart and len(set(told_apart)) == len(told_apart):
        return True
    # A name that stands for both rows is written in the upper one, or in both.
    shared = sum(bool(group) and name in ("", group) for group, name in zip(above, names, strict=True))
    if groups and shared and (shared > 1 or any(fold(name) in KNOWN_NAMES for name in above)):
        return True
    # A title with a note beside it has fewer cells, and leaves wider gaps.
    if groups and above[0] and sum(map(bool, above)) >= max(3, sum(map(bool, names)) / 2):
        return True
    return len(_groups(_spread(above, None, merged))) > 1


def join_levels(columns: Sequence[Sequence[str]]) -> list[str]:
    """One name from each column's names, as `Size Width` or `Weight (kg)`. A name that tells a role needs no group."""
    levels = [list(dict.fromkeys(part for part in parts if part and not _DASH.fullmatch(part))) for parts in columns]
    counts = Counter(fold(parts[-1]) for parts in levels if parts)
    names = []
    for parts in levels:
        if parts and fold(parts[-1]) in KNOWN_NAMES and counts[fold(parts[-1])] == 1:
            parts = parts[-1:]
        names.append(" ".join([*parts[:1], *(f"({unit})" if (unit := _unit(part)) else part for part in parts[1:])]))
    return names


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    return join_levels([(name, "" if _heads_units(part) else part) for name, part in zip(upper, lower, strict=True)])


def _heads_units(text: str) -> bool:
    return text.strip("()[]: ").lower() in ("unit", "units")


def _unit(text: str) -> str:
    """The unit that a cell gives, without its brackets."""
    if bracketed := _BRACKETED.fullmatch(text):
        return bracketed[1]
    from dsg.text.values.units import UNITS  # Its patterns take a while to compile, and few tables need them.

    return text if text.lower().partition("/")[0].strip() in UNITS or text == "%" else ""


def _is_label(text: str) -> bool:
    is_value = _FIGURE.match(text) and not _YEAR.fullmatch(text)
    return len(text) < 60 and not is_value and not is_sentence(text)


def _echoes(name: str, text: str) -> bool:
    """Whether a cell says its column's name again, as `Colour` and `attr_colour` do."""
    if not name or not text or len(text) >= 60:
        return False
    words, others = (set(re.findall(r"\w+", fold(part))) for part in (name, text))
    if others and (others <= words or (words < others and "_" in text and bool(_KEY.fullmatch(text)))):
        return True
    return fold(text) in KNOWN_NAMES


class _Pair:
    """The names so far, the row below them, and what the rows under both say about it."""

    def __init__(self, upper: list[str], lower: list[str], body: Sequence[list[str]]) -> None:
        self.upper, self.lower = upper, lower
        self._body = body
        self._filled = [i for i, text in enumerate(lower) if text and not _DASH.fullmatch(text)]
        self._has_labels = bool(self._filled) and all(_is_label(lower[index]) for index in self._filled)

    def _cells(self, index: int) -> list[str]:
        return [row[index] for row in self._body if not _NO_VALUE.fullmatch(row[index])]

    def _holds_figures(self, index: int) -> bool:
        cells = self._cells(index)
        return 2 * sum(bool(_FIGURE.match(text)) for text in cells) > len(cells)

    def _is_own(self, index: int) -> bool:
        """A name stands once in its column, where a value such as `free` may come again."""
        return not _NO_VALUE.fullmatch(self.lower[index]) and self.lower[index] not in self._cells(index)

    def _misfits(self) -> list[int]:
        """The columns of figures or sentences in which the lower row has a word or two."""
        found = []
        for index in filter(self._is_own, self._filled):
            cells, text = self._cells(index), self.lower[index]
            is_prose = 2 * sum(map(is_sentence, cells)) > len(cells)
            is_short = len(text.split()) < 4 and text[-1] not in ".!?。"
            if (self._holds_figures(index) and not _FIGURE.match(text)) or (is_prose and is_short):
                found.append(index)
        return found

    def _count_echoes(self, row: list[str]) -> int:
        return sum(map(_echoes, self.upper, row))

    def names_again(self) -> bool:
        """Whether each row names the columns, as keys and labels do."""
        if not self._has_labels or self._splits_groups():
            return False
        echoes, misfits = self._count_echoes(self.lower), len(self._misfits())
        if not echoes or 2 * sum(self._count_echoes(row) >= echoes for row in self._body[:20]) >= len(self._body[:20]):
            return False
        is_full = len(self._filled) >= sum(map(bool, self.upper))
        return is_full and (echoes == len(self._filled) > 1 or (misfits > 0 and echoes + misfits >= 3))

    def labels_first(self) -> list[list[str]]:
        """The two rows, with the one that is written for people first. Either fills the other's gaps."""
        pairs = list(zip(self.upper, self.lower, strict=True))
        rows = [[a or b for a, b in pairs], [b or a for a, b in pairs]]
        return sorted(rows, key=lambda row: sum(bool(_KEY.fullmatch(name)) for name in row))

    def _splits_groups(self) -> list[int]:
        """The columns of the groups that the lower row gives a name each."""
        return [
            index
            for group in _groups(self.upper)
            if len({self.lower[index] for index in group}) > 1 and all(map(self._is_own, group))
            for index in group
        ]

    def _first_column(self) -> int | None:
        """The first that most rows fill. An example has something in it."""
        return next((i for i in range(len(self.upper)) if 2 * len(self._cells(i)) > len(self._body)), None)

    def adds_to_names(self) -> bool:
        """Whether the lower row holds the members of groups, or units."""
        if not self._has_labels:
            return False
        members, misfits = set(self._splits_groups()), set(self._misfits())
        stubs = {i for i in self._filled if self.lower[i] == self.upper[i] or _heads_units(self.lower[i])}
        others = [index for index in self._filled if index not in members and index not in stubs]
        first = self._first_column()
        is_headless = first in stubs or first not in self._filled
        known = sum(fold(self.lower[index]) in KNOWN_NAMES for index in self._filled)
        if members and (is_headless or len(members & misfits) > 1):
            return misfits.issuperset(others) or bool(known and misfits)
        units = [index for index in others if index in misfits and _unit(self.lower[index])]
        return is_headless and bool(units) and all(map(self._holds_figures, others))

    def fills_gaps(self) -> bool:
        """pandas writes the name of its index in a row of its own."""
        return self._has_labels and not any(self.upper[index] for index in self._filled)

    def refuse_if_unclear(self, place: str) -> None:
        """A row of words over columns of figures and sentences is neither plainly names nor plainly an example."""
        misfits = self._misfits() if self._has_labels and len(self._body) > 1 else []
        words = [self.lower[index] for index in misfits]
        if len(set(words)) < 2:
            return
        cause = f"{place} looks like a second header row: it has {excerpt(words)} where other rows have figures or text"
        if len(set(words)) > 2 or self._first_column() not in self._filled:
            raise DSGError(f"{cause}. Keep one row of names or, if this is an example, move it further down.")
        logger.warning("warning: %s. It is read as an example; remove it if it is none.", cause)
