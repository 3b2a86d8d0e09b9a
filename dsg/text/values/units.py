"""Units of measure and currencies. Their sizes are pint's, by way of `measures.tsv`."""

import re
from typing import NamedTuple

from dsg.text.lexicon import rows
from dsg.text.words import FUNCTION_WORDS, spaced


class Unit(NamedTuple):
    """`size` base units of a dimension."""

    dimension: str
    size: float


# One spelling can stand for several units: a pound is a mass and a currency.
Units = tuple[Unit, ...]


def _enter(units: dict[str, Units], names: str, unit: Unit) -> None:
    for name in filter(None, names.split(", ")):
        plural = [f"{name}s"] if re.search("[a-z]{3}$", name) and name not in ("bar", "cal") else []
        for spelling in (name, *plural):
            if unit not in (known := units.get(spelling, ())):
                units[spelling] = (*known, unit)


def _load() -> tuple[dict[str, Units], dict[str, Units], dict[str, Units]]:
    """The common spellings; all spellings in their own case; and those that may also be written in another."""
    common: dict[str, Units] = {}
    cased: dict[str, Units] = {}
    measures = {}
    for name, dimension, size, spellings, *_ in (f"{line}\t".split("\t") for line in rows("measures.tsv")):
        measures[name] = Unit(dimension, float(size))
        _enter(cased, spellings, measures[name])
    for name, spellings, others, *_ in (f"{line}\t".split("\t") for line in rows("units.tsv")):
        size, _, dimension = name.partition("*")
        unit = measures.get(name) or Unit(dimension, float(size))
        _enter(common, spellings, unit)
        _enter(cased, others, unit)
    caseless = dict(common)
    for name, units in cased.items():
        if (len(name) > 2 or name.lower() in common) and (name.islower() or name.lower() not in cased):
            caseless[name.lower()] = tuple(dict.fromkeys(caseless.get(name.lower(), ()) + units))
    return common, cased, caseless


UNITS, _CASED, _CASELESS = _load()
# The spellings that are not one plain word.
_PHRASES = "|".join(
    re.escape(name).replace(r"\ ", r"[\s-]")
    for name in sorted({*UNITS, *_CASED}, key=len, reverse=True)
    if not (name.isascii() and name.isalpha())
)
_UNIT = re.compile(rf"(?:{_PHRASES})(?:(?<![a-z])|(?![a-zà-ÿ]))|[a-zµμ]+?(?=x\s?\d)|[a-zà-ÿµμΩ]+", re.IGNORECASE)
_GAP = re.compile(r"(?:\s?\(|[\s-])?\s{0,2}")
_BEFORE = re.compile(
    r"((?<![a-z])(?:(?:us|au?|ca?|r)\$|usd|eur|gbp|chf|jpy|cny|rmb|inr|aud|cad|sek|nok|dkk|pln|krw|brl|kr|rs)|[$€£¥₹₩₽])\.?\s?$",
    re.IGNORECASE,
)
_NAMES = "|".join(re.escape(name).replace(r"\ ", r"[\s-]") for name in sorted(UNITS, key=len, reverse=True))
# `(in 1000)` and `(in 000)` give a scale.
_TIME_IN_NAME = re.compile(
    r" \((?!in 1?0+\))(?:formerly|(?:in|until|from) (?:the \d[^()]*|\d+(?: BC)?(?: to [^()]+)?))\)$"
)
_ANYWHERE = re.compile(rf"(?<![a-z])({_NAMES})(?![a-z])")
_MEASURED = re.compile("width|height|depth|length|size|diameter|screen|display|time|duration")
_AFTER_INCHES = re.compile(r"\s*(?:$|[^\w\s]|(?:wide|high|tall|deep|long|thick|across|in|x|by|and)\b)")
_APOSTROPHE = re.compile(r"['’](?![\w'’])")
# An apostrophe after these closes a quotation, or marks the minutes of an angle.
_NO_FEET = re.compile(r"(?:(?<!\w)['‘]\w[^'’]*|°\s?[\d.]+)$")
_VIDEO_LINES = re.compile(r"(?:\d{4}|144|240|360|480|540|576|720)$")


