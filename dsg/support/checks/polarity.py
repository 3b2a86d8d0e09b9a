"""Checks that yes/no fields are said the right way round, and that no plain fact is denied."""

import re
from functools import lru_cache

from msgspec.structs import replace

from dsg.support.facts.evidence import members
from dsg.support.facts.labels import Field
from dsg.support.reading import FRAMING, FUNCTION, NOVEL, RELATION, VALUE, Mention, Reading
from dsg.text.thesaurus import OPPOSITES
from dsg.text.words import COLON, COMMA, SENTENCE, SPACE, WORD_LISTS, Span, Words, key_of, keys_of

_REACH = 6
_DENIED = re.compile(r"\b(?:(?:[Nn]on[\s-]?|[Nn]ot? |[Ww]ithout )([a-z]{4,})|[Uu]n(?!der|i)([a-z]{3,}(?:ed|able)))\b")
_PATH = re.compile(r"\w ?[.:/>] ?[^\W\d]")
_NEGATORS = keys_of(WORD_LISTS["negator"])
# After `not`, these turn back on what went before: `batteries are not included`.
_PREDICATES = keys_of(
    [
        "include",
        "require",
        "need",
        "necessary",
        "allow",
        "welcome",
        "permit",
        "available",
        "support",
        "offer",
        "provide",
        "supply",
    ]
)
_THERE = keys_of(
    [
        "present",
        "exist",
        "found",
        "fitted",
        "built",
        "installed",
        "equipped",
        "featured",
        "accepted",
        "possible",
        "option",
    ]
)
_LINKS = frozenset(["is", "are", "was", "were", "s", "has", "have", "can", "with", "do", "does", "ll", "will"])
_WORK_TO_DO = ("assembly", "requires", "needs")
_REFUSALS = keys_of(
    ["ban", "prohibit", "forbidden", "unwelcome", "unsuitable", "unavailable", "exclude", "avoid", "missing", "absent"]
)


def check_polarity(reading: Reading) -> None:
    """Record each yes/no triple as stated or contradicted, then look for denials of the other triples."""
    evidence, items = reading.evidence, reading.words.items
    if evidence.answers:
        places: dict[str, list[int]] = {}
        for index, item in enumerate(items):
            if reading.roles[index] != VALUE:
                places.setdefault(_unaffixed(reading, index) or item.key, []).append(index)
        _add_compounds(reading, places)
        for triple, answer in evidence.answers.items():
            _check_answer(reading, triple, answer, places)
    _check_qualities(reading)
    if not _NEGATORS.isdisjoint(reading.keys):
        for mention in reading.main_mentions():
            _check_denial(reading, mention)
        _check_absences(reading)
    if "free" in reading.keys:
        for at, item in enumerate(items):
            if item.folded == "free" and reading.words.breaks[at] <= SPACE and reading.roles[at] != VALUE:
                _deny_amount(reading, at - 1, (at - 1, at + 1))


def _add_compounds(reading: Reading, places: dict[str, list[int]]) -> None:
    """Note where two words spell a field's word or its opposite: `take-out`, `hand wash`."""
    fields = [reading.evidence.fields[triple] for triple in reading.evidence.answers]
    wanted = {key for field in fields for own in field.keys for key in (own, *OPPOSITES.get(own, ()))}
    openings, items = {key[:3] for key in wanted if key not in places}, reading.words.items
    for index, item in enumerate(items[:-1]):
        if item.folded[:3] in openings and reading.words.breaks[index + 1] <= SPACE and reading.roles[index] != VALUE:
            key = key_of(item.folded + items[index + 1].folded)
            if key in wanted and item.key not in wanted:
                # The second word is part of the answer, and denies nothing: `out`.
                items[index + 1] = replace(items[index + 1], key=key, folded=key)
                places.setdefault(key, []).append(index)


def _unaffixed(reading: Reading, index: int) -> str:
    """The key of the field's word in `unfriendly`, `nonsmoking` or `sleeveless`."""
    folded = reading.words.items[index].folded
    if reading.roles[index] == NOVEL:
        for rest in (folded.removeprefix("un"), folded.removeprefix("non"), folded.removesuffix("less")):
            if rest != folded and key_of(rest) in reading.evidence.pointing:
                return key_of(rest)
    return ""


def _check_answer(reading: Reading, triple: int, answer: bool, places: dict[str, list[int]]) -> None:
    field = reading.evidence.fields[triple]
    spots = [(i, False) for key in field.topic for i in places.get(key, ()) if _is_about(reading, i, triple)]
    spots = spots or [(i, False) for i in _after_prefix(reading, triple, places)]
    spots = spots or [
        (i, True) for key in field.keys for other in OPPOSITES.get(key, ()) for i in places.get(other, ())
    ]
    claims = [
        (*_claim(reading, index, field), opposite != _is_done(reading, index, field))
        for index, opposite in sorted(spots)[:20]
    ]
    right = [
        (first, stop) for first, stop, denied, opposite in claims if (denied == opposite) == (answer != field.denies)
    ]
    node = reading.evidence.tails[triple]
    for first, stop, _, _ in claims:
        if right:
            reading.back(first, stop, RELATION)
        else:
            reading.fault(*_with_verb(reading, first, stop), "polarity", triple)
    if right:
        reading.stated.add(triple)
        reading.back(*right[0])
        reading.answered.append(Mention(*right[0], node, 1, 1 << triple, True))


