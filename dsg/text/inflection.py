"""The regular inflections of an English word."""

from functools import lru_cache

from dsg.text.words import key_of


@lru_cache(maxsize=1 << 13)
def inflections(text: str) -> frozenset[str]:
    """A word and the regular forms that share its key. Names and numbers have only themselves.

    Parts of speech are unknown, so some forms are not words; a generator never proposes those.
    """
    if not (text.isascii() and text.isalpha() and text.islower() and len(text) > 2):
        return frozenset([text])
    key = key_of(text)
    roots = {text, text.removesuffix("e"), text + text[-1], key}
    forms = {root + ending for root in roots for ending in ("s", "es", "ed", "ing")} | {text.removesuffix("s")}
    if text.endswith("y"):
        forms |= {text[:-1] + "ies", text[:-1] + "ied"}
    return frozenset([text, *(form for form in forms if key_of(form) == key)])
