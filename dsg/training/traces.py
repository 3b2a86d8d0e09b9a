"""Finds what would be left of a name if only its full mentions were replaced."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from dsg.text.thesaurus import equivalents
from dsg.text.words import SENTENCE, Word, Words

# Words that begin with so many equal letters are taken for forms of one word: "Sweden" and "Swedish".
_ROOT = 4
_DOTTED = re.compile(r"\b[^\W\d_](?:\. ?[^\W\d_]\b)+")


class _Forms(NamedTuple):
    """How a name may show in other words."""

    keys: frozenset[str]
    """Of its own words, and of their demonyms and synonyms."""
    roots: tuple[str, ...]
    initials: str


@lru_cache(maxsize=1 << 16)
def _forms(name: str) -> _Forms:
    content = [item for item in _words(name).items if not item.function]
    known = [item for *_, items in equivalents([item.key for item in content]) for item in items if not item.function]
    # Of "Orra railway station", the text may well say "the station" whatever its name.
    proper = [item for item in content if not item.text.islower() and not item.digits]
    roots = {item.folded[: min(_ROOT, max(len(item.folded) - 1, 3))] for item in proper if len(item.folded) > 2}
    initials = "".join(item.folded[0] for item in content if not item.digits)
    return _Forms(frozenset(item.key for item in (*proper, *known)), tuple(roots), initials)


def _words(text: str) -> Words:
    """With "U.S." as one word."""
    return Words(_DOTTED.sub(lambda match: re.sub(r"[. ]", "", match[0]) if match[0].isupper() else match[0], text))


def _echoes(item: Word, name: _Forms) -> bool:
    if item.function and not item.text[1:].isupper():
        return False
    if item.text.islower():
        return item.key in name.keys and item.folded not in name.initials
    if item.text.isupper() and item.folded in name.initials:
        return True
    return item.key in name.keys or item.folded.startswith(name.roots)


def shows_in(name: str, other: str) -> bool:
    """Whether `other` holds a part of `name`, its initials, or a demonym or synonym of it."""
    forms = _forms(name)
    return any(_echoes(item, forms) for item in _cached_words(other))


@lru_cache(maxsize=1 << 12)
def _cached_words(text: str) -> list[Word]:
    return _words(text).items


class Aliases:
    """Other names that no spelling or list gives away, such as "Bombay" for Mumbai.

    A capitalised word that nothing in its data accounts for may be one. It is taken for one unless most of its uses in
    the corpus are without the name.
    """

    def __init__(self, corpus: Iterable[tuple[Iterable[str], str]]) -> None:
        """`corpus` gives the names in each pair's data, and its text."""
        self._with_word: dict[str, set[int]] = defaultdict(set)
        self._with_name: dict[str, set[int]] = defaultdict(set)
        for number, (names, text) in enumerate(corpus):
            for item in _words(text).items:
                self._with_word[item.folded].add(number)
            for name in names:
                self._with_name[name].add(number)
        self._shared = cache(lambda name, word: len(self._with_word[word] & self._with_name[name]))

    def go_with(self, name: str, word: str, *, subject: bool) -> bool:
        """Whether at least half of the texts that have `word` have `name` in their data.

        A noisy text often has a word that no other has. That alone keeps a value from being swapped, but no `subject`.
        """
        shared = self._shared(name, word)
        return 2 * shared >= len(self._with_word[word]) and (shared > 1 or not subject)


def strays(text: str, labels: Sequence[str]) -> list[str]:
    """The capitalised words inside a text's sentences that none of `labels` accounts for, folded."""
    words, forms = _words(text), [_forms(label) for label in labels]
    return [
        item.folded
        for item, before in zip(words.items, words.breaks, strict=False)
        if item.capital and not item.function and before != SENTENCE and not any(_echoes(item, each) for each in forms)
    ]
