"""Finds which members of a record's lists some words speak of: by name, by date, by day of the week or by hour."""

import calendar
import re
from bisect import bisect_left
from collections.abc import Iterator
from statistics import mode
from typing import NamedTuple

from dsg.auditing.nested.case import Case
from dsg.auditing.nested.hours import days_of, weekday_of
from dsg.auditing.nested.record import Leaf
from dsg.support.facts.evidence import members
from dsg.support.facts.figures import is_year
from dsg.text.values import MONTHS, Date, Quantity
from dsg.text.values.clock import find_times
from dsg.text.values.dates import Day
from dsg.text.words import Span

_STAMP = re.compile(r"(\d{4})-(\d\d)(?:-(\d\d))?(?:[T ](\d\d):(\d\d))?")
# The hours that people may mean, generously.
_PARTS_OF_DAY = {
    "morning": range(13),
    "afternoon": range(12, 19),
    "evening": (*range(16, 24), 0),
}
#: The kinds of anchor that only narrow a day.
HOURS = ("part", "clock")
_ONWARDS = frozenset(["onward", "onwards"])
_FROM = frozenset(["from", "after", "starting", "beginning", "since"])
_UNTIL = frozenset(["until", "till", "through", "before", "into"])
_LINKS = frozenset(["to", "through", "until", "till", "into", "and"])
_MONTHS = {name: number for number, name in enumerate(MONTHS, 1)}


class Anchor(NamedTuple):
    """Words `[first, stop)` name `members`, by their `kind`: a day, an hour or a column. None may fit."""

    first: int
    stop: int
    kind: str
    members: frozenset[str]
    single: bool = True


class Scope(NamedTuple):
    """Some members, and the words that name them."""

    members: frozenset[str]
    anchors: tuple[Anchor, ...]

    def holds(self, leaf: Leaf) -> bool:
        return leaf.member in self.members


class Moment(NamedTuple):
    day: Day | None
    weekday: int | None
    minute: int | None