def _after_prefix(reading: Reading, triple: int, places: dict[str, list[int]]) -> list[int]:
    """Where the text has the last word of a name like `Comms NFC`, whose first only says what group it is in."""
    evidence, words = reading.evidence, reading.words
    field = evidence.fields[triple]
    if len(field.keys) < 2 or field.asks or not (spots := places.get(field.keys[-1])):
        return []
    if any(other != triple for other in members(evidence.pointing.get(field.keys[-1], 0))):
        return []
    is_shared = evidence.pointing.get(field.keys[0], 0) & ~(1 << triple)
    is_plural = field.surface[0].folded.endswith("s") and not field.surface[0].folded.endswith("ss")
    if is_shared or is_plural or _PATH.search(evidence.relations[triple]):
        return spots

    def is_whole(at: int) -> bool:
        """As a name, or with the word before it: `card slot`."""
        item = words.items[at]
        is_name = reading.cased and item.capital and (words.breaks[at] < SENTENCE or item.text.isupper())
        return is_name or (len(field.keys) > 2 and words.items[at - 1].key == field.keys[-2])

    return list(filter(is_whole, spots))


def _is_done(reading: Reading, index: int, field: Field) -> bool:
    """`arrives assembled` says that no assembly is required, and `must be assembled` that some is."""
    words = reading.words
    pending = {words.folded(index - 1), words.folded(index - 2)} & {"be", "easily", "quickly", "self"}
    return words.folded(index) == "assembled" and not pending and field.surface[0].folded in _WORK_TO_DO


def _with_verb(reading: Reading, first: int, stop: int) -> Span:
    """A wrong answer with the words that give it: `has parking`, `parking is available`, `parking: yes`."""
    words, roles = reading.words, reading.roles
    end = stop
    while end < min(len(words), stop + 3) and words.breaks[end] <= COLON and words.folded(end) in _LINKS:
        end += 1
    if words.breaks[end] <= COLON and (words.items[end].key in _PREDICATES or words.folded(end) in ("yes", "true")):
        stop = end + 1
    start = first
    while start > first - 4 and words.breaks[start] <= SPACE and roles[start - 1] in (FUNCTION, FRAMING, RELATION):
        start -= 1
        if words.items[start].opener:
            break
        if words.folded(start) in _LINKS or words.items[start].key in _PREDICATES:
            return start, stop
    return first, stop


def _is_about(reading: Reading, index: int, triple: int) -> bool:
    """A word that two fields share is about this one only beside the rest of its name."""
    evidence, items = reading.evidence, reading.words.items
    others = evidence.pointing.get(items[index].key, 0) & ~(1 << triple)
    if not others or all(evidence.relations[other] == evidence.relations[triple] for other in members(others)):
        return True
    field = evidence.fields[triple]
    if len(field.keys) == 1:
        return items[index].key == field.keys[0]
    rest = field.pointers.union(field.keys) - field.topic
    return any(item.key in rest for item in items[max(0, index - 3) : index + 4])


def _claim(reading: Reading, index: int, field: Field) -> tuple[int, int, bool]:
    """The words that answer a field around word `index`, and whether they deny it."""
    words = reading.words
    items, stop = words.items, index + 1
    denied = bool(_unaffixed(reading, index))
    while stop < min(len(items), index + 4) and words.breaks[stop] <= SPACE:
        if (items[stop].folded == "free" and stop == index + 1) or _unaffixed(reading, stop) in field.pointers:
            denied = not denied
        elif items[stop].key not in field.pointers.union(field.keys, *(OPPOSITES.get(key, ()) for key in field.keys)):
            break
        stop += 1
    # In `no radio, card slot or jack`, the denial reaches over the commas.
    listed = any(
        words.folded(at) in ("or", "nor") for at in range(stop, stop + (4 if words.breaks[stop] == COMMA else 1))
    )
    if (first := _negator_before(reading, index, field, listed)) is not None:
        # `not free of`, `not out of`.
        if not items[first].negator and (outer := _negator_before(reading, first, field)) is not None:
            return outer, stop, denied
        return first, stop, not denied
    if end := _negator_after(reading, stop, field):
        return index, end, not denied
    return index, stop, denied


def _negator_before(reading: Reading, index: int, field: Field, listed: bool = False) -> int | None:
    words, roles = reading.words, reading.roles
    strangers = 0
    for at in range(index - 1, max(-1, index - 1 - _REACH), -1):
        item = words.items[at]
        if words.breaks[at + 1] > (COMMA if listed else SPACE):
            break
        if item.negator or item.key in _REFUSALS or _unaffixed(reading, at) in field.pointers:
            return None if words.folded(at + 1) in ("only", "just") else at
        if item.folded in ("out", "free") and words.folded(at + 1) in ("of", "from") and at + 2 == index:
            return at
        listed = listed or item.folded == "or"
        if listed or item.key in field.allowed:
            continue
        strangers += roles[at] == NOVEL
        if item.opener or (
            item.folded == "with" and words.folded(at - 1) not in ("come", "comes", "equipped", "supplied")
        ):
            break
        if strangers > 1 or (roles[at] not in (FUNCTION, FRAMING, NOVEL) and not item.framing):
            break
    return None


