"""Finds where a text names the nodes of the data, and which triples it thereby states."""

from dsg.support.facts.index import DataIndex, first_of, members
from dsg.support.matching.respelling import respell
from dsg.support.reading import RELATION, WRONG, Mention, Reading
from dsg.text.words import COMMA, SPACE


def find_mentions(reading: Reading) -> None:
    """Take the longest stretch of words that one node accounts for, from left to right."""
    words, data = reading.words, reading.data
    items, naming = words.items, data.naming
    keys = respell(reading)
    done = 0
    for first in [index for index, key in enumerate(keys) if key in naming]:
        if first < done:
            continue
        nodes = naming[key := keys[first]]
        if items[first].function and not any(data.names[node].index[key] for node in members(nodes)):
            continue
        stop, longest, touched, seen = first + 1, nodes, nodes, {key}
        for index in range(first + 1, len(keys)):
            here = naming.get(keys[index], 0)
            if not (nodes := nodes & here) or words.breaks[index] > COMMA:
                break
            name = data.names[first_of(nodes)]
            if name.index[keys[index]]:
                if keys[index] in seen and name.keys.count(keys[index]) < 2 and not _is_respelt(reading, keys, index):
                    break
                stop, longest, touched = index + 1, nodes, touched | here
                seen.add(keys[index])
        if _add(reading, keys, first, stop, longest, touched & ~longest):
            done = stop


def _is_respelt(reading: Reading, keys: list[str], index: int) -> bool:
    return keys[index] != reading.words.items[index].key


def _add(reading: Reading, keys: list[str], first: int, stop: int, nodes: int, others: int) -> bool:
    """Give a stretch to whichever of `nodes` it names best, and note the `others` that it holds whole."""
    data, items, said = reading.data, reading.words.items, keys[first:stop]
    scored = []
    for node in members(nodes) + members(others) if others else members(nodes):
        name, bits = data.names[node], 0
        for key in said:
            bits |= name.index.get(key, 0)
        share = (bits & name.essential).bit_count() / name.essential.bit_count()
        scored.append(((nodes >> node & 1, share, bits.bit_count() / len(name.keys), said[0] in name.keys), node, bits))
    best, chosen, _ = max(scored)
    name = data.names[chosen]
    if best[1] < 1 and all(item.digits or item.function or item.ideograph for item in items[first:stop]):
        if stop - first == 1 or not items[first].ideograph:
            return False
    elif best[1] == 0 and stop - first == 1 and items[first].framing:
        return False
    # A name takes in the function words that open it, as in `The Eagle`.
    while (
        first
        and name.index.get(keys[first - 1]) == 0
        and items[first - 1].capital
        and reading.words.breaks[first] <= SPACE
    ):
        first -= 1
    reading.back(first, stop)
    for score, node, bits in scored:
        if score == best or score[1] == 1:
            nested = score != best and best[1] == 1
            reading.mentions.append(Mention(first, stop, node, bits, data.as_tail[node], score[1] == 1, nested))
    return True


def find_answers(reading: Reading) -> None:
    """A yes/no triple counts as stated where the text has its field's words. Only the verifier reads which way."""
    data, items = reading.data, reading.words.items
    places = {item.key: at for at, item in enumerate(items) if reading.roles[at] == RELATION} if data.answers else {}
    for triple in data.answers:
        field = data.fields[triple]
        own = {key for key in field.keys if data.pointing.get(key) == 1 << triple}
        if found := [places[key] for key in own or field.topic if key in places] or (
            [places[key] for key in field.topic - set(field.keys) if key in places]
        ):
            at = min(found)
            reading.back(at, at + 1)
            reading.stated.add(triple)
            reading.answered.append(Mention(at, at + 1, data.tails[triple], 1, 1 << triple, True))


def find_stated(reading: Reading) -> None:
    """A triple is stated when its tail is named, and its head too unless that is the data's main subject."""
    data, roles = reading.data, reading.roles
    named, inside = [0] * len(data.names), [0] * len(data.names)
    tails = 0
    for mention in reading.mentions:
        if roles[mention.first] != WRONG:
            (inside if mention.nested else named)[mention.node] |= mention.bits
            tails |= mention.tails
    if not data.heads:
        return
    subject, present = data.subject, reading.keys
    within = _said_within(reading) if any(inside) else set()
    for triple, (head, tail, field) in enumerate(zip(data.heads, data.tails, data.fields, strict=True)):
        if triple in data.answers:
            continue
        worded = not field.pointers.isdisjoint(present)
        if not data.labels[tail].strip():
            said = worded
        elif data.names[tail].figure:
            said = bool(tails >> triple & 1)
        else:
            in_name = worded or field.typing or "name" in field.keys or tail in within
            said = _is_named(data, triple, named[tail] | (inside[tail] if in_name else 0))
        name = data.names[head]
        if said and (head == subject or not name.keys or _half(named[head] | inside[head], name.essential)):
            reading.stated.add(triple)


def _said_within(reading: Reading) -> set[int]:
    """The nodes that a longer value says: Malta in `district of Malta`, but not riverside in `Riverside Inn`."""
    data, words = reading.data, reading.words
    subject = data.subject
    outer = {mention.first for mention in reading.main_mentions() if mention.node != subject}
    found = set()
    for mention in reading.mentions:
        if mention.nested and mention.first in outer:
            index, stretch = data.names[mention.node].index, range(mention.first, mention.stop)
            start = next((at for at in stretch if index.get(words.items[at].key)), mention.first)
            described = any(words.items[at].text.islower() and not words.items[at].function for at in stretch)
            if described or (
                start > mention.first and (words.items[start - 1].function or words.breaks[start] == COMMA)
            ):
                found.add(mention.node)
    return found


def _half(bits: int, needed: int) -> bool:
    return 2 * (bits & needed).bit_count() >= needed.bit_count() > 0


def _is_named(data: DataIndex, triple: int, bits: int) -> bool:
    """Whether half of a tail is there, leaving out what the head and relation already say."""
    name = data.names[data.tails[triple]]
    if not bits or bits & name.essential == name.essential:
        return bool(bits)
    needed = name.essential
    for key in (*data.names[data.heads[triple]].keys, *data.fields[triple].keys):
        needed &= ~name.index.get(key, 0)
    return _half(bits, needed or name.essential)
