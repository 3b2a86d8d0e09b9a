"""Sizes that letters or a list name: `80W x 120H cm`, `W 80 x H 120 cm` and `80 x 120 cm (width x height)`."""

from copy import copy
from itertools import pairwise

from dsg.support.facts.evidence import first_of, members
from dsg.support.reading import Reading
from dsg.text.words import COMMA, SENTENCE, SPACE, Words

_AXES = {"W": "width", "H": "height", "D": "depth", "L": "length"}
_SPELLINGS = {form: axis for letter, axis in _AXES.items() for form in (letter, f"{letter}x", f"x{letter}")}
_REACH = 4


def find_axes(reading: Reading) -> dict[int, str]:
    """The words that name axes. Only a table of sizes has any, since `W` and `L` are also watts and litres."""
    if [field.dimension for field in reading.evidence.fields].count("length") < 2:
        return {}
    concepts = frozenset().union(*(field.concepts for field in reading.evidence.fields))
    items = reading.words.items
    found = {i: _SPELLINGS[item.text] for i, item in enumerate(items) if _SPELLINGS.get(item.text) in concepts}
    axes = {
        index: axis
        for index, axis in found.items()
        if any(found.get(near, axis) != axis for near in range(index - _REACH, index + _REACH + 1))
    }
    nouns = [index for index, item in enumerate(items) if item.folded in concepts and item.folded in _AXES.values()]
    for left, right in pairwise(nouns):
        joined = right == left + 1 or (right == left + 2 and items[left + 1].folded in ("x", "by", "and"))
        if joined and max(reading.words.breaks[left + 1 : right + 1]) <= COMMA:
            axes |= {left: items[left].folded, right: items[right].folded}
    # As parts of a value, they are no cues for the check of fields.
    for index in axes:
        reading.back(index, index + 1)
    return dict(sorted(axes.items()))


def without_axes(words: Words, axes: dict[int, str]) -> Words:
    """The same words over a text in which the letters are blank, so that none is read as a unit."""
    if not axes:
        return words
    characters, blanked = list(words.text), copy(words)
    for index in axes:
        characters[words.starts[index] + words.items[index].text.startswith("x")] = " "
    blanked.text = "".join(characters)
    return blanked


def check_axes(reading: Reading, axes: dict[int, str]) -> None:
    """Record the sizes that are given to another axis."""
    if not axes:
        return
    groups: list[list[int]] = []
    for index in axes:
        if groups and index - groups[-1][-1] <= _REACH:
            groups[-1].append(index)
        else:
            groups.append([index])
    said = {
        number: axes[letter]
        for letters in groups
        for letter, number in zip(letters, _numbers(reading.words, letters), strict=False)
    }
    tails: dict[tuple[int, int], int] = {}
    for mention in reading.main_mentions():
        if mention.first in said:
            tails[mention.first, mention.stop] = tails.get((mention.first, mention.stop), 0) | mention.tails
    for (first, stop), triples in tails.items():
        if triples and not any(said[first] in reading.evidence.fields[t].concepts for t in members(triples)):
            reading.fault(first, stop, "field", first_of(triples))


def _numbers(words: Words, letters: list[int]) -> list[int]:
    """The number that each letter names, in order."""
    count, first, last = len(letters), letters[0], letters[-1]
    near = [i for i in range(max(0, first - 3 * count), min(len(words), last + 3 * count)) if words.items[i].digits]
    before, between, after = (
        [i for i in near if a < i < b] for a, b in ((-1, first), (first, last), (last, len(words)))
    )
    if not between:
        # In `a 45 cm width and height of 90 cm`, the words are no legend, and neither side has enough numbers.
        sides = [
            (max(first - side[-1], side[0] - last), side)
            for side in (before[-count:], after[:count])
            if len(side) == count and SENTENCE not in words.breaks[min(side[0], first) + 1 : max(side[-1], last) + 1]
        ]
        return min(sides)[1] if sides else []
    leads = after[:1] == [last + 1] and words.gaps[last + 1].strip() in ("", ":", ")", ".", "=")
    follows = before[-1:] == [first - 1] and words.breaks[first] <= SPACE
    numbers = [*between, after[0]] if leads and not follows else [*before[-1:], *between]
    return numbers if len(numbers) == count else []
