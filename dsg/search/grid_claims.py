"""Checks what a sentence says of a table's numbers: whose they are, their scale and sign, their rank, and their trend.

It serves a generator, which can always say something else. So a claim that the table cannot show to be true is refused.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from dsg.data import Example
from dsg.data.grid import Cell, Grid, amount
from dsg.text.values.moments import MONTH, YEAR, moment
from dsg.text.words import Words, overlap

SCALES = ("thousand", "million", "billion", "trillion")

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_NTH = "|".join(_ORDINALS)
_NUMBER = re.compile(r"(?<![\w.,/])\d+(?:[.,]\d+)*(?![\w/])")
_UNSPACED_STOP = re.compile(r"(?<=[a-z]{3})\.(?=[A-Z][a-z])")
_SCALE = re.compile("|".join(SCALES), re.IGNORECASE)
_PERIOD = re.compile(
    rf"(?:(?:(?P<nth>{_NTH}) (?P<part>quarter|half)|Q[1-4]|{MONTH})\W+(?:of )?(?:fiscal )?)?{YEAR}(?:/\d+)?"
)
_EXTREME = re.compile(
    rf"\b(?:(?:(?P<nth>{_NTH})[- ])?(?:(?P<low>lowest|smallest|fewest|cheapest|shortest|(?<!at )least)"
    r"|highest|largest|biggest|greatest|longest|peak(?:ed|ing)?|record high|(?<!at )most(?! recent| of)|best"
    r"|(?:(?<=was the )|(?<=is the )|(?<=were the ))(?:leading|top)|led|topped)"
    rf"|(?:rank(?:ed|s|ing)|came|placed?)(?: in| at| as)?(?: the)? (?P<place>{_NTH}|last)"
    rf"|(?P<ranked>{_NTH})[- ](?:ranked|place|leading)|(?P<next>followed by))\b",
    re.IGNORECASE,
)
_MOVE = re.compile(
    r"\b(?:(?P<up>r[io]se[ns]?|rising|increas(?:e[ds]?|ing)|gr[eo]w(?:s|n|ing)?|climb(?:ed|s)?|gained|up(?= from| by))"
    r"|f[ae]ll(?:s|en|ing)?(?! into| within| under)|de(?:creas|clin)(?:e[ds]?|ing)|drop(?:s|ped|ping)?|shr[aiu]nk"
    r"|down(?= from| by))\b",
    re.IGNORECASE,
)
_NEW_CLAIM = re.compile(r"(?=\b(?:followed by|while|whereas|but)\b)|;")
_AMOUNT_OF_CHANGE = re.compile(r"(?!.*\b(?:to|from|at|reach\w*)\b)\D{0,30}")
_CHANGE = re.compile(r"change|growth|increase|decrease|decline|gain|return", re.IGNORECASE)
_NEGATIVE = re.compile(r"[-−–] ?\W?$|\b(?:minus|negative|loss|lost|deficit)", re.IGNORECASE)
_STEADY = re.compile(r"\b(?:stead|continu(?:ous|al)|consistent|constant|(?:each|every) year)", re.IGNORECASE)
_EARLIER = re.compile(r"\b(?:previous|preceding|prior|earlier|before)\b")
_LATEST = re.compile(r"\b(?:last|latest|most recent(?:ly)?) (?:\w+ )?(?:year|quarter|month|period|season)\b")


class _Said(NamedTuple):
    """Some words of a sentence, and the cells that they may mean."""

    start: int
    end: int
    cells: list[Cell]


def sentences(text: str) -> list[str]:
    """Sentences that add up to the text."""
    words = Words(text)
    starts = {words.opening(first) for first, _ in words.sentences()[1:]}
    starts |= {stop.end() for stop in _UNSPACED_STOP.finditer(text)}
    return [text[start:end] for start, end in pairwise([0, *sorted(starts), len(text)])]


class GridClaims:
    """The check of English texts about one table."""

    def __init__(self, example: Example) -> None:
        grid = self.grid = Grid(example)
        titles = [example.label(t.tail) for at, t in enumerate(example.triples) if not (t.head or at in grid.cells)]
        self.title = " ".join(titles)
        self.headings = " ".join([self.title, *grid.columns]).lower()
        self.has_rows = any(len(column) > 1 for column in grid.columns.values())

    def true_sentences(self, text: str) -> Iterator[tuple[str, bool]]:
        """Each sentence, and whether the table bears it out."""
        before: list[Cell] = []
        for number, sentence in enumerate(sentences(text)):
            rows = self._rows(sentence)
            values = self._values(sentence, rows)
            is_true = all(value.cells for value in values) and all(self._fits(sentence, value) for value in values)
            is_true = is_true and self._ranks_hold(sentence, rows, values, opens=not number)
            is_true = is_true and all(self._moves(move, rows, values, before) for move in _MOVE.finditer(sentence))
            before = values[0].cells if values and is_true else before
            yield sentence, is_true

    def _rows(self, sentence: str) -> list[_Said]:
        """Where the sentence names rows."""
        grid, found = self.grid, []
        if not self.has_rows:
            return []
        if not grid.is_series:
            found = [(span, {row}) for span, row in _named(sentence, grid.names)]
        elif periods := list(_PERIOD.finditer(sentence)):
            for period in periods:
                year, month, _ = moment(period[0]) or (0, 0, 0)
                if period["nth"]:
                    month = (1 + _ORDINALS.index(period["nth"])) * (3 if period["part"] == "quarter" else 6)
                own = {
                    row for row, at in enumerate(grid.moments) if at[0] == year and (month in (0, at[1]) or not at[1])
                }
                if own or not re.search(rf"{year} \w", self.headings):  # As in "chained 2012 dollars".
                    found.append((period.span(), own))
        elif latest := _LATEST.search(sentence):
            found = [(latest.span(), {0})]
        return [_Said(*span, [cell for cell in grid.cells.values() if cell.row in own]) for span, own in found]

    def _values(self, sentence: str, rows: Sequence[_Said]) -> list[_Said]:
        """Where it gives cells, each narrowed to the rows and columns that it is said of."""
        grid, values = self.grid, []
        columns = list(grid.columns) if self.has_rows and len(grid.columns) > 1 else []
        named = _named(sentence, columns)
        taken = [row[:2] for row in rows] + [span for span, _ in named]
        for number in _NUMBER.finditer(sentence):
            cells = [cell for cell in grid.cells.values() if abs(cell.value) == amount(number[0])]
            if cells and not any(overlap(number.span(), span) for span in taken):
                is_heading = re.search(rf"(?<![\d.,]){re.escape(number[0])}(?![.,]?\d)", self.headings)
                values += [] if is_heading else [_Said(*number.span(), cells)]
        headers = [grid.columns[columns[column]] for _, column in named]
        for owners in ([row.cells for row in rows], headers):
            for at, value in enumerate(values if owners else ()):
                if len(owners) == len(values):
                    allowed = owners[at]
                elif at and grid.is_series and _EARLIER.search(sentence, value.start) and owners is not headers:
                    allowed = [earlier for cell in values[at - 1].cells for earlier in self._earlier(cell)]
                elif len(owners) > len(values) or (len(owners) == 1 and owners is not headers and (not at or columns)):
                    allowed = [cell for owner in owners for cell in owner]
                else:  # More cells than names: each name must have one of them.
                    given = {cell for each in values for cell in each.cells}
                    allowed = value.cells if all(given.intersection(owner) for owner in owners) else []
                values[at] = value._replace(cells=[cell for cell in value.cells if cell in allowed])
        return values

    def _earlier(self, cell: Cell) -> list[Cell]:
        """The cells of the period before, and of the same period a year before."""
        grid, (year, *rest) = self.grid, self.grid.moments[cell.row]
        named = (other for other in grid.columns[cell.column] if other.row < len(grid.moments))
        return [other for other in named if other == grid.before(cell) or grid.moments[other.row] == (year - 1, *rest)]

    def _fits(self, sentence: str, value: _Said) -> bool:
        """Whether a number has its column's scale, and its cell's sign."""
        said = _SCALE.match(sentence[value.end :].lstrip())
        minus = _NEGATIVE.search(sentence[: value.start]) or any(not move["up"] for move in _MOVE.finditer(sentence))
        for cell in value.cells:
            scales = {scale.lower() for scale in _SCALE.findall(cell.column)}
            if said:
                is_scaled = said[0].lower() in scales if scales else said[0].lower() in self.title.lower()
                is_scaled = is_scaled or not self.has_rows
            else:
                is_scaled = not scales or bool(re.search(r"\bper\b", cell.column))
            if is_scaled and (cell.value >= 0 or minus):
                return True
        return False

    def _ranks_hold(self, sentence: str, rows: Sequence[_Said], values: Sequence[_Said], opens: bool) -> bool:
        cuts = [0, *(cut.start() for cut in _NEW_CLAIM.finditer(sentence)), len(sentence)]
        for start, end in pairwise(cuts if self.has_rows else ()):
            for claim in _EXTREME.finditer(sentence, start, end):
                subjects = [each for each in values if start <= each.start < end]
                subjects = subjects or [each for each in rows if start <= each.start < end]
                if claim[0].lower() in self.headings if self.grid.is_series else opens and not subjects:
                    continue  # It says what the table is about.
                if not subjects:
                    return False
                nearest = min(subjects, key=lambda each: abs(each.start - claim.start()))
                nth = (claim["nth"] or claim["place"] or claim["ranked"] or "first").lower()
                rank = 1 if claim["next"] else _ORDINALS.index(nth) if nth in _ORDINALS else 0
                sign = -1 if claim["low"] or nth == "last" else 1
                if not any(self.grid.rank(cell, sign) == rank for cell in nearest.cells):
                    return False
        return True

    def _moves(self, move: re.Match[str], rows: Sequence[_Said], values: Sequence[_Said], before: list[Cell]) -> bool:
        """Whether something rose or fell as a word says. `before` are the cells that the text gave last."""
        grid, sentence, sign = self.grid, move.string, 1 if move["up"] else -1
        for value in values:
            if value.start > move.end() and _AMOUNT_OF_CHANGE.fullmatch(sentence, move.end(), value.start):
                return any(sign * cell.value > 0 and self._is_change(cell) for cell in value.cells)
        if not self.has_rows or (not values and move[0].lower()[:5] in self.headings):
            return True
        if not grid.is_series:
            return False
        points = sorted([*values, *rows], key=lambda each: each.start)
        for column, cells in grid.columns.items():
            if not all(any(cell.column == column for cell in value.cells) for value in values):
                continue
            times = [[cell for cell in point.cells if cell.column == column] for point in points]
            rows_said = {cell.row for each in times for cell in each}
            if len(values) > 1:
                rows_said = {value.cells[0].row for value in values}
            elif values:
                own = values[0].cells[0]
                rows_said = {own.row, *(each[-1].row for each in times if each and own not in each)}
            own_cells = [cell for cell in cells if cell.row in rows_said] or cells
            late, early = own_cells[0], own_cells[-1]
            origin = next((p for p in points if re.search(r"\b(?:from|since)\b\D{0,20}$", sentence[: p.start])), None)
            if late == early:
                given = next((cell for cell in before if cell.column == column and cell != late), None)
                if origin:
                    late = given or cells[0]
                else:
                    early = given if given and given.row > late.row else grid.before(late) or late
            span = [cell.value for cell in cells if late.row <= cell.row <= early.row]
            steps = pairwise(span) if _STEADY.search(sentence) else [(late.value, early.value)]
            if (origin and early not in origin.cells) or len(span) < 2 or any(sign * (a - b) <= 0 for a, b in steps):
                return False
            if values:
                return True
        return not values

    def _is_change(self, cell: Cell) -> bool:
        column = self.grid.columns[cell.column]
        return not self.has_rows or bool(_CHANGE.search(self.headings)) or any(each.value < 0 for each in column)


def _named(sentence: str, names: Sequence[str]) -> list[tuple[tuple[int, int], int]]:
    """Where some names stand in a sentence, without what they have in brackets. The longer of two that overlap wins."""
    found, lowered = [], sentence.lower()
    for number, name in enumerate(names):
        words = re.findall(r"\w+", re.sub(r"\(.*\)", "", name).lower())
        if words and words[0] in lowered:
            pattern = r"(?<![\w.,])" + r"\W+".join(words) + r"s?\b(?![.,]\d)"
            found += [(match.span(), number) for match in re.finditer(pattern, lowered)][:1]
    kept: list[tuple[tuple[int, int], int]] = []
    for span, number in sorted(found, key=lambda each: each[0][0] - each[0][1]):
        if not any(overlap(span, other) for other, _ in kept):
            kept.append((span, number))
    return sorted(kept)
