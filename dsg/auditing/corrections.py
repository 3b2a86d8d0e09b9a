"""Puts the data's value in the place of a wrong one, where nothing else can have been meant."""

import re
from collections.abc import Iterator
from itertools import pairwise

from dsg.auditing.evidence import Evidence
from dsg.auditing.facts import facts_of
from dsg.auditing.finding import Finding
from dsg.auditing.pair import PairAudit
from dsg.text.locales import MONTHS
from dsg.text.values import Quantity
from dsg.text.words import SPACE, Span, overlap

_KINDS = ("number", "unit", "date", "name")
_NUMBER = re.compile(r"(?:(?<!\w)[-−])?\d+(?:[.,]\d+)*")
_ISO_DAY = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])")
_LINKS = ("is", "was", "are", "were", "of", "in", "on", "at", "for")
# A text with more errors than these is better written again.
_MOST_ERRORS = 10


def mended(pair: PairAudit) -> str | None:
    """The text without its errors, if each is a wrong value whose field is certain. It must still pass `holds`."""
    errors = sorted(pair.errors, key=lambda error: -error.start)
    meant = {error.triple for error in errors if error.kind in _KINDS}.intersection(pair.omitted)
    if pair.cut or not 0 < len(errors) == len(meant) <= _MOST_ERRORS:
        return None
    if any(earlier.end > later.start for later, earlier in pairwise(errors)):
        return None
    evidence, text = Evidence(facts_of(pair.example), pair.text), pair.text
    for error in errors:
        start, end, _, triple = error
        if triple is None or not _is_certain(evidence, error, triple):
            return None
        tried = (
            text[:start] + value + text[end:] for value in _wordings(text[start:end], evidence.facts[triple].value)
        )
        if not (text := next((each for each in tried if triple in Evidence(evidence.facts, each).reading.stated), "")):
            return None
    return text


def holds(pair: PairAudit, again: PairAudit) -> bool:
    """Whether the audit of a `mended` text finds its new values said, and nothing new against it."""
    doubts = {pair.text[each.start : each.end] for each in pair.findings if each.severity == "doubt"}
    is_clean = all(again.text[each.start : each.end] in doubts for each in again.findings)
    return is_clean and not again.errors and {error.triple for error in pair.errors}.isdisjoint(again.omitted)


def _is_certain(evidence: Evidence, error: Finding, triple: int) -> bool:
    """Whether the value of `triple` is all that can stand here, and fits the words round it."""
    words, fact = evidence.words, evidence.facts[triple]
    first, stop = words.touching(error.start, error.end)
    if any(each.relation == fact.relation and each.value != fact.value for each in evidence.facts):
        return False
    if words.folded(first - 1) in ("a", "an"):  # The article may have to change too, or a name become an adjective.
        return False
    if error.kind == "name":
        beside = [words.items[at] for at, gap in ((first - 1, first), (stop, stop)) if words.breaks[gap] <= SPACE]
        is_whole = any(name[:2] == (first, stop) for name in evidence.wrong_names)
        return is_whole and fact.value[:1].isupper() and all(item.function for item in beside)
    amount = next((each for each in evidence.amounts if each.fact == triple), None)
    said = [each.value for each in evidence.unbacked if overlap(each[:2], (first, stop))]
    if not amount or len(said) != 1:
        return False
    if isinstance(said[0], Quantity) and (said[0].hedge or said[0].edge or 1 in (said[0].amount, amount.size)):
        return False
    if (isinstance(said[0], Quantity) and said[0].ordinal) or not _follows_its_field(evidence, (first, stop), triple):
        return False
    # Beside another value of its kind, a figure may have been meant as their difference or their sum.
    others = [each for each in evidence.amounts if each.fact != triple and each.is_like(amount)]
    return amount.is_moment or all(bool(each.units) != bool(amount.units) for each in others)


def _follows_its_field(evidence: Evidence, figure: Span, triple: int) -> bool:
    """Whether a figure stands right after a word for its field, and ends its clause: "costs $59", "opened in 1990".

    Anywhere else it may be of something else altogether: "is up $45 million", "$10 off", "$10 lower than before".
    """
    words, (first, stop) = evidence.words, figure
    while words.folded(first - 1) in _LINKS:
        first -= 1
    own = evidence.reading.data.fields[triple].allowed
    ends = words.breaks[stop] > SPACE or words.items[stop].opener or words.items[stop].key in own
    return first > 0 and words.items[first - 1].key in own and ends


def _wordings(wrong: str, label: str) -> Iterator[str]:
    """The right value in the style of the wrong one ("$59" and "49" give "$49"), and then as the data has it."""
    label = re.sub(r"(?<=\d)\.0$| \(.*\)$", "", label.replace("_", " ").strip('" '))
    said, right = _NUMBER.findall(wrong), _NUMBER.findall(label)
    month = next((month for month in MONTHS if month[:3] in wrong), None) if said else None
    if len(said) == len(right) == 1 and not month:
        is_grouped = re.fullmatch(r"\d{1,3}(,\d{3})+", said[0]) and right[0].isdecimal()
        yield wrong.replace(said[0], f"{int(right[0]):,}" if is_grouped else right[0])
    if _NUMBER.fullmatch(label):  # A bare number would drop the text's unit.
        return
    if month and (day := _ISO_DAY.fullmatch(label)):
        year, name, number = day[1], MONTHS[int(day[2]) - 1], int(day[3])
        yield f"{name} {number}, {year}" if wrong.startswith(month[:3]) else f"{number} {name} {year}"
    if wrong[0].isupper():
        yield label[:1].upper() + label[1:]
    else:
        yield label
