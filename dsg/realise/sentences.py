"""Joins each head's facts into a few sentences."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from dsg.data import Example
from dsg.realise import english, opening
from dsg.realise.english import DEMONYMS, WORDS, is_participle
from dsg.realise.facts import Entity, entities_of
from dsg.realise.frames import GENDERS, Frame
from dsg.realise.mentions import Mentions
from dsg.realise.referents import Referent, recast, referent_of
from dsg.realise.shapes import ATTRIBUTE
from dsg.realise.values import kinds_of
from dsg.realise.wording import Wording

_Item = TypeVar("_Item")
# The verbs whose complements make a list, and its conjunction. Those of any other verb follow each other.
_CONJUNCTIONS = dict.fromkeys(("is", "has", "works", "has received"), "and") | {"is not": "or", "does not have": "or"}
_CLASSED = re.compile(r" (?:is|was) an? (?!(?:type|member|subsidiary) of )")
_CLAUSES = re.compile(r" (?:who|that|and) ")
_LONGEST_LIST = 4
_WORDS_IN_A_SENTENCE = 22


class Subject(NamedTuple):
    """A head of which more is known than the triples to be said."""

    key: str
    referent: Referent
    introduced: bool = False
    """Whether the text goes on from a sentence about it."""


def realise(example: Example, wording: Wording, subject: Subject | None = None) -> str:
    """A text that says each triple. Each head is the subject of its own sentences or relative clause."""
    waiting = entities_of(example, wording)
    mentions, keys = Mentions(waiting), list(reversed(waiting))
    sentences: list[str] = []
    named: dict[str, str] = {}
    while keys:
        if entity := waiting.pop(key := keys.pop(), None):
            _, referent, introduced = subject if subject and subject.key == key else Subject(key, referent_of(entity))
            tails = {tail: name for values in entity.facts.values() for tail, name in values.items()}
            said = _describe(entity, referent, mentions, introduced and not sentences)
            if key in named and _ends_in(sentences[-1], referent.name):
                if len(said) == 1 and (clause := _relative(sentences[-1], said[0], referent, entity.agent)):
                    sentences[-1] += clause
                    said, tails = [], {}
                elif said[0].startswith(f"{referent.name} ") and said[0][len(referent.name) + 1].isalpha():
                    said[0] = "the latter" + said[0].removeprefix(referent.name)
            sentences += said
            named = tails
            # The heads that were just named come next, and first the one that ends the sentence.
            keys += reversed(named)
            keys += [tail for tail, name in named.items() if sentences[-1].endswith(name)]
    return " ".join(map(_finished, sentences))


def _ends_in(sentence: str, name: str) -> bool:
    """Whether a name ends a sentence, and is not the last of a list."""
    return sentence.endswith(f" {name}") and not sentence.endswith((f" and {name}", f", {name}"))


def _relative(before: str, sentence: str, referent: Referent, agent: bool) -> str:
    """A sentence as a relative clause of the one before, unless that would be long or could be misread."""
    if before.count(" ") + sentence.count(" ") > 3 * _WORDS_IN_A_SENTENCE // 2:
        return ""
    rest, classed = sentence.removeprefix(referent.name), _CLASSED.search(before)
    if rest == sentence or rest.startswith("'s "):
        noun, of, after = sentence.removeprefix("the ").partition(f" of {referent.name} ")
        owned = f"{noun} {after}" if rest == sentence else rest[3:]
        clear = (of or rest != sentence) and ", and the " not in owned and (referent.person or agent or not classed)
        return f", whose {owned}" if clear else ""
    if _CLASSED.match(rest) and not referent.ended and (referent.person or not (classed or _CLAUSES.search(rest))):
        return f", {rest.split(' ', 2)[2]}"
    if not rest[1:2].isalpha() or " who " in rest:
        return ""
    if referent.pronoun in ("it", "they"):
        return f", which{rest}"
    return f", who{rest}" if referent.person or referent.pronoun or agent else ""


def _describe(entity: Entity, referent: Referent, mentions: Mentions, introduced: bool) -> list[str]:
    if not entity.facts:
        return [entity.name]
    recast(entity, referent)
    sentences, after = [], ""
    if kind := opening.kind_of(entity, referent):
        subject = (referent.pronoun or referent.name) if introduced else referent.name + opening.lifetime(entity)
        after = opening.modifiers(entity, referent, mentions)
        # A band and its album can share a name, and no album has made anything.
        namesake = "also the name of " * (referent.work and entity.agent)
        sentences.append(f"{subject} {referent.verb('is')} {namesake}{kind}{after}")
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
            link = " who" if referent.person else " that"
        sentences[0] += f"{link} {english.listed(groups.pop(0))}"
    for group in groups:
        subject = referent.pronoun if (sentences or introduced) and referent.pronoun else referent.name
        sentences.append(f"{subject} {english.listed(group)}")
    for frames in _evenly(list(attributes), 3):
        clauses: list[str] = []
        for frame in frames:
            noun, rest = _attribute(frame, attributes[frame], referent)
            qualified = " " in noun and is_participle(noun.split()[-1])  # Nothing has `its language used`.
            if not entity.name or (clauses and not referent.possessive) or (qualified and (sentences or introduced)):
                clauses.append(f"the {noun} {rest}")
            elif (sentences or clauses or introduced) and referent.possessive:
                clauses.append(f"{referent.possessive} {noun} {rest}")
            else:
                clauses.append(f"{_owned(noun, referent)} {rest}")
        sentences.append(", and ".join(filter(None, [", ".join(clauses[:-1]), clauses[-1]])))
    return sentences


def _predicates(entity: Entity, referent: Referent, mentions: Mentions) -> list[str]:
    """The verb phrases for a head's facts. Those that begin alike are one."""
    shared: dict[tuple[str, bool], list[str]] = {}
    for frame in sorted(entity.facts, key=_order):
        if frame not in entity.facts:
            continue
        verb, bar, rest = frame.pattern.partition("|")
        if verb == "is located":
            verb = _is_where(entity.name, referent)
        if not bar:
            verb, _, rest = verb.partition(" ")
        if "place" in frame.marks:
            places = mentions.places([entity.facts.pop(place) for place in entity.marked("place")])
            rest = rest.replace("{}", places)
        elif "nation" in frame.marks and all(DEMONYMS.get(value) == value for value in entity.facts[frame].values()):
            verb, rest = "is", english.listed(list(entity.facts[frame].values()))
        elif verb == "has received":  # One list, whatever their articles.
            prizes = [mentions.fill(rest, {key: value}) for key, value in entity.facts[frame].items()]
            shared.setdefault((verb, False), []).extend(prizes)
            continue
        else:
            rest = mentions.fill(rest, entity.facts[frame])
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
    return _sharing_was(phrases)


