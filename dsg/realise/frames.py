"""Chooses the wording of one fact."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from dsg.realise import english, shapes
from dsg.realise.english import DEMONYMS, WORDS
from dsg.realise.shapes import ATTRIBUTE
from dsg.realise.values import answer_of, kinds_of, name_of, with_unit

SLOT = re.compile(r"\{(\w*)\}")
_PLACES = WORDS["settlement"] | WORDS["area"]
_CUES = frozenset(["person", "thing", "work", "titled", "maybe"])


class Frame(NamedTuple):
    """A wording, as `relations.txt` describes it. `noun` is the relation's name, where the wording needs it."""

    rank: int
    pattern: str
    attached: str = ""
    marks: frozenset[str] = frozenset()
    noun: str = ""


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
    forms = [name]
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
    name, unit, whole = name_of(relation)
    value = with_unit(value, unit)
    kinds = kinds_of(value)
    if unit and kinds.isdisjoint(("measure", "unknown")):
        name, unit = whole, ""
    known = _known(name)
    cues = _CUES.intersection(mark for frame in known[:1] for mark in frame.marks)
    # `Yes` is also a band, and `NO` a country.
    if not unit and (yes := answer_of(name, value)) is not None and not any(frame.attached for frame in known):
        if _CODE.fullmatch(name):
            return attribute(name), value
        return Frame(_ANSWER + (not yes), shapes.yes_or_no(_literal(name), yes), marks=cues | {"answer"}), ""
    if name.endswith(" type") and english.head_noun(value) in WORDS["venue"]:
        known = _known("instance of")
    for frame in known:
        if frame.pattern == ATTRIBUTE and "text" in kinds and (frame.attached or frame.marks - _CUES):
            return frame._replace(noun=name.partition(" of ")[0]), value
        if frame.pattern != ATTRIBUTE and _fits(frame, value, kinds) and (named or frame.marks & {"class", "person"}):
            frame = frame._replace(noun=name) if frame.marks & {"served", "colour"} else frame
            return frame, value.lower() if "class" in frame.marks and _is_common(value) else value
    pattern = shapes.pattern_for(_literal(name), _literal(value), kinds)
    if pattern == ATTRIBUTE or (not named and pattern.startswith("has|")):
        return Frame(_LAST, ATTRIBUTE, marks=cues, noun=name), value
    return Frame(_SHAPED, pattern, marks=cues), value


def is_exclusive(relation: str, value: str) -> bool:
    """Whether a fact's wording makes its value the only one: `its capital is`, `has a population of`."""
    frame = frame_for(relation, value)[0]
    return (frame.pattern == ATTRIBUTE and frame.marks <= _CUES) or frame.pattern.startswith("has|a ")


def frame_named(name: str) -> Frame:
    """The table's first wording of a relation that is not for plurals alone."""
    return next(frame for frame in _known(name) if "plural" not in frame.marks)


def attribute(noun: str) -> Frame:
    """The wording `its NOUN is VALUE`."""
    return Frame(_LAST, ATTRIBUTE, noun=noun)


def _is_common(value: str) -> bool:
    """Whether a class has its capital only because it begins a cell."""
    return value.istitle() and " " not in value and (english.may_be_person(value) or value.lower() in WORDS["venue"])


def _literal(text: str) -> str:
    """Text without the characters that mean something in a pattern."""
    return text.translate({ord("{"): "(", ord("}"): ")", ord("|"): "/"})


def _fits(frame: Frame, value: str, kinds: frozenset[str]) -> bool:
    slot, marks = SLOT.findall(frame.pattern)[0], frame.marks
    if slot in ("when", "year"):
        return "past" in kinds and (slot == "when" or "year" in kinds)
    if slot in ("amount", "count", "measure", "clock"):
        return ("bare" if "bare" in marks else slot) in kinds
    if "text" not in kinds or (value.lower() in WORDS["adjective"] and "class" not in marks):
        return False
    if "award" in marks:  # A name without a category, such as "Orra Award", is given many times over.
        return value.endswith(" Award") and english.head_noun(value) == "award"
    if "hall" in marks:
        return value.endswith(" Hall of Fame")
    if "ceremony" in marks:
        return value.endswith(" Awards") and english.head_noun(value) == "awards"
    if slot == "a":
        head = english.head_noun(value)
        if "kind" in marks:
            return head not in WORDS["adjective"] and not english.is_participle(head)
        noun = not (english.is_plural(value) or english.is_uncountable(value) or english.is_adjective(head))
        return noun and (value.islower() or head in WORDS["venue"])
    if "title" in marks:
        return english.head_noun(value) in WORDS["person"] and " of " in value
    if "region" in marks:
        return not english.LANDS.isdisjoint((value, value.partition(" ")[2])) or value.lower() in WORDS["definite name"]
    if "discipline" in marks:
        return english.head_noun(value) in WORDS["discipline"]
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
