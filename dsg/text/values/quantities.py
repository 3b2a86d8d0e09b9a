"""A number with what surrounds it: sign, scale, unit and hedge."""

import math
import re
from functools import cache
from typing import NamedTuple

from dsg.text.locales import conventions
from dsg.text.values.hedges import ABOUT as ABOUT
from dsg.text.values.hedges import OVER, UNDER, hedge_after, hedge_before
from dsg.text.values.hedges import UP_TO as UP_TO
from dsg.text.values.numerals import CARDINALS, SCALES, read_numeral
from dsg.text.values.rates import per_after, rate
from dsg.text.values.units import UNITS, Units, currency_before, unit_after
from dsg.text.words import SENTENCE, SPACE, Words, fold

_MINUS = re.compile(r"(?:^|[^\w)%°]|[\u3400-\u9fff])[-−–]$")
_OUT_OF = re.compile(
    r"(?:[\s-]?(?:stars?\s)?(?:out[\s-]of|out|of)[\s-](?:a\s)?|\s?/\s?)(5|10|100|five|ten)(?![.,]?\d|[a-z/])",
    re.IGNORECASE,
)
_SHARES_UNIT = re.compile(r"[\s()]{0,5}(?:[-–—~～〜x×*]|to|by|and|or|bis|à|至|到|から)[\s():]{0,5}", re.IGNORECASE)
_RANGE_LINKS = ("-", "–", "—", "~", "～", "〜", "to", "bis", "à", "至", "到", "から")
_UNIT_SIGN = re.compile(r" ?[%$€£¥₹]")
_YEAR = re.compile(r"(?:1[0-9]|20)[0-9]{2}")
_YEARS = re.compile(r"(?:1[0-9]|20)[0-9]{2} ?[-–/] ?[0-9]{2}")
# Scales that are read only after a currency: `$4m`, `₹6 Cr`.
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "mm": 1e6, "mil": 1e6, "b": 1e9, "tn": 1e12, "lac": 1e5, "lacs": 1e5, "cr": 1e7}
_COMPOUNDS = [
    (UNITS[larger][0], UNITS[smaller][-1], ratio)
    for larger, smaller, ratio in (("ft", "inch", 12), ("lb", "oz", 16), ("hour", "min", 60), ("min", "sec", 60))
]


class Quantity(NamedTuple):
    """Words `[first, stop)` as a number. One without an `amount`, such as `1.2.3`, is known only as `written`.

    `edge` is OVER for the lower end of a range, and UNDER for the upper. `strict` is that of the `Hedge`.
    A `prefixed` currency stands before its number. `per` is what the amount is counted by, whose words end before
    `per_stop`. A period lies beyond `stop`, since data that gives none does not back it.
    """

    first: int
    stop: int
    written: str
    amount: float | None
    step: float = 1.0
    scale: float = 1.0
    units: Units = ()
    hedge: str = ""
    out_of: int = 0
    ordinal: bool = False
    edge: str = ""
    strict: bool = False
    prefixed: bool = False
    per: Units = ()
    per_stop: int = 0