def _is_where(name: str, referent: Referent) -> str:
    noun = english.head_noun(name)
    if referent.person or noun in WORDS["body"]:
        return "is based"
    return "is held" if noun in WORDS["event"] else "is located"


def _order(frame: Frame) -> float:
    """Features come before amounts, since `a deposit of £5 and parking` can be misread."""
    return frame.rank - 1.5 * ("answer" in frame.marks and frame.pattern.startswith("has|"))


def _sharing_was(phrases: list[str]) -> list[str]:
    """Neighbouring passives as one: `was written by Bo Li and published in 1950`."""
    joined = []
    for passive, run in groupby(phrases, lambda phrase: phrase.startswith("was ") and is_participle(phrase.split()[1])):
        if passive:
            runs = _evenly([phrase.removeprefix("was ") for phrase in run], 3)
            joined += [f"was {english.listed(participles)}" for participles in runs]
        else:
            joined += run
    return joined


def _attribute(frame: Frame, values: dict[str, str], referent: Referent) -> tuple[str, str]:
    """A relation's noun, and what follows it: `colours`, `are red and blue`."""
    said = [_quoted(value) or english.definite(value) for value in dict.fromkeys(values.values())]
    noun = english.plural(frame.noun) if len(said) > 1 else frame.noun
    verb = "is"
    *before, last = noun.split()
    if english.is_plural(noun) or (is_participle(last) and any(map(english.is_plural, before))):
        verb = (
            "include"
            if (len(said) == 1 or noun == "works") and "text" in kinds_of(said[0]) and not said[0][0].isdigit()
            else "are"
        )
    return noun, f"{english.past(verb) if referent.ended else verb} {english.listed(said)}"


def _quoted(value: str) -> str:
    """A value that is a sentence of its own, in quotation marks."""
    is_prose = value.endswith((".", "!", "?")) and sum(word.islower() for word in value.split()) > 2
    return f"“{value}”" if is_prose else ""


def _owned(noun: str, referent: Referent) -> str:
    words = noun.split()
    if len(words) > 1 and is_participle(words[-1]):
        return f"the {noun} for {referent.name}"
    if words[-1] in WORDS["beside"]:
        return f"the {noun} {referent.name}"
    # `Orra's source of income` has one `of`.
    if referent.person or words[-1] in WORDS["preposition"] or ("of" in words and _is_plain(referent.name)):
        return referent.name + ("' " if referent.many and referent.name.endswith("s") else "'s ") + noun
    return f"the {noun} of {referent.name}"


def _is_plain(name: str) -> bool:
    return name[-1:].isalnum() and "," not in name and WORDS["preposition"].isdisjoint(name.split())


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
    return capital + sentence[1:] + ("" if sentence.removesuffix("”").endswith((".", "!", "?")) else ".")
