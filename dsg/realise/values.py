"""Reads a relation's name and a value: their words, unit, and kind."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from dsg.realise.english import DEMONYMS, WORDS, head_noun, is_adjective, is_participle, plural, singular
from dsg.realise.wording import DateStyle, spell_date
from dsg.text.locales import spell_day
from dsg.text.values import Date, find_values
from dsg.text.values.date_forms import (
    has_era,
    is_clock_time,
    is_decade,
    is_early_century,
    is_plausible_year,
    iso_parts,
    parts_before_christ,
    timestamp_parts,
)
from dsg.text.values.units import UNITS, unit_in_name
from dsg.text.words import Words

_BREAK = re.compile(
    r"_|(?<=[A-Za-z]{2})\.(?=[A-Za-z]{2})|"
    r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|(?<=\d)(?=[A-Z][a-z])"
)
_CONTAINER = re.compile(r"^(?:attributes|data|details|features|fields|info|properties|specs)\.(?=\w)", re.IGNORECASE)
# Here `w` is a width and `h` a height, not watts and hours.
_SIDE = re.compile(r"\b(?:size|dimensions?|dims|measurements|specs|box|package) [whld]$", re.IGNORECASE)
_TEMPERATURE = re.compile(r"((?:\w+ )*)temp(?:erature)? ((?:max |min )?)([cf])", re.IGNORECASE)
_BRACKETED = re.compile(r"(.+?) ?[(\[](?:in )?([^()\[\]]+)[)\]]")
_NUMBER = r"[-+−]?(?:\d[\d,]*(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?"
_BARE = re.compile(rf"{_NUMBER}(?: ?[-–x×] ?{_NUMBER})*")
_AMOUNT = re.compile(
    rf"(?:(?:less than|more than|under|over|about|up to) )?(?:[A-Z]{{0,2}}[$€£¥₹₩₽] ?)?{_BARE.pattern} ?(.*)"
)
_SCALE = re.compile(r"(?:thousand|million|billion)\b.*|(?:out of|/) ?\d+|stars?|\([a-zA-Z]+\)")
_SYMBOLS = "GB MB TB KB mAh Ah Wh kWh W kW MW V kV Hz kHz MHz GHz L MP dB kPa hPa kJ °C °F CHF SEK NOK DKK PLN AUD CAD"
_SPELLINGS = {symbol.lower(): symbol for symbol in _SYMBOLS.split()} | {
    **{"usd": "$", "eur": "€", "gbp": "£", "inr": "₹", "jpy": "JPY", "cny": "CNY", "pct": "%", "percent": "%"},
    **{"percentage": "%", "sqm": "m²", "m2": "m²", "km2": "km²", "sqft": "sq ft", "kmh": "km/h", "in": "inches"},
    **{"inch": "inches", '"': "inches", "min": "minutes", "mins": "minutes", "hrs": "hours", "h": "hours"},
}
_WRITTEN_OUT = {"wifi": "WiFi", "wi-fi": "Wi-Fi", "bluetooth": "Bluetooth", "avg": "average", "avg.": "average"}
_WRITTEN_OUT |= {"qty": "quantity"}
_LIMITS = {"max": "maximum", "min": "minimum"}
_ANSWERS = {"yes": True, "true": True, "✓": True, "✔": True, "no": False, "false": False, "✗": False, "✘": False}
_MEASURE = re.compile(rf"({_NUMBER}) ((?:[A-Za-z]+ ){{0,2}}?[a-z]{{3,}})((?: per [a-z ]+| Celsius| Fahrenheit)?)")
_MOMENT = r"(?:\d{1,4}(?:-\d\d){0,2}|\d+ (?:BCE?|AD|CE)|AD \d+|the \d+(?:0s|\w\w (?:century|millennium))(?: BCE?)?)"
_TIME = re.compile(rf"(.+) \((formerly|(?:in|until|since|from) {_MOMENT}(?: (?:to|until) {_MOMENT})?)\)")
# Of a number, `(in 1000)` gives the unit, and `(from 1 to 5)` the scale.
_NO_TIME = re.compile(r"in 10+|from \d\d? to \d+")
_UNKNOWN = frozenset(["unknown", "none", "n/a", "null", "-", "–", "?", "tbd", "tba", "various", "other"])


class Name(NamedTuple):
    """A relation's name in words, and the unit that it gave. `whole` still holds the unit."""

    words: str
    unit: str = ""
    whole: str = ""


