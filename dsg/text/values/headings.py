"""What a field's name says of its numbers: `Debt (€m)`, `nitrate_mg_l`, `monthly_fee_cents`."""

import re
from itertools import pairwise
from typing import NamedTuple

from dsg.text.values.numerals import SCALES
from dsg.text.values.rates import PERIOD_NOUNS, PERIOD_WORDS, rate, times
from dsg.text.values.units import UNITS, Units, unit_in_name, units_named, without_time
from dsg.text.words import spaced

_TOKEN = re.compile(r"[$€£¥₹%/()\[\]]|°?[^\W_]+")
_SIDES = re.compile(r"\b[LWHD](?:/[LWHD]){2}\b")
_CURRENCY = "usd|eur|gbp|chf|jpy|cny|rmb|inr|aud|cad|sek|nok|dkk|pln|krw|brl"
_IS_CURRENCY = re.compile(rf"[$€£¥₹]|{_CURRENCY}")
_SCALED_CURRENCY = re.compile(rf"(k|m|bn?)({_CURRENCY})|({_CURRENCY})(k|m|mn|bn?)")
_SCALES = {name: size for name, size in SCALES.items() if size > 100} | {"000": 1e3, "000s": 1e3, "mio": 1e6}
# No space parts these from their unit: `成交额（亿元）`.
_MYRIAD = re.compile("[万亿]")
# These are scales beside a currency, and may be at the end of any name.
_LETTERS = {"k": 1e3, "m": 1e6, "mm": 1e6, "mil": 1e6, "b": 1e9, "cr": 1e7, "tn": 1e12}
_SYMBOLS = {"ug": "µg", "µg": "µg", "μg": "µg", "dl": "dl", "mv": "mV", "ma": "mA", "gw": "GW", "mj": "MJ", "gj": "GJ"}
_DISTANCE = re.compile(
    r"dist|alt|elev|length|height|width|depth|radius|level|range|span|rain|snow|size|ascent|wave|thick|deep"
)
_NO_UNITS = ("half hour", "half day", "mm ss", "hh mm", "h mm", "h min", "h m")
_WORDS = ("bar", "cal", "mole", "therm", "pa", "gpa", "pg", "mn", "pb", "lt")
# These may follow a unit: `depth_m_2025`.
_QUALIFIER = re.compile(r"(?:19|20)\d\d|max|avg|total", re.IGNORECASE)
# A unit after these is what is paid for: `price_kg`, `fee_hour`.
_PRICES = ("price", "prices", "fee", "fees", "cost", "rent", "fare")
_BRACKETS = ("(", ")", "[", "]")


class Heading(NamedTuple):
    """The field's numbers are so many times `scale` of `units`, for each `per`.

    `other_scale` is that of a second way to read them: `revenue_m` may be metres or millions, and `fee_cents` is
    also hundredths of whatever currency the record has.
    """

    units: Units = ()
    per: Units = ()
    scale: float = 1.0
    other_scale: float = 1.0


def read_heading(name: str) -> Heading:
    """Read a field's name."""
    name = without_time(name)
    tokens, per = _without_per(_tokens(name))
    while len(tokens) > 1 and _QUALIFIER.fullmatch(tokens[-1]):
        tokens.pop()
    lower = [token.lower() for token in tokens]
    currencies = [token for token in lower if _IS_CURRENCY.fullmatch(token)]
    money = UNITS[currencies[0]] if len(set(currencies)) == 1 else ()
    scale = next((_SCALES[token] for token in [*lower, *_MYRIAD.findall(name)] if token in _SCALES), 1.0)
    plain = [token for token in lower if token not in _BRACKETS]
    for pair in pairwise(plain) if money else ():
        if currencies[0] in pair and (letter := next((each for each in pair if each in _LETTERS), "")):
            scale, tokens = _LETTERS[letter], [token for token in tokens if token.lower() != letter]
    # A name of one short word, such as `m`, is a unit only before `per`.
    units, by = _last_units(["x"] * bool(per) + [token for token in tokens if token.lower() not in _SCALES])
    last, other_scale = plain[-1] if len(plain) > 1 else "", 1.0
    if last in ("cents", "cent") or re.search(r"(?:amount|price|total|fee|cost) minor$|minor units?$", " ".join(plain)):
        units, other_scale = times(money, 0.01) or UNITS["cent"], 0.01
    elif money and not (units and units[0].dimension.startswith(("money", "percent"))):
        units = money + units  # `fees_usd` may hold a `notice_days`.
    elif last in _LETTERS and last != "mm" and scale == 1 and not by and not _DISTANCE.search(name.lower()):
        other_scale = _LETTERS[last]
    periods = {PERIOD_WORDS[token] for token in lower if token in PERIOD_WORDS}
    # A plan that is billed annually often shows its price for a month.
    if len(periods) == 1 and not (per or by) and not any(token.startswith("bill") for token in lower):
        return Heading(units, periods.pop(), scale, other_scale)
    return Heading(*rate(units, per or by), scale, other_scale)


