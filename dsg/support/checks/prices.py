"""A reduced price beside the former one: which is which, and what the difference is."""

import math
import re

from dsg.support.evidence import Evidence
from dsg.support.reading import RELATION, Reading
from dsg.text.values import Quantity
from dsg.text.words import keys_of

_FORMER = keys_of(["regular", "list", "original", "compare", "msrp", "rrp", "old", "retail", "full", "previous"])
_REDUCED = keys_of(["sale", "discounted", "reduced", "offer", "special", "promo"])
_LEAD = r"\b(?:{})\W+(?:(?:just|only|priced|at|for)\s+){{0,3}}\W?$"
_SAID_FORMER = re.compile(_LEAD.format("was|(?:down|reduced) from|instead of|regularly|normally|originally|usually"))
_SAID_REDUCED = re.compile(_LEAD.format("now|currently|on sale|(?:down|reduced) to"))
_SAVES = keys_of(["save", "saving", "off", "discount", "less", "cheaper", "reduced", "reduction"])


def _two_prices(evidence: Evidence) -> list[tuple[int, Quantity]]:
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


def check_prices(reading: Reading) -> None:
    """Record the prices that have changed places in `was $89, now $120`."""
    if len(reading.mentions) < 2 or not (prices := _two_prices(reading.evidence)):
        return
    words, mentions = reading.words, reading.main_mentions()
    both = all(any(mention.tails >> triple & 1 for mention in mentions) for triple, _ in prices)
    for (triple, _), other in zip(prices, (_SAID_REDUCED, _SAID_FORMER), strict=True):
        for mention in (mention for mention in mentions if mention.tails == 1 << triple):
            start = words.starts[mention.first]
            lead = other.search(words.text[max(0, start - 40) : start].lower())
            # Alone, `was $89` may be no more than a past tense.
            if lead and (both or not lead[0].startswith("was")):
                reading.fault(mention.first, mention.stop, "field", triple)


def back_saving(reading: Reading, said: Quantity) -> bool:
    """Back `save $30` or `25% off`, if that is what the two prices differ by."""
    near = reading.words.items[max(0, said.first - 3) : said.stop + 2]
    if _SAVES.isdisjoint(item.key for item in near) or not (prices := _two_prices(reading.evidence)):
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