def _lookup(name: str) -> Units:
    return UNITS.get(re.sub(r"[\s-]", " ", name.lower()), ())


def units_named(name: str) -> Units:
    """What a spelling may stand for. `mW` and `MW` are one unit each, and `mw` is either."""
    name = re.sub(r"[\s-]", " ", name).replace("μ", "µ") if not (name.isascii() and name.isalpha()) else name
    if name.islower():
        return _CASELESS.get(name) or _CASED.get(name, ())
    return _CASED.get(name) or _CASELESS.get(name.lower(), ())


def unit_at(text: str, position: int) -> tuple[Units, int]:
    """The unit whose spelling starts at `position`, and where it ends."""
    match = _UNIT.match(text, position)
    return (units, match.end()) if match and (units := units_named(match[0])) else ((), position)


def unit_after(text: str, position: int) -> tuple[Units, int]:
    """The unit that follows a number which ends at `position`, and where the unit ends."""
    if text[position : position + 1] in ",.;)" or not (gap := _GAP.match(text, position)):
        return (), position
    before = text[max(0, position - 200) : position]
    if _APOSTROPHE.match(text, position):  # Feet, or the minute of a match.
        return ((), position) if _NO_FEET.search(before[-80:]) else (UNITS["ft"] + UNITS["min"], position + 1)
    units, end = unit_at(text, gap.end())
    name = text[gap.end() : end]
    if not units or (name.lower() == "in" and not _AFTER_INCHES.match(text, end)):
        return (), position
    if name in '"”' and (gap[0] or before.count('"') % 2 or "“" in before[-80:]):
        return (), position
    if name.lower() not in UNITS and not _is_unit(name, gap[0], before, text[end : end + 2]):
        return (), position
    return units, end


def _is_unit(name: str, gap: str, before: str, after: str) -> bool:
    """Whether a rarer spelling is a unit here. It is none in `flat 12A`, `1080p`, `5 p.m.` and `2 Newton Road`."""
    if gap not in ("", " ", "\xa0", "\u202f", "-") or (name.istitle() and name.lower() in _CASED and len(name) > 3):
        return False
    if len(name) > 1 or not name.isascii():
        return True
    if re.match(r"[-'’.&]\w|\d", after):
        return False
    if name == "p":
        return not gap and not _VIDEO_LINES.search(before)
    return gap != "-" and bool(gap or name == "t" or re.search(r"\.\d+$", before[-9:]))


def currency_before(text: str, position: int) -> tuple[Units, int]:
    """The currency that precedes a number which starts at `position`, and where the currency starts."""
    match = _BEFORE.search(text, max(0, position - 6), position)
    return (_lookup(match[1]), match.start()) if match else ((), position)


def without_time(name: str) -> str:
    """A field's name without the bracket that says when its value held: `area (in 2021)` is not in inches."""
    return _TIME_IN_NAME.sub("", name)


def unit_in_name(name: str) -> Units:
    """The unit that a column's name gives, as in `width_cm`, `Price ($)` or `elevation (in feet)`."""
    name = without_time(name)
    whole = name.lower().replace("_", " ")
    for text in (whole, spaced(name).lower()):
        for match in reversed(list(_ANYWHERE.finditer(text))):
            before, after = text[: match.start()].rstrip(), text[match.end() :].strip(" )].")
            bracketed = before.endswith(("(", "["))
            if before.endswith((" per", "/")) or (after and not bracketed and match[1].isalpha()):
                continue
            # `spoken in`, `launch year` and `temperature min` end in a unit's spelling and give none.
            if match[1] in FUNCTION_WORDS - {"m"} or match[1] in ("year", "month", "day", "week", "min", "second"):
                if not (bracketed or _MEASURED.search(before)):
                    continue
                if match[1] == "min" and not re.search("time|duration", before):
                    continue
            if before or not match[1].isalpha() or len(match[1]) > 2:
                return _lookup(match[1])
    return ()
