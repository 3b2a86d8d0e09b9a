"""Counts what captions claim of their tables, and how much of it holds. It shares no code with the search's check.

An extreme is a superlative beside a cell or a row's name, and a direction is a word for a rise or a fall. A pairing is
a cell's number in a sentence that names a row. A claim is undecided where these rules cannot tie it to cells.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dsg.data import Example

_TOP = r"highest|largest|biggest|greatest|peak(?:ed)?|(?<!at )most(?! recent| of)|(?<=was the )leading|ranked first"
_BOTTOM = r"lowest|smallest|fewest|(?<!at )least|ranked last"
_UP = r"rose|risen?|increased?|grew|grown?|up from"
_DOWN = r"fell(?! into)|fall(?:en)?|decreased?|declined?|drop(?:ped)?|down from"
_EXTREME = re.compile(rf"\b(?:(second|third)[ -])?(?:({_TOP})|{_BOTTOM})\b")
_DIRECTION = re.compile(rf"\b(?:({_UP})|{_DOWN})\b")
_NUMBER = re.compile(r"(?<![\w/.,])\d[\d,]*(?:\.\d+)?(?![\w/])")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


class Entry(NamedTuple):
    name: str
    column: str
    value: float
    time: float | None


def claims(example: Example, text: str) -> Iterator[tuple[str, bool | None, str]]:
    """The kind of each claim, whether it is true, and its sentence."""
    table, earlier = _entries(example), list[Entry]()
    headings = " ".join(relation + " " + tail * (not head) for head, relation, tail in example.triples).lower()
    for place, sentence in enumerate(re.split(r"(?<= )\. |(?<=[a-z]{3})\.(?= ?[A-Z])", text)):
        sentence = sentence.lower()
        named = [entry for entry in table if _names(sentence, entry)]
        numbers = [found for found in _NUMBER.finditer(sentence) if not _is_label(found[0], named, headings)]
        said = {
            found.start(): [entry for entry in holders if entry in named] or holders
            for found in numbers
            if (holders := [entry for entry in table if abs(entry.value) == float(found[0].replace(",", ""))])
        }
        if named and said:
            yield "pairings", any(entries[0] in named for entries in said.values()), sentence
        for found in _EXTREME.finditer(sentence):
            if said or (place and (named or found[0] not in headings)):
                near = said[min(said, key=lambda at: abs(at - found.start()))] if said else named
                yield "extremes", _is_extreme(table, near, found) if near else None, sentence
        for found in _DIRECTION.finditer(sentence):
            if said or found[0] not in headings:
                change = _change(table, said, named, earlier, found)
                yield "directions", None if change is None else change * (1 if found[1] else -1) > 0, sentence
        earlier = next(iter(said.values()), earlier)


def claim_columns(examples: Sequence[Example], texts: Sequence[str]) -> dict[str, str]:
    """For each kind, how many claims are true, false and undecided."""
    counts = Counter(claim[:2] for pair in zip(examples, texts, strict=True) for claim in claims(*pair))
    return {
        f"{kind.title()}: true / false / undecided": " / ".join(str(counts[kind, key]) for key in (True, False, None))
        for kind in ("extremes", "directions", "pairings")
    }


def _entries(example: Example) -> list[Entry]:
    """The cells that are numbers. If all rows have years, a cell's time is its year and its place within that."""
    rows = list(dict.fromkeys(head for head, _, _ in example.triples if head))
    found = [_YEAR.search(row) or re.search(r"(?:'|^[A-Z][a-z]{2} |^(?=\d\d/\d\d))\d\d", row) for row in rows]
    years = [
        int(year[0]) if len(year[0]) == 4 and year[0].isdigit() else 2000 + int(year[0][-2:]) for year in found if year
    ]
    step = 1e-3 if years[:1] < years[-1:] else -1e-3
    times = [year + 0.5 + step * at for at, year in enumerate(years)] if len(years) == len(rows) else [None] * len(rows)
    return [
        Entry(head.lower().strip("* "), relation, float(number), times[rows.index(head)])
        for head, relation, tail in example.triples
        if head and re.fullmatch(r"-?\d+(?:\.\d+)?", number := tail.strip("%$ ").replace(",", ""))
    ]


def _names(sentence: str, entry: Entry) -> bool:
    name = str(int(entry.time)) if entry.time else entry.name.split(" (")[0]
    return bool(re.search(rf"(?<![\w.,]){re.escape(name)}(?!\w)", sentence))


def _is_label(number: str, named: Sequence[Entry], headings: str) -> bool:
    return number in _NUMBER.findall(" ".join([headings, *(entry.name for entry in named)]))


def _is_extreme(table: Sequence[Entry], subjects: Sequence[Entry], claim: re.Match[str]) -> bool:
    for subject in subjects:
        values = sorted((entry.value for entry in table if entry.column == subject.column), reverse=bool(claim[2]))
        if subject.value in values[[None, "second", "third"].index(claim[1]) :][:1]:
            return True
    return False


def _change(
    table: Sequence[Entry],
    said: dict[int, list[Entry]],
    named: Sequence[Entry],
    earlier: Sequence[Entry],
    claim: re.Match[str],
) -> float | None:
    """How far the thing that a word speaks of has moved."""
    for at, entries in said.items():
        if re.fullmatch(r" by \D*", claim.string[claim.end() : at]):
            return entries[0].value if re.search("change|growth", entries[0].column.lower()) else None
    points = [entries[0] for entries in said.values()]
    column = points[0].column if points else table[0].column if table else ""
    series = sorted((entry for entry in table if entry.column == column and entry.time), key=lambda entry: entry.time)
    for more in (named, earlier):
        points += more if len({point.time for point in points}) < 2 else []
    points = [entry for entry in series if entry in points] or series
    if len(points) == 1:
        points = series[: series.index(points[0]) + 1][-2:]
    return points[-1].value - points[0].value if len(points) > 1 else None
