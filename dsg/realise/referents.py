"""Works out what kind of thing a head is, and so how a text may speak of it."""

import re
from dataclasses import dataclass

from dsg.realise import english
from dsg.realise.english import WORDS
from dsg.realise.facts import Entity
from dsg.realise.frames import GENDERS, Frame, attribute, frame_named
from dsg.realise.values import kinds_of

_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")
_NOBODY_ALIVE_WAS_BORN_BEFORE = 1900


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
    nouns: frozenset[str]
    """What it is."""

    def verb(self, phrase: str) -> str:
        """A verb phrase in this head's tense and number."""
        phrase = english.past(phrase) if self.ended else phrase
        return english.for_many(phrase) if self.many else phrase


def referent_of(entity: Entity) -> Referent:
    """What the facts show of their head."""
    marks = {mark for frame in entity.facts for mark in frame.marks}
    classes, nouns = entity.values("class"), _nouns(entity)
    person = "person" in marks or (entity.agent and "speaks" in marks)
    person |= any(english.head_noun(value) in WORDS["person"] for value in classes)
    filmed = {"film", "genre"} <= marks or {"film", "dated"} <= marks
    work = not person and ("work" in marks or (filmed and not classes) or not nouns.isdisjoint(WORDS["work"]))
    classed = bool(classes) and not any(map(english.may_be_person, classes))
    hinted = (classed or _is_site(entity.name) or "thing" in marks) and ("maybe" not in marks or "titled" in marks)
    thing = not person and (work or hinted or not entity.name)
    genders = {GENDERS[value.lower()] for value in entity.values("gender")}
    pronoun, possessive = ("it", "its") if thing else genders.pop()[1:] if len(genders) == 1 else ("", "")
    words, at = english.head_of(entity.name)
    with_the = english.definite(entity.name).lower().startswith("the ")
    common = words[at].islower() and english.is_plural(entity.name)
    many = (common or (at > 0 and with_the and words[at].lower() in WORDS["many"])) and not (person or work)
    # One team or family with a name in the plural: `the Orra Bears`, `the Tolby languages`.
    collective = at > 0 and entity.name[0].isupper() and not words[0].isupper() and english.is_plural(entity.name)
    collective = (
        collective and not (person or work) and ("team" in nouns or (common and not nouns.isdisjoint(WORDS["group"])))
    )
    many |= collective or bool(entity.alike)
    if many:
        pronoun, possessive = "they", "their"
    titled = person or work or "titled" in marks
    names = [entity.name, *entity.alike]
    name = english.listed([one if titled and not one[:1].islower() else english.determined(one) for one in names])
    water = name.istitle() and " " not in name and nouns and nouns <= WORDS["waters"]
    if name == entity.name and (water or (collective and not with_the)):
        name = f"the {name}"
    born = [int(year) for value in entity.values("birth") for year in _YEAR.findall(value)]
    year = _YEAR.match(entity.name)
    held = year and not nouns.isdisjoint(WORDS["event"]) and "past" in kinds_of(str(int(year[0]) + 2))
    ended = "ended" in marks or bool(held) or any(year < _NOBODY_ALIVE_WAS_BORN_BEFORE for year in born)
    ended |= any("ancient" in kinds_of(value) for value in entity.values("birth"))
    ended |= bool(classes) and all(map(_is_bygone, classes))
    return Referent(name or pronoun or "this person", pronoun, possessive, person, work, ended, many, nouns)


def recast(entity: Entity, referent: Referent) -> None:
    """Change the wordings that depend on what the head is: a film is directed, where a bank has a director."""
    nouns = referent.nouns
    changes = _changes(entity, referent)
    genres = entity.values("genre")
    maker = (entity.agent or referent.person) and not referent.work
    if maker and genres and all(english.head_noun(one) in WORDS["work"] for one in genres):
        entity.facts[attribute("works")] = {genre: english.plural(genre) for genre in entity.take("genre")}
    # Where the head is a season, `season of league` names the league that it is a season of.
    own = set() if referent.person else {*nouns, entity.name.rpartition(" ")[2]}
    for frame in list(entity.facts):
        noun, of, _ = frame.noun.partition(" of ")
        if of and english.head_noun(noun) in own and all("text" in kinds_of(v) for v in entity.facts[frame].values()):
            entity.facts[frame._replace(pattern=f"is {english.indefinite(noun)} of {{}}")] = entity.facts.pop(frame)
    # `the capital of Peru` is a capital.
    patterns = {frame.pattern: frame for frame in entity.facts}
    for frame in entity.marked("class"):
        roles = [patterns.get(f"is the {value} of {{}}") for value in entity.facts[frame].values()]
        if all(roles):
            del entity.facts[frame]
            for role in [each for each in entity.facts if each in roles]:
                entity.facts[role._replace(rank=frame.rank)] = entity.facts.pop(role)
    # A restaurant serves its cuisine, and a recipe belongs to one.
    if (
        nouns.isdisjoint(WORDS["venue"])
        and not entity.marked("sited")
        and entity.marked("place") == entity.marked("country")
    ):
        for frame in entity.marked("served"):
            entity.facts.setdefault(attribute(frame.noun), {}).update(entity.facts.pop(frame))
    for mark, new in changes.items():
        for frame in entity.marked(mark):
            entity.facts.setdefault(new, {}).update(entity.facts.pop(frame))


def _changes(entity: Entity, referent: Referent) -> dict[str, Frame]:
    """The new wording for the facts with each mark."""
    changes: dict[str, Frame] = {}
    nouns = referent.nouns
    if referent.work or entity.marked("created"):
        changes["inception"] = frame_named("creation date")
    if not referent.work:
        changes["film"] = attribute("director")
    if not nouns.isdisjoint(WORDS["artwork"]):
        changes["created"] = frame_named("artist")
    if entity.marked("released") or not nouns.isdisjoint(WORDS["released"]):
        changes["publication"] = frame_named("release date")
    if not nouns.isdisjoint(WORDS["music"]) and not entity.marked("lyrics"):
        changes["music"] = frame_named("composed by")
    if len(entity.marked("titled")) < 2 and (colours := entity.marked("colour")):
        changes["colour"] = attribute(colours[0].noun)
    if not referent.person:
        changes["speaks"] = attribute("spoken language")
    elif len(entity.values("genre")) == 1:
        changes["genre"] = frame_named("genre of work")
    if referent.pronoun == "it":
        changes["gender"] = attribute("gender")
    else:
        changes["year"] = attribute("year")
    if len(entity.marked("place")) == 1 and not (entity.marked("sited") or entity.marked("container")):
        if referent.person or referent.work or entity.marked("dish"):
            changes["country"] = frame_named("nationality" if referent.person else "origin")
        elif not (entity.alike or _is_site(entity.name) or (nouns and not entity.marked("titled"))):
            changes["country"] = attribute("country")
    return changes


def _nouns(entity: Entity) -> frozenset[str]:
    """What the head is. The genre of an author is what the author writes."""
    genres = [] if entity.agent else entity.values("genre")
    return frozenset(english.head_noun(value) for value in (*entity.values("class"), *genres))


def _is_bygone(kind: str) -> bool:
    """A `former country` is, but not a `historical novel` or a `former actor`."""
    places = WORDS["settlement"] | {"country", "empire", "kingdom"}
    return kind.partition(" ")[0] in WORDS["bygone"] and english.head_noun(kind) in places


def _is_site(name: str) -> bool:
    name = name.partition(",")[0]
    return " " in name and not WORDS["site"].isdisjoint((english.head_noun(name), name.rpartition(" ")[2].lower()))