class Scopes:
    """`moments` says when each member is. Days of the week name members only where there is no weekly `schedule`."""

    def __init__(self, case: Case, schedule: bool) -> None:
        self._case = case
        record = case.record
        spoken = {passage.path.rpartition(".")[0] for passage in case.example.prose}
        moments = {member: _moment(leaves) for member, leaves in record.members.items() if member not in spoken}
        self.moments = {member: moment for member, moment in moments.items() if moment != (None, None, None)}
        found = [*self._names(), *self._days(schedule), *self._hours()] if record.members else []
        self.anchors = sorted(found, key=lambda anchor: anchor[:2])
        self._firsts = [anchor.first for anchor in self.anchors]

    def _with_inner(self, named: set[str]) -> frozenset[str]:
        return frozenset().union(*(self._case.record.inner[member] for member in named))

    def _names(self) -> Iterator[Anchor]:
        """A proper name that some members of a list have, and others do not."""
        record, reading = self._case.record, self._case.reading
        leaves = {
            leaf.triple: leaf
            for leaf in record.leaves
            if leaf.member and leaf.value.proper and weekday_of(leaf.text) is None and leaf.value.answer is None
        }
        common = {leaf.value.keys[0] for leaf in record.leaves if leaf.text.islower() and leaf.value.keys}
        named: dict[Span, list[Leaf]] = {}
        for mention in reading.mentions if leaves else ():
            last = reading.words.items[mention.stop - 1]
            is_name = last.capital and last.key in reading.evidence.names[mention.node].keys and last.key not in common
            if is_name and not mention.nested:
                for triple in members(mention.tails, 400):
                    if leaf := leaves.get(triple):
                        named.setdefault((mention.first, mention.stop), []).append(leaf)
        for span, found in named.items():
            kind = mode(leaf.column.path for leaf in found)
            yield Anchor(*span, kind, self._with_inner({leaf.member for leaf in found}))

    def _days(self, schedule: bool) -> list[Anchor]:
        case, words = self._case, self._case.words
        days = {member: moment.day for member, moment in self.moments.items() if moment.day}
        found = []
        weekdays = {member: moment.weekday for member, moment in self.moments.items() if moment.weekday is not None}
        if len(set(weekdays.values())) > 1 and not schedule:
            for start, end, named in days_of(words.text):
                fitting = {member for member, weekday in weekdays.items() if weekday in named}
                found.append(Anchor(*words.touching(start, end), "day", self._with_inner(fitting), len(named) == 1))
        if len(set(days.values())) > 1:
            dates = [(value.first, value.stop, _readings(value)) for value in case.values]
            dated = {at for first, stop, _ in dates for at in range(first, stop)}
            dates += [
                (at, at + 1, (Day(0, _MONTHS[item.text]),))
                for at, item in enumerate(words.items)
                if item.text in _MONTHS and at not in dated
            ]
            for first, stop, readings in dates:
                if fitting := {m for m, day in days.items() if any(each.follows_from(day) for each in readings)}:
                    found.append(Anchor(first, stop, "day", self._with_inner(fitting)))
        return self._stretched(sorted(found, key=lambda anchor: anchor.first))

    def _stretched(self, anchors: list[Anchor]) -> list[Anchor]:
        """`from Tuesday night into Friday`, `until Thursday` and `from Wednesday onwards` take in the days between."""
        folded, order = self._case.clauses.folded, sorted(self.moments, key=lambda m: self.moments[m].day or Day(0))
        found: list[Anchor] = []
        for anchor in anchors:
            places = [at for at, member in enumerate(order) if member in anchor.members]
            before = set(folded[max(0, anchor.first - 2) : anchor.first])
            last = found[-1] if found and anchor.first - found[-1].stop <= 3 else None
            link = set(folded[last.stop : anchor.first]) if last else set()
            is_range = link & _LINKS - {"and"} or (last and "between" in folded[max(0, last.first - 2) : last.first])
            if not places:
                found.append(anchor)
            elif last and last.members and is_range:
                start = next(at for at, member in enumerate(order) if member in last.members)
                between = self._with_inner(set(order[start : places[-1] + 1])) | anchor.members
                found[-1] = Anchor(last.first, anchor.stop, "day", between, False)
            elif before & _UNTIL:
                found.append(anchor._replace(members=self._with_inner(set(order[: places[-1] + 1])), single=False))
            elif before & _FROM or _ONWARDS.intersection(folded[anchor.stop : anchor.stop + 2]):
                found.append(anchor._replace(members=self._with_inner(set(order[places[0] :])), single=False))
            else:
                found.append(anchor)
        return found

    def _hours(self) -> Iterator[Anchor]:
        words = self._case.words
        minutes = {member: moment.minute for member, moment in self.moments.items() if moment.minute is not None}
        if len(set(minutes.values())) < 2:
            return
        for time in find_times(words.text):
            if fitting := {member for member, minute in minutes.items() if minute in time.readings}:
                yield Anchor(*words.touching(time.start, time.end), "clock", self._with_inner(fitting))
        for at, item in enumerate(words.items):
            if hours := _PARTS_OF_DAY.get(item.folded.removesuffix("s")):
                fitting = {member for member, minute in minutes.items() if minute // 60 in hours}
                yield Anchor(at, at + 1, "part", self._with_inner(fitting))

    def within(self, first: int, stop: int) -> list[Anchor]:
        return self.anchors[bisect_left(self._firsts, first) : bisect_left(self._firsts, stop)]

    def _listed(self, index: int) -> list[Anchor]:
        """The anchors of a word's phrase, and those that are listed with them: `on Monday, Tuesday and Friday`."""
        clauses = self._case.clauses
        first, stop = clauses.phrase(index)
        found, end = self.within(first, stop), clauses.sentence(index)[1]
        while found and stop < end and self._is_only_anchors(*(span := clauses.phrase(stop)), found):
            found, stop = found + self.within(*span), span[1]
        start = clauses.sentence(index)[0]
        while found and first > start and self._is_only_anchors(*(span := clauses.phrase(first - 1)), found):
            found, first = self.within(*span) + found, span[0]
        return found

    def _is_only_anchors(self, first: int, stop: int, beside: list[Anchor]) -> bool:
        anchors, items = self.within(first, stop), self._case.words.items
        if not {each.kind for each in anchors} <= {"day", *HOURS, *(each.kind for each in beside)}:
            return False
        rest = set(range(first, stop)).difference(*(range(each.first, each.stop) for each in anchors))
        return (
            bool(anchors)
            and sum(not items[at].function for at in rest) <= 1
            and not any(items[at].digits for at in rest)
        )

    def certain(self, index: int) -> Scope | None:
        """The members that a word's own phrase names or, failing that, the only ones that open its sentence."""
        start, end = self._case.clauses.sentence(index)
        near = self._listed(index)
        if any(anchor.kind not in HOURS for anchor in near):
            return scope_of(near)
        if opening := self.within(start, min(index, start + 3)):
            listed = self._listed(opening[0].first)
            others = [each for each in self.within(start, end) if each not in listed and each.kind == opening[0].kind]
            if not others:
                return scope_of([each for each in listed if each.kind == opening[0].kind] + near)
        return scope_of(near) if any(anchor.kind == "clock" for anchor in near) else None

    def possible(self, index: int) -> list[Scope | None]:
        """Each set of members that a word may speak of. None stands for all of them."""
        if scope := self.certain(index):
            return [scope]
        start, end = self._case.clauses.sentence(index)
        before = self.within(self._case.clauses.sentence(max(0, start - 1))[0], index)
        nearby = [each for each in before if each.kind != "part"][-2:] + self.within(index, end)[:2]
        groups = [[each for each in self._listed(one.first) if each.kind == one.kind] for one in nearby]
        return [None, *filter(None, map(scope_of, [*groups, *([each] for each in nearby)]))]


def scope_of(anchors: list[Anchor]) -> Scope | None:
    """Anchors of one kind add up, and another kind narrows them."""
    kinds: dict[str, frozenset[str]] = {}
    for anchor in anchors:
        kinds[anchor.kind] = kinds.get(anchor.kind, frozenset()) | anchor.members
    if not any(kinds.values()):
        return None
    if any(not anchor.single for anchor in anchors):
        kinds.pop("part", None)
    shared = frozenset.intersection(*kinds.values())
    return Scope(shared or frozenset().union(*kinds.values()), tuple(anchors))


def _readings(value: Date | Quantity) -> tuple[Day, ...]:
    if isinstance(value, Date):
        return value.readings
    # In `from 1950 to 83 years`, the year seems to share a unit.
    alone = value._replace(units=()) if value.stop == value.first + 1 else value
    return (Day(int(value.amount or 0)),) if is_year(alone) else ()


def _moment(leaves: list[Leaf]) -> Moment:
    """When a member is, by the first of its fields that gives each part."""
    day = weekday = minute = None
    for leaf in leaves:
        if stamp := _STAMP.match(leaf.text):
            day = day or Day(int(stamp[1]), int(stamp[2]), int(stamp[3] or 0))
            minute = 60 * int(stamp[4]) + int(stamp[5]) if stamp[4] and minute is None else minute
        elif leaf.value.times:
            minute = leaf.value.times[0][0] if minute is None else minute
        elif leaf.value.values:
            is_date = isinstance(leaf.value.values[0], Date) or leaf.is_year
            day = day or (next(iter(_readings(leaf.value.values[0])), None) if is_date else None)
        elif weekday is None and leaf.value.proper:
            weekday = weekday_of(leaf.text)
    if weekday is None and day and day.year and 0 < day.month <= 12 and day.day:
        weekday = (calendar.weekday(day.year, day.month, 1) + day.day - 1) % 7
    return Moment(day, weekday, minute)
