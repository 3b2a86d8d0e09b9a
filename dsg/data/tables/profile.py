"""What a column's first cells look like."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from dsg.data.cells import cell_text, plain, value_text
from dsg.data.columns import fold
from dsg.data.e2e import parse_attributes
from dsg.data.private import is_private, may_be_private
from dsg.data.tables.leaves import leaves
from dsg.data.tables.names import FACT_WORDS, LISTS, PROSE_WORDS, TEXT_WORDS
from dsg.data.triples import to_triples
from dsg.errors import DSGError

# Chinese and Japanese words have about two characters.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+")
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)]?$")
_URL = re.compile(r"\w+://\S+")


class Profile:
    """One column of a table's sample."""

    def __init__(self, key: str, name: str, values: Sequence[Any]) -> None:
        self.key = key
        self.name = fold(name)
        self._values = values

    @cached_property
    def texts(self) -> list[str]:
        """The filled cells; of a list, its first item."""
        values = map(plain, self._values)
        firsts = (next(iter(value), None) if isinstance(value, list) else value for value in values)
        return [text for first in firsts if not isinstance(first, bytes | dict) and (text := cell_text(first).strip())]

    @cached_property
    def has_triples(self) -> bool:
        """Whether the cells are lists of triples."""
        if self.name in ("triples", "tripleset"):
            return True
        return self._mostly_parses(lambda value: not isinstance(value, str) or value.startswith("[["), to_triples)

    @cached_property
    def has_attributes(self) -> bool:
        """Whether the cells are lists of `attribute[value]`. `Kettle [red]` alone is a name, not a list."""
        if self.name in LISTS:
            return any("[" in text for text in self.texts)
        several = re.compile(r"\][,;]")
        return self._mostly_parses(lambda value: isinstance(value, str) and several.search(value), parse_attributes)

    def _mostly_parses(self, is_candidate: Callable[[Any], Any], parse: Callable[[Any], Any]) -> bool:
        parsed = 0
        for value in self._values:
            try:
                parsed += bool(is_candidate(value) and parse(value))
            except DSGError:
                continue
        return 2 * parsed > len(self.texts)

    def _mostly(self, holds: Callable[[str], Any]) -> bool:
        """Whether something holds for most of the filled cells."""
        return 2 * sum(bool(holds(text)) for text in self.texts) > len(self.texts)

    @property
    def is_wordy(self) -> bool:
        """Whether the cells hold several words, rather than a code or a measure."""
        return self._mostly(lambda text: count_words(text) >= 3)

    @cached_property
    def is_prose(self) -> bool:
        """Whether the cells are sentences."""
        if self.has_triples or self.has_attributes:
            return False
        return self._mostly(is_sentence)

    @property
    def is_named_as_text(self) -> bool:
        """As `old_description` and `ref2` are."""
        words = set() if self.is_named_as_fact else set(re.findall(r"[^\W\d]+", self.name))
        could_be_text = self.is_wordy or not self.texts  # A column may start with any number of empty cells.
        return bool((words & TEXT_WORDS and could_be_text) or (words & PROSE_WORDS and self.is_prose))

    @property
    def is_named_as_fact(self) -> bool:
        """As `Warning`, `Allergen information` and `Care instructions` are, though they hold sentences."""
        words = [word for word in re.findall(r"[^\W\d]+", self.name) if word not in ("info", "information", "text")]
        return bool(words) and words[-1] in FACT_WORDS

    @property
    def is_private(self) -> bool:
        """Whether the column holds credentials or personal identification numbers."""
        values = (value for value in self._values if not isinstance(plain(value), list | dict | bytes))
        return may_be_private(self.name) and any(is_private([self.name], value_text(value)) for value in values)

    @cached_property
    def relations(self) -> set[str]:
        """The folded relations that the cells give, if they are lists of triples or attributes, or hold objects."""
        found = set()
        for value in self._values:
            with suppress(DSGError):
                if self.has_triples:
                    found |= {relation for _, relation, _ in to_triples(value)}
                elif self.has_attributes:
                    found |= {relation for relation, _ in parse_attributes(cell_text(value))}
                else:
                    found |= {leaf.relation for leaf in leaves((self.key,), value) if len(leaf.names) > 1}
        return set(map(fold, found))

    @property
    def has_links(self) -> bool:
        """Whether the cells are web addresses."""
        return self._mostly(_URL.fullmatch)

    @property
    def is_distinct(self) -> bool:
        """Whether most rows have a value of their own."""
        return 2 * len(set(self.texts)) > len(self._values)

    @property
    def has_names(self) -> bool:
        """Whether the cells could name what the rows are about: words, and not numbers, dates, links or lists."""
        scalar = not any(isinstance(plain(value), list | dict | bool) for value in self._values)
        return scalar and self._mostly(lambda text: _WORD.match(text) and not _URL.match(text))


def is_sentence(text: str) -> bool:
    """Whether a cell is prose."""
    return count_words(text) >= (4 if _SENTENCE_END.search(text) else 12)


def count_words(text: str) -> int:
    """The words at the start of a cell, without its links."""
    return len(_WORD.findall(_URL.sub("", text[:500])))
