"""Makes a pair of each sentence of a description: pruned to its facts, and with the root's name for its subject."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter
from typing import TYPE_CHECKING

from dsg.data import Example
from dsg.data.parts import part_of
from dsg.generating.planning.descriptions import BRACKET, Description, Named, named_values
from dsg.generating.planning.planner import root_of, routes
from dsg.generating.planning.pruning import Pruner, subject_of
from dsg.realise.wording import Wording
from dsg.support.facts.labels import field_of
from dsg.support.lexical import match
from dsg.support.reading import NOVEL, RELATION, WRONG, Reading
from dsg.text.words import key_of

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

_COPULAS = ("is", "are", "was", "were")
_OWNING = ("the", "its", "his", "her", "their")
_ARTICLE = re.compile(r"\b(?:the|an?) $", re.IGNORECASE)


def sentence_pairs(descriptions: Sequence[Description], parser: "Language") -> list[list[Example]]:
    """For each description, the sentences that can be kept. An id ends in its sentence's number."""
    wanted = [
        (at, place)
        for at, each in enumerate(descriptions)
        if any(sentence.named for sentence in each.sentences)
        for place, sentence in enumerate(each.sentences)
        if sentence.named or not place
    ]
    texts = (descriptions[at].sentences[place].plain() for at, place in wanted)
    docs: list[dict[int, Doc]] = [{} for _ in descriptions]
    for (at, place), doc in zip(wanted, parser.pipe(texts, batch_size=64), strict=True):
        docs[at][place] = doc
    return [list(_Paragraph(each, own).pairs()) if own else [] for each, own in zip(descriptions, docs, strict=True)]


def is_opening(pair: Example) -> bool:
    """Whether a pair from `sentence_pairs` was its paragraph's first sentence."""
    return pair.id.endswith(".1")


class _Paragraph:
    """`docs` are the parses of the first sentence and of those that name values, by their places."""

    def __init__(self, description: Description, docs: "dict[int, Doc]") -> None:
        self._pair, self._sentences, self._docs = description.pair, description.sentences, docs
        self._label = self._pair.label(root_of(self._pair))
        verb = _verb(docs[0])
        self._many = any(each.lower_ in ("are", "were") for each in (verb, *verb.lefts))
        # What the first sentence calls the root, a later one may call "the band".
        self._nouns = {each.lower_ for each in verb.rights if each.dep_ == "attr"}
        self._nouns |= {self._pair.label(t.tail).lower() for t in self._pair.triples if field_of(t.relation).typing}
        self._name = self._name_in(docs[0][: verb.i].text)

    def pairs(self) -> Iterator[Example]:
        said: set[int] = set()
        for place, doc in self._docs.items():
            triples = sorted({each.triple for each in self._sentences[place].named} - said)
            if triples and (text := self._pruned(part := part_of(self._pair, triples), doc, place)):
                named = list(named_values(part, routes(part), match(part, text)))
                kept = sorted({each.triple for each in named}) if _is_sound(text, named) else []
                # What kind of thing the root is, a later sentence only repeats on its way to something else.
                if any(not (place and field_of(part.triples[at].relation).typing) for at in kept):
                    said.update(triples[at] for at in kept)
                    yield replace(part_of(part, kept), id=f"{part.id}.{place + 1}", texts=(text,))

    def _pruned(self, part: Example, doc: "Doc", place: int) -> str:
        reading = match(part, doc.text)
        pruner = Pruner(doc, reading, [each.span for each in named_values(part, routes(part), reading)])
        verb = _verb(doc)
        subject = self._subject(verb, reading, place)
        if not (subject and (predicate := pruner.predicate(verb))):
            return ""
        aside = "" if place else _aside(part, self._sentences[0].text)
        return f"{subject[0].upper()}{subject[1:]}{aside} {predicate}".removesuffix(".") + "."

    def _subject(self, verb: "Token", reading: Reading, place: int) -> str:
        """The root's name in place of whatever stands for it, so that the sentence needs no other before it."""
        if not (self._name and (subject := subject_of(verb))):
            return ""
        if not place:
            return self._name if any(each.lower_ in _COPULAS for each in (verb, *verb.lefts)) else ""
        lefts, roles = [each.lower_ for each in subject.lefts], reading.roles
        words = range(*reading.words.touching(subject.left_edge.idx, subject.idx + len(subject)))
        finite = next((each for each in verb.lefts if each.dep_ in ("aux", "auxpass")), verb)
        is_plural = finite.tag_ == "VBP" or finite.lower_ == "were"
        agrees = is_plural == self._many or (finite.tag_ == "VBD" and finite.lower_ not in _COPULAS)
        named = key_of(subject.text) in map(key_of, self._label.split()) and subject.text[0].isupper()
        noun = verb.doc[subject.left_edge.i + 1 : subject.i + 1].text
        called = lefts[:1] in (["the"], ["this"]) and noun.lower() in self._nouns and not subject.n_rights
        if (named and lefts in ([], ["the"])) or called or subject.lower_ in ("he", "she", "it", "they"):
            return self._name if agrees else ""
        # "Its capital", "the official language"
        if lefts and lefts[0] in _OWNING and all(roles[at] == RELATION for at in words[1:]):
            return f"{self._name}'s {noun}"
        return ""

    def _name_in(self, subject: str) -> str:
        """The root's label, with the article that the text gives it. It is nothing if the text does not name it."""
        reading = match(part_of(self._pair, [next(iter(routes(self._pair)))]), subject)
        mentions = [each for each in reading.mentions if reading.data.labels[each.node] == self._label]
        if not mentions:
            return ""
        best = max(mentions, key=lambda each: each.whole)
        article = _ARTICLE.search(subject[: reading.words.starts[best.first if best.whole else 1 % len(reading.words)]])
        name = Wording().node(self._label)
        return article[0] + name if article and not name.lower().startswith(article[0].lower()) else name


def _verb(doc: "Doc") -> "Token":
    return next(doc.sents).root


def _is_sound(text: str, named: list[Named]) -> bool:
    """A wrong parse shows in a value that is said twice, or in a list that lacks its commas or its "and"."""
    if len({(each.span, each.node) for each in named}) > len({each.node for each in named}):
        return False
    lists = (list(group) for _, group in groupby(sorted(named), key=attrgetter("route")))
    gaps = [[text[one.span[1] : two.span[0]] for one, two in pairwise(each)] for each in lists]
    return not any(" " in each or each[-1:] == [", "] for each in gaps)


def _aside(part: Example, text: str) -> str:
    """What the first bracket holds of values and nothing else, as the dates of a life."""
    for piece in bracket[1].split(";") if (bracket := BRACKET.search(text)) else ():
        reading = match(part, piece := piece.strip(" ,"))
        figures = [each for each in reading.main_mentions() if reading.data.names[each.node].figure]
        parted = all(reading.words.gaps[each.first].strip() for each in figures[1:])
        if 0 < len(figures) == len(reading.main_mentions()) and parted and not {NOVEL, WRONG} & set(reading.roles):
            return f" ({piece})"
    return ""
