"""Units of measure and currencies."""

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


def _load() -> dict[str, Units]:
    units: dict[str, Units] = {}
    for line in rows("units.tsv"):
        dimension, size, names = line.split("\t")
        for name in names.split(", "):
            plural = [f"{name}s"] if re.search("[a-z]{3}$", name) else []
            for spelling in (name, *plural):
                units[spelling] = (*units.get(spelling, ()), Unit(dimension, float(size)))
    return units


UNITS = _load()
_NAMES = "|".join(re.escape(name).replace(r"\ ", r"[\s-]") for name in sorted(UNITS, key=len, reverse=True))
_AFTER = re.compile(
    rf"(?:\s?\(|[\s-])?\s{{0,2}}(?![\s(-])({_NAMES})(?:(?<![a-z])|(?![a-zà-ÿ])|(?=x\s?\d))", re.IGNORECASE
)
_BEFORE = re.compile(
    r"((?<![a-z])(?:(?:us|au?|ca?|r)\$|usd|eur|gbp|chf|jpy|cny|rmb|inr|aud|cad|sek|nok|dkk|pln|krw|brl|kr|rs)|[$€£¥₹₩₽])\.?\s?$",
    re.IGNORECASE,
)
_ANYWHERE = re.compile(rf"(?<![a-z])({_NAMES})(?![a-z])")
_PER_TIME = re.compile(r"(?:\s?/\s?|\s(?:per|an?)\s)(?:(?P<seconds>s|secs?|seconds?)|h|hrs?|hours?)\b", re.IGNORECASE)
_MEASURED = re.compile("width|height|depth|length|size|diameter|screen|display|time|duration")
_AFTER_INCHES = re.compile(r"\s*(?:$|[^\w\s]|(?:wide|high|tall|deep|long|thick|across|in|x|by|and)\b)")


def _lookup(name: str) -> Units:
    return UNITS.get(re.sub(r"[\s-]", " ", name.lower()), ())


def unit_after(text: str, position: int) -> tuple[Units, int]:
    """The unit that follows a number which ends at `position`, and where the unit ends."""
    match = None if text[position : position + 1] in ",.;)" else _AFTER.match(text, position)
    if not match or (match[1].lower() == "in" and not _AFTER_INCHES.match(text, match.end())):
        return (), position
    if match[1] in '"”':
        quoted = text.count('"', max(0, position - 200), position) % 2 or "“" in text[max(0, position - 80) : position]
        if quoted or match.start(1) > position:
            return (), position
    units = _lookup(match[1])
    if units and units[0].dimension == "length" and (per := _PER_TIME.match(text, match.end())):
        return (Unit("speed", units[0].size * (3.6 if per["seconds"] else 0.001)),), per.end()
    return units, match.end()


def currency_before(text: str, position: int) -> tuple[Units, int]:
    """The currency that precedes a number which starts at `position`, and where the currency starts."""
    match = _BEFORE.search(text, max(0, position - 6), position)
    return (_lookup(match[1]), match.start()) if match else ((), position)


def unit_in_name(name: str) -> Units:
    """The unit that a column's name gives, as in `width_cm`, `Price ($)` or `elevation (in feet)`."""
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
