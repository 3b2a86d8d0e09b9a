"""Words the facts that have no verb of their own: `its capital is Lima`."""

from dataclasses import replace

from dsg.realise import english
from dsg.realise.english import WORDS, is_participle
from dsg.realise.frames import Frame
from dsg.realise.predicates import at_its_time, by_time, evenly
from dsg.realise.referents import Referent
from dsg.realise.values import has_lasted, kinds_of


def attribute_sentences(
    attributes: dict[Frame, dict[str, str]], referent: Referent, named: bool, known: bool
) -> list[str]:
    """The sentences for a head's attributes. `known` is whether the text has spoken of it."""
    sentences: list[str] = []
    rests: dict[str, list[str]] = {}
    for frame in sorted(attributes, key=lambda frame: (has_lasted(frame.time), bool(frame.time), by_time(frame)[1])):
        noun, rest = attribute_clause(frame, attributes[frame], referent)
        rests.setdefault(noun, []).append(rest)
    # Without `his` or `her`, a second clause would have no owner.
    for nouns in evenly(list(rests), 1 if referent.person and not referent.possessive else 3):
        clauses: list[str] = []
        for noun in nouns:
            rest = english.listed(rests[noun])
            qualified = " " in noun and is_participle(noun.split()[-1])  # Nothing has `its language used`.
            if not named or (clauses and not referent.possessive) or (qualified and (sentences or known)):
                clauses.append(f"the {noun} {rest}")
            elif (sentences or clauses or known) and referent.possessive:
                clauses.append(f"{referent.possessive} {noun} {rest}")
            elif (sentences or known) and referent.short:
                clauses.append(f"{referent.short}'s {noun} {rest}")
            else:
                clauses.append(f"{_owned(noun, referent)} {rest}")
        sentences.append(", and ".join(filter(None, [", ".join(clauses[:-1]), clauses[-1]])))
    return sentences


def attribute_clause(frame: Frame, values: dict[str, str], referent: Referent) -> tuple[str, str]:
    """A relation's noun, and what follows it: `colours`, `are red and blue`."""
    said = [_quoted(value) or english.definite(value) for value in dict.fromkeys(values.values())]
    noun = english.plural(frame.noun) if len(said) > 1 else frame.noun
    verb = "is"
    *before, last = noun.split()
    if len(said) > 1 and frame.noun in WORDS["collective"]:
        noun, verb = frame.noun, "includes"
    elif noun != frame.noun or english.is_plural(noun) or (is_participle(last) and any(map(english.is_plural, before))):
        one = len(said) == 1 and "text" in kinds_of(said[0]) and not said[0][0].isdigit()
        describes = said[0].islower() and english.is_adjective(said[0].removeprefix("not "))
        verb = "include" if one and not describes else "are"
    rest = f"{english.past(verb) if referent.ended else verb} {english.series(said)}"
    many = verb in ("are", "include") and has_lasted(frame.time)  # `have been`
    return noun, at_its_time(replace(referent, many=many), rest, frame.time) if frame.time else rest


def _quoted(value: str) -> str:
    """A value that is a sentence of its own, in quotation marks."""
    is_prose = value.endswith((".", "!", "?")) and sum(word.islower() for word in value.split()) > 2
    return f"“{value}”" if is_prose else ""


def _owned(noun: str, referent: Referent) -> str:
    words = noun.split()
    if len(words) > 1 and (is_participle(words[-1]) or words[-2] == "on"):
        return f"the {noun} for {referent.name}"
    if words[-1] in WORDS["beside"]:
        return f"the {noun} {referent.name}"
    # `Orra's source of income` has one `of`.
    if referent.person or words[-1] in WORDS["preposition"] or ("of" in words and _is_plain(referent.name)):
        return referent.name + ("' " if referent.many and referent.name.endswith("s") else "'s ") + noun
    return f"the {noun} of {referent.name}"


def _is_plain(name: str) -> bool:
    return name[-1:].isalnum() and "," not in name and WORDS["preposition"].isdisjoint(name.split())
