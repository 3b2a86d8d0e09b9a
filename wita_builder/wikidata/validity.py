"""When a claim holds, and how its triple says so.

The time is a bracket that closes the relation's name, `country (until 1918)`. Heads and tails keep their names, so a
graph keeps its shape, and whatever reads triples reads the time with them.
"""

import datetime
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from wita_builder.dates import UNKNOWN_TIME, YEAR, Date
from wita_builder.names import word_set
from wita_builder.store.base import OUTRANKED, Claim, Entity

# Properties whose preferred value is as a rule the main one, and not the present one: instance of, subclass of,
# occupation, field of work, genre, movement, instrument, playing position, sport and languages spoken.
_CUMULATIVE = word_set("P31 P279 P106 P101 P136 P135 P1303 P413 P641 P1412")
# States that last only while their tail exists: country, citizenship, located in, contains, capital, capital of,
# border, twin town, diplomatic relation, member of, party, team, league, employer, record label, owned by, owner of,
# parent, subsidiary, operator, home venue, head of state, head of government, chairperson, chief executive and spouse.
_LASTING = word_set(
    "P17 P27 P131 P150 P36 P1376 P47 P190 P530 P463 P102 P54 P118 P108 P264 P127 P1830 P749 P355 P137 P115 P35 P6 "
    "P488 P169 P26"
)
# Dissolution, death, end time and an event's point in time; then inception and start time
_ENDINGS, _BEGINNINGS = word_set("P576 P570 P582 P585"), word_set("P571 P580")
_ENGLISH = {"in": "in {}", "until": "until {}", "from": "from {}", "between": "from {} to {}", "ended": "formerly"}
_ANY_LANGUAGE = {"in": "{}", "until": "–{}", "from": "{}–", "between": "{}–{}", "ended": "–?"}


def is_dated(claim: Claim) -> bool:
    """Whether it has an end or a point in time, so that its triple does not pass for a present fact."""
    return bool(claim.end) or claim.point not in ("", UNKNOWN_TIME)


def end_of(claims: Iterable[Claim]) -> str:
    """When the entity of these claims ceased to be. Empty for one that was founded again, as Poland was."""
    times = [
        (date, claim.property in _BEGINNINGS, f"{claim.value}/{claim.precision}")
        for claim in claims
        if claim.kind == "time" and (claim.property in _ENDINGS or claim.property in _BEGINNINGS)
        if (date := Date.from_wikidata(claim.value, claim.precision))
    ]
    _, began, time = max(times, key=lambda each: (each[0].year, not each[1]), default=(None, True, ""))
    return "" if began else time


def with_implied_end(claim: Claim, head: Entity, tail: Entity | None) -> Claim:
    """A town that outlived its country is no longer in it, though Wikidata often gives such a claim no end.

    The end stays unknown, as it may be earlier than the tail's. The facts of a head that is gone too are left as
    they are: they are all past, and a poet may have died before his country did.
    """
    if not (tail and tail.end) or claim.property not in _LASTING or is_dated(claim):
        return claim
    return replace(claim, end=UNKNOWN_TIME) if _is_gone(tail) and not _is_gone(head) else claim


def _is_gone(entity: Entity) -> bool:
    end = Date.from_qualifier(entity.end)
    return end is not None and end[:3] < datetime.date.today().timetuple()[:3]


def holds_if_stated(claim: Claim) -> bool:
    """Whether a claim may give a triple where a text names its tail.

    One that is outranked may be stale, unless it says when it held. A date or a second occupation does not go stale.
    """
    return claim.rank != OUTRANKED or is_dated(claim) or claim.kind == "time" or claim.property in _CUMULATIVE


def best_first(claims: Iterable[Claim]) -> list[Claim]:
    """By rank; then what has not ended; then the latest. Others keep their order."""

    def merit(claim: Claim) -> tuple[int, bool, bool, Date]:
        time = Date.from_qualifier(claim.end or claim.point)
        return claim.rank, not claim.end, not is_dated(claim), time or Date(-(10**16))

    return sorted(claims, key=merit, reverse=True)


def years_of(claim: Claim) -> list[Date | None]:
    """The start, the end and the point in time, none finer than a year."""
    dates = map(Date.from_qualifier, (claim.start, claim.end, claim.point))
    return [date and Date(date.year, precision=min(date.precision, YEAR)) for date in dates]


def relation_name(label: str, claim: Claim, language: str, mentioned: Sequence[Date] | None = None) -> str:
    """A property's label, with the time of a claim that is not simply true today.

    Given the dates that a text has `mentioned`, an ended claim keeps only as much of its time as the text needs.
    """
    if not (claim.start or is_dated(claim)):
        return label
    start, end, point = years_of(claim)
    this_year = datetime.date.today().year
    if mentioned is not None and end and not (start and any(map(start.stated_by, mentioned))):
        start, end = None, end if end.year >= this_year or any(map(end.stated_by, mentioned)) else None
    if end:
        form, dates = ("in", [end]) if start == end else ("between", [start, end]) if start else ("until", [end])
    elif point:
        form, dates = "in", [point]
    elif is_dated(claim):
        form, dates = "ended", []
    elif start and start.year > this_year:
        form, dates = "from", [start]
    else:
        return label
    if language.partition("-")[0] not in ("en", "simple"):
        return f"{label} ({_ANY_LANGUAGE[form].format(*(date.spell(language) for date in dates))})"
    return f"{label} ({_ENGLISH[form].format(*('the ' * (date.precision < YEAR) + date.spell() for date in dates))})"
