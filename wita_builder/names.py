"""How names are compared: without case, accents, punctuation or a leading "the"."""

import re
import unicodedata

WORD = re.compile(r"\w[\w+#]*")


def fold(text: str) -> str:
    """Lower-case and remove accents."""
    if text.isascii():
        return text.lower()
    return "".join(sign for sign in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(sign))


def name_key(name: str) -> str:
    """Equal for two spellings of one name. Stores index it, so a change needs a new format version."""
    return " ".join(WORD.findall(fold(name))).removeprefix("the ")


def word_set(words: str) -> frozenset[str]:
    """A list of words that is written as running text."""
    return frozenset(words.split())
