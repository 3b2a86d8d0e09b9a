"""Joins each head's facts into a few sentences."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from dsg.data import Example
from dsg.features.wording import Wording
from dsg.inference.realiser import english, opening
from dsg.inference.realiser.english import DEMONYMS, WORDS
from dsg.inference.realiser.entities import Entity, Referent, entities_of, recast, referent_of
from dsg.inference.realiser.frames import GENDERS, Frame
from dsg.inference.realiser.mentions import Mentions
from dsg.inference.realiser.shapes import ATTRIBUTE

_Item = TypeVar("_Item")
# The verbs whose complements make a list, and its conjunction. Those of any other verb follow each other.
_CONJUNCTIONS = {"is": "and", "has": "and", "is not": "or", "does not have": "or"}
_CLASSED = re.compile(r" (?:is|was) an? (?!(?:type|member|subsidiary) of )")
_CLAUSES = re.compile(r" (?:who|that|and) ")
_LONGEST_LIST = 4
_WORDS_IN_A_SENTENCE = 22


def realise(example: Example, wording: Wording) -> str:
    """A text that says each triple. Each head is the subject of its own sentences or relative clause."""
    waiting = entities_of(example, wording)
    mentions, keys = Mentions(waiting), list(reversed(waiting))
    sentences: list[str] = []
    extensible = False
    while keys:
        if entity := waiting.pop(keys.pop(), None):
            referent = referent_of(entity)
            tails = [pair for values in entity.facts.values() for pair in values.items()]
            said = _describe(entity, referent, mentions)
            if extensible and len(said) == 1 and (clause := _relative(sentences[-1], said[0], referent)):
                sentences[-1] += clause
                said.pop(0)
            sentences += said
            extensible = bool(said)
            # The heads that were just named come next, the last of them first.
            keys += [key for key, name in sorted(reversed(tails), key=lambda tail: sentences[-1].endswith(tail[1]))]
    return " ".join(map(_finished, sentences))


def _relative(before: str, sentence: str, referent: Referent) -> str:
    """A sentence as a relative clause, if its subject ends the one before and no other noun could be meant."""
    name = referent.name
    if not before.endswith(f" {name}") or before.endswith((f" and {name}", f", {name}")):
        return ""
    if before.count(" ") + sentence.count(" ") > 3 * _WORDS_IN_A_SENTENCE // 2:
        return ""
    rest = sentence.removeprefix(name)
    if rest.startswith("'s "):
        return f", whose {rest[3:]}" if not _CLASSED.search(before) else ""
    if rest == sentence or not rest[1:2].isalpha():
        return ""
    only_class = _CLASSED.match(rest) and not _CLAUSES.search(rest)
    if only_class and not referent.ended and (referent.person or not _CLASSED.search(before)):
        return f", {rest.split(' ', 2)[2]}"
    if referent.person:
        return f", who{rest}" if " who " not in rest else ""
    return f", which{rest}" if referent.pronoun and (only_class or not _CLASSED.search(before)) else ""


def _describe(entity: Entity, referent: Referent, mentions: Mentions) -> list[str]:
    if not entity.facts:
        return [entity.name]
    recast(entity, referent)
    sentences, after = [], ""
    if kind := opening.kind_of(entity, referent):
        subject = referent.name + opening.lifetime(entity)
        after = opening.modifiers(entity, referent, kind, mentions)
        sentences.append(f"{subject} {referent.verb('is')} {kind}{after}")
    gender = entity.take("gender")
    attributes = {frame: entity.facts.pop(frame) for frame in list(entity.facts) if frame.pattern == ATTRIBUTE}
    groups = _packed(_predicates(entity, referent, mentions), _WORDS_IN_A_SENTENCE + 10 * (not referent.pronoun))
    if gender and (referent.pronoun not in ("he", "she") or len(sentences) + len(groups) + bool(attributes) < 2):
        # No pronoun will say it.
        said = f"{referent.verb('is')} {english.listed([GENDERS[value.lower()][0] for value in gender])}"
        groups = [[said, *(groups[0] if groups else [])], *groups[1:]]
    if sentences and groups and (not referent.pronoun or (len(groups) == len(groups[0]) == 1 and not gender)):
        if after:
            link = "," if len(groups[0]) > 1 else ", and" if " and " in after or "," in after else " and"
        else:
            link = " who" if referent.person or not referent.pronoun else " that"
        sentences[0] += f"{link} {english.listed(groups.pop(0))}"
    for group in groups:
        subject = referent.pronoun if sentences and referent.pronoun else referent.name
        sentences.append(f"{subject} {english.listed(group)}")
    for frames in _evenly(list(attributes), 3):
        clauses: list[str] = []
        for frame in frames:
            noun, rest = _attribute(frame, attributes[frame], referent)
            if not entity.name or (clauses and not referent.possessive):
                clauses.append(f"the {noun} {rest}")
            elif (sentences or clauses) and referent.possessive:
                clauses.append(f"{referent.possessive} {noun} {rest}")
            else:
                clauses.append(f"{_owned(noun, referent)} {rest}")
        sentences.append(", and ".join(filter(None, [", ".join(clauses[:-1]), clauses[-1]])))
    return sentences


def _predicates(entity: Entity, referent: Referent, mentions: Mentions) -> list[str]:
    """The verb phrases for a head's facts. Those that begin alike are one."""
    shared: dict[tuple[str, bool], list[str]] = {}
    for frame in sorted(entity.facts, key=lambda frame: frame.rank):
        if frame not in entity.facts:
            continue
        verb, bar, rest = frame.pattern.partition("|")
        if not bar:
            verb, _, rest = verb.partition(" ")
        if "place" in frame.marks:
            places = mentions.places([entity.facts.pop(place) for place in entity.marked("place")])
            rest = f"based in {places}" if referent.person else rest.replace("{}", places)
        elif "nation" in frame.marks and all(DEMONYMS.get(value) == value for value in entity.facts[frame].values()):
            verb, rest = "is", english.listed(list(entity.facts[frame].values()))
        else:
            rest = mentions.fill(rest, frame, entity.facts[frame])
        shared.setdefault(
            (verb, verb != "has" and "answer" in frame.marks) if bar else (f"{verb} {rest}".strip(), False), []
        ).extend([rest] * len(bar))
    if 0 < len(shared.get(("is", True), ())) < 4 and 0 < len(shared.get(("is not", True), ())) < 4:
        both = f"{english.listed(shared['is', True])} but not {english.listed(shared.pop(('is not', True)), 'or')}"
        shared["is", True] = [both]
    phrases = []
    for (verb, _), parts in shared.items():
        if verb == "does not have" and len(parts) > 1:
            verb, parts = "has", [f"no {re.sub('^an? ', '', part)}" for part in parts]
        lead = referent.verb(verb)
        if verb in _CONJUNCTIONS:
            phrases += [f"{lead} {english.listed(run, _CONJUNCTIONS[verb])}" for run in _evenly(parts, _LONGEST_LIST)]
        else:
            phrases.append(" ".join([lead, *parts]))
    return phrases


