"""Checks that each value is said of its own field: not width for height, nor birth for death.

A word that names a field (a cue) pulls on the values near it, the more strongly the fewer words and breaks lie between.
A value is wrong when another field's cue holds it more closely than its own does, and more closely than that
field's value.
"""

from itertools import accumulate, pairwise

from msgspec.structs import replace

from dsg.support.facts.evidence import Evidence, first_of, members
from dsg.support.facts.figures import is_year
from dsg.support.reading import FUNCTION, VALUE, WRONG, Mention, Reading
from dsg.text.values import Quantity
from dsg.text.words import COLON, COMMA, SENTENCE, SPACE

# What each thing between a cue and a value adds to their distance.
FUNCTION_COST, WORD_COST, COMMA_COST, OPENER_COST = 0.2, 0.6, 1.2, 1.5
SUBJECT_COST, VALUE_COST, AFTER_COST, TURNED_COST = 0.3, 1.5, 0.1, 2.0
FAR = 4.0
# A wrong cue must be this close, and closer than the right one by this much. Two values that have changed places are
# stronger evidence than one, and so are fields that are easily confused.
ALONE, ALONE_MARGIN = 1.1, 1.0
CROSSED, CROSSED_MARGIN = 3.5, 0.3
RIVAL, RIVAL_MARGIN = 1.0, 0.3

_PREPOSITIONS = frozenset(["by", "in", "on", "at", "as", "to", "for", "from", "with"])
_AFTER_THEIR_FIGURE = frozenset(["wide", "high", "tall", "deep", "long", "thick", "across"])
_STARTS, _ENDS = frozenset(["birth", "start", "inception", "open"]), frozenset(["death", "end", "dissolved", "close"])

_Pulls = dict[int, float]


def check_fields(reading: Reading) -> None:
    """Record the values that the text gives to another field."""
    evidence, words = reading.evidence, reading.words
    mentions = _merged(reading)
    _check_ranges(reading, mentions)
    keys = reading.keys & set(evidence.pointing).union(*[field.rivals for field in evidence.fields])
    cues = {
        index: evidence.pointing.get(item.key, 0)
        for index, item in enumerate(words.items if keys else ())
        if item.key in keys and reading.roles[index] not in (VALUE, WRONG)
    }
    if not cues or not mentions:
        return
    if "respectively" in words.text:
        cues = _outside_respective_lists(reading, cues)
    narrowed = _narrow(reading, cues)
    owner = {index: mention for mention in mentions for index in range(mention.first, mention.stop)}
    pulls = {
        mention: _pulls(reading, mention, cues, owner)
        for mention in mentions
        if mention.tails and not _is_modifier(reading, mention, owner)
    }
    rightful, closest = dict.fromkeys(cues, FAR), dict.fromkeys(cues, FAR)
    for mention, distances in pulls.items():
        for cue, distance in distances.items():
            closest[cue] = min(closest[cue], distance)
            if cues[cue] & mention.tails:
                rightful[cue] = min(rightful[cue], distance)

    crossed: dict[tuple[int, int], Mention] = {}
    for mention, distances in pulls.items():
        own = min((distance for cue, distance in distances.items() if cues[cue] & mention.tails), default=FAR)
        triple = first_of(mention.tails)
        for cue, distance in distances.items():
            if cues[cue] & mention.tails or cues[cue] & evidence.as_head[mention.node]:
                continue
            margin = min(own, rightful[cue]) - distance
            key, field = words.items[cue].key, evidence.fields[triple]
            passed_over = narrowed.get(cue, 0) & mention.tails and _could_fill(reading, mention, cues[cue])
            held = distance <= min(RIVAL, closest[cue] + RIVAL_MARGIN) and own - distance >= RIVAL_MARGIN
            if (key in field.rivals or passed_over) and held and margin >= 0:
                _fault(reading, mention, triple, cue)
            if key in field.allowed or _follows_its_name(reading, mention, cues):
                continue
            if distance <= ALONE and margin >= ALONE_MARGIN and _could_fill(reading, mention, cues[cue]):
                _fault(reading, mention, triple, cue)
            if distance <= CROSSED and own - distance >= CROSSED_MARGIN and margin >= 0:
                crossed.update({(triple, other): mention for other in members(cues[cue])})
    for (triple, other), mention in crossed.items():
        if (other, triple) in crossed:
            _fault(reading, mention, triple)
    _check_direction(reading, mentions, cues, rightful)


def _outside_respective_lists(reading: Reading, cues: dict[int, int]) -> dict[int, int]:
    """In a sentence with `respectively`, nearness shows nothing."""
    words = reading.words
    sentences = list(accumulate(gap == SENTENCE for gap in words.breaks))
    listing = {sentences[index] for index, item in enumerate(words.items) if item.folded == "respectively"}
    return {cue: triples for cue, triples in cues.items() if sentences[cue] not in listing}


