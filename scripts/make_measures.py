"""Writes dsg/text/lexicon/measures.tsv: the dimension, size, names and symbols that pint gives each unit.

Loading pint takes half a second, which is longer than a short audit, so the package reads this table instead.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import pint

LEXICON = Path(__file__).parents[1] / "dsg" / "text" / "lexicon"
# Pint also knows `point`, `bag`, `hand` and `at`, and takes `pm` for picometres. So the units to read are named,
# each with the prefixes that it is met with.
PREFIXED = {
    "meter": "nano micro milli centi deci kilo",
    "gram": "pico nano micro milli kilo",
    "second": "nano micro milli",
    "liter": "micro milli centi deci hecto kilo",
    "mole": "pico nano micro milli",
    "watt": "micro milli kilo mega giga tera",
    "watt_hour": "milli kilo mega giga tera",
    "volt_ampere": "kilo mega",
    "joule": "milli kilo mega giga tera",
    "electron_volt": "kilo mega giga tera",
    "volt": "micro milli kilo mega",
    "ampere": "micro milli kilo",
    "ampere_hour": "milli",
    "ohm": "milli kilo mega",
    "farad": "pico nano micro milli",
    "henry": "micro milli",
    "siemens": "micro milli",
    "tesla": "micro milli",
    "hertz": "kilo mega giga tera",
    "newton": "kilo mega",
    "pascal": "hecto kilo mega giga",
    "bar": "milli",
    "sievert": "micro milli",
    "becquerel": "kilo mega giga",
    "byte": "kilo mega giga tera peta kibi mebi gibi tebi",
    "bit": "kilo mega giga tera",
}
PLAIN = (
    "angstrom astronomical_unit light_year parsec furlong fathom carat troy_ounce short_ton long_ton teaspoon "
    "tablespoon imperial_gallon imperial_pint oil_barrel fortnight british_thermal_unit therm standard_atmosphere torr "
    "millimeter_Hg inch_Hg force_pound force_kilogram lux candela ppm"
)
# Spellings of pint's that are likelier a word, a name or a label.
AMBIGUOUS = {
    "henry",
    "siemens",
    "tesla",
    "bit",
    "B",
    "F",
    "H",
    "S",
    "T",
    "VA",
    "au",
    "pc",
    "ly",
    "ct",
    "fur",
    "cd",
    "Å",
}
# A unit of each dimension that has a name. Any other is named by its base units.
DIMENSIONS = {
    **{"meter": "length", "m**2": "area", "liter": "volume", "gram": "mass", "second": "time", "m/s": "speed"},
    **{"watt": "power", "joule": "energy", "volt": "voltage", "coulomb": "charge", "ampere": "current"},
    **{"hertz": "frequency", "bit": "storage", "bit/s": "data rate", "pascal": "pressure", "lumen": "light"},
    **{"rpm": "rotation", "newton": "force", "mole": "substance", "ohm": "resistance", "ppm": "concentration"},
}


def lines() -> Iterator[str]:
    registry = pint.UnitRegistry()

    def in_base_units(unit: str) -> tuple[float, str]:
        quantity = registry.Quantity(1.0, unit).to_root_units()
        return quantity.magnitude, " ".join(f"{name}^{power:g}" for name, power in sorted(quantity.unit_items()))

    named = {in_base_units(unit)[1]: name for unit, name in DIMENSIONS.items()}
    read = [prefix + unit for unit, prefixes in PREFIXED.items() for prefix in ("", *prefixes.split())] + PLAIN.split()
    rows = (LEXICON / "units.tsv").read_text(encoding="utf-8").splitlines()
    ours = [row.split("\t")[0] for row in rows if not re.match(r"#|\d", row)]
    yield "# Unit, dimension, size in base units, spellings. Written from pint by scripts/make_measures.py."
    for unit in dict.fromkeys(read + ours):
        size, base = in_base_units(unit)
        spellings = []
        if unit in read:
            name, symbol = unit.replace("_", " "), registry.get_symbol(unit).replace("μ", "µ")
            spellings = [name, re.sub("(met|lit)er$", r"\1re", name), symbol.replace("_", " ")]
            spellings += [symbol[:-1].replace("μ", "µ") + "L"] if unit.endswith("liter") else []
            spellings += [symbol[:-3].replace("k", "K") + "b"] if unit.endswith("bit") and unit != "bit" else []
        kept = ", ".join(spelling for spelling in dict.fromkeys(spellings) if spelling not in AMBIGUOUS)
        yield f"{unit}\t{named.get(base, base)}\t{size:.12g}\t{kept}".rstrip()


if __name__ == "__main__":
    (LEXICON / "measures.tsv").write_text("".join(f"{line}\n" for line in lines()), encoding="utf-8")