@lru_cache(maxsize=1 << 12)
def name_of(relation: str) -> Name:
    """`weight_g` as `weight` in `g`, and `hasNFC` as `has NFC`."""
    spaced = " ".join(_BREAK.sub(" ", re.sub("(?i)wi_?fi", "wifi", _CONTAINER.sub("", relation))).split()).rstrip("?: ")
    if match := _TEMPERATURE.fullmatch(spaced):
        name = " ".join(_LIMITS.get(word, word) for word in f"{match[1]} {match[2]} temperature".lower().split())
        return Name(name, f"°{match[3].upper()}", f"{name} (°{match[3].upper()})")
    spaced = re.sub(r"\b(in|on|at|to)/(?=(?:in|on|at|from)\b)", r"\1 or ", spaced)
    unit, words = "", spaced.split()
    if len(relation) < 200 and unit_in_name(relation):
        if (match := _BRACKETED.fullmatch(spaced)) and match[2].lower() in UNITS:
            words, unit = match[1].split(), match[2]
        elif not spaced.lower().startswith(("number of", "num ")):
            size = next((n for n in (2, 1) if len(words) > n and " ".join(words[-n:]).lower() in UNITS), 0)
            if size and words[-size - 1] not in ("of", "per") and not _SIDE.search(spaced):
                words, unit = words[:-size], " ".join(words[-size:]).lower()
                words = words[:-1] if len(words) > 1 and words[-1].lower() == "in" else words
    shouted = relation.isupper() and (len(words) > 1 or len(relation) > 4)
    prose = " " in relation and any(word.islower() and word not in WORDS["preposition"] for word in words)
    cased = [_cased(word.lower() if shouted else word, prose and at > 0) for at, word in enumerate(spaced.split())]
    if cased[1:2] in (["it"], ["this"]) and cased[0] in WORDS["auxiliary"] and len(words) > 2:
        return name_of(re.sub("^does have", "has", " ".join([cased[0], *cased[2:]])))
    short = [_cased(word.lower() if shouted else word, prose and at > 0) for at, word in enumerate(words)]
    # In `min played`, they are minutes.
    if len(short) > 1 and short[1].islower() and not (is_participle(short[1]) or short[1] in WORDS["preposition"]):
        short[0] = _LIMITS.get(short[0], short[0])
    return Name(" ".join(short) or "value", _SPELLINGS.get(unit.lower(), unit), " ".join(cased) or "value")


def _cased(word: str, keeps_capital: bool) -> str:
    lower = word.lower()
    if lower in _WRITTEN_OUT:
        return _WRITTEN_OUT[lower]
    if (lower in WORDS["acronym"] and lower != "led") or re.fullmatch(r"[b-df-hj-np-tv-xz]{2,4}|\dg", lower):
        return word.upper()
    is_name = keeps_capital or word in DEMONYMS or re.search(r"\d|'$", word)
    return lower if word.istitle() and not is_name else word


def time_of(relation: str, value: str) -> tuple[str, str]:
    """A relation without the brackets that say when it held, and their words: `country`, `until 1990`."""
    if not (match := _TIME.fullmatch(relation)) or (_NO_TIME.fullmatch(match[2]) and "amount" in kinds_of(value)):
        return relation, ""
    return match[1], match[2]


def is_over(time: str) -> bool:
    """Whether what held at such a time is past."""
    return not _is_open(time) and _has_come(time)


def has_lasted(time: str) -> bool:
    """Whether it began in the past, and has no end."""
    return _is_open(time) and _has_come(time)


def _is_open(time: str) -> bool:
    return time.startswith(("since ", "from ")) and not re.search(" (?:to|until) ", time)


def _has_come(time: str) -> bool:
    year = re.findall(r" (\d+)", time)[-1:]
    return not year or "BC" in time or (len(year[0]) < 5 and int(year[0]) <= date.today().year)


