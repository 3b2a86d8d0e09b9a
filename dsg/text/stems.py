"""What the forms of an English word share, by the Snowball stemmer. Words come in lower case."""

import re

import Stemmer

_STEMMER = Stemmer.Stemmer("english", 0)
_DOER = re.compile(r"(?<=\w{3})[eo]r$")
_ROOT_LETTERS = 6


def stem(word: str) -> str:
    """Equal for a word's inflections: `founded` and `founding`."""
    return _STEMMER.stemWord(word)


def root(word: str) -> str:
    """Equal for a word's whole family: `founded` and `founder`. It is cut short, which serves other languages too."""
    return _DOER.sub("", stem(word))[:_ROOT_LETTERS]
