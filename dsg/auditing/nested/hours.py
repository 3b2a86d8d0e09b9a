"""Checks which days of the week have which hours."""

import re
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from dsg.auditing.nested.case import ERROR, LIKELY, Case, Fault
from dsg.auditing.nested.record import Leaf, Record
from dsg.text.values.clock import find_times
from dsg.text.words import Span

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|(?-i:Mon|Tues?|Wed|Thu(?:rs?)?|Fri|Sat|Sun))\b"
_DAYS = re.compile(
    rf"\b(?:(?P<first>{_DAY})(?:\.?\s*(?:[-–—]|to|through|thru|until|till)\s*(?P<last>{_DAY}))?"
    r"|(?P<working>week\s?(?:day|night)s?)\b|(?P<weekend>weekends?)\b"
    r"|(?P<count>[2-7]|two|three|four|five|six|seven)[\s-]days[\s-](?:a|per|of the|each)[\s-]week"
    r"|daily\b|(?:every|each)\s?day(?: of the week)?|all week\b)",
    re.IGNORECASE,
)
_COUNTS = ("two", "three", "four", "five", "six", "seven")
_CLOCK = re.compile(r"(?<![\d:])([01]?\d|2[0-4]):([0-5]?\d)(?::00)?(?![\d:])(?:\s?([ap])\.?m\b)?", re.IGNORECASE)
_BARE_HOUR = re.compile(r"(?<![\w:.$])([01]?\d)\s*(?:[-–—]|to)\s*$")
_THROUGH = re.compile(r"\.?\s*(?:[-–—]|to|until|till|through|and clos\w+ at)\s*", re.IGNORECASE)
_BETWEEN_DAYS = re.compile(r"[\s,&/]*(?:(?:and|or|as well as)\s+)?(?:(?:on|from)\s+)?", re.IGNORECASE)
_EXCEPT = re.compile(r"[\s,(]*(?:except|but|excluding|apart from|other than)(?:\s+(?:for|on))*\s+", re.IGNORECASE)
_ALL_DAY = re.compile(r"\b24[\s-]hours(?: a day)?|\b24/7\b|\b(?:a?round) the clock", re.IGNORECASE)
_CLOSED = re.compile(r"\b(?:closed|not open|shut)\b", re.IGNORECASE)
_LONGER = re.compile(r"\b(?:extended|longer|later) (?:\w+ )?(?:hours|times?)\b", re.IGNORECASE)
_OPEN = frozenset(["open", "opens", "operate", "operates", "operating", "operation", "operational", "hours"])
_DATED = re.compile(r"\d{4}-")
# `closed` is not said of days that are more characters away.
_APART = 20
_WHOLE_DAY = 24 * 60

Readings = tuple[int, ...]


class Hours(NamedTuple):
    """One day's stretches, in minutes after midnight. A closed day has none."""

    leaf: Leaf
    stretches: list[tuple[int, int]]

    @property
    def is_vague(self) -> bool:
        """`0:00-0:00` can mean closed, or never closed."""
        return any(start == end for start, end in self.stretches)


class _Said(NamedTuple):
    """Characters `[start, end)` give `days`, or else an opening time, a closing time or both."""

    start: int
    end: int
    days: frozenset[int] = frozenset()
    opens: Readings = ()
    closes: Readings = ()
    kind: str = "hours"


_Pair = tuple[_Said | None, _Said | None]


@lru_cache(maxsize=1 << 12)
def weekday_of(name: str) -> int | None:
    """0 for `Monday`, `mon` or `Mondays`."""
    name = name.lower()
    return next((n for n, day in enumerate(WEEKDAYS) if len(name) > 2 and f"{day}s".startswith(name)), None)


