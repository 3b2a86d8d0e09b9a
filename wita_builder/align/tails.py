"""Finds where a sentence mentions the tails of one head's claims."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dsg.text.stems import stem
from wita_builder.align.facts import GENRE, ClaimCache, Head
from wita_builder.align.mentions import inside, overlap
from wita_builder.align.sentence import Sentence, same_word, similar_keys
from wita_builder.dates import Date
from wita_builder.names import name_key, word_set
from wita_builder.store.base import Claim, Entity
from wita_builder.wikipedia.marks import Span

_UNIT_WORDS = re.compile(r"[ -]?([^\s,;()]+)(?:[ -]([^\s,;()]+))?(?:[ -]([^\s,;()]+))?")
# Words of a label that go without saying: a "football club" plays association football.
_UNDERSTOOD = word_set("a an the of in association")
# A genre or a country is named in short as a rule: "rock" for rock music, "Soviet" for the Soviet Union.
_SHORT_NAMED = {GENRE, "P17", "P27", "P495"}


class Tail(NamedTuple):
    """A span, what it stands for, and the claims that lead there. `item` is empty for a literal."""

    span: Span
    label: str
    claims: list[Claim]
    item: str = ""
    has_unit: bool = False


class _Candidate(NamedTuple):
    span: Span
    item: str
    score: float


def item_tails(sentence: Sentence, head: Head, facts: ClaimCache, threshold: float | None) -> list[Tail]:
    """Tails that are linked, named exactly or, with a `threshold`, named nearly. Longer and surer matches win."""
    found = [_Candidate(span, item, 2) for span, item in sentence.links.items() if item in head.claims]
    for key, span in sentence.find(head.names.keys()):
        if not sentence.cuts_a_name(span):
            found += _named(sentence, head, facts, span, key, 1)
    for mention in sentence.mentions if threshold is not None else ():
        if mention.source not in ("literal", "number") and not sentence.cuts_a_name(mention[:2]):
            for key, score in similar_keys(sentence.key(mention), head.names.keys(), threshold or 0):
                found += _named(sentence, head, facts, mention[:2], key, score)
    kept: list[_Candidate] = []
    for each in sorted(found, key=lambda each: (-each.score, each.span[0] - each.span[1], each.span)):
        if all(_can_share(sentence, each, other) for other in kept):
            kept.append(each)
    labelled = (each for each in kept if each.item in facts.entities)
    return [Tail(span, facts.entities[item].label, head.claims[item], item) for span, item, _ in labelled]


def _named(
    sentence: Sentence, head: Head, facts: ClaimCache, span: Span, key: str, score: float
) -> Iterator[_Candidate]:
    shown = sentence.text[span[0] : span[1]]
    if span in sentence.links and sentence.is_proper(span) and not sentence.is_adjective(span):
        return  # the link says which Paris this is
    for item, name in head.names[key]:
        # "in" is not the code IN, nor "turkey" Turkey.
        if (len(key) <= 3 and name.replace(".", "") != shown.replace(".", "")) or (
            name[0].isupper() and shown.islower()
        ):
            continue
        label = facts.entities[item].label
        # "Engineering" does not say "branch of engineering", whatever the aliases are.
        if not (label.endswith(f" of {key}") and label[0].islower()):
            yield _Candidate(span, item, score + 0.01 * (name == label))


def _can_share(sentence: Sentence, one: _Candidate, other: _Candidate) -> bool:
    """A "drama film" is also a "film", but "New York City" does not name New York State as well."""
    if not overlap(one.span, other.span):
        return True
    nested = inside(one.span, other.span) or inside(other.span, one.span)
    shorter = min(one.span, other.span, key=lambda span: span[1] - span[0])
    if one.item == other.item or not nested:
        return False
    if sentence.is_proper(shorter):
        return sentence.is_adjective(shorter)
    return one.span[1] == other.span[1] and min(one.score, other.score) >= 1


def says_more(sentence: Sentence, tail: Tail) -> bool:
    """Whether a tail is a narrower thing than the text names, as a film producer is than a "producer"."""
    is_name = sentence.is_proper(tail.span) and not sentence.is_adjective(tail.span)
    if not tail.item or is_name or any(claim.property in _SHORT_NAMED for claim in tail.claims):
        return False
    said, label = sentence.key(tail.span).split(), name_key(tail.label).split()
    is_shortened = all(any(word.endswith((each, each.removesuffix("s"))) for word in label) for each in said)
    words = name_key(sentence.text).split()
    return is_shortened and not all(any(same_word(word, each) for each in words) for word in {*label} - _UNDERSTOOD)


def literal_tails(sentence: Sentence, head: Head, facts: ClaimCache, language: str) -> list[Tail]:
    """Dates and quantities that match at the text's precision, and texts that are quoted."""
    tails: dict[tuple[Span, str], Tail] = {}
    for claim in head.literals:
        for span, label in _matches(sentence, claim, facts, language):
            tail = tails.setdefault((span, label), Tail(span, label, [], has_unit=bool(claim.unit)))
            tail.claims.append(claim)
    # Of "1761" and "4 May 1761" for one mention, the fuller comes first.
    return sorted(tails.values(), key=lambda tail: -len(tail.label))


def _matches(sentence: Sentence, claim: Claim, facts: ClaimCache, language: str) -> Iterator[tuple[Span, str]]:
    if claim.kind == "time" and sentence.dates and (date := Date.from_wikidata(claim.value, claim.precision)):
        for mention in sentence.dates:
            if stated := date.stated_by(mention.date):
                yield mention[:2], stated.spell(language)
    elif claim.kind == "quantity":
        for number in sentence.numbers:
            if not number.states(claim.value):
                continue
            if not claim.unit:
                yield number[:2], number.spelling
            elif (unit := facts.entities.get(claim.unit)) and (end := _unit_end(sentence.text, number.end, unit)):
                yield (number.start, end), f"{number.spelling} {unit.label}"
    elif claim.kind == "text" and claim.value in sentence.text and name_key(claim.value):
        start = sentence.text.index(claim.value)
        yield (start, start + len(claim.value)), claim.value


def _unit_key(name: str) -> str:
    key = name_key(name.replace("%", "percent")).replace("feet", "foot")
    return " ".join(map(stem, key.replace("meter", "metre").replace("liter", "litre").split()))


def _unit_end(text: str, position: int, unit: Entity) -> int | None:
    """Where the name of `unit` ends, if it follows `position`."""
    if not (words := _UNIT_WORDS.match(text, position)):
        return None
    keys = {_unit_key(name) for name in unit.names()} - {""}
    ends = (len(text[: words.end(group)].rstrip(".")) for group in (3, 2, 1) if words[group])
    return next((end for end in ends if _unit_key(text[position:end]) in keys), None)
