"""Finds what a text claims of the yes, no and null fields that it touches.

The function words give a first reading. The verifier is asked only where that leaves room for another.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dsg.auditing.nested.case import DOUBT, ERROR, LIKELY, Case, Fault
from dsg.auditing.nested.record import Leaf, Record
from dsg.auditing.nested.scopes import Scopes
from dsg.auditing.verifier import Chances, Question, Verifier
from dsg.auditing.verifier.claims import claim
from dsg.data.nested.tree import WRAPPERS
from dsg.support.facts.labels import field_of, name_of
from dsg.support.reading import NOVEL, RELATION, VALUE
from dsg.text.clauses import CUES
from dsg.text.words import SENTENCE, SPACE, WORD_LISTS, Span, Word, key_of, keys_of

_ASKING = keys_of(WORD_LISTS["asking"]) | keys_of(["is", "has", "enabled"])
_OPENING = re.compile(r"(yes|no)\s*[,;(]", re.IGNORECASE)
# How far apart the words of one name may stand.
_APART = 3
# The verifier overrules the function words at this chance.
SURE = 0.7


class Topic(NamedTuple):
    """Something that a record has, lacks or does not know of (`answer` None).

    A `plain` field has some other value, so it can only be wrongly denied. `group` names what it and its siblings
    answer together, as `parking` for `street` and `garage`. A `whole` topic is such a group.
    """

    leaf: Leaf
    name: tuple[Word, ...]
    answer: bool | None
    group: tuple[Word, ...] = ()
    plain: bool = False
    whole: bool = False


class Touch(NamedTuple):
    """Words `[first, stop)` name a topic. `sure` is false where they may mean something else."""

    case: Case
    topic: Topic
    first: int
    stop: int
    negator: int | None
    sure: bool

    @property
    def claim(self) -> str:
        """In the text's own spelling, since to a small model another is another thing."""
        name = [self.case.clauses.text(self.first, self.stop), *(item.text for item in self.topic.group)]
        return claim("", " ".join(name).lower(), "", True)

    def question(self, words: Span) -> Question:
        return Question(self.case.clauses.text(*self.case.clauses.trimmed(*words)) + ".", self.claim)


def find_touches(case: Case, scopes: Scopes) -> list[Touch]:
    """Each place where the text names such a field."""
    places: dict[str, list[Span]] = {}
    folded, breaks = case.clauses.folded, case.words.breaks
    topics = _topics(case.record)
    openings = {item.folded[:2] for topic in topics for item in topic.name}
    for at, key in enumerate(case.keys):
        places.setdefault(key, []).append((at, at + 1))
        if folded[at][:2] in openings and breaks[at + 1] <= SPACE:
            places.setdefault(key_of(folded[at] + folded[at + 1]), []).append((at, at + 2))
    found: dict[Span, list[Topic]] = {}
    for topic in topics:
        for span in _places_of(case, topic, places):
            found.setdefault(span, []).append(topic)
    touches: list[Touch] = []
    for (first, stop), named in sorted(found.items(), key=lambda each: (each[0][0], -each[0][1])):
        inside = touches and first < touches[-1].stop
        if not inside and (meant := _choose(case, named, first, scopes)) and _is_meant(case, meant, first, stop):
            sure = not meant.group or _names_group(case, meant, first)
            touches.append(Touch(case, meant, first, stop, case.clauses.negator(first, stop), sure))
    # `no valet parking` speaks of one part, and not of the whole group.
    parted = {
        (case.clauses.sentence(each.first), each.topic.leaf.column.parent) for each in touches if each.topic.group
    }
    return [
        each
        for each in touches
        if not each.topic.whole or (case.clauses.sentence(each.first), each.topic.leaf.column.parent) not in parted
    ]


def _topics(record: Record) -> list[Topic]:
    columns = [leaves[0].column for leaves in record.columns.values()]
    names = {name for column in columns for name in (column.own, column.shared) if len(name) > 1}
    # `RestaurantsTakeOut` beside `RestaurantsReservations`: a first word that keys share tells none apart.
    prefixes = {key for key, count in Counter(name[0].key for name in names).items() if count > 1}

    def telling(name: tuple[Word, ...]) -> tuple[Word, ...]:
        name = name[1:] if len(name) > 1 and name[0].key in prefixes else name
        if name and name[-1].folded == "out":
            return name
        return tuple(item for item in name if item.key not in _ASKING) or name

    groups: dict[str, list[Topic]] = {}
    for leaf in record.leaves:
        answer, plain = _answer(leaf)
        if (name := telling(leaf.column.own)) and not (plain and (leaf.member or leaf.value.figure)):
            groups.setdefault(leaf.column.parent, []).append(Topic(leaf, name, answer, plain=plain))
    topics: list[Topic] = []
    sizes = Counter(column.parent for column in columns)
    figures = {leaf.column.name for leaf in record.leaves if leaf.value.figure}
    for parent, parts in groups.items():
        group = tuple(item for item in telling(parts[0].leaf.column.shared) if item.folded not in WRAPPERS)
        best = max(parts, key=lambda part: (part.answer is True, part.answer is None))
        if group and not best.leaf.member:
            if len(parts) == sizes[parent] > 1 and not any(part.plain for part in parts):
                parts = [part._replace(group=group) for part in parts]
                topics.append(Topic(best.leaf, group, best.answer, whole=True))
            elif best.answer:
                topics.append(Topic(best.leaf, group, True, plain=True))
        # A null is no question where the same key holds figures, nor in one member of many.
        topics += [p for p in parts if p.answer is not None or not (p.leaf.member or p.leaf.column.name in figures)]
    return topics


