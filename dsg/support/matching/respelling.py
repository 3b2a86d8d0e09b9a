"""Recognises the data's words in other spellings: abbreviated, joined, split, declined, as a demonym or with a slip."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace
from rapidfuzz.distance import OSA

from dsg.support.facts.index import DataIndex
from dsg.support.reading import NOVEL, RELATION, Reading
from dsg.text.declension import is_declined
from dsg.text.language import language_of
from dsg.text.thesaurus import PLACES
from dsg.text.words import SPACE, Word, key_of

_DEMONYM_ENDINGS = ("ians", "ian", "ans", "an", "ese", "ish", "ite", "er", "n", "i")
# Only so many words of the data are compared with each unknown word, to keep the time linear.
_MOST_COMPARED = 64


def find_language(reading: Reading) -> None:
    """Note the language in which the text writes its values."""
    reading.words.language = language_of(reading.words.text, _telling(reading))


def _telling(reading: Reading) -> Iterator[str]:
    """The words that are no values. A text that adds to the data only English words that frame it has none."""
    pairs = zip(reading.words.items, reading.roles, strict=True)
    unnamed = [(item, role) for item, role in pairs if not item.digits and item.key not in reading.data.naming]
    if any(role == NOVEL or not item.text.isascii() for item, role in unnamed):
        yield from (item.text for item, _ in unnamed)


def respell(reading: Reading) -> list[str]:
    """The text's keys, with each other spelling of a node's word replaced by that word's key."""
    words, data = reading.words, reading.data
    items, naming = words.items, data.naming
    keys = [item.key for item in items]
    unknown = [
        i for i, role in enumerate(reading.roles) if role == NOVEL and keys[i] not in naming and not items[i].digits
    ]
    if not unknown:
        return keys
    # Whatever a word may be another spelling of, it shares two letters with it or is an initial.
    openings, allowed = {key[:2] for key in naming}, {key[:2] for key in data.allowed}
    spellings = _Spellings(data, words.language != "en")
    for index in unknown:
        item = items[index]
        if keys[index] != item.key or item.ideograph:
            continue
        starts = [
            at for at in (index, index - 1) if keys[at][:2] in openings or keys[at][:2] in allowed or len(keys[at]) < 2
        ]
        if starts and any(_join(reading, keys, first, first + 2) for first in starts):
            continue
        if item.capital and spellings.may_spell(item) and _spell_acronym(reading, keys, index, spellings):
            continue
        if item.key[:2] in openings or len(item.key) < 2:
            dotted = words.gaps[index + 1].startswith(".") and index + 1 < len(items)
            keys[index] = spellings.closest(item, dotted) or item.key
    return keys


def _join(reading: Reading, keys: list[str], first: int, stop: int) -> bool:
    """Read two words as one: `river side`, `water-proof`."""
    words = reading.words
    if first < 0 or stop > len(keys) or words.breaks[first + 1] > SPACE or keys[first + 1] == "s":
        return False
    key = key_of(words.items[first].folded + words.items[first + 1].folded)
    if key in reading.data.naming:
        keys[first:stop] = [key, key]
    elif key in reading.data.allowed:
        reading.back(first, stop, RELATION)
        words.items[first] = replace(words.items[first], key=key)
        reading.keys.add(key)
    else:
        return False
    return True


def _spell_acronym(reading: Reading, keys: list[str], index: int, spellings: "_Spellings") -> bool:
    """Match `U.S.` or `National Aeronautics and Space Administration` with an acronym, by their initials."""
    items, breaks = reading.words.items, reading.words.breaks
    first, stop = index, index + 1
    while (
        first > max(0, index - 8) and breaks[first] <= SPACE and (items[first - 1].capital or items[first - 1].function)
    ):
        first -= 1
    while stop < min(len(items), index + 8) and breaks[stop] <= SPACE and (items[stop].capital or items[stop].function):
        stop += 1
    places = [i for i in range(first, stop) if items[i].capital and (len(items[i].text) == 1 or not items[i].function)]
    if len(places) < 2:
        return False
    initials = "".join(items[i].folded[:1] or " " for i in places)
    for acronym, (key, given) in spellings.acronyms.items():
        if (at := initials.find(acronym)) >= 0 and index in (spelt := places[at : at + len(acronym)]):
            # The initials of a name in the data do not back every other name that has them.
            if not given and any(len(items[place].text) > 1 for place in spelt):
                continue
            for place in spelt:
                keys[place] = key
            return True
    return False


class _Spellings:
    """The data's words, indexed when they are first needed."""

    def __init__(self, data: DataIndex, foreign: bool) -> None:
        self.foreign = foreign
        self.names = [name for name in data.names if name.answer is None and name.keys]

    @cached_property
    def by_initial(self) -> dict[str, list[Word]]:
        found: dict[str, list[Word]] = defaultdict(list)
        for name in self.names:
            for item in name.surface:
                if name.index.get(item.key) and not item.digits:
                    found[item.folded[:1]].append(item)
        return found

    @cached_property
    def acronyms(self) -> dict[str, tuple[str, bool]]:
        """Each with its key, and whether the data has it as such."""
        found = [
            (item.folded, (item.key, item.key in name.abbreviated))
            for name in self.names
            for item in name.surface
            if item.text.isupper() and len(item.text) > 1 and name.index.get(item.key)
        ]
        return dict(found[:_MOST_COMPARED])

    def may_spell(self, item: Word) -> bool:
        """Whether a word could be part of an acronym in full. A name's own initials can only be spelt as letters."""
        return len(item.text) == 1 or any(name.abbreviated for name in self.names)

    def closest(self, item: Word, dotted: bool) -> str:
        """The key of the data's word that `item` is a spelling of, or nothing."""
        for known in self.by_initial[item.folded[:1]][:_MOST_COMPARED]:
            if _is_spelling(item, known, dotted) or (
                self.foreign and item.key not in PLACES and is_declined(item, known)
            ):
                return known.key
        return ""


def _is_spelling(item: Word, known: Word, dotted: bool) -> bool:
    said, word = item.folded, known.folded
    if word.startswith(said) and item.capital and (dotted or len(said) == 1):
        return True
    if said[:2] != word[:2] or len(word) < 4 or item.key in PLACES:
        return False
    if known.capital and any(said == root + end for root in (word, word[:-1]) for end in _DEMONYM_ENDINGS):
        return True
    return min(len(said), len(word)) >= 6 and OSA.distance(said, word, score_cutoff=1) <= 1
