"""Moves a reviewer's decisions and notes from an earlier review sheet to the rows of a new one."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from dsg.data.cells import cell_text
from dsg.data.tables.review import COLUMNS, ReviewRow
from dsg.text.words import Span, overlap

# How well an earlier row fits a new finding, from not at all to the same words with the same kind.
_APART, _OVERLAPS, _SAME_WORDS, _SAME_FINDING = range(4)
_NOT_FOUND_NOW = "earlier"


def carried_over(listed: Sequence[tuple[str, list[Any]]], earlier: Sequence[ReviewRow]) -> tuple[list[str], list[Any]]:
    """The headings of the reviewer's own columns, and the new sheet's rows. Each of `listed` is a text and a row.

    An earlier row that fits no finding comes last, so that none is lost.
    """
    headings = list(dict.fromkeys(heading for old in earlier for heading in old.notes))
    waiting: dict[str, list[int]] = defaultdict(list)
    for at, old in enumerate(earlier):
        waiting[loose_id(old.cells["id"])].append(at)
    fitting: dict[int, dict[int, int]] = {}
    for number, (text, row) in enumerate(listed):
        if own := waiting.get(loose_id(cell_text(row[0]))):
            new = dict(zip(COLUMNS, map(cell_text, row), strict=True))
            fitting[number] = {at: fit for at in own if (fit := _fit(earlier[at].cells, new, text))}
    chosen = _assign(fitting, earlier)
    rows = [row for _, row in listed]
    for number, at in chosen.items():
        rows[number] = [*rows[number], *map(earlier[at].notes.get, headings)]
        rows[number][COLUMNS.index("decision")] = earlier[at].cells["decision"]
    for at in sorted(set(range(len(earlier))) - set(chosen.values())):
        cells: dict[str, Any] = dict(earlier[at].cells)
        cells["severity"] = _NOT_FOUND_NOW if cells["severity"] in ("error", "doubt") else cells["severity"]
        cells["start"] = int(cells["start"]) if cells["start"].isdecimal() else cells["start"]
        rows.append([*cells.values(), *map(earlier[at].notes.get, headings)])
    return headings, rows


def _assign(fitting: Mapping[int, Mapping[int, int]], earlier: Sequence[ReviewRow]) -> dict[int, int]:
    """For each new row, the earlier one that it inherits from. The closest fits are settled first, one to one."""
    chosen: dict[int, int] = {}
    taken: set[int] = set()
    for wanted in (_SAME_FINDING, _SAME_WORDS):
        for number, fits in fitting.items():
            if number not in chosen and (free := [at for at in fits if fits[at] == wanted and at not in taken]):
                chosen[number] = free[0]
                taken.add(free[0])
    # A finding may have been split in two, or merged with another. Where the decisions differ, a person must choose.
    for number, fits in fitting.items():
        free = [at for at in fits if at not in taken]
        opinions = {earlier[at].cells["decision"][:6].lower() for at in fits} - {""}
        if number not in chosen and free and len(opinions) < 2:
            chosen[number] = max(free, key=lambda at: bool(earlier[at].cells["decision"]))
    return chosen


def _fit(old: Mapping[str, str], new: Mapping[str, str], text: str) -> int:
    if not (old["words"] and new["words"]):  # An omission, or an empty text.
        columns = ("words", "kind", "the data says", "sentence")
        return _SAME_FINDING if all(old[name].split() == new[name].split() for name in columns) else _APART
    span = int(new["start"]), int(new["start"]) + len(new["words"])
    if not ((place := locate(text, old)) and overlap(place, span)):
        return _APART
    return _OVERLAPS if place != span else _SAME_FINDING if old["kind"] == new["kind"] else _SAME_WORDS


def loose_id(identifier: str) -> str:
    """A spreadsheet makes 7, or 7.0, of 007."""
    return identifier.strip().removesuffix(".0").lstrip("0")


def words_pattern(words: str) -> re.Pattern[str]:
    """Finds the words, whatever spaces stand between them."""
    return re.compile(r"\s+".join(map(re.escape, words.split())))


def locate(text: str, row: Mapping[str, str]) -> Span | None:
    """Where a row's words are, nearest to where they were, if the text still has their sentence."""
    if not words_pattern(row["sentence"]).search(text):
        return None
    if not row["words"]:
        return 0, 0
    sentences = [match.span() for match in words_pattern(row["sentence"]).finditer(text)] if row["sentence"] else []
    start = int(start_cell) if (start_cell := row["start"].removesuffix(".0")).isdecimal() else 0
    return min(
        (match.span() for match in words_pattern(row["words"]).finditer(text)),
        key=lambda span: (not any(overlap(span, sentence) for sentence in sentences), abs(span[0] - start)),
        default=None,
    )
