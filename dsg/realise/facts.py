"""Gives each fact its wording and its head, so that the text says nothing twice."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dsg.data import Example
from dsg.realise import english
from dsg.realise.english import DEMONYMS, WORDS
from dsg.realise.fields import dated_members, labelled_names, member_names, whole_facts
from dsg.realise.frames import Frame, frame_for, frame_named, recorded
from dsg.realise.shapes import ATTRIBUTE
from dsg.realise.values import in_words, name_of
from dsg.realise.wording import Wording

# The marks of relations that can be said from their other end: the mark of that relation, and its name.
_INVERSES = {
    "container": ("place", "located in the area"),
    "whole": ("part", "part of"),
    "maker": ("work", "work by"),
    "owner": ("owned", "owned by"),
    "next": ("previous", "follows"),
}
# The marks of relations that say the same from the other end.
_MIRRORS = {"spouse": ["spouse"], "sibling": ["sibling"], "child": ["parent"], "pupil": ["teacher"]}
_ADDRESS = re.compile(r"://|@|\bwww\.|\w\.[a-z]{2,4}$")
_LISTLIKE = re.compile(", | and ")
_PLACED_CLASS = re.compile(r"(.+?) (in|of) (?:the )?([A-Z].*)")


@dataclass
class Entity:
    """A head, and the facts about it that are still to be said: for each wording, the values by their keys."""

    name: str
    facts: dict[Frame, dict[str, str]] = field(default_factory=dict)
    #: Whether it has made a work, or played in one.
    agent: bool = False
    #: Whether it is someone's relative, teacher or the like.
    kin: bool = False
    #: Whether it is an object in a list that has no name, so that it is called `an item` or `another item`.
    unnamed: bool = False
    #: The names of other heads of which the data says just the same.
    alike: list[str] = field(default_factory=list)

    def marked(self, mark: str) -> list[Frame]:
        """The wordings that have a mark, in the order in which they are said."""
        return sorted((frame for frame in self.facts if mark in frame.marks), key=lambda frame: frame.rank)

    def values(self, mark: str) -> list[str]:
        """The values of the facts that have a mark."""
        return list(dict.fromkeys(value for frame in self.marked(mark) for value in self.facts[frame].values()))

    def take(self, mark: str) -> list[str]:
        """The same, and those facts count as said."""
        values = self.values(mark)
        for frame in self.marked(mark):
            del self.facts[frame]
        return values


class _Fact(NamedTuple):
    head: str
    frame: Frame
    tail: str
    value: str


def entities_of(example: Example, wording: Wording) -> dict[str, Entity]:
    """The heads by their keys: the subject first, and then the others as they come."""
    codes = {tail for _, relation, tail in example.triples if _names_a_code(relation)}
    words = {key: _spelt(example.label(key), wording, key in codes) for key in ["", *example.nodes()]}
    members = member_names(example, words)
    names = members | labelled_names(example, words)
    dated = dated_members(example, names, words)
    facts = []
    for (head, relation, tail), whole in whole_facts(example, words):
        if tail not in members:  # Its name says whose it is.
            frame, value = recorded(relation, whole) if head in dated else frame_for(relation, whole, bool(words[head]))
            facts.append(_Fact(head, frame, tail, value))
    said = {key for head, _, tail in example.triples if words[tail] for key in (head, tail)}
    facts = _said_once(_turned(facts, words, example.root), example.root)
    tails = {fact.tail for fact in facts if fact.tail != fact.head} | set(members)
    places = {fact.tail for fact in facts if "place" in fact.frame.marks}
    agents = {fact.tail for fact in facts if "agent" in fact.frame.marks and fact.tail != fact.head}
    kin = {fact.tail for fact in facts if "kin" in fact.frame.marks}
    entities: dict[str, Entity] = {}
    for head, frame, tail, value in facts:
        if not (head == tail and head in tails and "place" in frame.marks):
            new = Entity(names.get(head, words[head]), agent=head in agents, kin=head in kin, unnamed=head in names)
            entity = entities.setdefault(head, new)
            entity.facts.setdefault(frame, {})[tail] = value
    for key, entity in entities.items():
        if key in places or entity.marked("place"):
            _part_class_from_place(entity, key in places)
        if key in tails and key != example.root and key not in names:
            _drop_what_the_name_says(entity)
    entities = {key: entity for key, entity in entities.items() if entity.facts}
    entities |= {key: Entity(name) for key, name in words.items() if name and key not in said}
    if len(entities) < 2:
        return entities
    sizes = Counter(fact.head for fact in facts)
    # Facts with no head come first, where no name before them could pass for their subject.
    first = max(entities, key=lambda key: (not words[key], key == example.root, key not in tails, sizes[key]))
    return _joined({first: entities[first]} | entities, tails)


def _names_a_code(relation: str) -> bool:
    return name_of(relation).words.rpartition(" ")[2].lower() in WORDS["code"]


def _spelt(label: str, wording: Wording, is_code: bool) -> str:
    """A name or value on one line. Codes and addresses keep their underscores."""
    if "_" in label and (is_code or _ADDRESS.search(label)):
        wording = replace(wording, keeps_underscores=True)
    words = " ".join(wording.node(label).split())
    return words if is_code else in_words(words, wording.dates)


def _joined(entities: dict[str, Entity], tails: set[str]) -> dict[str, Entity]:
    """Heads that have one fact, and the same, as one subject: `Leith and Tolby are in Scotland`."""
    firsts: dict[tuple[Frame, frozenset[str]], Entity] = {}
    joined = {}
    for key, entity in entities.items():
        if len(entity.facts) == 1 and entity.name and key not in tails and not _LISTLIKE.search(entity.name):
            [(frame, values)] = entity.facts.items()
            if frame.attached and frame.pattern != ATTRIBUTE and "nation" not in frame.marks:
                first = firsts.setdefault((frame, frozenset(values)), entity)
                if first is not entity:
                    first.alike.append(entity.name)
                    continue
        joined[key] = entity
    return joined


def _turned(facts: list[_Fact], words: dict[str, str], root: str | None) -> list[_Fact]:
    """The facts, with `A contains B` as `B is in A` where the text speaks of B anyway."""
    marks: dict[tuple[str, str], set[str]] = defaultdict(set)
    for fact in facts:
        marks[fact.head, fact.tail] |= fact.frame.marks
    uses = Counter(key for pair in marks for key in pair)
    others = Counter(fact.head for fact in facts if fact.frame.marks.isdisjoint(_INVERSES))
    turned = []
    for fact in facts:
        head, frame, tail, _ = fact
        mark = next((mark for mark in _INVERSES if mark in frame.marks), None)
        if mark and words[head] and head not in (root, tail):
            mirror, name = _INVERSES[mark]
            if mirror in marks.get((tail, head), ()):
                continue
            inside = mark == "container" or (mark == "whole" and words[tail].endswith(words[head]))
            if uses[tail] > 1 and (inside or others[tail] >= max(1, others[head])):
                fact = _Fact(tail, frame_named(name), head, words[head])
        turned.append(fact)
    return turned


def _said_once(facts: list[_Fact], root: str | None) -> list[_Fact]:
    """The facts without those that others give: a marriage from its other end, or the country of a thing's river."""
    places = {(fact.head, fact.tail) for fact in facts if "place" in fact.frame.marks}
    within: dict[str, set[str]] = defaultdict(set)
    for head, frame, tail, _ in facts:
        if "within" in frame.marks and head != tail:
            within[tail].add(head)
    sorts: dict[str, set[str]] = defaultdict(set)
    for head, frame, tail, _ in facts:
        if frame.marks & {"class", "genre"}:
            sorts[head].add(tail)
    # The author of a novel writes novels.
    made = {
        (tail, sort)
        for head, frame, tail, _ in facts
        if "agent" in frame.marks and head != tail
        for sort in sorts[head]
    }
    works = {head for head, frame, *_ in facts if "agent" in frame.marks}
    seen: set[tuple[str, str, str]] = set()
    kept = []
    for fact in facts:
        head, frame, tail, _ = fact
        mirrored = any((tail, mark, head) in seen for own in frame.marks for mark in _MIRRORS.get(own, ()))
        placed = "place" in frame.marks and any(
            (inner, tail) in places and inner not in within for inner in within.get(head, ())
        )
        shown = "genre" in frame.marks and (head, tail) in made and head not in works and head != root
        if not (mirrored or placed or shown):
            kept.append(fact)
            seen.update((head, mark, tail) for mark in frame.marks)
    return kept


