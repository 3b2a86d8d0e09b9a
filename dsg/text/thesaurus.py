"""Looks up other ways to say a value or a relation."""

from collections import defaultdict
from typing import NamedTuple

from dsg.text.lexicon import rows
from dsg.text.words import Word, Words, keys_of, word

_Phrase = tuple[str, ...]


def _keys(phrase: str) -> _Phrase:
    return tuple(item.key for item in Words(phrase).items if not item.function)


def _load_equivalents() -> dict[str, list[tuple[_Phrase, list[Word]]]]:
    """For a first key: each phrase that starts with it, and the words that the phrase backs."""
    found = defaultdict(list)
    for line in rows("synonyms.txt") + rows("places.txt"):
        equal, _, weaker = line.partition(" > ")
        backed = Words(f"{equal}, {weaker}").items
        for keys in filter(None, map(_keys, equal.split(", "))):
            found[keys[0]].append((keys, backed))
    return dict(found)


_EQUIVALENTS = _load_equivalents()
PLACES = frozenset(
    keys[0] for line in rows("places.txt") for name in line.split(" > ")[0].split(", ") if len(keys := _keys(name)) == 1
)


def equivalents(keys: list[str]) -> list[tuple[int, int, list[Word]]]:
    """Each stretch `[first, stop)` of `keys` that has other names, and the words of those names."""
    if _EQUIVALENTS.keys().isdisjoint(keys):
        return []
    return [
        (first, first + len(phrase), backed)
        for first, key in enumerate(keys)
        for phrase, backed in _EQUIVALENTS.get(key, ())
        if tuple(keys[first : first + len(phrase)]) == phrase
    ]


class Wording(NamedTuple):
    """How texts word the relations whose names hold `concept`. `pointers` point at the value; `others` do not."""

    concept: str
    pointers: list[Word]
    others: list[Word]


def _load_wordings() -> dict[str, list[Wording]]:
    found = defaultdict(list)
    for line in rows("wordings.txt"):
        names, words = line.split(":")
        pointers, _, others = words.partition("|")
        wording = Wording(names.split()[0], [*map(word, pointers.split())], [*map(word, others.split())])
        for key in keys_of(names.split()):
            found[key].append(wording)
    return dict(found)


WORDINGS = _load_wordings()
