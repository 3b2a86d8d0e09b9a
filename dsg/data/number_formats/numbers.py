"""A number without its sign, in one section of a number format."""

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

from dsg.data.number_formats.sections import Section, Token

_FRACTION = re.compile(r"(?:(?P<whole>0[0,]*)_+)?(?P<above>0+)_*/_*(?P<below>[09]+)")
_THOUSANDS = re.compile(r"(?<=[0.]),+(?![,0])")


def show_number(number: Decimal, section: Section) -> str:
    """Halves round up, as in a spreadsheet."""
    tokens, shape, _ = section
    number = number.scaleb(2 * shape.count("%") - 3 * sum(map(len, _THOUSANDS.findall(shape))))
    if "G" in shape:
        text = "".join(f"{number.normalize():f}" if kind == "G" else text for kind, text in tokens if kind != ",")
    elif fraction := _FRACTION.search(shape):
        text = _literals(tokens[: fraction.start()]) + _fraction(number, tokens, fraction)
        text += _literals(tokens[fraction.end() :])
    elif "E" in shape:
        text = _scientific(number, tokens, shape)
    else:
        text = _fixed(number, tokens, shape)
    return " ".join(text.split())


def _literals(tokens: Sequence[Token]) -> str:
    return "".join(text for _, text in tokens)


def _rounded(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def _fixed(number: Decimal, tokens: Sequence[Token], shape: str) -> str:
    if not any(token == ("0", "0") or token == ("0", "#") for token in tokens) and not number:
        return _literals([token for token in tokens if token.kind != "0"])  # `?` only pads.
    if "0" not in shape:
        return _literals(tokens)
    point = shape.index(".") if "." in shape else len(shape)
    before, after = ([i for i in part if shape[i] == "0"] for part in (range(point), range(point, len(shape))))
    whole, _, decimals = f"{_rounded(number, len(after)):f}".partition(".")
    texts = ["" if kind == "0" or (kind == "," and "0" in shape[:i]) else text for i, (kind, text) in enumerate(tokens)]

    needed = max((count for count, i in enumerate(after, 1) if tokens[i].text == "0"), default=0)
    decimals = decimals.rstrip("0").ljust(needed, "0")
    for index, digit in zip(after, decimals, strict=False):
        texts[index] = digit
    if point < len(shape) and not decimals:
        texts[point] = ""

    needed = max((count for count, i in enumerate(reversed(before), 1) if tokens[i].text == "0"), default=0)
    is_grouped = re.search("0,+0", shape[:point])
    for power, digit in enumerate(reversed(whole.zfill(needed))):
        index = before[max(len(before) - 1 - power, 0)] if before else point
        texts[index] = digit + ("," if is_grouped and power and power % 3 == 0 else "") + texts[index]
    return "".join(texts)


def _scientific(number: Decimal, tokens: Sequence[Token], shape: str) -> str:
    mark = shape.index("E")
    before, _, after = shape[:mark].partition(".")
    step = max(before.count("0"), 1)
    exponent = number.adjusted() // step * step if number else 0
    if _rounded(number.scaleb(-exponent), after.count("0")) >= 10**step:
        exponent += step
    letter, plus = tokens[mark].text[0], tokens[mark].text[1]
    return (
        _fixed(number.scaleb(-exponent), tokens[:mark], shape[:mark])
        + letter
        + ("-" if exponent < 0 else plus.strip("-"))
        + _fixed(Decimal(abs(exponent)), tokens[mark + 1 :], shape[mark + 1 :])
    )


def _fraction(number: Decimal, tokens: Sequence[Token], parts: re.Match[str]) -> str:
    denominator = _literals(tokens[slice(*parts.span("below"))])
    if denominator.isdigit() and (below := int(denominator)):
        above = int(_rounded(number * below, 0))
    else:
        above, below = Fraction(number).limit_denominator(10 ** len(denominator) - 1).as_integer_ratio()
    if not parts["whole"]:
        return f"{above}/{below}"
    whole, above = divmod(above, below)
    text = _fixed(Decimal(whole), tokens[slice(*parts.span("whole"))], parts["whole"]) or "0"
    if not above:
        return text
    gap = _literals(tokens[parts.end("whole") : parts.start("above")]) or " "
    return f"{text}{gap}{above}/{below}" if whole else f"{above}/{below}"