def _part_class_from_place(entity: Entity, is_place: bool) -> None:
    """`a village of Peru in Puno` as `a village in Puno, Peru`, and `a village of Peru in Peru` without its end."""
    places = set(entity.values("place"))
    for frame in entity.marked("class"):
        for key, value in entity.facts[frame].items():
            if not (match := _PLACED_CLASS.fullmatch(value)):
                continue
            noun, preposition, place = match.groups()
            place = next((each for each in sorted(places) if DEMONYMS.get(each) == DEMONYMS.get(place, "")), place)
            inside = is_place or preposition == "in" or english.head_noun(noun) in WORDS["settlement"]
            if inside and place in DEMONYMS and place not in places and not entity.marked("country"):
                entity.facts[frame_named("country")] = {place: place}
                places.add(place)
            if places == {place} and not is_place:
                entity.take("place")
                return
            if place in places:
                entity.facts[frame][key] = noun


def _drop_what_the_name_says(entity: Entity) -> None:
    """Once they are named, `Tolby County` is a county, and `golf in Peru` is in Peru."""
    name = f" {entity.name.lower()} "
    words, at = english.head_of(entity.name)
    noun = f" {' '.join(words[: at + 1]).lower()}"
    common = entity.name[:1].islower() or noun == " member" or words[at + 1 : at + 2] == ["of"]
    for frame, values in list(entity.facts.items()):
        if "class" in frame.marks:
            said = all(noun.endswith(f" {value}") for value in values.values())
        else:
            within = all(f" {value.lower()} " in name and value != entity.name for value in values.values())
            said = common and within and not frame.marks.isdisjoint(("place", "part", "implied"))
        if said:
            del entity.facts[frame]
