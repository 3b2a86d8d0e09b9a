"""Invention, coverage and repetition, by counting words.

DSG's search is steered by its audit, so the audit cannot judge the search. This shares no code or word list with it.
A word is a run of letters or digits, in lower case.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from dsg.data import Example

_FREE_WORDS = frozenset(
    {"a", "an", "the", "and", "also", "as", "known", "at", "by", "for", "from", "in", "of", "on", "to", "with"}
    | {"are", "be", "been", "is", "was", "were", "had", "has"}
    | {"he", "her", "his", "it", "its", "s", "she", "that", "their", "which", "who"}
)
_ENOUGH_OF_A_NAME = 0.6


class Percentages(NamedTuple):
    invented: float
    """Of the outputs' words, the content words that neither the triples nor the reference hold."""
    covered: float
    """Of each input's distinct heads and tails, those with at least 60% of their words in the output."""
    repeating: float
    """Of the outputs, those that repeat a content word more often than both the names and the reference do."""


def count_words(*texts: str) -> Counter[str]:
    return Counter(word.lower() for text in texts for word in re.findall(r"[^\W_]+", text))


def content_words(*texts: str) -> Counter[str]:
    return Counter({word: count for word, count in count_words(*texts).items() if word not in _FREE_WORDS})


def measure(examples: Sequence[Example], outputs: Sequence[str]) -> Percentages:
    """Score one output for each example, against its triples and its first reference."""
    sums: Counter[str] = Counter()
    for example, output in zip(examples, outputs, strict=True):
        triples = example.labelled_triples()
        names = {triple.head for triple in triples} | {triple.tail for triple in triples}
        said, in_names, in_reference = count_words(output), count_words(*names), count_words(*example.texts[:1])
        known = in_names + in_reference + count_words(*(triple.relation for triple in triples))
        content = content_words(output).items()
        sums.update(
            words=said.total(),
            invented=sum(count for word, count in content if word not in known),
            names=len(names),
            covered=sum(_is_said(count_words(name), said) for name in names),
            repeating=any(count > max(1, in_names[word], in_reference[word]) for word, count in content),
        )
    wholes = {"invented": sums["words"], "covered": sums["names"], "repeating": len(outputs)}
    return Percentages(**{name: 100 * sums[name] / max(whole, 1) for name, whole in wholes.items()})


def _is_said(name: Counter[str], said: Counter[str]) -> bool:
    return sum(count for word, count in name.items() if word in said) >= _ENOUGH_OF_A_NAME * name.total()
