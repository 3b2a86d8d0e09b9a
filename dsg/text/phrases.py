"""Finds the phrases of a user's list in a text, in time that does not grow with the list."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dsg.text.inflection import inflections
from dsg.text.words import SENTENCE, Words

_SIGNS = "%#&@"


class Token(NamedTuple):
    """A word, a sign such as `%`, or the end of a sentence, which is `.`."""

    folded: str
    start: int
    end: int


class Found(NamedTuple):
    """Characters `[start, end)` are a form of `phrase`."""

    start: int
    end: int
    phrase: str


def tokens_of(text: str) -> list[Token]:
    """Other punctuation is left out, so "best-in-class" is "best in class", but "100%" is not "100"."""
    words, found = Words(text), list[Token]()
    for index, gap in enumerate(words.gaps):
        start = words.ends[index - 1] if index else 0
        signs = [(at, sign) for at, sign in enumerate(gap, start) if _is_sign(sign)] if gap != " " else []
        found += [Token(sign, at, at + 1) for at, sign in signs]
        if index < len(words):
            if index and words.breaks[index] == SENTENCE:
                found.append(Token(".", start, start))
            found.append(Token(words.items[index].folded, words.starts[index], words.ends[index]))
    return found


def _is_sign(character: str) -> bool:
    return character in _SIGNS or unicodedata.category(character) in ("Sc", "Sm", "So")


def plain_phrase(text: str) -> str:
    """Equal for two spellings of a phrase."""
    return " ".join(token.folded for token in tokens_of(text))


class Phrases:
    """Matches whole words, in any case and with or without accents, and the last word in its regular inflections.

    A phrase of up to three capitals, such as "US" or "L", matches only in capitals.
    """

    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for phrase in dict.fromkeys(phrases):
            if tokens := tokens_of(phrase):
                *before, last = tokens
                is_ordinary = phrase[last.start : last.end].islower()
                for form in inflections(last.folded) if is_ordinary else (last.folded,):
                    key = (*(token.folded for token in before), form)
                    self._phrases[key].insert(0 if form == last.folded else len(self._phrases[key]), phrase)
                    self._lengths[key[0]].add(len(key))

    def find_all(self, text: str) -> Iterator[Found]:
        """Every match, from left to right, the longest first. They may overlap."""
        tokens = tokens_of(text) if self._phrases else []
        keys = tuple(token.folded for token in tokens)
        for first, key in enumerate(keys):
            for length in sorted(self._lengths.get(key, ()), reverse=True):
                for phrase in (
                    self._phrases.get(keys[first : first + length], ()) if first + length <= len(keys) else ()
                ):
                    start, end = tokens[first].start, tokens[first + length - 1].end
                    if len(phrase) > 3 or not phrase.isupper() or text[start:end].isupper():
                        yield Found(start, end, phrase)

    def find(self, text: str) -> list[Found]:
        """The same, without those that overlap an earlier one."""
        found: list[Found] = []
        for match in self.find_all(text):
            if not found or found[-1].end <= match.start:
                found.append(match)
        return found