def in_words(value: str, style: DateStyle) -> str:
    """A timestamp, a date before Christ, `£48000` or Wikidata's `6210 foot`, as prose has it."""
    if style != "iso" and (parts := parts_before_christ(value)):
        year, month, day = parts
        return f"{spell_day(year, month, day, month_first=style == 'month-first') if month else year} BC"
    if style != "iso" and (stamp := timestamp_parts(value)) and iso_parts(stamp[0]):
        return f"{spell_date(stamp[0], style)} at {stamp[1]}"
    if match := re.fullmatch(r"([$€£¥₹₩₽])([1-9][0-9]{3,14})", value):
        return with_unit(match[2], match[1])
    if (match := _MEASURE.fullmatch(value)) and match[1] != "1" and match[2].split()[-1] in WORDS["unit"]:
        number = f"{int(match[1]):,}" if re.fullmatch(r"[1-9]\d{4,17}", match[1]) else match[1]
        number = number.removesuffix(".0")
        return f"{number} {match[2] if number == '1' else plural(match[2])}{match[3]}"
    return value


def with_unit(value: str, unit: str) -> str:
    """A number with the unit of its column."""
    if not unit or not _BARE.fullmatch(value):
        return value
    value = f"{int(value):,}" if re.fullmatch(r"[1-9][0-9]{4,14}", value) else value
    if unit in "$€£¥₹₩₽":
        value = re.sub(r"^[1-9](?=[0-9]{3}(?:\.[0-9]{2})?$)", r"\g<0>,", value)
        return f"-{unit}{value[1:]}" if value[0] == "-" else unit + value
    return value + unit if unit == "%" else f"{value} {singular(unit) if value == '1' else unit}"


def answer_of(name: str, value: str) -> bool | None:
    """What a yes/no field says, or None for any other field."""
    if value == "NO" and head_noun(name) in WORDS["code"]:
        return None
    value = value.lower()
    if value in ("y", "n"):
        return None if head_noun(name) in WORDS["lettered"] else value == "y"
    if value in ("0", "1"):
        words = name.split()
        return value == "1" if words[0] in ("is", "has", "can") or _only_adjective(words[-1]) else None
    return _ANSWERS.get(value)


def _only_adjective(word: str) -> bool:
    return word.endswith(("proof", "less", "friendly", "resistant")) or (
        word.endswith("able") and word != "available" and is_adjective(word)
    )


@lru_cache(maxsize=1 << 13)
def kinds_of(value: str) -> frozenset[str]:
    """A value's kinds: `text`, `unknown`, `count`, `bare`, `amount`, `measure`, `clock`, `year`, `month` or `day`.

    A date has the kind `past` too, unless it is still to come. One with an era, and a `century` before the 20th, are
    also `ancient`. A decade counts as a `century`, since both take `the`.
    """
    if value.lower() in _UNKNOWN:
        return frozenset(["unknown"])
    if len(value) > 60 or not re.search(r"\d", value):
        return frozenset(["text"])
    if _BARE.fullmatch(value):
        kinds = {"bare", "amount", *(["count"] if value.replace(",", "").isdecimal() else [])}
        if is_plausible_year(value):
            kinds |= {"year", *(["past"] if int(value) <= date.today().year else [])}
        return frozenset(kinds)
    if is_decade(value):
        return frozenset(["century", "past"])
    if (stamp := re.fullmatch(r"(.+) at \d\d:\d\d\S*(?: UTC\S*)?", value)) and "day" in kinds_of(stamp[1]):
        return kinds_of(stamp[1])
    if is_early_century(value):
        return frozenset(["century", "past", "ancient"])
    if has_era(value):
        return frozenset(["day" if value.count(" ") > 1 else "month", "past", "ancient"])
    if is_clock_time(value):
        return frozenset(["clock"])
    if (match := _AMOUNT.fullmatch(value)) and (
        not match[1]
        or match[1].lower() in UNITS
        or match[1].split()[-1].removesuffix("s") in WORDS["unit"]
        or _SCALE.fullmatch(match[1])
    ):
        return frozenset(["amount", "measure"])
    words = Words(value)
    found = find_values(words)
    if len(found) == 1 and isinstance(found[0], Date) and found[0].stop - found[0].first == len(words.items):
        day = found[0].readings[0]
        if day.years == 1:
            over = day[:3] <= date.today().timetuple()[:3]
            return frozenset(["day" if day.day else "month", *(["past"] if over else [])])
    return frozenset(["text"])
