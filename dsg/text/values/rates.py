"""What an amount is counted by: the month of `$14 per month`, the litre of `38 mg/L`."""

import re
from typing import NamedTuple

from dsg.text.values.units import UNITS, Unit, Units, unit_at

_QUARTER = (Unit("time", 3 * UNITS["month"][0].size),)
# Nouns that only stand after `per`, and words that stand alone.
PERIOD_NOUNS = {"mo": UNITS["month"], "night": UNITS["day"], "d": UNITS["day"], "annum": UNITS["year"]}
PERIOD_NOUNS |= {"y": UNITS["year"], "quarter": _QUARTER, "qtr": _QUARTER}
PERIOD_WORDS = {f"{name}ly": UNITS[name] for name in ("hour", "week", "month", "year")} | {"quarterly": _QUARTER}
PERIOD_WORDS |= {"daily": UNITS["day"], "nightly": UNITS["day"], "annual": UNITS["year"], "annually": UNITS["year"]}
PERIOD_WORDS |= {"pcm": UNITS["month"], "pw": UNITS["week"], "p.a": UNITS["year"]}

_PERIOD_WORD = re.compile(rf" ?({'|'.join(map(re.escape, PERIOD_WORDS))})\b", re.IGNORECASE)
_PER = r"(?: ?/ ?|[ -](?:per|an?|each|every)[ -])"
_LINK = re.compile(rf"{_PER}(?:(?P<count>100) ?)?", re.IGNORECASE)
# The `per user` of `$8 per user per month`.
_PER_THING = re.compile(rf"(?: ?/ ?| per | an? )[a-z]+(?={_PER}| [a-z]+ly\b)", re.IGNORECASE)
_NOUN = re.compile(r"[a-z]+\b", re.IGNORECASE)
# `$14 a year ago` is no rate.
_POINT_IN_TIME = re.compile(r" (?:ago|earlier|later|before|after|and a half|or two|time)\b|-[a-z]", re.IGNORECASE)
_HAN_PERIOD = re.compile(r" ?[/／每] ?(年|月|周|週|天|日|小时|時間)")
_HAN_PERIODS = {"年": "year", "月": "month", "周": "week", "週": "week", "天": "day", "日": "day"}
_QUOTIENTS = {"length": "speed", "storage": "data rate"}


class Rate(NamedTuple):
    """So many `units` for each `per`. A speed is a unit of its own, with no `per`."""

    units: Units
    per: Units = ()


def rate(units: Units, per: Units) -> Rate:
    """`km` per `h` as the one unit that `kph` is too."""
    if units and per and units[0].dimension in _QUOTIENTS and per[0].dimension == "time" and per[0].size <= 3600:
        own = [unit for unit in units if unit.dimension == units[0].dimension]
        return Rate(times(tuple(Unit(_QUOTIENTS[unit.dimension], unit.size) for unit in own), 1 / per[0].size))
    return Rate(units, per)


def times(units: Units, factor: float) -> Units:
    """The unit `100 km`."""
    return tuple(Unit(unit.dimension, float(f"{unit.size * factor:.12g}")) for unit in units)


def per_after(text: str, position: int) -> tuple[Units, int]:
    """What the amount that ends at `position` is counted by, and where those words end."""
    if (found := _per(text, position))[0] or not (thing := _PER_THING.match(text, position)):
        return found
    per, end = _per(text, thing.end())
    return (per, end) if per and per[0].dimension == "time" else ((), position)


def _per(text: str, position: int) -> tuple[Units, int]:
    if match := _PERIOD_WORD.match(text, position):
        return PERIOD_WORDS.get(match[1].lower(), ()), match.end()
    if match := _HAN_PERIOD.match(text, position):
        return UNITS[_HAN_PERIODS.get(match[1], "hour")], match.end()
    if not (link := _LINK.match(text, position)):
        return (), position
    per, end = unit_at(text, link.end())
    if (noun := _NOUN.match(text, link.end())) and noun[0].lower() in PERIOD_NOUNS:
        per, end = PERIOD_NOUNS[noun[0].lower()], noun.end()
    elif text[link.end() : end] == "m" and "/" in link[0] and not link["count"]:
        per += UNITS["month"]
    per = tuple(unit for unit in per if not unit.dimension.startswith(("money", "percent")))
    is_word = "/" not in link[0] and "per" not in link[0].lower()
    if not per or (is_word and (link["count"] or end - link.end() < 3 or _POINT_IN_TIME.match(text, end))):
        return (), position
    if is_word and text[end : end + 4] == " of " and per == _QUARTER:
        return (), position
    return times(per, int(link["count"] or 1)), end
