"""The `convert` template: a quantity in its first unit. The conversion that follows in brackets is left out."""

import re
from collections.abc import Mapping, Sequence

# code[,code]: symbol / singular[ / plural]
_TABLE = """
km: km / kilometre; m: m / metre; cm: cm / centimetre; mm: mm / millimetre; um,μm: μm / micrometre; nm: nm / nanometre
mi,smi,mile,miles: mi / mile; nmi: nmi / nautical mile; ft,feet,foot: ft / foot / feet; in,inch: in / inch / inches
yd: yd / yard; ch,chain: ch / chain; furlong: furlong / furlong; fathom: fathom / fathom; ly: ly / light-year
pc: pc / parsec; AU,au: AU / astronomical unit
km2,sqkm: km² / square kilometre; m2,sqm: m² / square metre; sqmi,mi2: sq mi / square mile; ha: ha / hectare
sqft,ft2: sq ft / square foot / square feet; acre,acres: acres / acre
m3: m³ / cubic metre; km3: km³ / cubic kilometre; cuft,ft3: cu ft / cubic foot / cubic feet; L,l: L / litre
cc: cc / cubic centimetre; USgal: US gal / US gallon; impgal: imp gal / imperial gallon; oilbbl: bbl / barrel
kg: kg / kilogram; g: g / gram; mg: mg / milligram; t,MT,tonne: t / tonne; lb,lbs: lb / pound; oz: oz / ounce
st: st / stone / stone; LT: long tons / long ton; ST: short tons / short ton; carat: carats / carat
km/h,kph: km/h / kilometre per hour / kilometres per hour; mph: mph / mile per hour / miles per hour
m/s: m/s / metre per second / metres per second; kn,knot: kn / knot
W: W / watt; kW: kW / kilowatt; MW: MW / megawatt; GW: GW / gigawatt; hp,bhp: hp / horsepower / horsepower
C,°C: °C / °C / °C; F,°F: °F / °F / °F; K: K / K / K
"""
UNITS = {
    code: (symbol, singular, plural[0] if plural else singular + "s")
    for entry in re.split(r"[;\n] ?", _TABLE.strip())
    for codes, _, names in [entry.partition(": ")]
    for symbol, singular, *plural in [names.split(" / ")]
    for code in codes.split(",")
}
_RANGES = {"-": "–", "–": "–", "to": " to ", "to(-)": " to ", "and": " and ", "and(-)": " and ", "or": " or "}
_RANGES |= {"by": " by ", "x": " by ", "×": " by ", "+/-": " ± "}
_MULTIPLES = {"e3": "thousand ", "e6": "million ", "e9": "billion "}
_NUMBER = re.compile(r"[-−]?[0-9.][0-9,.]*(?:[-–][0-9,.]+|\+[0-9]+/[0-9]+|/[0-9]+)?")
_ONE_OR_A_FRACTION = re.compile(r"1|[0-9]+/[0-9]+")


def group_digits(number: str) -> str:
    """12400.5 as 12,400.5."""
    return re.sub(r"(?<![.,0-9])[1-9][0-9]{3,30}(?![0-9])", lambda match: f"{int(match[0]):,}", number)


def convert(args: Sequence[str], named: Mapping[str, str], abbreviate: bool = False) -> str | None:
    """None for a unit or an option whose wording is not known."""
    if "number" in named.get("disp", "") or "unit" in named.get("disp", ""):
        return None
    abbreviate = named.get("abbr", "on" if abbreviate else "off") in ("on", "in", "yes")
    adjective = named.get("adj", named.get("sing")) in ("on", "mid") and not abbreviate
    quantities: list[str] = []
    amount, index = "", 0
    # More than one round is a range (5|to|9|km) or a compound (5|ft|3|in).
    while index + 1 < len(args) and _NUMBER.fullmatch(args[index]):
        amount += group_digits(args[index]).replace("+", " ")
        code, index = args[index + 1], index + 2
        if code in _RANGES:
            amount += _RANGES[code]
            continue
        multiple = _MULTIPLES.get(code[:2], "")
        if not (unit := UNITS.get(code[2:] if multiple else code)):
            break
        is_singular = adjective or (not multiple and _ONE_OR_A_FRACTION.fullmatch(amount))
        name = multiple + unit[0 if abbreviate else 1 if is_singular else 2]
        if named.get("sp") == "us":
            name = name.replace("metre", "meter").replace("litre", "liter")
        quantities.append(f"{amount} {name}".replace(" ", "-") if adjective else f"{amount} {name}")
        amount = ""
    if not quantities:
        return None
    ending = args[-1] if named.get("adj") == "mid" and re.fullmatch(r"-?[a-z]{4,}", args[-1]) else ""
    return " ".join(quantities) + (ending if ending[:1] in ("", "-") else f" {ending}")
