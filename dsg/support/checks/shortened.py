"""Finds names that are cut short at either end: `Geo Pocket Color` for the Neo Geo Pocket Color."""

from dsg.support.facts.evidence import first_of, members
from dsg.support.reading import Mention, Reading
from dsg.text.words import SPACE, WORD_LISTS, Words, keys_of

# A name can do without these, and is another name without those.
_DISPENSABLE, _DISTINCTIVE = keys_of(WORD_LISTS["dispensable"]), keys_of(WORD_LISTS["distinctive"])
_PEOPLE = frozenset(WORD_LISTS["person"])


def check_shortened(reading: Reading) -> None:
    """Record the values that lack their first or last word, which the text has nowhere. A subject may go by less."""
    evidence, mentions = reading.evidence, reading.main_mentions()
    partial = [m for m in mentions if not m.whole and m.tails and not evidence.as_head[m.node]]
    if not partial or not reading.cased:
        return
    named: dict[int, int] = {}
    for mention in reading.mentions:
        named[mention.node] = named.get(mention.node, 0) | mention.bits
    shared = [mention.first for mention in mentions]
    for mention in partial:
        if named[mention.node] == mention.bits and shared.count(mention.first) == 1 and _is_cut(reading, mention):
            reading.fault(mention.first, mention.stop, "name", first_of(mention.tails))


def _is_cut(reading: Reading, mention: Mention) -> bool:
    evidence, words = reading.evidence, reading.words
    name, triple = evidence.names[mention.node], first_of(mention.tails)
    said = [item for item in words.items[mention.first : mention.stop] if not item.function]
    spelt = {item.key: item for item in reversed(name.surface)}
    lacking = members(name.essential & ~mention.bits)
    if len(lacking) != 1 or any(getattr(value, "units", ()) for value in name.values):
        return False
    if not all((item.capital or item.digits) and item.key in name.keys for item in said):
        return False
    word, last = spelt[name.keys[lacking[0]]], name.essential.bit_length() - 1
    at_start, at_end = lacking[0] == 0, lacking[0] == last
    if not (at_start or at_end) or not (word.capital or word.digits) or word.key in _DISPENSABLE:
        return False
    # What a link or a comma adds, as in `United States of America`, only qualifies a name.
    label = Words(evidence.labels[mention.node].replace("_", " "))
    place = next((at for at, item in enumerate(label.items) if item.key == word.key), 0)
    if label.gaps[place + at_start] != " " or label.items[place + 1 if at_start else place - 1].function:
        return False
    if word.key in reading.keys or word.key in evidence.fields[triple].keys:
        return False
    # Another name in its place is a fault of its own, or another spelling.
    beside = mention.first - 1 if at_start else mention.stop
    if words.breaks[beside + at_start] <= SPACE and words.items[beside].capital and not words.items[beside].function:
        return False
    if word.key in _DISTINCTIVE:
        return bool(said)
    return len(said) > 1 and len(word.text) > 1 and _PEOPLE.isdisjoint(evidence.fields[triple].concepts)
