"""Joins each head's facts into a few sentences."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from dsg.data import Example
from dsg.realise import english, opening
from dsg.realise.attributes import attribute_clause, attribute_sentences
from dsg.realise.english import WORDS
from dsg.realise.facts import Entity, entities_of
from dsg.realise.frames import GENDERS, frame_named
from dsg.realise.mentions import Mentions
from dsg.realise.predicates import packed, sharing_was, verb_phrases
from dsg.realise.recasting import recast
from dsg.realise.referents import Referent, referent_of
from dsg.realise.shapes import ATTRIBUTE
from dsg.realise.wording import Wording

_CLASSED = re.compile(r" (?:is|was) an? (?!(?:type|member|subsidiary) of )")
_CLAUSES = re.compile(r" (?:who|that|and) ")
_ONE_PHRASE = re.compile(r"(, (?:which|who) (?:is|are|was|were))( (?:located|written|part|a member))( (?:in|by|of) .+)")
_PLACED = re.compile(r"(.+) (?:of|in) (?:the )?([A-Z].+)")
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
    words = Counter(word for key in example.nodes() for word in wording.node(example.label(key)).split())
    while keys:
        if entity := waiting.pop(key := keys.pop(), None):
            _, referent, introduced = subject if subject and subject.key == key else Subject(key, referent_of(entity))
            if subject or words[referent.short] > 1:  # A relative has the same surname, or may in the text before.
                referent = replace(referent, short="")
            tails = {tail: name for values in entity.facts.values() for tail, name in values.items()}
            said = _describe(entity, referent, mentions, introduced and not sentences, not (sentences or introduced))
            if key in named and _ends_in(sentences[-1], referent.name):
                if len(said) == 1 and (clause := _relative(sentences[-1], said[0], referent, entity.agent)):
                    sentences[-1] += _with_also(clause, sentences)
                    said, tails = [], {}
                elif said[0].startswith(f"{referent.name} ") and said[0][len(referent.name) + 1].isalpha():
                    said[0] = (referent.short or "the latter") + said[0].removeprefix(referent.name)
            sentences += said
            named = tails
            # The heads that were just named come next, and first the one that ends the sentence.
            keys += reversed(named)
            keys += [tail for tail, name in named.items() if _ends_in(sentences[-1], name)]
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
    inanimate = rest.startswith((" is in ", " is located ")) or before.endswith(f" part of {referent.name}")
    if referent.pronoun in ("it", "they") or (inanimate and not (referent.person or agent)):
        return f", which{rest}"
    return f", who{rest}" if referent.person or referent.pronoun or agent else ""


def _with_also(clause: str, sentences: list[str]) -> str:
    """`which is also located in Tolby`, where the text has just said so of something else."""
    match = _ONE_PHRASE.fullmatch(clause)
    again = match and re.search(rf"{re.escape(match[3])}(?:$|[,.]| and )", ". ".join(sentences[-2:]))
    return f"{match[1]} also{match[2]}{match[3]}" if match and again else clause


def _describe(entity: Entity, referent: Referent, mentions: Mentions, introduced: bool, first: bool) -> list[str]:
    if not entity.facts:
        return [entity.name]
    recast(entity, referent)
    sentences, after = [], ""
    if kind := opening.kind_of(entity, referent):
        subject = (
            (referent.pronoun or referent.name) if introduced else referent.name + opening.lifetime(entity, referent)
        )
        after = opening.modifiers(entity, referent, mentions)
        if (placed := _PLACED.fullmatch(kind)) and after.startswith(" in ") and after.endswith(f", {placed[2]}"):
            # `a district in Puno, Peru` needs no `of Peru`, where `an embassy of Peru` does.
            kind = placed[1] if english.head_noun(kind) in WORDS["settlement"] else kind
        # A band and its album can share a name, and no album has made anything.
        namesake = "also the name of " * (referent.work and entity.agent)
        sentences.append(f"{subject} {referent.verb('is')} {namesake}{kind}{after}")
    for mark, name in (("genre", "in the genre"), ("sport", "associated with")):
        if len(entity.values(mark)) == 1 == len(entity.marked(mark)):  # The opening had no noun for it to go before.
            entity.facts.setdefault(frame_named(name), {}).update(entity.facts.pop(entity.marked(mark)[0]))
    gender = entity.take("gender")
    attributes = {
        frame: entity.facts.pop(frame)
        for frame in sorted(entity.facts, key=lambda frame: frame.time)
        if frame.pattern == ATTRIBUTE
    }
    phrases = verb_phrases(entity, referent, mentions)
    if first and sentences and len(phrases) > (0 if after else 1) and phrases[0].startswith("was born "):
        sentences[0] = f"{phrases.pop(0).removeprefix('was ')}, {sentences[0]}"
    again = referent.pronoun or referent.short
    groups = packed(
        sharing_was(phrases), _WORDS_IN_A_SENTENCE + 10 * (not referent.pronoun), 3 if referent.pronoun else 4
    )
    if gender and (referent.pronoun not in ("he", "she") or len(sentences) + len(groups) + bool(attributes) < 2):
        # No pronoun will say it.
        said = f"{referent.verb('is')} {english.listed([GENDERS[value.lower()][0] for value in gender])}"
        groups = [[said, *(groups[0] if groups else [])], *groups[1:]]
    alone = len(groups) == 1 == len(groups[0]) and len(groups[0][0].split()) < 12 and not gender
    if sentences and groups and (alone or not again or not (referent.pronoun or after)):
        sentences[0] = _continued(sentences[0], after, groups.pop(0), referent)
    elif sentences and len(attributes) == 1 and referent.person and not (referent.pronoun or after or groups):
        sentences[0] += " whose {} {}".format(*attribute_clause(*attributes.popitem(), referent))
    for before, group in pairwise([[""], *groups]):
        subject = again if (sentences or introduced) and again else referent.name
        also = "also " * (
            group[0].split()[0] == before[0].partition(" ")[0] == referent.verb("has") and " no " not in group[0]
        )
        sentences.append(f"{subject} {also}{english.listed(group)}")
    # Where it saves naming a person again: `Bo Li, whose father is Di Li, was born in Tolby`.
    if referent.person and len(attributes) > bool(again) and sentences and not (referent.pronoun or introduced):
        lead, name, rest = sentences[0].partition(f"{referent.name} ")
        if name and not (lead or rest.startswith("(") or " whose " in rest):
            frame = max(attributes, key=lambda frame: "parent" in frame.marks)
            noun, value = attribute_clause(frame, attributes.pop(frame), referent)
            sentences[0] = f"{referent.name}, whose {noun} {value}, {rest}"
    return sentences + attribute_sentences(attributes, referent, bool(entity.name), bool(sentences) or introduced)


def _continued(sentence: str, after: str, phrases: list[str], referent: Referent) -> str:
    """The opening with more verb phrases. `after` is what already follows its noun."""
    verb = referent.verb("is")
    if referent.person and len(phrases) == 1 and re.match(f"{verb} (?:an?|the) ", phrases[0]):
        return f"{sentence}{',' * (' and ' in sentence)} and{phrases[0].removeprefix(verb)}"
    if not after:
        return f"{sentence} {'who' if referent.person else 'that'} {english.listed(phrases)}"
    link = "," if len(phrases) > 1 else ", and" if " and " in after or "," in after else " and"
    return f"{sentence}{link} {english.listed(phrases)}"


def _finished(sentence: str) -> str:
    """With a capital and a full stop. A name such as `iPod` keeps its own spelling."""
    first = sentence.partition(" ")[0]
    capital = (
        sentence[0].upper() if first.islower() and first.replace("-", "").removesuffix("'s").isalpha() else sentence[0]
    )
    return capital + sentence[1:] + ("" if sentence.removesuffix("”").endswith((".", "!", "?")) else ".")
