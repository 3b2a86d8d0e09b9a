"""Reads paragraphs about the root of a large graph, to find which few of its triples each sentence states."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dsg.data import Example
from dsg.generating.planning.planner import Route, root_of, routes
from dsg.realise.wording import Wording
from dsg.support.facts.index import members
from dsg.support.facts.labels import name_of
from dsg.support.lexical import match
from dsg.support.reading import Mention, Reading
from dsg.text.thesaurus import PLACES
from dsg.text.words import COMMA, Span, Words

BRACKET = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
_REACH = 6
# With no word for it, a relation counts as stated only if the texts name its values in this share of its graphs, and
# those words seldom turn out to mean another node. Otherwise "an English writer" makes a nationality of a language.
_USUAL, _MISTAKEN = 0.1, 0.1


class Named(NamedTuple):
    """A value in a sentence, and a triple that it may state."""

    span: Span
    node: int
    triple: int
    route: str
    worded: bool
    fuller: str
    """The whole value, where the sentence has only its last words: "film director" for "director"."""


class Sentence(NamedTuple):
    text: str
    named: list[Named]

    def plain(self) -> str:
        """With each value in full, and no brackets."""
        text = self.text
        for each in sorted((each for each in self.named if each.fuller), reverse=True):
            text = text[: each.span[0]] + each.fuller + text[each.span[1] :]
        while (shorter := BRACKET.sub("", text)) != text:
            text = shorter
        return text or "."


class Description(NamedTuple):
    """A pair, and the sentences of its text."""

    pair: Example
    sentences: list[Sentence]
    values: int
    """How many of the graph's values the audit finds in the text."""


def read_descriptions(pairs: Sequence[Example], wording: Wording) -> list[Description]:
    """Find the triples that each sentence states. Of several that share a value, it states the likeliest."""
    found, given = list[Description](), Counter[str]()
    for pair in pairs:
        own, readings = routes(pair), [match(pair, text) for text in _sentences_of(wording.text(pair.texts[0]))]
        sentences = [Sentence(each.words.text, list(named_values(pair, own, each))) for each in readings]
        values = {own[triple].end for each in readings for triple in each.stated if triple in own}
        found.append(Description(pair, sentences, len(values)))
        given.update({route.name for route in own.values()})
    _keep_likeliest(found, given)
    return found


def _sentences_of(text: str) -> list[str]:
    """A text's sentences, with their punctuation."""
    words = Words(text)
    return [text[words.opening(first) : words.opening(stop)].strip() for first, stop in words.sentences()]


def _keep_likeliest(descriptions: list[Description], given: Counter[str]) -> None:
    """Leave each value one triple, or none if it is named by coincidence. `given` counts the graphs of each route."""
    named = Counter(name for each in descriptions for name in {n.route for s in each.sentences for n in s.named})
    sentences, mistaken = [sentence for each in descriptions for sentence in each.sentences], Counter[str]()
    for sentence in sentences:
        # Two more graphs, so that one coincidence does not make a rare relation a likely one.
        ranked = sorted(sentence.named, key=lambda n: (not n.fuller, n.worded, named[n.route] / (given[n.route] + 2)))
        best = {each.span: each for each in ranked}
        mistaken.update({n.route for n in ranked if n.route != best[n.span].route and n.node != best[n.span].node})
        sentence.named[:] = best.values()
    usual = {name for name, n in named.items() if n >= max(_USUAL * given[name], mistaken[name] / _MISTAKEN, 2)}
    for sentence in sentences:
        sentence.named[:] = [each for each in sentence.named if each.worded or each.route in usual]


def named_values(pair: Example, found: dict[int, Route], reading: Reading) -> Iterator[Named]:
    """Each way in which a reading may state a triple of the pair, whose routes are `found`."""
    data, items, root = reading.data, reading.words.items, pair.label(root_of(pair))
    own = {mention.first for mention in reading.main_mentions() if data.labels[mention.node] == root}
    for mention in reading.mentions:
        label = data.labels[mention.node]
        if mention.first in own or (fuller := _lacking(reading, mention)) is None:
            continue
        near = range(max(0, mention.first - _REACH), min(len(items), mention.stop + 1))
        pointing = {items[at].key for at in near if not mention.first <= at < mention.stop}
        for triple in members(mention.tails | data.as_head[mention.node]):
            stated = triple in reading.stated or (mention.nested and data.labels[data.heads[triple]] == root)
            if stated and triple in found and pair.label(found[triple].end) == label:
                worded = not pointing.isdisjoint(data.fields[triple].pointers)
                span = reading.characters(mention.first, mention.stop)
                yield Named(span, mention.node, triple, found[triple].name, worded, fuller)


def _lacking(reading: Reading, mention: Mention) -> str | None:
    """Nothing where a mention gives its value in full, the value where it gives its last words, and otherwise None.

    The audit is content with less: to it "his" says "human", and "philosophical" says "philosopher".
    """
    name, label = reading.data.names[mention.node], reading.data.labels[mention.node]
    said, own = reading.words.items[mention.first : mention.stop], Words(label).items
    if name.figure:
        return ""
    # "Spanish" names both a language and Spain, but "football" in "football team" is no sport.
    if not own or (mention.nested and not all(item.function or item.key in name.index for item in said)):
        return None
    if len(said) == 1 and said[0].key in PLACES and not name_of(said[0].text).index.keys() >= set(name.keys):
        return None  # The audit lets "English" stand for the United Kingdom. A model must not learn to guess it.
    if own[0].capital:
        return "" if mention.whole and said[0].capital and said[-1].capital >= own[-1].capital else None
    spelt, whole = (" ".join(item.folded for item in items) for items in (said, own))
    if said[0].capital > (mention.first == 0):  # "Major League Baseball" names no sport.
        return None
    if spelt in (whole, f"{whole}s"):
        return label if COMMA in reading.words.breaks[mention.first + 1 : mention.stop] else ""
    return label if whole.endswith(f" {spelt}") and not any(item.function for item in own) else None
