"""Checks which of two prices is the former one, and which the reduced."""

import re

from dsg.support.matching.savings import two_prices
from dsg.support.reading import Reading

_LEAD = r"\b(?:{})\W+(?:(?:just|only|priced|at|for)\s+){{0,3}}\W?$"
_SAID_FORMER = re.compile(_LEAD.format("was|(?:down|reduced) from|instead of|regularly|normally|originally|usually"))
_SAID_REDUCED = re.compile(_LEAD.format("now|currently|on sale|(?:down|reduced) to"))


def check_prices(reading: Reading) -> None:
    """Record the prices that have changed places in `was $89, now $120`."""
    if len(reading.mentions) < 2 or not (prices := two_prices(reading.evidence)):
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
