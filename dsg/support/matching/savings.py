"""A reduced price beside the former one, and the saving that follows from them."""

import math

from dsg.support.facts.evidence import Evidence
from dsg.support.reading import RELATION, Reading
from dsg.text.values import Quantity
from dsg.text.words import keys_of

_FORMER = keys_of(["regular", "list", "original", "compare", "msrp", "rrp", "old", "retail", "full", "previous"])
_REDUCED = keys_of(["sale", "discounted", "reduced", "offer", "special", "promo"])
_SAVES = keys_of(["save", "saving", "off", "discount", "less", "cheaper", "reduced", "reduction"])


def two_prices(evidence: Evidence) -> list[tuple[int, Quantity]]:
    """The triple and value of the former price, then of the reduced one, if the data has just these."""
    triples = [triple for triple, field in enumerate(evidence.fields) if field.dimension == "money"]
    prices = [
        (triple, value)
        for triple in triples
        for value in evidence.names[evidence.tails[triple]].values
        if isinstance(value, Quantity) and value.amount and value.amount > 0
    ]
    if len(prices) != 2 or prices[0][1].amount == prices[1][1].amount:
        return []
    prices.sort(key=lambda price: -(price[1].amount or 0))
    higher, lower = (evidence.fields[triple].keys for triple, _ in prices)
    return prices if _FORMER.intersection(higher) or _REDUCED.intersection(lower) else []


def back_saving(reading: Reading, said: Quantity) -> bool:
    """Back `save $30` or `25% off`, if that is what the two prices differ by."""
    near = reading.words.items[max(0, said.first - 3) : said.stop + 2]
    if _SAVES.isdisjoint(item.key for item in near) or not (prices := two_prices(reading.evidence)):
        return False
    (triple, price), (_, reduced) = prices
    former = price.amount or 1
    saving, currency = former - (reduced.amount or 0), price.units or reading.evidence.fields[triple].units
    if said.units and said.units[0].dimension == "percent":
        agrees = abs(100 * saving / former - (said.amount or 0)) < said.step
    else:
        same = not (said.units and currency) or not set(said.units).isdisjoint(currency)
        agrees = same and math.isclose(saving, said.amount or 0, abs_tol=0.051)
    if agrees:
        reading.back(said.first, said.stop, RELATION)
    return agrees