def _tokens(name: str) -> list[str]:
    """A name's words and signs. The case of a symbol such as `mW` parts nothing."""
    tokens: list[str] = []
    for token in _TOKEN.findall(_SIDES.sub("", re.sub("(?i)per[ _]cent", "percent", name))):
        if joined := _SCALED_CURRENCY.fullmatch(token.lower()):
            tokens += filter(None, joined.groups())
        elif hundred := re.fullmatch(r"100([^\W\d]+)", token):
            tokens += ["100", hundred[1]]
        else:
            tokens += [token] if units_named(token) else re.sub(r"(?<=\d)(?=[A-Z][a-z])", " ", spaced(token)).split()
    return tokens


def _unit(token: str) -> Units:
    return units_named(_SYMBOLS.get(token.lower(), token))


def _denominator(tokens: list[str]) -> tuple[Units, int]:
    """The unit that some tokens start with, and how many they are."""
    hundred = tokens[:1] == ["100"]
    for size in (2, 1):
        name = " ".join(tokens[hundred : hundred + size])
        if len(tokens) >= hundred + size and (per := PERIOD_NOUNS.get(name.lower()) or _unit(name)):
            per = tuple(unit for unit in per if not unit.dimension.startswith(("money", "percent")))
            return times(per, 100 if hundred else 1), hundred + size
    return (), 1


def _without_per(tokens: list[str]) -> tuple[list[str], Units]:
    """Take `per month`, `/kg` and `per user` out of a name."""
    kept: list[str] = []
    at, found = 0, Units()
    while at < len(tokens):
        if tokens[at].lower() in ("per", "/"):
            per, size = _denominator(tokens[at + 1 : at + 4])
            at, found = at + size, per or found
        else:
            kept.append(tokens[at])
        at += 1
    return kept, found


def _last_units(tokens: list[str]) -> tuple[Units, Units]:
    """The unit of a name, and what it is counted by where no `per` says so: `yield_t_ha`."""
    plain = [token for token in tokens if token not in _BRACKETS]
    if len(plain) > 1 and (whole := _unit(" ".join(plain[-2:]))):
        return whole, ()
    if " ".join(plain[-2:]).lower() in _NO_UNITS:
        return (), ()
    if tokens[-3:-2] == ["("] and (bracketed := _unit(tokens[-2])) and tokens[-2].lower() != "ms":
        return bracketed, ()
    for size in (2, 1):
        per, taken = _denominator(plain[-size:])
        if len(plain) > size == taken and per and plain[-1].lower() not in ("min", "in"):
            above = plain[-size - 1]
            if above.lower() in _PRICES and not plain[-1].endswith("s") and len(plain[-1]) > 1:
                return (), per
            units = () if above.lower() in ("in", "min", "s", "p") else _unit(above)
            # `hours_week` is a rate, and `week_hours` and `day_kwh` are none.
            if units and (units[0].dimension != "time" or (per[0].dimension == "time" and units[0].size < per[0].size)):
                return units, per
    # A unit that is joined to a number, as in `price_2h`, is not the field's.
    words = ["x" if token[0].isdecimal() else token for token in tokens]
    units = unit_in_name(" ".join(word if len(word) > 3 else word.lower() for word in words).replace("( ", "("))
    last = plain[-1] if len(plain) > 1 else ""
    if last.lower() == "ms":
        return UNITS["ms"] + UNITS["m/s"], ()
    if (own := _unit(last)) and len(last) > 1 and (last.lower() not in UNITS or set(units) & set(own)):
        return (units if last.lower() in _WORDS else own), ()
    return units, ()
