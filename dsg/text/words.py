"""Splits a text into words, and says what is known of each word alone."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from itertools import accumulate, pairwise

from anyascii import anyascii
from msgspec import Struct

from dsg.text.camel import split_camel
from dsg.text.lexicon import sections
from dsg.text.scripts import MARKS
from dsg.text.stems import stem

Span = tuple[int, int]

WORD_LISTS = sections("words.txt")
FUNCTION_WORDS = frozenset(WORD_LISTS["function"] + WORD_LISTS["negator"])

# What stands between two words, from the weakest break to the strongest.
JOINED, SPACE, COLON, COMMA, SEMICOLON, SENTENCE = range(6)

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_LETTERS = rf"[^\W\d_{_IDEOGRAPHS}]+"
# A full-width comma also parts clauses, so it is inside a number only where it parts thousands.
_NUMBER = r"(?:\d{1,3}(?:，\d{3}(?!\d))+|\d+)(?:[.,．٫٬]\d+)*"
# Chinese and Japanese have no spaces, so each character is a word. Digits and letters part: `80cm` is two words.
_WORD = re.compile(rf"({_LETTERS}(?:[{MARKS}]+(?:{_LETTERS})?)*(?:['’]t\b)?|{_NUMBER}|[{_IDEOGRAPHS}])")
# Shops keep their descriptions as HTML, whose tags and entities are no words.
_MARKUP = re.compile(
    r"</?(?:(?P<block>p|br|div|[uo]l|li|h\d|hr|t[rd]|table|tbody)|[abiu]|em|strong|span|img|su[bp])"
    r"(?:\s+[\w-]+=[^<>]{0,500})?\s?/?>|&(?:nbsp|amp|[lr][sd]quo|quot|[mn]dash|#\d{2,5});",
    re.IGNORECASE,
)
# Nor are the addresses of Markdown's links, its footnotes' numbers, or the language of a block of code.
_LINK = re.compile(
    r"!?\[(?=[^][\n]{0,200}]\([^\s()]*[/.#])|]\([^\s()]{0,500}[/.#][^\s()]{0,500}\)|\[\^\w{1,9}]|(?<=```)\w+\n"
)
_EMPHASIS = re.compile(r"[*_`\\]+|~~")
_SPACES = re.compile("  +")
_TWO_CELLS = re.compile(r"^ *\|[^|\n]+\|[^|\n]+\| *\r?$", re.MULTILINE)
_TITLE = re.compile(
    r"^ *#{1,6} .+|^[\W\d]{0,9}?(?:\*\*|__)[^*_\n]{1,60}(?::[*_]{2}|[*_]{2}(?::| *$))|^ *\|.+\n *\|[ :]*--",
    re.MULTILINE,
)
# The same for ASCII, in half the time.
_ASCII_WORD = re.compile(r"([A-Za-z]+(?:'t\b)?|[0-9]+(?:[.,][0-9]+)*)")
_IDEOGRAPH = re.compile(f"[{_IDEOGRAPHS}]")
_SENTENCE_END = re.compile(r"[.!?]\S*\s|[。！？\n]")
_NO_FUNCTION_WORDS = frozenset(["US", "IT", "WHO", "AM", "AS", "S", "M", "D"])
_NEGATORS = frozenset(WORD_LISTS["negator"])
_OPENERS = frozenset(WORD_LISTS["opener"])
_ABBREVIATIONS = frozenset(WORD_LISTS["abbreviation"])


def fold(word: str) -> str:
    """A word without case, accents or apostrophe."""
    if not word.isascii():
        word = unicodedata.normalize("NFKC", word) if _IDEOGRAPH.match(word) else anyascii(word) or word
    return word.lower().replace("'", "")


def key_of(word: str) -> str:
    """What the inflections and spellings of a word share."""
    return stem(fold(word))


def keys_of(words: list[str]) -> frozenset[str]:
    """The keys of a list of words."""
    return frozenset(map(key_of, words))


_FRAMING = keys_of(WORD_LISTS["framing"])


class Word(Struct, frozen=True, gc=False):
    """One spelling. `key` is its folded stem."""

    text: str
    folded: str
    key: str
    function: bool
    framing: bool
    negator: bool
    opener: bool
    capital: bool
    digits: bool
    ideograph: bool


@lru_cache(maxsize=1 << 15)
def word(text: str) -> Word:
    """Look up one spelling."""
    folded = fold(text)
    key = stem(folded)
    return Word(
        text,
        folded,
        key,
        function=(folded in FUNCTION_WORDS and text not in _NO_FUNCTION_WORDS) or text == "x",
        framing=key in _FRAMING,
        negator=folded in _NEGATORS,
        opener=folded in _OPENERS,
        capital=text[0].isupper() or text[1:2].isupper(),
        digits=text[0].isdecimal(),
        ideograph=not text.isascii() and bool(_IDEOGRAPH.match(text)),
    )


@lru_cache(maxsize=1 << 12)
def _break(gap: str) -> int:
    if _SENTENCE_END.search(gap):
        return SENTENCE
    if ";" in gap or "；" in gap or "|" in gap:
        return SEMICOLON
    if any(mark in gap for mark in (",", "(", ")", "[", "]", "—", " - ", " – ", "，", "、", "（", "）")):
        return COMMA
    if ":" in gap or "：" in gap:
        return COLON
    return SPACE if gap.strip("-_'’‑") else JOINED


def _blank(markup: re.Match[str]) -> str:
    """A gap as long as a tag or an entity. A tag that starts a new line ends a sentence."""
    return ("\n" if markup["block"] else " ").ljust(len(markup[0]))


class Words:
    """A text's words. `gaps[i]` is what precedes word `i`, and `breaks[i]` how strongly it parts it from the last.

    `language` says how the text writes dates and numbers, beside the English ways: see `dsg.text.locales`.
    """

    __slots__ = ("breaks", "ends", "gaps", "items", "language", "starts", "text")

    def __init__(self, text: str, language: str = "en") -> None:
        plain = _MARKUP.sub(_blank, text) if "<" in text or "&" in text else text
        if "](" in text or "[^" in text or "```" in text:
            plain = _LINK.sub(lambda link: " " * len(link[0]), plain)
        if "|" in text:  # A table's row of two cells gives a field and its value.
            plain = _TWO_CELLS.sub(lambda row: row[0].replace("|", " ", 1).replace("|", ":", 1), plain)
        parts = (_ASCII_WORD if text.isascii() else _WORD).split(plain)
        offsets = list(accumulate(map(len, parts)))
        self.text, self.language = text, language
        self.items = list(map(word, parts[1::2]))
        self.starts, self.ends, self.gaps = offsets[:-1:2], offsets[1::2], parts[::2]
        self.breaks = breaks = list(map(_break, self.gaps))
        if SENTENCE in breaks[1:-1]:
            for index, before in enumerate(self.items[:-1], 1):
                if breaks[index] == SENTENCE and self.gaps[index].strip(" ") == "." and self._is_short(before, index):
                    breaks[index] = SPACE
        breaks[0] = breaks[-1] = SENTENCE

    def _is_short(self, before: Word, index: int) -> bool:
        """Whether the full stop before word `index` closes an initial or an abbreviation, or is in `3 . 5`."""
        after = self.items[index]
        if before.digits and after.digits:
            return self.gaps[index] == " . "
        if after.function and after.capital and len(after.text) > 1:
            return False
        if self.gaps[index - 1].endswith(("°", "º")):
            return False
        if before.folded == "no":
            return after.digits
        return (len(before.text) == 1 and before.capital) or before.folded in _ABBREVIATIONS

    def unmarked(self) -> "Words":
        """The same words over a text without emphasis or tags, so that `**45** cm` reads as `45 cm`."""
        between = "\0".join(self.gaps)
        if "  " not in between and not _EMPHASIS.search(between):
            return self
        plain = copy(self)
        # A lone star between two numbers multiplies them.
        plain.gaps = [gap if gap in ("*", " * ") else _SPACES.sub(" ", _EMPHASIS.sub("", gap)) for gap in self.gaps]
        spelt = [self.text[start:end] for start, end in zip(self.starts, self.ends, strict=True)]
        parts = [part for pair in zip(plain.gaps, [*spelt, ""], strict=True) for part in pair]
        offsets = list(accumulate(map(len, parts)))
        plain.text, plain.starts, plain.ends = "".join(parts), offsets[:-2:2], offsets[1:-1:2]
        return plain

    def titles(self) -> set[int]:
        """The words of Markdown's headings, bold labels and tables' headers, which take capitals as titles do."""
        if not any(mark in self.text for mark in ("#", "**", "__", "|")):
            return set()
        return {index for title in _TITLE.finditer(self.text) for index in range(*self.touching(*title.span()))}

    def __len__(self) -> int:
        return len(self.items)

    def folded(self, index: int) -> str:
        """Word `index` folded, or nothing beyond either end."""
        return self.items[index].folded if 0 <= index < len(self.items) else ""

    def sentences(self) -> list[Span]:
        """The range of words of each sentence."""
        return list(pairwise(index for index, gap in enumerate(self.breaks) if gap == SENTENCE))

    def opening(self, index: int) -> int:
        """Where word `index` begins, with any quote or bracket that opens it. After the last word, the text's end."""
        if index in (0, len(self)):
            return len(self.text) if index else 0
        opens = re.search(r"(?<=\s)\S*$", self.gaps[index])
        return self.starts[index] - len(opens[0] if opens else "")

    def touching(self, start: int, end: int) -> Span:
        """The range of words that characters `[start, end)` touch."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def span(self, first: int, stop: int) -> Span:
        """The characters of words `[first, stop)`."""
        return self.starts[first], self.ends[stop - 1]


def spaced(name: str) -> str:
    """A data label with spaces for its underscores and camelCase."""
    return split_camel(name, acronyms=True).replace("_", " ")


def overlap(one: Sequence[int], other: Sequence[int]) -> bool:
    """Whether two things that start with their offsets share a character."""
    return one[0] < other[1] and other[0] < one[1]


def runs(flags: list[bool]) -> list[Span]:
    """The ranges in which `flags` is true."""
    found, stop, padded = [], 0, [*flags, False, True]
    while (first := padded.index(True, stop)) < len(flags):
        stop = padded.index(False, first)
        found.append((first, stop))
    return found
