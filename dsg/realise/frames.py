"""Chooses the wording of one fact."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from dsg.realise import english, shapes
from dsg.realise.english import DEMONYMS, WORDS
from dsg.realise.shapes import ATTRIBUTE
from dsg.realise.values import answer_of, kinds_of, name_of, time_of, with_unit

SLOT = re.compile(r"\{(\w*)\}")
_PLACES = WORDS["settlement"] | WORDS["area"]
# The marks that ask for a value with a certain ending.
_ENDINGS = {"hall": " Hall of Fame", "ceremony": " Awards", "church": " Church", "architecture": " architecture"}
_ENDINGS |= {"people": " people", "peoples": "ans", "killed": " in action"}
_CUES = frozenset(["person", "thing", "work", "titled", "maybe"])


class Frame(NamedTuple):
    """A wording, as `relations.txt` describes it. `noun` is the relation's name, where the wording needs it.

    `time` says when a fact held, if it has ended or is dated: `until 1990`, `in 2021`, `formerly`.
    """

    rank: int
    pattern: str
    attached: str = ""
    marks: frozenset[str] = frozenset()
    noun: str = ""
    time: str = ""


def _load() -> dict[str, list[Frame]]:
    found = defaultdict(list)
    for rank, fields in enumerate(english.table("relations.txt")):
        names, pattern, attached, marks = [*fields, "", ""][:4]
        attached = pattern.replace("|", " ").partition(" ")[2] if attached == "+" else attached
        frame = Frame(rank, pattern, attached, frozenset(marks.split()))
        for name in names.split(", "):
            found[name].append(frame)
    return dict(found)


# The ranks of facts that the table lacks: verb phrases, answers of yes and of no, and attributes.
_SHAPED, _ANSWER, _LAST = 1000, 1001, 1003
_KNOWN = _load()
_OPEN = [name for name in _KNOWN if name.endswith(("*", "@"))]
_WHEN = re.compile(r"(?:date|year|time) of (\w+)|(\w+) (?:year|time)")
_WHERE = re.compile(r"(?:place|location) of (\w+)|(\w+) location")
_CODE = re.compile(r"[A-Za-z]?\d+|[a-z]+ ?\d+|\W*|[a-zA-Z]")


@lru_cache(maxsize=1 << 12)
def _known(name: str) -> list[Frame]:
    name = name.lower()
    forms = [name, *([name[4:]] if name.startswith("has ") and name[4:] in WORDS["kin"] else [])]
    for shape, noun in ((_WHEN, "date"), (_WHERE, "place")):
        if match := shape.fullmatch(name):
            forms.append(f"{match[1] or match[2]} {noun}")
    for form in _OPEN:
        if name.startswith((form[:-1], f"{form[:-2]}, ")):
            rest = name[len(form) - 1 :].split()
            if rest[:1] != ["or"] and (form[-1] == "*" or not _PLACES.isdisjoint(rest)):
                forms.append(form)
    # `sex or gender` is either, since they are said alike.
    if len({tuple(_KNOWN.get(choice, ())) for choice in name.split(" or ")}) == 1:
        forms.append(name.partition(" or ")[0])
    return next((_KNOWN[form] for form in forms if form in _KNOWN), [])


@lru_cache(maxsize=1 << 14)
def frame_for(relation: str, value: str, named: bool = True) -> tuple[Frame, str]:
    """A fact's wording, and its value with the unit. A head that is not `named` is spoken of as little as can be."""
    relation, time = time_of(relation, value)
    frame, value = _timeless(relation, value, named)
    if not time or (time.startswith("in ") and ("{when}" in frame.pattern or _has_its_year(frame, value, time))):
        return frame, value
    # Without its marks, a fact is said apart: it joins no fact of today, and tells nothing of what the head is now.
    if frame.marks & {"film", "personal"} and "person" not in frame.marks:
        frame = attribute(name_of(relation).words)
    return frame._replace(attached="", marks=frame.marks & _CUES, time=time), value