def _narrow(reading: Reading, cues: dict[int, int]) -> dict[int, int]:
    """Give a cue that figures share to the fields whose names have it, or the word before it: `sale price`.

    Return the triples that each cue has lost.
    """
    evidence, words, lost = reading.evidence, reading.words, {}
    for cue, triples in cues.items():
        if triples & (triples - 1):
            figures = [triple for triple in members(triples) if evidence.names[evidence.tails[triple]].figure]
            for index in (cue - 1, cue) if words.breaks[cue] <= SPACE else (cue,):
                others = [triple for triple in figures if words.items[index].key not in evidence.fields[triple].keys]
                if index < cue and words.items[cue].ideograph:  # Only the pair of characters is a word.
                    pair = words.text[slice(*words.span(index, cue + 1))]
                    others = [triple for triple in figures if pair not in evidence.relations[triple]]
                if 0 < len(others) < len(figures):
                    lost[cue] = sum(1 << triple for triple in others)
                    cues[cue] = triples & ~lost[cue]
                    break
    return lost


def _merged(reading: Reading) -> list[Mention]:
    """One mention for each stretch of words, with the triples of every node that it could name."""
    merged: dict[int, Mention] = {}
    for mention in reading.main_mentions():
        known = merged.get(mention.first)
        merged[mention.first] = replace(known, tails=known.tails | mention.tails) if known else mention
    return list(merged.values())


def _is_modifier(reading: Reading, mention: Mention, owner: dict[int, Mention]) -> bool:
    """A pronoun, an initial, `the film`, or a name that only qualifies its own subject: `NASA's Apollo 12`."""
    words, item = reading.words, reading.words.items[mention.first]
    if mention.stop - mention.first == 1 and (item.function or (len(item.text) == 1 and item.capital)):
        return True
    if item.text.islower() and any(reading.evidence.fields[triple].typing for triple in members(mention.tails)):
        return True
    after = mention.stop + (words.folded(mention.stop) in ("s", "based", "born", "made"))
    head = owner.get(after)
    return bool(head and words.breaks[after] <= SPACE and reading.evidence.as_head[head.node] & mention.tails)


def _points_ahead(reading: Reading, cue: int, triples: int, owner: dict[int, Mention]) -> bool:
    """In `was designed by X`, the cue is not about what stands before it, unless X is the subject of its field."""
    words = reading.words
    if words.folded(cue).endswith("ed") and words.folded(cue + 1) == "and":
        # `directed and produced by X`.
        return "by" in map(words.folded, range(cue + 3, cue + 5))
    if not words.folded(cue).endswith(("ed", "born", "written", "known")) or words.folded(cue + 1) not in _PREPOSITIONS:
        return False
    after = owner.get(cue + 2) or owner.get(cue + 3)
    return bool(after and words.breaks[cue + 1] <= SPACE and not reading.evidence.as_head[after.node] & triples)


def _check_ranges(reading: Reading, mentions: list[Mention]) -> None:
    """`1988 – 1902` and `from 1988 to 1902` run from the end to the start."""
    words, evidence = reading.words, reading.evidence
    for left, right in pairwise(mentions):
        if right.first - left.stop <= 1 and evidence.names[left.node].figure and evidence.names[right.node].figure:
            link = words.text[words.ends[left.stop - 1] : words.starts[right.first]].strip()
            if (
                link in ("-", "–", "—", "to", "until")
                and _all_of(evidence, left, _ENDS)
                and _all_of(evidence, right, _STARTS)
            ):
                for mention in (left, right):
                    _fault(reading, mention, first_of(mention.tails))


def _all_of(evidence: Evidence, mention: Mention, concepts: frozenset[str]) -> bool:
    return bool(mention.tails) and all(evidence.fields[triple].concepts & concepts for triple in members(mention.tails))


def _fault(reading: Reading, mention: Mention, triple: int, cue: int | None = None) -> None:
    """Either the value or its cue may be the slip, so a cue that only function words part from it is marked too."""
    roles, first, stop = reading.roles, mention.first, mention.stop
    if roles[first] == WRONG:
        return
    if cue is not None and roles[cue] != WRONG:
        start, end = (cue + 1, first) if cue < first else (stop, cue)
        if all(role == FUNCTION for role in roles[start:end]):
            first, stop = min(first, cue), max(stop, cue + 1)
    reading.fault(first, stop, "field", triple)


