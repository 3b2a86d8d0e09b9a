"""Checks web and mail addresses and phone numbers as wholes."""

from collections import defaultdict

from rapidfuzz.distance import DamerauLevenshtein

from dsg.support.facts.index import DataIndex, first_of
from dsg.support.reading import Match, Mention, Reading
from dsg.text.values import Value
from dsg.text.values.addresses import PHONE, Address, find_addresses

# An address is compared with so many of the data's, to keep the time linear.
_MOST_COMPARED = 64


def check_addresses(reading: Reading, values: list[Value]) -> list[Value]:
    """Back or fault the text's addresses, and return the values that are no part of one."""
    words, data = reading.words, reading.data
    if not (addresses := find_addresses(words.text)):
        return values
    same, alike, sure = defaultdict(list), defaultdict(list), defaultdict(list)
    for node, name in enumerate(data.names):
        for fact in name.addresses:
            same[fact.key].append((node, fact))
            alike[fact.group].append((node, fact))
            if _is_sure(data, node, fact):
                sure[fact.kind].append((node, fact))
    taken, mentions = set[int](), []
    for said in addresses:
        if said.kind == PHONE and not alike[said.group]:
            said = next((each for each in _cut_short(words.text, said) if alike[each.group]), said)
        first, stop = words.touching(said.start, said.end)
        if first >= stop:  # The target of a Markdown link has no words.
            continue
        facts = (same[said.key] or alike[said.group])[:_MOST_COMPARED]
        is_one = said.sure or said.kind != PHONE
        nodes = {n for n, fact in facts if said.follows_from(fact) and (is_one or _is_sure(data, n, fact))}
        others = sure[said.kind][:_MOST_COMPARED]
        if nodes:
            reading.back(first, stop)
            reading.figures.append(Match(first, stop, sum(data.as_tail[node] for node in nodes)))
            mentions += [_mention(data, first, stop, node) for node in sorted(nodes)]
        elif said.sure or any(_is_miscopied(said, fact) for _, fact in others):
            nearest = min(others, key=lambda each: DamerauLevenshtein.distance(said.key, each[1].key), default=None)
            tails = data.as_tail[nearest[0]] if nearest else 0
            reading.fault(first, stop, "number" if said.kind == PHONE else "name", first_of(tails) if tails else None)
        else:
            continue
        reading.addresses.append((first, stop))
        taken.update(range(first, stop))
    # A name's words are no mention of it inside an address.
    outside = [each for each in reading.mentions if not (each.first in taken and each.stop - 1 in taken)]
    reading.mentions = sorted(outside + mentions, key=lambda mention: mention.first)
    return [value for value in values if taken.isdisjoint(range(value.first, value.stop))]


def _cut_short(text: str, phone: Address) -> list[Address]:
    """A number without its last group, which may be the next words': `020 7946 0958 24 hours a day`."""
    head = text[phone.start : phone.end].rpartition(" ")[0]
    goes_on = text[phone.end : phone.end + 1] == " " and text[phone.end + 1 : phone.end + 2].isalpha()
    return [each._replace(start=phone.start, end=phone.start + each.end) for each in find_addresses(head) if goes_on]


def _is_sure(data: DataIndex, node: int, fact: Address) -> bool:
    tails = data.as_tail[node]
    return fact.sure or bool(tails and (fact.kind != PHONE or data.fields[first_of(tails)].phone))


def _is_miscopied(said: Address, fact: Address) -> bool:
    """Whether what may be no address is too like one of the data's to be anything else."""
    if said.kind != PHONE:
        return said.key.split(".")[0] == fact.key.split(".")[0] or DamerauLevenshtein.distance(said.key, fact.group) < 4
    given = fact.key[-len(said.key) :]
    return sorted(said.key) == sorted(given) or DamerauLevenshtein.distance(said.key, given) <= 2


def _mention(data: DataIndex, first: int, stop: int, node: int) -> Mention:
    return Mention(first, stop, node, data.names[node].essential or 1, data.as_tail[node], True)
