"""Gathers the facts of each head, and works out how a text may refer to it."""

import re
from collections import Counter
from dataclasses import dataclass, field

from dsg.data import Example
from dsg.features.wording import Wording
from dsg.inference.realiser import english
from dsg.inference.realiser.english import WORDS
from dsg.inference.realiser.frames import GENDERS, Frame, attribute, frame_for, frame_named
from dsg.inference.realiser.values import kinds_of, name_of

# Relations that are better said from their other end, when the text describes that end too.
_INVERSES = {"contains administrative territorial entity": "located in", "notable work": "work by"}
_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")


@dataclass
class Entity:
    """A head, and the facts about it that are still to be said: for each wording, the values by their keys."""

    name: str
    facts: dict[Frame, dict[str, str]] = field(default_factory=dict)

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


@dataclass(frozen=True)
class Referent:
    """How to speak of a head. It has no pronouns unless the data shows that it is a thing, or gives its gender."""

    name: str
    pronoun: str
    possessive: str
    person: bool
    work: bool
    ended: bool
    many: bool

    def verb(self, phrase: str) -> str:
        """A verb phrase in this head's tense and number."""
        phrase = english.past(phrase) if self.ended else phrase
        return english.for_many(phrase) if self.many else phrase


def entities_of(example: Example, wording: Wording) -> dict[str, Entity]:
    """The heads by their keys: the subject first, and then the others as they come."""
    words = {key: " ".join(wording.node(example.label(key)).split()) for key in ["", *example.nodes()]}
    triples = [triple for triple in example.triples if words[triple.tail]]
    heads, linked = {head for head, _, _ in triples}, {(head, tail) for head, _, tail in triples}
    entities: dict[str, Entity] = {}
    for head, relation, tail in triples:
        if tail in heads and head and (inverse := _INVERSES.get(name_of(relation).words)):
            if (tail, head) in linked:
                continue
            head, relation, tail = tail, inverse, head
        frame, value = frame_for(relation, words[tail], bool(words[head]))
        entities.setdefault(head, Entity(words[head])).facts.setdefault(frame, {})[tail] = value
    said = {key for triple in triples for key in (triple.head, triple.tail)}
    entities |= {key: Entity(name) for key, name in words.items() if name and key not in said}
    if len(entities) < 2:
        return entities
    tails = {key for entity in entities.values() for values in entity.facts.values() for key in values}
    sizes = Counter({key: sum(map(len, entity.facts.values())) for key, entity in entities.items()})
    # Facts with no head come first, where no name before them could pass for their subject.
    first = max(entities, key=lambda key: (not words[key], key == example.root, key not in tails, sizes[key]))
    return {first: entities[first]} | entities


def referent_of(entity: Entity) -> Referent:
    """What the facts show of their head."""
    marks = {mark for frame in entity.facts for mark in frame.marks}
    classes = entity.values("class")
    nouns = {english.head_noun(value) for value in (*classes, *entity.values("genre"))}
    person = "person" in marks or any(english.head_noun(value) in WORDS["person"] for value in classes)
    site = _is_site(entity.name)
    filmed = "film" in marks and not classes and not site
    work = not person and ("work" in marks or filmed or not nouns.isdisjoint(WORDS["work"]))
    classed = bool(classes) and not any(map(english.may_be_person, classes)) and "maybe" not in marks
    thing = not person and (work or classed or site or "thing" in marks or not entity.name)
    genders = {GENDERS[value.lower()] for value in entity.values("gender")}
    pronoun, possessive = ("it", "its") if thing else genders.pop()[1:] if len(genders) == 1 else ("", "")
    words, at = english.head_of(entity.name)
    common = words[at].islower() or (at > 0 and words[at].lower() in WORDS["many"])
    many = common and english.is_plural(entity.name) and not (person or work)
    if many:
        pronoun, possessive = "they", "their"
    name = entity.name if person or work or "titled" in marks else english.definite(entity.name)
    born = [int(year) for value in entity.values("birth") for year in _YEAR.findall(value)]
    year = _YEAR.match(entity.name)
    held = year and not nouns.isdisjoint(WORDS["event"]) and "past" in kinds_of(str(int(year[0]) + 2))
    # Nobody who was born before 1900 is alive.
    ended = "ended" in marks or bool(held) or min(born, default=1900) < 1900
    return Referent(name or pronoun or "this person", pronoun, possessive, person, work, ended, many)


def recast(entity: Entity, referent: Referent) -> None:
    """Change the wordings that depend on what the head is: a film is directed, where a bank has a director."""
    nouns = {english.head_noun(value) for value in (*entity.values("class"), *entity.values("genre"))}
    changes: dict[str, Frame] = {}
    if referent.work or entity.marked("created"):
        changes["inception"] = frame_named("date created")
    if not referent.work:
        changes["film"] = attribute("director")
    if entity.marked("released") or not nouns.isdisjoint(WORDS["released"]):
        changes["publication"] = frame_named("release date")
    if len(entity.marked("place")) == 1:
        if referent.person or referent.work or entity.marked("dish"):
            changes["country"] = frame_named("nationality" if referent.person else "origin")
        elif not (nouns or _is_site(entity.name) or entity.marked("thing")):
            changes["country"] = attribute("country")
    for mark, new in changes.items():
        for frame in entity.marked(mark):
            entity.facts.setdefault(new, {}).update(entity.facts.pop(frame))


def _is_site(name: str) -> bool:
    return " " in name and english.head_noun(name.partition(",")[0]) in WORDS["site"]
