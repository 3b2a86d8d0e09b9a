"""Learns the words that carry a corpus's sentences without adding a fact: "is a ... phone", "supports ..."."""

from collections import Counter
from collections.abc import Iterator

from dsg.support.reading import FUNCTION, NOVEL, VALUE, Reading
from dsg.text.words import JOINED, SPACE

# In so many texts, and this share of all. A rarer class noun may be true of some subjects only.
_FEWEST, _SHARE = 5, 0.05
_COPULAS, _ARTICLES = ("is", "are", "was", "were"), ("a", "an", "the")


class FrameWords:
    """Counts a corpus's candidates, one reading at a time."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._texts = 0

    def add(self, reading: Reading) -> Reading:
        self._texts += 1
        self._counts.update(set(_candidates(reading)))
        return reading

    def learned(self) -> list[str]:
        return sorted(word for word, count in self._counts.items() if count >= max(_FEWEST, _SHARE * self._texts))


def _candidates(reading: Reading) -> Iterator[str]:
    for index, item in enumerate(reading.words.items):
        plain = reading.roles[index] == NOVEL and item.text.islower() and reading.words.breaks[index] != JOINED
        if plain and (_is_class_noun(reading, index) or _is_verb_of_a_value(reading, index)):
            yield item.text


def _is_class_noun(reading: Reading, index: int) -> bool:
    """It ends what follows "is a", and only values stand between."""
    words, roles = reading.words, reading.roles
    if (
        words.breaks[index + 1] <= SPACE
        and roles[index + 1] != FUNCTION
        and not words.folded(index + 1).endswith("ing")
    ):
        return False
    article = next((at for at in range(index - 1, -1, -1) if roles[at] != VALUE), 0)
    return words.folded(article) in _ARTICLES and words.folded(article - 1) in _COPULAS


def _is_verb_of_a_value(reading: Reading, index: int) -> bool:
    """It follows its subject or "and", and its object is a value."""
    words, roles = reading.words, reading.roles
    after = index + 1 + (words.folded(index + 1) in _ARTICLES)
    if not (words.folded(index).endswith("s") and after < len(words) and roles[after] == VALUE):
        return False
    follows = words.folded(index - 1) in ("it", "and", "that", "which") or (index > 0 and roles[index - 1] == VALUE)
    return follows and max(words.breaks[index : after + 1]) <= SPACE