@lru_cache(maxsize=1 << 8)
def _times(text: str) -> list[tuple[int, int, Readings]]:
    """Also `17:0`, as some services write it."""
    found = {time.start: (time.start, time.end, time.readings) for time in find_times(text)}
    for match in _CLOCK.finditer(text):
        if match.start() not in found or found[match.start()][1] < match.end():
            minutes = 60 * int(match[1]) + int(match[2])
            both = (minutes, minutes + 720) if minutes < 13 * 60 else (minutes,)
            exact = (minutes % 720 + 720 * (match[3] in "pP"),) if match[3] else both
            found[match.start()] = (*match.span(), tuple(each % _WHOLE_DAY for each in exact))
    return [found[start] for start in sorted(found)]


def schedule_of(record: Record) -> dict[int, Hours]:
    """The hours of each day that a key names, or that a member of a list does. Several schedules give none."""
    days: dict[int, list[Leaf]] = {}
    for leaf in record.leaves:
        if (day := weekday_of(leaf.column.name)) is not None or (day := weekday_of(leaf.column.group)) is not None:
            days.setdefault(day, []).append(leaf)
        elif leaf.member and (day := weekday_of(leaf.text)) is not None:
            days.setdefault(day, []).extend(each for each in record.members[leaf.member] if each is not leaf)
    schedule = {}
    for day, leaves in days.items():
        leaves = [leaf for leaf in leaves if not leaf.quantity]
        timed = [leaf for leaf in leaves if not _DATED.match(leaf.text) and _times(leaf.text)]
        timed.sort(key=lambda leaf: (leaf.member, leaf.column.name.lower().startswith(("clos", "end", "to"))))
        minutes = [readings[0] for leaf in timed for *_, readings in _times(leaf.text)]
        if len(minutes) % 2 or len({leaf.column.parent for leaf in timed}) > 1:
            return {}
        if timed or any(leaf.value.answer is False or _CLOSED.search(leaf.text) for leaf in leaves):
            schedule[day] = Hours((timed or leaves)[0], list(zip(minutes[::2], minutes[1::2], strict=True)))
    return schedule if any(hours.stretches for hours in schedule.values()) else {}


def check_hours(case: Case, schedule: dict[int, Hours]) -> None:
    """Pair the days of each sentence with its times, in whichever way does it most justice."""
    text = case.words.text
    said = sorted([*_days(text), *_hours(text)], key=lambda each: each[:2])
    for sentence, group in groupby(said, lambda each: case.clauses.sentence(_words(case, each)[0])):
        items = _without_heralds(list(group))
        is_about_hours = not _OPEN.isdisjoint(case.clauses.folded[slice(*sentence)])
        if not is_about_hours and _is_from_prose(case, items):
            for each in items:
                case.settle(*_words(case, each))
            continue
        if is_about_hours or (any(each.days for each in items) and not all(each.days for each in items)):
            pairings = [_with_exceptions(_pairs(items, skipped)) for skipped in range(min(2, len(items)))]
            judged = [[_judge(case, schedule, *pair) for pair in pairs] for pairs in pairings]
            best = min(judged, key=lambda faults: sum(fault.grade == ERROR for fault in faults if fault))
            for (days, hours), fault in zip(pairings[judged.index(best)], best, strict=True):
                if fault:
                    case.refuse(fault)
                elif hours:
                    stated = [schedule[day].leaf for day in (days.days if days else ()) if day in schedule]
                    case.accept(*_words(case, hours), *stated)
        for each in items:
            if each.days or is_about_hours or _is_known(schedule, each):
                case.settle(*_words(case, each))


def _without_heralds(items: list[_Said]) -> list[_Said]:
    """In `extended hours until 10`, the time is the claim."""
    timed = [each.start for each in items if each.opens or each.closes]
    return [each for each in items if each.kind != "longer" or not any(start > each.start for start in timed)]


