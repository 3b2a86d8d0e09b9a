"""Faults of a model's text that are no matter of what it claims."""

import re
from collections import Counter

from dsg.auditing.finding import Finding
from dsg.data import Example
from dsg.search.fluency import Fluency
from dsg.support.lexical import match

# The log-probability below which the network itself disowns a token: only the search's rewards put it there.
_FORCED = -7.0
_RUN_ON = re.compile(r"\b[a-z]{3,}[.,;!?][A-Za-z\d]+")
_BRACKET = re.compile(r"[()]")


def garbled(example: Example, text: str, fluency: Fluency) -> list[Finding]:
    """Doubts for words run together, for half a bracket, and for a text that its own network finds most unlikely."""
    data = " ".join(map(example.label, example.nodes()))
    spans = [found.span() for found in _RUN_ON.finditer(text) if found[0].lower() not in data.lower()]
    if text.count("(") != text.count(")") and data.count("(") == data.count(")"):
        spans += [found.span() for found in _BRACKET.finditer(text)][-1:]
    if fluency.least < _FORCED and not spans:
        spans.append((0, len(text)))
    return [Finding(*span, "phrase", reason="the text is garbled") for span in spans]


def restated(example: Example, text: str) -> int:
    """How many more times values are named than triples have them. The audit allows "the house" after "a house"."""
    reading = match(example, text)
    data, named = reading.data, Counter(each.node for each in reading.main_mentions() if each.whole)
    return sum(max(0, n - data.as_tail[node].bit_count()) for node, n in named.items() if not data.as_head[node])