def _answer(leaf: Leaf) -> tuple[bool | None, bool]:
    """Yes, no or unknown, and whether the value is really something else."""
    if leaf.triple is None or leaf.text.lower() in CUES["blank"]:
        return None, False
    if leaf.text in ("0", "1") and not leaf.member and field_of(leaf.column.name).asks:
        return leaf.text == "1", False
    answer = name_of(opening[1]).answer if (opening := _OPENING.match(leaf.text)) else leaf.value.answer
    if answer is None:
        return True, True
    return answer, False


def _places_of(case: Case, topic: Topic, places: dict[str, list[Span]]) -> Iterator[Span]:
    """Where all the words of a name stand close together, or are written as one."""
    name = topic.name
    if len(name) > 1:
        yield from places.get(key_of("".join(item.folded for item in name)), ())
    needed = [item for item in name if not item.digits and len(item.text) > 2] or list(name)
    needed = needed[1:] if len(needed) > 1 and needed[0].framing and topic.plain else needed
    for first, stop in places.get(needed[-1].key, ()):
        start, end = case.clauses.clause(first)
        near = range(max(start, first - _APART), min(end, stop + _APART))
        others = [[at for at in near if case.keys[at] == item.key] for item in needed[:-1]]
        if all(others):
            closest = [min(ats, key=lambda at, first=first: abs(at - first)) for ats in others]  # type: ignore[misc]
            yield min([first, *closest]), max([stop - 1, *closest]) + 1


def _choose(case: Case, named: list[Topic], first: int, scopes: Scopes) -> Topic | None:
    """Of the fields with one name, that whose member or group the sentence names."""
    if len(named) > 1 or named[0].leaf.member:
        scope = scopes.certain(first)
        said = set(case.keys[slice(*case.clauses.clause(first))])
        named = [topic for topic in named if not topic.leaf.member or (scope and scope.holds(topic.leaf))]
        named = [topic for topic in named if said & {item.key for item in topic.leaf.column.shared}] or named
    return named[0] if len({topic.answer for topic in named}) == 1 else None


def _is_meant(case: Case, topic: Topic, first: int, stop: int) -> bool:
    """The `street` of `State Street` or `street food` is part of another value, and `a lot of` is no thing at all."""
    words, reading = case.words, case.reading
    if topic.group and words.folded(stop) == "of":
        return False
    if (triple := topic.leaf.triple) is not None and not topic.leaf.member and not _names_owner(case, triple, first):
        return False
    figures = {item.folded for item in words.items[max(0, first - _APART) : first] if item.digits}
    if figures and (own := {item.folded for item in topic.name if item.digits}) and not own & figures:
        return False
    # A `camera sensor` is the camera's, and tells nothing of a field `sensors`.
    beside, column = words.items[first - 1], topic.leaf.column
    is_qualified = words.breaks[first] <= SPACE and reading.roles[first - 1] in (VALUE, RELATION) and not beside.framing
    is_own = beside.key in _ASKING.union(item.key for item in (*column.own, *column.shared))
    if topic.answer is None and not topic.group and is_qualified and not is_own:
        return False
    for mention in case.mentions_at(first):
        if stop <= mention.stop and mention.stop - mention.first > stop - first:
            is_its = topic.leaf.triple is not None and mention.tails >> topic.leaf.triple & 1
            if not is_its and not reading.evidence.names[mention.node].figure:
                return False
    named = words.items[first].capital and words.breaks[first] <= SPACE and words.breaks[first - 1] != SENTENCE
    return not (named and beside.capital and reading.roles[first - 1] == VALUE and topic.group)


def _names_owner(case: Case, triple: int, first: int) -> bool:
    """A field of some named object inside the record is meant only in a sentence that names it."""
    example, head = case.example, case.reading.evidence.heads[triple]
    if not example.heads.get(example.triples[triple].head):
        return True
    return any(each.node == head for at in range(*case.clauses.sentence(first)) for each in case.mentions_at(at))


def _names_group(case: Case, topic: Topic, first: int) -> bool:
    return any(item.key in case.keys[slice(*case.clauses.sentence(first))] for item in topic.group)