def _attribute(frame: Frame, values: dict[str, str], referent: Referent) -> tuple[str, str]:
    """A relation's noun, and what follows it: `colours`, `are red and blue`."""
    said = [english.definite(value) for value in dict.fromkeys(values.values())]
    noun = english.plural(frame.noun) if len(said) > 1 else frame.noun
    verb = "is"
    if english.is_plural(noun):
        verb = "include" if len(said) == 1 and said[0].replace(" ", "").isalpha() and said[0] != "unknown" else "are"
    return noun, f"{english.past(verb) if referent.ended else verb} {english.listed(said)}"


def _owned(noun: str, referent: Referent) -> str:
    words = noun.split()
    if len(words) > 1 and english.is_participle(words[-1]):
        return f"the {noun} for {referent.name}"
    if referent.person or words[-1] in WORDS["preposition"]:
        return f"{referent.name}'s {noun}"
    return f"the {noun} of {referent.name}"


def _packed(phrases: list[str], longest: int) -> list[list[str]]:
    """Verb phrases in runs that each fill a sentence."""
    groups: list[list[str]] = []
    size = 0
    for phrase in phrases:
        words = phrase.count(" ") + 1
        full = not groups or len(groups[-1]) == _LONGEST_LIST or size + words > longest
        if full or (" and " in phrase and any(" and " in said for said in groups[-1]) and size > 8):
            groups.append([])
            size = 0
        groups[-1].append(phrase)
        size += words
    return groups


def _evenly(items: Sequence[_Item], most: int) -> Iterator[Sequence[_Item]]:
    """The fewest runs of at most `most` items, alike in length."""
    runs = -(-len(items) // most)
    return (items[len(items) * run // runs : len(items) * (run + 1) // runs] for run in range(runs))


def _finished(sentence: str) -> str:
    """With a capital and a full stop. A name such as `iPod` keeps its own spelling."""
    first = sentence.partition(" ")[0]
    capital = (
        sentence[0].upper() if first.islower() and first.replace("-", "").removesuffix("'s").isalpha() else sentence[0]
    )
    return capital + sentence[1:] + ("" if sentence.endswith((".", "!", "?")) else ".")
