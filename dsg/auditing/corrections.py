"""Puts the data's value in the place of a wrong one, where nothing else can have been meant."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from dsg.data.example import Example
from dsg.support.facts.evidence import Evidence
from dsg.support.facts.labels import Name
from dsg.support.reading import Finding
from dsg.text.locales import MONTHS
from dsg.text.thesaurus import ALTERNATIVES
from dsg.text.values import Quantity, Value, find_values
from dsg.text.words import COMMA, Words, key_of

if TYPE_CHECKING:
    from dsg.auditing.pair import PairAudit

_KINDS = ("number", "unit", "date", "name", "field", "word")
_NUMBER = re.compile(r"(?:(?<!\w)[-−])?\d+(?:[.,]\d+)*")
_ISO_DAY = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])")
# Each error costs an audit of the text, and a text with more than these is better written again.
_MOST_ERRORS = 10


def correct(pair: "PairAudit", audit: Callable[[Example, str], "PairAudit"]) -> str | None:
    """The text without its errors, if each is a wrong value whose field is certain, and the new words pass `audit`."""
    errors = sorted(pair.errors, key=lambda error: -error.start)
    if not 0 < len(errors) <= _MOST_ERRORS or pair.cut or any(error.kind not in _KINDS for error in errors):
        return None
    evidence, words = Evidence(pair.example), Words(pair.text)
    meant = [triple for error in errors if (triple := _meant(pair, error, evidence, words)) is not None]
    if len(set(meant)) < len(errors) or any(earlier.end > later.start for later, earlier in pairwise(errors)):
        return None
    text = pair.text
    for (start, end, kind, _), triple in zip(errors, meant, strict=True):
        label = pair.example.label(pair.example.triples[triple].tail)
        for value in _wordings(text[start:end], label, whole=kind != "field"):
            again = audit(pair.example, mended := text[:start] + value + text[end:])
            if not any(error.start < start + len(value) and start < error.end for error in again.errors):
                text = mended
                break
        else:
            return None
    return None if set(meant) & set(again.omitted) else text


def _meant(pair: "PairAudit", error: Finding, evidence: Evidence, words: Words) -> int | None:
    """The triple whose value the text lacks here, if its field has no other value and no other field could be meant."""
    first, stop = words.touching(error.start, error.end)
    names = {each: evidence.names[evidence.tails[each]] for each in pair.omitted if each not in evidence.answers}
    keys = {words.items[at].key for at in (*range(first, stop), *_near(words, first, stop, 4))}
    named = [each for each in names if not evidence.fields[each].pointers.isdisjoint(keys)]
    if error.kind not in ("name", "word"):
        said = find_values(Words(pair.text[error.start : error.end]))
        fitting = [each for each in names if len(said) == 1 and _could_be(said[0], names[each])]
        # A `field` finding names the triple that the value came from, and not the one that was meant.
        found = [each for each in named if each in fitting] or (fitting if error.triple in fitting else [])
        found = found if error.kind == "field" or error.triple is None or found == [error.triple] else []
    elif error.triple is None:
        found = [each for each in named if error.kind == "name" and names[each].proper]
    else:
        found = [error.triple] if error.triple in names else []
    if len(found) != 1 or (error.kind == "field" and found == [error.triple]):
        return None
    triple, name = pair.example.triples[found[0]], names[found[0]]
    if any(each.relation == triple.relation and each.tail != triple.tail for each in pair.example.triples):
        return None
    if error.kind == "word":
        # An ordinary word is surely a value only where it is of the class that the field is named for, as a colour is.
        classes = {ALTERNATIVES.get(key, "") for key in (*name.keys, *(item.key for item in words.items[first:stop]))}
        return found[0] if len(classes) == 1 and key_of(*classes) in evidence.fields[found[0]].pointers else None
    return found[0] if name.figure or _stands_alone(words, first, stop, name) else None


def _stands_alone(words: Words, first: int, stop: int, right: Name) -> bool:
    """Whether the words are all of a wrong name."""
    beside = [words.items[at] for at in _near(words, first, stop, 1)]
    is_abbreviated = words.gaps[stop].startswith(".") and stop < len(words) and not words.items[stop].capital
    return not is_abbreviated and not any(item.capital or item.digits or item.key in right.keys for item in beside)


def _near(words: Words, first: int, stop: int, reach: int) -> Iterator[int]:
    """The words on either side of some others, within their clause."""
    for at in range(first - 1, max(first - reach, 0) - 1, -1):
        if words.breaks[at + 1] >= COMMA or words.items[at].opener:
            break
        yield at
    for at in range(stop, min(stop + reach, len(words))):
        if words.breaks[at] >= COMMA or words.items[at].opener:
            break
        yield at


def _could_be(said: Value, name: Name) -> bool:
    """Whether a value of the data is a figure that does not measure something else than the text's."""
    if not (name.figure and len(name.values) == 1):
        return False
    if not isinstance(said, Quantity) or not isinstance(given := name.values[0], Quantity):
        return not (getattr(said, "units", None) or getattr(name.values[0], "units", None))
    ours, theirs = ({unit.dimension for unit in each.units} for each in (said, given))
    return not (ours and theirs and ours.isdisjoint(theirs))


def _wordings(wrong: str, label: str, whole: bool) -> Iterator[str]:
    """The right value in the style of the wrong one ("$59" and "49" give "$49"), and then in its `whole` place."""
    label = re.sub(r"(?<=\d)\.0$| \(.*\)$", "", label.replace("_", " ").strip('" '))
    said, right = _NUMBER.findall(wrong), _NUMBER.findall(label)
    month = next((month for month in MONTHS if month[:3] in wrong), None) if said else None
    if len(said) == len(right) == 1 and not month:
        is_grouped = re.fullmatch(r"\d{1,3}(,\d{3})+", said[0]) and right[0].isdecimal()
        yield wrong.replace(said[0], f"{int(right[0]):,}" if is_grouped else right[0])
    if not whole or _NUMBER.fullmatch(label):  # A bare number would drop the text's unit.
        return
    if month and (day := _ISO_DAY.fullmatch(label)):
        year, name, number = day[1], MONTHS[int(day[2]) - 1], int(day[3])
        yield f"{name} {number}, {year}" if wrong.startswith(month[:3]) else f"{number} {name} {year}"
    if wrong[0].isupper():
        yield label[:1].upper() + label[1:]
    else:
        yield label.lower() if wrong.isalpha() and label.istitle() else label