def find_quantities(words: Words, numerals: list[int], taken: set[int]) -> list[Quantity]:
    """The quantities that start at the words `numerals` and leave the words `taken` alone."""
    found: list[Quantity] = []
    for index in numerals:
        if not found or index >= max(found[-1].stop, found[-1].per_stop):
            quantity = _with_per(words, _read(words, index, found[-1].stop if found else 0))
            if taken and not taken.isdisjoint(range(quantity.first, quantity.stop)):
                quantity = Quantity(index, index + 1, quantity.written, None)
            found.append(quantity)
    if len(found) > 1:
        found = _compounded(words, found)
    # In `80 x 120 cm` and `£20-25`, one unit serves every number.
    for index in range(len(found) - 1, 0, -1):
        left, right = found[index - 1], found[index]
        if (
            right.scale > left.scale == 1
            and 0 < (left.amount or 0) < (right.amount or 0) / right.scale
            and _is_range(words, left, right)
        ):
            # So does one scale, in `4 to 6 million`.
            left = found[index - 1] = left._replace(
                amount=(left.amount or 0) * right.scale, step=left.step * right.scale, scale=right.scale
            )
        elif (size := _spelled_scale(words, left, right)) > 1:
            left = found[index - 1] = left._replace(amount=(left.amount or 0) * size, step=right.step)
        if right.per and not left.per and _is_range(words, left, right) and _link(words, left, right) != "to":
            left = found[index - 1] = left._replace(per=right.per, per_stop=left.stop)
        if (left.units or right.units) and _SHARES_UNIT.fullmatch(
            words.text, words.ends[left.stop - 1], words.starts[right.first]
        ):
            if not left.units:
                found[index - 1] = left._replace(units=right.units)
            elif not right.units and left.units[0].dimension.startswith("money") and words.items[right.first].digits:
                found[index] = right._replace(units=left.units)
            if _is_range(words, left, right) and (left.amount or 0) < (right.amount or 0):
                found[index - 1], found[index] = found[index - 1]._replace(edge=OVER), found[index]._replace(edge=UNDER)
    return found


def _spelled_scale(words: Words, left: Quantity, right: Quantity) -> float:
    """The scale that serves both ends of `two to three hundred`. It was read as a part of the second number."""
    if not (left.written.isalpha() and right.written.isalpha()) or left.units or left.ordinal:
        return 1.0
    size = math.prod(SCALES.get(words.folded(at), 1.0) for at in range(right.first, right.stop))
    is_linked = _is_range(words, left, right) or _link(words, left, right) == "or"
    return size if is_linked and 0 < (left.amount or 0) * size < (right.amount or 0) else 1.0


def _link(words: Words, left: Quantity, right: Quantity) -> str:
    return words.text[words.ends[left.stop - 1] : words.starts[right.first]].strip()


def _is_range(words: Words, left: Quantity, right: Quantity) -> bool:
    link = _link(words, left, right).rstrip("$€£¥₹ ")
    return link in _RANGE_LINKS or (link == "and" and words.folded(left.first - 1) == "between")


def _compounded(words: Words, quantities: list[Quantity]) -> list[Quantity]:
    """Read `6 ft 1 in`, `6'1"` and `2 hours and 5 minutes` as one quantity each, and the 85 of `1960–85` as 1985."""
    found = quantities[:1]
    for right in quantities[1:]:
        left = found[-1]
        is_next = right.first - left.stop <= 1 and words.breaks[right.first] < SENTENCE
        if is_next and (whole := _compound(words, left, right)):
            found[-1] = whole
        elif not right.units and _YEARS.fullmatch(words.text, words.starts[left.first], words.ends[right.stop - 1]):
            year = left.written[:2] + right.written
            found.append(right._replace(written=year, amount=float(year)) if year > left.written else right)
        else:
            found.append(right)
    return found


def _compound(words: Words, left: Quantity, right: Quantity) -> Quantity | None:
    if left.amount is None or right.amount is None or left.step != 1 or left.amount < 0:
        return None
    link, units = _link(words, left, right), left.units
    if link in ("'", "’") and 0 < left.amount < 10:
        units = UNITS["ft"]
    elif link not in ("", "and", "′"):
        return None
    for larger, smaller, ratio in _COMPOUNDS:
        if larger in units and (smaller in right.units or not (right.units or link == "and")) and right.amount < ratio:
            stop = right.stop + (not right.units and words.folded(right.stop) == "in" and ratio == 12)
            return left._replace(
                stop=stop, amount=left.amount * ratio + right.amount, step=right.step, units=(smaller,)
            )
    return None


