"""Replaces a name in triples and text alike, so that a model learns to copy names and not to recall them."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from dsg.data import Example
from dsg.realise.wording import Wording
from dsg.support.base import WeightedSpan
from dsg.text.camel import relation_words
from dsg.training.traces import Aliases, shows_in, strays
from dsg.training.weighted import WeightedPair

# Some new names get letters that the subwords lack, so that a model learns to copy bytes too.
_FOREIGN_SHARE = 0.03
_ALPHABETS = range(0x100, 0x180), range(0x100, 0x180), range(0x410, 0x450), range(0x4E00, 0x9FA0)


class _Name(NamedTuple):
    key: str
    words: str
    kind: tuple[str, bool]
    """A relation that it takes part in, and whether as the head. Replacements are of the same kind."""
    starts: list[int]


class NameSwap:
    """Draws replacements from the names of a corpus."""

    def __init__(self, pairs: Sequence[WeightedPair], wording: Wording, rate: float) -> None:
        self.wording, self.rate = wording, rate
        self._aliases = Aliases((self._labels(pair.example).values(), pair.text) for pair in pairs)
        self._names = cache(lambda pair: list(self._find_names(pair.example, pair.text)))
        pools = defaultdict(dict)  # type: ignore[var-annotated]
        for pair in pairs:
            for name in self._names(pair):
                pools[name.kind][name.words] = None
        self.pools = {kind: list(names) for kind, names in pools.items()}

    def swap(self, pair: WeightedPair, chance: random.Random) -> WeightedPair:
        """The pair with each name replaced at the set rate. A new name has full weight."""
        labels, edits = dict(pair.example.labels), []
        taken = {self.wording.node(pair.example.label(key)) for key in pair.example.nodes()}
        for name in self._names(pair):
            if (
                chance.random() < self.rate
                and (new := chance.choice(self.pools.get(name.kind, [name.words]))) not in taken
            ):
                taken.add(new)
                new = labels[name.key] = _foreign(new, chance) if chance.random() < _FOREIGN_SHARE else new
                edits += [(start, start + len(name.words), new) for start in name.starts]
        text, spans = pair.text, pair.spans
        for start, end, new in sorted(edits, reverse=True):
            text, shift = text[:start] + new + text[end:], len(new) - (end - start)
            later = [
                WeightedSpan(max(first, end) + shift, last + shift, weight)
                for first, last, weight in spans
                if last > end
            ]
            spans = [span for span in spans if span.end <= start] + later
        return WeightedPair(replace(pair.example, labels=labels), text, spans)

    def _labels(self, example: Example) -> dict[str, str]:
        return {key: self.wording.node(example.label(key)) for key in example.nodes()}

    def _find_names(self, example: Example, text: str) -> Iterator[_Name]:
        """The names that the text gives in full, and of which the pair holds no other trace.

        With France swapped for Spain, a "French" left behind would teach the model to invent.
        """
        kinds = {key: (relation, key == head) for head, relation, tail in example.triples[::-1] for key in (head, tail)}
        labels = self._labels(example)
        relations = [relation_words(relation) for _, relation, _ in example.triples]
        unexplained = strays(text, [*labels.values(), *map(str.title, relations)])
        heads = {triple.head for triple in example.triples}
        # "a credit union" is no trace of "Orra Credit Union" where the data has that value too.
        common = [label for label in labels.values() if label.islower()]
        claimed: set[int] = set()
        for key, words in ((key, labels[key]) for key in kinds if key):
            if words.islower() or not any(map(str.isalpha, words)) or not (starts := _occurrences(words, text)):
                continue
            others = [label for other, label in labels.items() if other != key and not label.islower()]
            characters = {at for start in starts for at in range(start, start + len(words))}
            if not (
                characters & claimed
                or shows_in(words, _without([words, *common], text))
                or any(words in other or shows_in(words, other) or shows_in(other, words) for other in others)
                or any(self._aliases.go_with(words, word, subject=key in heads) for word in unexplained)
            ):
                claimed |= characters
                yield _Name(key, words, kinds[key], starts)


def _foreign(name: str, chance: random.Random) -> str:
    """The name with up to three letters of another alphabet in place of one of its own."""
    at = chance.choice([at for at, letter in enumerate(name) if letter.isalpha()])
    letters = map(chr, chance.choices(chance.choice(_ALPHABETS), k=chance.randint(1, 3)))
    return name[:at] + "".join(letters) + name[at + 1 :]


def _without(phrases: list[str], text: str) -> str:
    for phrase in phrases:
        if _occurrences(phrase, text):
            text = text.replace(phrase, " , ")
    return text


def _occurrences(words: str, text: str) -> list[int]:
    """Where `words` stands in `text`. Nowhere, if it is ever only part of a longer word."""
    starts, at = [], 0
    for before in text.split(words)[:-1]:
        starts.append(at + len(before))
        at = starts[-1] + len(words)
        if before[-1:].isalnum() or text[at : at + 1].isalnum():
            return []
    return starts