def _is_from_prose(case: Case, items: list[_Said]) -> bool:
    """The times of something else, which a passage tells of."""
    said = [each.closes or each.opens for each in items if each.closes or each.opens]
    if not said:
        return all(after.start - before.end > _APART for before, after in pairwise(items))
    hours = [{str(minutes // 60 % 12 or 12) for minutes in readings} for readings in said]
    return all(each & case.record.prose.keys for each in hours)


def _with_exceptions(pairs: list[_Pair]) -> list[_Pair]:
    """In `9 to 5 every day, and until 8 on Fridays`, the later days are taken out of the earlier."""
    found: list[_Pair] = []
    later: frozenset[int] = frozenset()
    for days, hours in reversed(pairs):
        is_timed = days and hours
        found.append((days._replace(days=days.days - later or days.days) if days and is_timed else days, hours))
        later |= days.days if days and is_timed else frozenset()
    return found[::-1]


def _words(case: Case, said: _Said) -> Span:
    return case.words.touching(said.start, said.end)


def days_of(text: str) -> list[tuple[int, int, frozenset[int]]]:
    """The characters that name days of the week, as in `Monday to Friday`, and those days."""
    found = []
    for match in _DAYS.finditer(text):
        first, last = (weekday_of(match[end] or match["first"] or "") for end in ("first", "last"))
        if first is not None and last is not None:
            found.append((*match.span(), frozenset((first + step) % 7 for step in range((last - first) % 7 + 1))))
        elif match["working"] or match["weekend"]:
            found.append((*match.span(), frozenset(range(5) if match["working"] else (5, 6))))
    return found


def _days(text: str) -> list[_Said]:
    named, found = {start: days for start, _, days in days_of(text)}, list[_Said]()
    for match in _DAYS.finditer(text):
        said = _Said(*match.span(), named.get(match.start(), frozenset(range(7))), kind="days")
        if count := (match["count"] or "").lower():
            number = int(count) if count.isdecimal() else _COUNTS.index(count) + 2
            said = said._replace(kind="days" if number == 7 else "count", days=frozenset(range(number)))
        if found and _EXCEPT.fullmatch(text, found[-1].end, said.start) and found[-1].days > said.days:
            found[-1] = found[-1]._replace(end=said.end, days=found[-1].days - said.days, kind="except")
        elif found and _BETWEEN_DAYS.fullmatch(text, found[-1].end, said.start) and _can_join(found[-1], said):
            last = found[-1]
            days = last.days - said.days if last.kind == "except" else last.days | said.days
            found[-1] = last._replace(end=said.end, days=days)
        else:
            found.append(said)
    return found


def _can_join(last: _Said, said: _Said) -> bool:
    return last.kind == "except" or (last.kind == said.kind == "days" and last.days.isdisjoint(said.days))


def _hours(text: str) -> list[_Said]:
    found: list[_Said] = []
    for start, end, readings in _times(text):
        before = text[max(0, start - 30) : start].lower()
        last = found[-1] if found and not found[-1].closes else None
        between = last and "between" in before and text[last.end : start] == " and "
        if last and (between or _THROUGH.fullmatch(text, last.end, start)):
            found[-1] = last._replace(end=end, closes=readings)
        elif bare := _BARE_HOUR.search(before):
            hour = int(bare[1]) * 60 % 720
            found.append(_Said(start - len(bare[0]), end, opens=(hour, hour + 720), closes=readings))
        elif re.search(r"\b(?:(?:until|till|to)\s|clos\w+\b[^,\d]*)$", before):
            found.append(_Said(start, end, closes=readings))
        else:
            found.append(_Said(start, end, opens=readings))
    found += [_Said(*match.span(), kind="closed") for match in _CLOSED.finditer(text)]
    found += [_Said(*match.span(), kind="longer") for match in _LONGER.finditer(text)]
    return found + [_Said(*match.span(), kind="always") for match in _ALL_DAY.finditer(text)]


def _pairs(items: list[_Said], skipped: int) -> list[_Pair]:
    """Days and hours that stand side by side, after the first `skipped` days. Either may be left alone."""
    pairs: list[_Pair] = []
    at = 0
    while at < len(items):
        one, other = items[at], items[at + 1] if at + 1 < len(items) else None
        if other and bool(one.days) != bool(other.days) and not (at < skipped and one.days and len(items) > 2):
            pairs.append((one, other) if one.days else (other, one))
            at += 2
        else:
            pairs.append((one, None) if one.days else (None, one))
            at += 1
    return pairs


def _fits(said: _Said, hours: Hours) -> bool:
    if said.kind == "closed":
        return not hours.stretches or hours.is_vague
    if said.kind == "always":
        return any((end - start) % _WHOLE_DAY in (0, _WHOLE_DAY - 1) for start, end in hours.stretches)
    whole = [(hours.stretches[0][0], hours.stretches[-1][1])] if hours.stretches else []
    if not said.closes and any(end in said.opens for _, end in whole):
        return True
    return any(
        (not said.opens or start in said.opens) and (not said.closes or end in said.closes)
        for start, end in hours.stretches + whole
    )


def _is_known(schedule: dict[int, Hours], said: _Said) -> bool:
    """Whether some day has each of the times."""
    ends = [said._replace(closes=()), said._replace(opens=())] if said.opens and said.closes else [said]
    return all(any(_fits(end, hours) for hours in schedule.values()) for end in ends)


def _judge(case: Case, schedule: dict[int, Hours], days: _Said | None, said: _Said | None) -> Fault | None:
    spans = [_words(case, each) for each in (days, said) if each]
    claim, clauses = (min(spans)[0], max(spans)[1]), case.clauses
    loose = clauses.has("loose", clauses.clause(claim[0])[0], clauses.phrase(claim[1] - 1)[1])
    if said and said.kind in ("hours", "always") and not _is_known(schedule, said):
        named = [schedule[day] for day in sorted(days.days if days else schedule) if day in schedule]
        meant = next((hours for hours in named if not hours.is_vague), next(iter(schedule.values())))
        return Fault(*spans[-1], "number", meant.leaf, claim=claim)
    if not days:
        return None
    if days.kind == "count":
        counts = [
            sum(bool(hours.stretches) and (vague or not hours.is_vague) for hours in schedule.values())
            for vague in (0, 1)
        ]
        reason = f"there are hours for {counts[0]} days"
        return None if len(days.days) in counts else Fault(*spans[0], "number", None, reason, claim=claim)
    if said and said.kind == "longer":
        return _judge_longer(schedule, days, claim)
    faults = [_judge_day(schedule, day, None if loose else said, spans[0], claim) for day in sorted(days.days)]
    if said and said.kind == "closed":
        faults = [_judge_day(schedule, day, said, spans[0], claim) for day in sorted(days.days)]
    return min(filter(None, faults), key=lambda fault: fault.grade, default=None)


def _judge_day(schedule: dict[int, Hours], day: int, said: _Said | None, span: Span, claim: Span) -> Fault | None:
    hours, closed = schedule.get(day), bool(said and said.kind == "closed")
    if not hours:
        reason = f"there are no hours for {WEEKDAYS[day].title()}"
        return None if closed else Fault(*span, "date", None, reason, claim=claim)
    if said and _fits(said, hours):
        return None
    if hours.is_vague:
        return Fault(*span, "field", hours.leaf, grade=LIKELY, claim=claim)
    return Fault(*span, "field", hours.leaf, claim=claim) if said or not hours.stretches else None


def _judge_longer(schedule: dict[int, Hours], days: _Said, claim: Span) -> Fault | None:
    """`extended hours on weekends`: one of those days must be longer, or end later, than one of the rest."""
    ends = {
        day: (length := (end - start) % _WHOLE_DAY, start + length)
        for day, hours in schedule.items()
        for start, end in hours.stretches[-1:]
        if not hours.is_vague
    }
    named, rest = ([ends[day] for day in ends if (day in days.days) == side] for side in (True, False))
    if not rest or any(one[0] > other[0] or one[1] > other[1] for one in named for other in rest):
        return None
    leaf = next((schedule[day].leaf for day in sorted(days.days) if day in schedule), None)
    return Fault(*claim, "field", leaf, "those days' hours are no longer than the others'")