def _pulls(reading: Reading, mention: Mention, cues: dict[int, int], owner: dict[int, Mention]) -> _Pulls:
    """The distance to each cue within reach, on either side."""
    words, evidence = reading.words, reading.evidence
    relation = evidence.relations[first_of(mention.tails)]
    found = {}
    for step, index, distance in ((-1, mention.first - 1, 0.0), (1, mention.stop, AFTER_COST)):
        listed = 0.0 if step < 0 else distance
        for _ in range(16):
            gap = words.breaks[index + (step < 0)]
            if gap > COMMA or distance >= FAR:
                break
            # A colon binds a value to what precedes it.
            distance += COMMA_COST if gap == COMMA or (gap == COLON and step > 0) else 0.0
            if other := owner.get(index):
                index = other.first - 1 if step < 0 else other.stop
                if step < 0 and other.stop >= mention.first - 1 and _is_modifier(reading, other, owner):
                    continue
                if any(evidence.relations[triple] == relation for triple in members(other.tails)):
                    distance = listed
                else:
                    distance += SUBJECT_COST if evidence.as_head[other.node] & mention.tails else VALUE_COST
                    listed = distance
                continue
            item = words.items[index]
            if index in cues:
                # In `120 cm high 80 cm wide`, and in `width: 80 height: 120`, a cue has a value on each side.
                behind = (
                    step < 0
                    and item.folded in _AFTER_THEIR_FIGURE
                    and index - 1 in owner
                    and words.breaks[index] <= SPACE
                )
                ahead = step > 0 and (
                    words.breaks[index + 1] == COLON or _points_ahead(reading, index, cues[index], owner)
                )
                found[index] = distance + (TURNED_COST if ahead or behind else 0.0)
            if item.opener:
                distance += OPENER_COST if item.folded in ("and", "but", "while", "whereas", "or") else WORD_COST
            else:
                distance += FUNCTION_COST if item.function or item.framing else WORD_COST
                listed = distance
            index += step
    return found


def _follows_its_name(reading: Reading, mention: Mention, cues: dict[int, int]) -> bool:
    """Whether a word of a value's own field, too common to be a cue, leads straight up to it: `described in X`."""
    words, at = reading.words, mention.first - 1
    while at > max(0, mention.first - 3) and words.items[at].function:
        at -= 1
    return at >= 0 and at not in cues and words.items[at].key in reading.evidence.fields[first_of(mention.tails)].keys


def _kinds(evidence: Evidence, node: int) -> set[str]:
    name = evidence.names[node]
    value = name.values[0] if name.values else None
    if isinstance(value, Quantity) and (name.figure or (value.units and not value.first)):
        return {"number", "date"} if is_year(value) and len(value.written) == 4 else {"number"}
    return {"date" if name.figure else "name" if name.proper else "word"}


def _could_fill(reading: Reading, mention: Mention, triples: int) -> bool:
    """Whether a value is of the kind that a cue's field holds."""
    evidence = reading.evidence
    kinds = _kinds(evidence, mention.node)
    if not (mention.whole or ("number" in kinds and reading.words.items[mention.first].digits)):
        return False
    for triple in members(triples):
        shared = () if triple in evidence.answers else kinds & _kinds(evidence, evidence.tails[triple])
        if shared and ("number" not in shared or _measure_alike(evidence, first_of(mention.tails), triple)):
            return True
    return False


def _measure_alike(evidence: Evidence, own: int, other: int) -> bool:
    """`a 165 Hz display` and `a 1920 x 1080 display` do not give the display's size, but `weighs 45 cm` is wrong."""
    if evidence.fields[other].dimension:
        return True
    values = [evidence.names[evidence.tails[triple]].values for triple in (own, other)]
    ours, theirs = (
        {unit.dimension for unit in getattr(found[0], "units", ()) or evidence.fields[triple].units}
        for triple, found in zip((own, other), values, strict=True)
    )
    return not theirs or (len(values[0]) == len(values[1]) and (not ours or bool(ours & theirs)))


def _takes_an_object(reading: Reading, cue: int, triple: int) -> bool:
    """Whether a word is a relation's whole name, used as a verb or preposition: `follows X`, not `the author X`."""
    words = reading.words
    is_title = cue == 0 or words.folded(cue - 1) in ("the", "a", "an", "its", "his", "her", "their", "s")
    return words.folded(cue) == reading.evidence.relations[triple].lower() and not is_title


def _check_direction(reading: Reading, mentions: list[Mention], cues: dict[int, int], rightful: _Pulls) -> None:
    """`directed by`, `part of` or `follows`, followed by the triple's head, has it backwards."""
    words, evidence = reading.words, reading.evidence
    for mention in mentions:
        cue = mention.first - 1
        while cue > max(0, mention.first - 4) and reading.roles[cue] == FUNCTION and cue not in cues:
            cue -= 1
        triples = cues.get(cue, 0)
        if not triples & evidence.as_head[mention.node] or triples & mention.tails or not mention.whole:
            continue
        if max(words.breaks[cue + 1 : mention.first + 1]) > SPACE:
            continue
        triple = first_of(triples & evidence.as_head[mention.node])
        field, link = evidence.fields[triple], words.folded(cue + 1)
        named = words.items[cue].key in field.keys
        # The `city served` is served by the airport.
        inverse = named and evidence.relations[triple].endswith("ed")
        if (
            (link == "by" and not field.link and words.folded(cue).endswith(("ed", "en")) and not inverse)
            or (named and link == field.link)
            or (cue == mention.first - 1 and _takes_an_object(reading, cue, triple))
        ):
            _fault(reading, mention, triple)
