"""Numbers in the words of other European languages, from text2num."""

from collections.abc import Iterator
from typing import NamedTuple

from dsg.text.words import SPACE, Words

LANGUAGES = frozenset(["da", "de", "es", "fr", "it", "nl", "pt"])


class _Token(NamedTuple):
    """What text2num asks of a word."""

    spelling: str
    parted: bool
    other: bool

    def text(self) -> str:
        return self.spelling

    def nt_separated(self, previous: "_Token") -> bool:
        return self.parted

    def not_a_number_part(self) -> bool:
        return self.other


def find_number_words(words: Words, first: int, stop: int) -> Iterator[tuple[int, int, float]]:
    """The first word, stop and amount of each cardinal among some words. A lone 1 is left out, as an article."""
    if words.language not in LANGUAGES:
        return
    from text_to_num import find_numbers

    tokens = [
        _Token(item.text.lower(), gap > SPACE, item.digits or item.function)
        for item, gap in zip(words.items[first:stop], words.breaks[first:stop], strict=False)
    ]
    for number in find_numbers(tokens, words.language, 0):
        if not number.is_ordinal and number.value != 1:
            yield first + number.start, first + number.end, number.value
