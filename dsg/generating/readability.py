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
_OPEN_END = re.compile(r"(?<!\S)\S*[-–,;:]$")
_BRACKET = re.compile(r"[()]")


def garbled(example: Example, text: str, fluency: Fluency) -> list[Finding]:
    """Doubts for words run together, half a bracket, a lost start or end, and a text that its network disowns."""
    data = " ".join(map(example.label, example.nodes()))
    spans = [found.span() for found in _RUN_ON.finditer(text) if found[0].lower() not in data.lower()]
    if text.count("(") != text.count(")") and data.count("(") == data.count(")"):
        spans += [found.span() for found in _BRACKET.finditer(text)][-1:]
    spans += [found.span() for found in _OPEN_END.finditer(text) if found[0] not in data]
    if _has_lost_its_subject(example, text):
        spans.append((0, len(text.split()[0])))
    if fluency.least < _FORCED and not spans:
        spans.append((0, len(text)))
    return [Finding(*span, "phrase", reason="the text is garbled") for span in spans]


def _has_lost_its_subject(example: Example, text: str) -> bool:
    """Whether a text opens in lower case and lacks its subject's capitalised name: "was a party founded in 1958"."""
    if not text[:1].islower():
        return False
    reading = match(example, text)
    data = reading.data
    is_named = any(each.node == data.subject for each in reading.mentions)
    return bool(data.heads) and data.labels[data.subject][:1].isupper() and not is_named


def restated(example: Example, text: str) -> int:
    """How many more times values are named than triples have them. The audit allows "the house" after "a house"."""
    reading = match(example, text)
    data, named = reading.data, Counter(each.node for each in reading.main_mentions() if each.whole)
    return sum(max(0, n - data.as_tail[node].bit_count()) for node, n in named.items() if not data.as_head[node])