def check_answers(touches: Sequence[Touch], verifier: Verifier | None) -> None:
    """Accept or refuse each touch."""
    opinions = _opinions(touches, verifier) if verifier else {}
    unknown = [touch for touch in touches if verifier and touch.topic.answer is None and _is_in_prose(touch)]
    told = verifier([_prose_question(touch) for touch in unknown]) if verifier else []
    backed = {id(touch) for touch, chances in zip(unknown, told, strict=True) if _favours(chances, _says_yes(touch))}
    for touch in touches:
        if id(touch) in backed:
            touch.case.accept(touch.first, touch.stop)
        else:
            _decide(touch, opinions.get(id(touch)))


def _opinions(touches: Sequence[Touch], verifier: Verifier) -> dict[int, Chances]:
    """The verifier reads the clause. It goes against the function words only if the whole sentence bears it out."""
    asked = [touch for touch in touches if _is_open(touch)]
    answers = verifier([touch.question(touch.case.clauses.clause(touch.first)) for touch in asked])
    found = {id(touch): chances for touch, chances in zip(asked, answers, strict=True) if chances}
    against = [touch for touch in asked if _favours(found.get(id(touch)), not _says_yes(touch))]
    answers = verifier([touch.question(touch.case.clauses.sentence(touch.first)) for touch in against])
    return found | {id(touch): chances for touch, chances in zip(against, answers, strict=True) if chances}


def _favours(chances: Chances | None, yes: bool) -> bool:
    return chances is not None and (chances.stated if yes else chances.denied) >= SURE


def _says_yes(touch: Touch) -> bool:
    """In `gluten-free`, the text denies a field `gluten`."""
    words = touch.case.words
    free = words.folded(touch.stop) == "free" and words.gaps[touch.stop] == "-"
    return (touch.negator is None) != free


def _is_open(touch: Touch) -> bool:
    """A plain yes to a field that is true needs no question, unless a word beside it is unexplained."""
    if touch.topic.plain or touch.topic.whole:
        return touch.negator is not None
    first, stop = touch.case.clauses.phrase(touch.first)
    around = touch.case.reading.roles[max(first, touch.first - _APART) : min(stop, touch.stop + _APART)]
    return _says_yes(touch) != touch.topic.answer or touch.negator is not None or NOVEL in around


def _is_in_prose(touch: Touch) -> bool:
    return all(item.key in touch.case.record.prose.keys for item in touch.topic.name)


def _prose_question(touch: Touch) -> Question:
    return Question(touch.case.record.prose.about({item.key for item in touch.topic.name}), touch.claim)


def _decide(touch: Touch, chances: Chances | None) -> None:
    case, topic, first, stop, negator, _ = touch
    clauses, said = case.clauses, _says_yes(touch)
    case.settle(first, stop)
    if clauses.has("unsure", *clauses.clause(first)) and (negator is not None or topic.answer is None):
        return
    overruled = _favours(chances, not said)
    if said != overruled and (topic.whole or topic.plain):
        # A group whose listed parts are all false may have another.
        return
    if (said != overruled) == topic.answer:
        case.accept(first, stop, *(() if topic.plain or topic.whole else (topic.leaf,)))
    elif (grade := _grade(touch, said != overruled, chances)) is not None:
        start, end = clauses.trimmed(*clauses.phrase(first))
        if negator is not None and start <= negator < end:
            first, stop = min(first, negator), max(stop, negator + 1)
        reason = None if topic.answer is not None else f"{topic.leaf.path} is unknown"
        case.refuse(Fault(first, stop, "polarity", topic.leaf, reason, grade, (start, end)))


def _grade(touch: Touch, said: bool, chances: Chances | None) -> int | None:
    """How grave a claim is that goes against the data."""
    case, topic = touch.case, touch.topic
    if topic.plain and not _is_denied_outright(touch, _favours(chances, False)):
        return None
    if said and _is_in_prose(touch) and (topic.answer is None or case.is_quoted(touch.first, touch.stop)):
        return DOUBT
    is_absent = chances is not None and chances.absent >= SURE
    return LIKELY if (is_absent and said and not touch.sure) or said != _says_yes(touch) else ERROR


def _is_denied_outright(touch: Touch, confirmed: bool) -> bool:
    """`no warranty` denies the field. `no extended warranty` and `not the best warranty` do not."""
    case, _, first, stop, negator, _ = touch
    start, end = case.clauses.phrase(first)
    items = case.words.items
    end = next((at for at in range(stop, end) if items[at].folded in ("for", "to")), end)
    around = [*range(max(start, min(first, negator or 0)), first), *(() if confirmed else range(stop, end))]
    is_noun = (
        items[stop - 1].folded.removesuffix("s") == touch.topic.name[-1].folded.removesuffix("s") or stop > first + 1
    )
    return is_noun and all(
        items[at].function
        or items[at].framing
        or items[at].key in _ASKING
        or items[at].key in touch.topic.leaf.value.index
        for at in around
    )
