"""Finds names that are cut short at either end: `Geo Pocket Color` for the Neo Geo Pocket Color."""

from collections import Counter

from dsg.support.facts.index import first_of
from dsg.support.reading import Mention, Reading
from dsg.text.values import Date
from dsg.text.words import SPACE, WORD_LISTS, Word, Words, keys_of

# A name can do without these, and is another name without those.
_DISPENSABLE, _DISTINCTIVE = keys_of(WORD_LISTS["dispensable"]), keys_of(WORD_LISTS["distinctive"])
_PEOPLE = frozenset(WORD_LISTS["person"])


def check_shortened(reading: Reading) -> None:
    """Record the values that lack their first or last words, which the text has nowhere. A subject may go by less."""
    data, mentions = reading.data, reading.main_mentions()
    partial = [m for m in mentions if not m.whole and m.tails and not data.as_head[m.node]]
    if not partial or not reading.cased:
        return
    named: dict[int, int] = {}
    for mention in reading.mentions:
        named[mention.node] = named.get(mention.node, 0) | mention.bits
    shared = Counter(mention.first for mention in mentions)
    for mention in partial:
        if named[mention.node] == mention.bits and shared[mention.first] == 1 and _is_cut(reading, mention):
            reading.fault(mention.first, mention.stop, "name", first_of(mention.tails))


def _is_cut(reading: Reading, mention: Mention) -> bool:
    data, words = reading.data, reading.words
    name, field = data.names[mention.node], data.fields[first_of(mention.tails)]
    said = [item for item in words.items[mention.first : mention.stop] if not item.function]
    if not said or any(isinstance(value, Date) or value.units for value in name.values):
        return False
    if not all((item.capital or item.digits) and item.key in name.keys for item in said):
        return False
    label = Words(data.labels[mention.node].replace("_", " "))
    places = [at for at, item in enumerate(label.items) if name.index.get(item.key, 0) & name.essential]
    lacking = [at for at in places if not name.index[label.items[at].key] & mention.bits]
    at_start = lacking == places[: len(lacking)]
    if not 0 < len(lacking) <= len(said) or not (at_start or lacking == places[-len(lacking) :]):
        return False
    # What a link or a comma adds, as in `United States of America`, only qualifies a name.
    edge = lacking[-1] + 1 if at_start else lacking[0]
    if label.gaps[edge] != " " or edge - 1 not in places or edge not in places:
        return False
    # Another name in its place is a fault of its own, or another spelling.
    beside = mention.first - 1 if at_start else mention.stop
    if words.breaks[beside + at_start] <= SPACE and words.items[beside].capital and not words.items[beside].function:
        return False
    lost = [label.items[at] for at in lacking]
    if any(not (item.capital or item.digits) or _is_implied(reading, mention, item) for item in lost):
        return False
    if any(item.key in _DISTINCTIVE for item in lost):
        return True
    return len(said) > 1 and all(len(item.text) > 1 for item in lost) and _PEOPLE.isdisjoint(field.concepts)


def _is_implied(reading: Reading, mention: Mention, item: Word) -> bool:
    """A title, or a word that the text, the field's name or another value has, such as a maker's name."""
    data = reading.data
    shared = data.naming.get(item.key, 0) & ~(1 << mention.node)
    named = item.key in data.fields[first_of(mention.tails)].keys
    return item.key in _DISPENSABLE or item.key in reading.keys or named or bool(shared)