def _has_its_year(frame: Frame, value: str, time: str) -> bool:
    """One takes part in `the 1984 Games` in 1984."""
    return "took" in frame.marks and value.startswith(f"{time.removeprefix('in ')} ")


def _timeless(relation: str, value: str, named: bool) -> tuple[Frame, str]:
    name, unit, whole = name_of(relation)
    value = with_unit(value, unit)
    kinds = kinds_of(value)
    if unit and kinds.isdisjoint(("measure", "unknown")):
        name, unit = whole, ""
    known = _known(name)
    cues = _CUES.intersection(mark for frame in known[:1] for mark in frame.marks)
    # `Yes` is also a band, and `NO` a country.
    takes_a_name = name.endswith((" of", " by", " after", " as")) or name.startswith("member of ")
    takes_a_name |= any(frame.attached or frame.marks & {"whole", "maker", "previous", "next"} for frame in known)
    if not unit and (yes := answer_of(name, value)) is not None and not takes_a_name:
        if _CODE.fullmatch(name):
            return attribute(name), value
        if noun := shapes.done_to(name):
            return attribute(noun), "not " * (not yes) + name.split()[-1]
        return Frame(_ANSWER + (not yes), shapes.yes_or_no(_literal(name), yes), marks=cues | {"answer"}), ""
    if (of := shapes.type_of(name)) and (of in WORDS["whole"] or english.head_noun(value) in WORDS["venue"]):
        known = _known("instance of")
    for frame in known:
        if frame.pattern == ATTRIBUTE and "text" in kinds and (frame.attached or frame.marks - _CUES):
            return frame._replace(
                noun=name.partition(" of ")[0] if "language" in frame.marks else name.removeprefix("has ")
            ), value
        if frame.pattern != ATTRIBUTE and _fits(frame, value, kinds) and (named or frame.marks & {"class", "person"}):
            frame = frame._replace(noun=name) if frame.marks & {"served", "colour", "personal"} else frame
            common = _is_common(value) if "class" in frame.marks else "stuff" in frame.marks and _is_stuff(value)
            return frame, value.lower() if common or frame.marks & {"state", "grade"} else value
    if named and (feature := shapes.feature(_literal(name), _literal(value), kinds)):
        return Frame(_SHAPED + feature.startswith("has|no "), feature, marks=cues), ""
    pattern = shapes.pattern_for(_literal(name), _literal(value), kinds)
    if pattern == ATTRIBUTE or (not named and pattern.startswith("has|")):
        return Frame(_LAST, ATTRIBUTE, marks=cues, noun=name), value
    return Frame(_SHAPED, pattern, marks=cues), value


def recorded(relation: str, value: str) -> tuple[Frame, str]:
    """`frame_for` in a list's dated entry. It only records a measure: a survey's length is that of what it surveys."""
    name, unit, _ = name_of(relation)
    measure = with_unit(value, unit)
    frame, value = frame_for(relation, value)
    amount = f"{english.with_article(_literal(name))} of {{bare}}"
    is_size = "{measure}" in frame.pattern and english.head_noun(name) == name and not english.is_participle(name)
    if not frame.time and "measure" in kinds_of(measure) and (is_size or frame.pattern == f"has|{amount}"):
        return Frame(_SHAPED, f"records|{amount}"), measure
    return frame, value


def is_exclusive(relation: str, value: str) -> bool:
    """Whether a fact's wording makes its value the only one: `its capital is`, `has a population of`."""
    frame = frame_for(relation, value)[0]
    return (
        (frame.pattern == ATTRIBUTE and frame.marks <= _CUES)
        or "only" in frame.marks
        or frame.pattern.startswith("has|a ")
    )


def frame_named(name: str) -> Frame:
    """The table's first wording of a relation that is not for plurals alone."""
    return next(frame for frame in _known(name) if "plural" not in frame.marks)


def attribute(noun: str) -> Frame:
    """The wording `its NOUN is VALUE`."""
    return Frame(_LAST, ATTRIBUTE, noun=noun)