def _negator_after(reading: Reading, stop: int, field: Field) -> int:
    """The end of `... are not allowed` or `...: no`, or 0."""
    words = reading.words
    items = words.items
    for at in range(stop, min(len(items), stop + 4)):
        item = items[at]
        if (words.breaks[at] > COLON and not (item.folded == "no" and words.breaks[at + 1] > COLON)) or item.opener:
            break
        if item.key in _REFUSALS or item.folded in ("separately", "unnecessary") or _costs_extra(words, at):
            return at + 1
        if item.negator:
            end = at + 1
            while (
                end < min(len(items), at + 3)
                and items[end].function
                and not items[end].opener
                and words.breaks[end] <= SPACE
            ):
                end += 1
            if words.breaks[end] > SPACE or items[end].opener:
                return at + 1
            is_predicate = items[end].key in _PREDICATES or (items[end].key in _THERE and at > stop)
            return end + 1 if is_predicate or items[end].key in field.pointers else 0
        if not item.function and not item.framing and words.folded(at + 1) != "extra":
            break
    return 0


def _costs_extra(words: Words, index: int) -> bool:
    return words.folded(index) == "extra" and words.breaks[index + 1] > SPACE


def _check_qualities(reading: Reading) -> None:
    """`removable` for a value that says `non-removable` or `unfurnished`, and the other way round."""
    evidence, words = reading.evidence, reading.words
    denied = {key: triple for triple, tail in enumerate(evidence.tails) for key in _denied_in(evidence.labels[tail])}
    if denied.keys() & reading.keys:
        for at, item in enumerate(words.items):
            if (triple := denied.get(item.key)) is None or triple in evidence.answers:
                continue
            others = evidence.naming.get(item.key, 0) & ~(1 << evidence.tails[triple])
            if not (others or item.key in evidence.pointing or _claim(reading, at, evidence.fields[triple])[2]):
                reading.fault(at, at + 1, "polarity", triple)
    for at, item in enumerate(words.items if "non" in reading.keys else ()):
        if words.folded(at - 1) == "non" and item.key not in denied and item.key not in evidence.pointing:
            holders = (t for t, tail in enumerate(evidence.tails) if item in evidence.names[tail].surface)
            if (triple := next(holders, None)) is not None and "non" not in evidence.labels[
                evidence.tails[triple]
            ].lower():
                reading.fault(at - 1, at + 1, "polarity", triple)


@lru_cache(maxsize=1 << 13)
def _denied_in(label: str) -> tuple[str, ...]:
    """The keys of the ordinary words that a value denies."""
    return tuple(key_of(match[1] or match[2]) for match in _DENIED.finditer(label))


def _check_absences(reading: Reading) -> None:
    """`has no warranty`, where the data gives one of two years."""
    words = reading.words
    for at, item in enumerate(words.items):
        noun = at + 1 + (words.folded(at + 1) in ("a", "an", "any"))
        if item.folded not in ("no", "without") or max(words.breaks[at + 1 : noun + 1]) > SPACE:
            continue
        if words.breaks[noun + 1] <= SPACE and reading.roles[noun + 1] != FUNCTION:
            continue
        _deny_amount(reading, noun, (at, noun + 1))


def _deny_amount(reading: Reading, noun: int, claim: Span) -> None:
    """Record a claim that there is none of what word `noun` names, if the data gives an amount: `sugar-free`."""
    evidence, key = reading.evidence, reading.words.items[noun].key
    for triple in members(evidence.pointing.get(key, 0)):
        amounts = [getattr(value, "amount", 0) for value in evidence.names[evidence.tails[triple]].values]
        if any(amounts) and triple not in evidence.answers and evidence.fields[triple].keys[0] == key:
            reading.fault(*claim, "polarity", triple)
            return


def _check_denial(reading: Reading, mention: Mention) -> None:
    """`was not born in London`, where the data says that she was."""
    words, evidence = reading.words, reading.evidence
    triple = min(members(mention.tails), default=None)
    if triple is None or not mention.whole or evidence.fields[triple].denies:
        return
    for at in range(mention.first - 1, max(-1, mention.first - 5), -1):
        item = words.items[at]
        if words.breaks[at + 1] > SPACE or item.opener or item.folded in ("only", "just", "than"):
            return
        if item.negator:
            own = item.key in evidence.allowed or not _NEGATORS.isdisjoint(evidence.names[mention.node].index)
            if reading.roles[at] == FUNCTION and not own and not (item.folded == "no" and words.items[at + 1].digits):
                reading.fault(at, mention.stop, "polarity", triple)
            return
        if not item.function and item.key not in evidence.fields[triple].pointers:
            return