def read_amount(words: Words, index: int, free: int = 0) -> Quantity:
    """The number at word `index` with its hedge, currency, sign and scale. The words before `free` are taken."""
    text, written = words.text, words.items[index].folded
    stop, amount, step, ordinal = read_numeral(words, index)
    if amount is None or ordinal:
        return Quantity(index, stop, written, amount, ordinal=ordinal)

    units, start = currency_before(text, words.starts[index])
    first = words.touching(start, start)[0] if units else index
    if first < free:
        units, first, start = (), index, words.starts[index]
    after_number = first == free > 0 and words.gaps[first].strip() in ("-", "–") and not units
    if (
        text[start - 1 : start] in ("-", "−", "–")
        and _MINUS.search(text[max(0, start - 2) : start])
        and not after_number
    ):
        amount = -amount

    scale, scales = 1.0, _scales(words.language)
    short = _SHORT_SCALES if units else {"k": 1e3} if words.gaps[stop] == "" else {}
    while (
        words.breaks[stop] <= SPACE
        and "/" not in words.gaps[stop]
        and scale < 1e12
        and (size := scales.get(words.folded(stop)) or short.get(words.folded(stop)))
    ):
        scale, stop, short = scale * size, stop + 1, {}
    hedge = hedge_before(words, first)
    if free and first - free <= 2 and words.folded(first - 1) == "over" and not words.items[first - 2].function:
        hedge = hedge._replace(strict=False)  # As in `900 m² over 3 floors`.
    elif hedge.kind != ABOUT and 0 < free == first - hedge.words and words.breaks[free] <= SPACE:
        # In `5% below 2019` and `€3 less than two singles`, the words belong to the number before.
        hedge = hedge._replace(strict=bool(hedge.strict and _YEAR.fullmatch(words.folded(free - 1))))
    if not hedge.kind or (first == free > 0 and words.gaps[first] == "~"):
        hedge = hedge_after(words, stop)
    return Quantity(
        first,
        stop,
        written,
        amount * scale,
        step * scale,
        scale,
        units,
        hedge.kind,
        strict=hedge.strict,
        prefixed=bool(units),
    )


def _read(words: Words, index: int, free: int) -> Quantity:
    """An amount with the unit or the `out of 5` that follows it."""
    quantity = read_amount(words, index, free)
    if quantity.amount is None or quantity.ordinal:
        return quantity
    units, end = quantity.units, words.ends[quantity.stop - 1]
    if (match := _OUT_OF.match(words.text, end)) and not units:
        top = CARDINALS.get(match[1].lower()) or int(match[1]) if match[1].isascii() else 0
        if top and quantity.amount / quantity.scale <= top:
            return quantity._replace(stop=words.touching(end, match.end())[1], out_of=top)
    named, end = unit_after(words.text, end)
    if named and (not units or set(named) & set(units)):
        units = tuple(unit for unit in named if not units or unit in units)
        quantity = quantity._replace(stop=words.touching(end, end)[1], units=units)
        if (
            words.folded(quantity.first - 1) == "over"
            and units[0].dimension == "time"
            and not _lasts(words, quantity.first - 2)
        ):
            return quantity._replace(strict=False)  # `over 5 years` may be how long it took.
        if not quantity.hedge and (hedge := hedge_after(words, quantity.stop)).kind:
            return quantity._replace(hedge=hedge.kind, strict=hedge.strict)
    return quantity


def _with_per(words: Words, quantity: Quantity) -> Quantity:
    """A quantity with the `per month` or `/L` that follows it."""
    if quantity.amount is None or quantity.ordinal:
        return quantity
    end = words.ends[quantity.stop - 1]
    end += len(sign[0]) if quantity.units and (sign := _UNIT_SIGN.match(words.text, end)) else 0
    per, end = per_after(words.text, end)
    if not per or (not quantity.units and (per[0].dimension != "time" or _YEAR.fullmatch(quantity.written))):
        return quantity
    (units, per), stop = rate(quantity.units, per), words.touching(end, end)[1]
    is_apart = bool(per) and (per[0].dimension == "time" or units[0].dimension.startswith("money"))
    return quantity._replace(stop=quantity.stop if is_apart else stop, units=units, per=per, per_stop=stop)


def _lasts(words: Words, index: int) -> bool:
    """Whether word `index` makes a bound of the `over` that follows: `for over`, `lasts over`."""
    return index >= 0 and (words.items[index].function or words.items[index].key in ("last", "take", "took"))


@cache
def _scales(language: str) -> dict[str, float]:
    return SCALES | {fold(name): size for name, size in conventions(language).scales}