def _is_common(value: str) -> bool:
    """Whether a class has its capital only because it begins a cell."""
    return (
        value.istitle()
        and " " not in value
        and (english.may_be_person(value) or _is_goods(value.lower()) or value.lower() in WORDS["venue"])
    )


def _is_stuff(value: str) -> bool:
    """The same for a colour, a material or a fuel."""
    return all(word in WORDS["common"] or word in WORDS["uncountable"] for word in value.lower().split())


def _is_goods(noun: str) -> bool:
    """A thing can be `cookware`, where its type can only be `water`."""
    return noun.endswith(("ware", "wear")) or noun in WORDS["goods"]


def _literal(text: str) -> str:
    """Text without the characters that mean something in a pattern."""
    return text.translate({ord("{"): "(", ord("}"): ")", ord("|"): "/"})


def _fits(frame: Frame, value: str, kinds: frozenset[str]) -> bool:
    slot, marks = SLOT.findall(frame.pattern)[0], frame.marks
    if slot in ("when", "date", "year"):
        if "future" in marks:
            return "past" not in kinds and not kinds.isdisjoint(("day", "month"))
        return "past" in kinds and (slot != "year" or "year" in kinds)
    if slot in ("amount", "count", "measure", "clock"):
        return ("bare" if "bare" in marks else slot) in kinds
    if "state" in marks:
        return value.isalpha() and english.is_adjective(value) and value.lower() not in WORDS["degree"]
    if "grade" in marks:
        return value.lower() in ("excellent", "fair", "good", "mint", "poor", "very good")
    if "text" not in kinds or (value.lower() in WORDS["adjective"] and "class" not in marks):
        return False
    if "award" in marks:  # A name without a category, such as "Orra Award", is given many times over.
        return value.endswith(" Award") and english.head_noun(value) == "award"
    if ending := next((_ENDINGS[mark] for mark in marks if mark in _ENDINGS), ""):
        return value.endswith(ending) and (ending != " Awards" or english.head_noun(value) == "awards")
    if slot == "a":
        head = english.head_noun(value)
        if "kind" in marks:
            return head not in WORDS["adjective"] and not english.is_participle(head)
        if _is_goods(head) or (head in WORDS["pair"] | WORDS["sorted"] and value.islower()):
            return True
        noun = not (english.is_plural(value) or english.is_uncountable(value) or english.is_adjective(head))
        return noun and (head in value.split() or head in WORDS["venue"])
    if "title" in marks:
        return (
            english.head_noun(value) in WORDS["person"] and " of " in value and not re.search(" (?:Award|Prize)", value)
        )
    if "region" in marks:
        return not english.LANDS.isdisjoint((value, value.partition(" ")[2])) or value.lower() in WORDS["definite name"]
    if "discipline" in marks:
        return english.head_noun(value) in WORDS["discipline"]
    if "institution" in marks:
        return english.definite(value) != value
    if marks & {"singular", "group"}:
        return english.is_plural(value) == ("group" in marks)
    if "noun" in marks:
        return value.islower() and not english.is_participle(value.split()[0])
    if "played" in marks:
        return value.lower() not in ("voice", "vocals", "singing")
    if "wearers" in marks:
        return value.lower() in WORDS["wearers"]
    if "fuel" in marks:
        return english.is_uncountable(value)
    if "gender" in marks:
        return value.lower() in GENDERS
    if "nation" in marks:
        return value in DEMONYMS or not english.is_plural(value)
    if "plural" in marks:
        return english.is_plural(value) and english.head_noun(value) in value.split()
    if "adjective" in marks:
        return value.capitalize() in DEMONYMS.values()
    return not (("lower" in marks and not value.islower()) or ("upper" in marks and value.islower()))


#: For each way to give a gender: its adjective, and its pronouns.
GENDERS = {
    **dict.fromkeys(("male", "m", "man"), ("male", "he", "his")),
    **dict.fromkeys(("female", "f", "woman"), ("female", "she", "her")),
}
