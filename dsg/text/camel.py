"""Parts the words of names that are written in camelCase."""

import re

_HUMP = "(?<=[a-z])(?=[A-Z])"
_PLAIN = re.compile(_HUMP)
_ACRONYMS = re.compile(rf"{_HUMP}|(?<=[A-Z])(?=[A-Z][a-z]{{2}})")
_BEFORE_A_WORD = re.compile("(?<=[a-z0-9])(?=[A-Z][a-z])")


def split_camel(name: str, *, acronyms: bool = False) -> str:
    """`birthPlace` as `birth Place`. With `acronyms`, `ISBNNumber` parts too, but not `URLs`."""
    return (_ACRONYMS if acronyms else _PLAIN).sub(" ", name)


def relation_words(relation: str) -> str:
    """`birthPlace` and `birth_place` as `birth place`, while `pH` stays one word.

    Stored models were trained on these words, so what this gives must not change.
    """
    return " ".join(_BEFORE_A_WORD.sub(" ", relation).replace("_", " ").lower().split())
