"""Works out what kind of thing a head is, and so how a text may speak of it."""

import re
from dataclasses import dataclass

from anyascii import anyascii

from dsg.realise import english
from dsg.realise.english import WORDS
from dsg.realise.facts import Entity
from dsg.realise.frames import GENDERS
from dsg.realise.values import kinds_of

_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")
_COUPLE = re.compile(r"[\w.' -]+ (?:and|&) [\w.' -]+")
_FULL_NAME = re.compile(r"([^\W\d][\w-]+)(?: [A-Z]\.)* ([^\W\d]{3,})")
# The family's name comes first in `Zhao Huang` and `Kim Yuna`.
_MAY_BE_FAMILY = re.compile(r"[^aeiou]*[aeiouy]+(?:ng?|m|r?k|h|w|yen)?")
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
    short: str = ""
    """A person's surname, where it can stand for the name."""

    def verb(self, phrase: str) -> str:
        """A verb phrase in this head's tense and number."""
        phrase = english.past(phrase) if self.ended else phrase
        return english.for_many(phrase) if self.many else phrase


def referent_of(entity: Entity) -> Referent:
    """What the facts show of their head."""
    marks = {mark for frame in entity.facts for mark in frame.marks}
    classes, nouns = entity.values("class"), _nouns(entity)
    person = "person" in marks or entity.kin or (entity.agent and "speaks" in marks)
    person |= any(english.head_noun(value) in WORDS["person"] for value in classes)
    filmed = {"film", "genre"} <= marks or "screen" in marks or {"film", "dated"} <= marks
    work = not person and ("work" in marks or (filmed and not classes) or not nouns.isdisjoint(WORDS["work"]))
    classed = bool(classes) and not any(map(english.may_be_person, classes))
    hinted = (classed or is_site(entity.name) or "thing" in marks) and ("maybe" not in marks or "titled" in marks)
    thing = not person and (work or hinted or entity.unnamed or not entity.name)
    genders = {GENDERS[value.lower()] for value in entity.values("gender")}
    pronoun, possessive = ("it", "its") if thing else genders.pop()[1:] if len(genders) == 1 else ("", "")
    words, at = english.head_of(entity.name)
    with_the = english.definite(entity.name).lower().startswith("the ")
    common = words[at].islower() and english.is_plural(entity.name)
    many = (common or (at > 0 and with_the and words[at].lower() in WORDS["many"])) and not (person or work)
    # One team or family with a name in the plural: `the Orra Bears`, `the Tolby languages`.
    collective = at > 0 and entity.name[0].isupper() and not words[0].isupper() and english.is_plural(entity.name)
    collective = (
        collective
        and not (person or work)
        and ("team" in nouns or "team" in marks or (common and not nouns.isdisjoint(WORDS["group"])))
    )
    couple = _COUPLE.fullmatch(entity.name) and entity.name.replace(" and ", " ").istitle()
    many |= (
        collective
        or bool(entity.alike)
        or bool(couple and (person or (entity.agent and not work) or nouns & {"couple", "duo", "pair"}))
    )
    if many:
        pronoun, possessive = "they", "their"
    titled = person or work or "titled" in marks
    names = [entity.name, *entity.alike]
    name = english.listed([one if titled and not one[:1].islower() else english.determined(one) for one in names])
    name = entity.name if entity.unnamed else name
    water = name.istitle() and " " not in name and nouns and nouns <= WORDS["waters"]
    if name == entity.name and (water or (collective and not with_the)):
        name = f"the {name}"
    born = [int(year) for value in entity.values("birth") for year in re.findall(r"\b\d{3,4}\b", value)]
    year = _YEAR.match(entity.name)
    held = (
        year
        and not (nouns or {english.head_noun(entity.name)}).isdisjoint(WORDS["event"])
        and not work
        and "past" in kinds_of(str(int(year[0]) + 2))
    )
    ended = "ended" in marks or bool(held) or any(year < _NOBODY_ALIVE_WAS_BORN_BEFORE for year in born)
    ended |= any("ancient" in kinds_of(value) for value in entity.values("birth"))
    ended |= bool(classes) and not work and nouns <= {"battle", "massacre", "siege"}
    ended |= bool(classes) and all(map(_is_bygone, classes))
    short = _surname(entity.name) if person and not entity.marked("named") else ""
    return Referent(name or pronoun or "this person", pronoun, possessive, person, work, ended, many, nouns, short)


def _surname(name: str) -> str:
    match = _FULL_NAME.fullmatch(name)
    titles = WORDS["person"] | WORDS["definite of"] | WORDS["title"]
    if not (match and name.istitle() and titles.isdisjoint(name.lower().split())):
        return ""
    return "" if _MAY_BE_FAMILY.fullmatch(anyascii(match[1]).lower()) else match[2]


def _nouns(entity: Entity) -> frozenset[str]:
    """What the head is. The genre of an author is what the author writes."""
    genres = [] if entity.agent else entity.values("genre")
    return frozenset(english.head_noun(value) for value in (*entity.values("class"), *genres))


def _is_bygone(kind: str) -> bool:
    """A `former country` is, but not a `historical novel` or a `former actor`."""
    places = WORDS["settlement"] | {"country", "empire", "kingdom"}
    return kind.partition(" ")[0] in WORDS["bygone"] and english.head_noun(kind) in places


def is_site(name: str) -> bool:
    name = name.partition(",")[0]
    return " " in name and not WORDS["site"].isdisjoint((english.head_noun(name), name.rpartition(" ")[2].lower()))
