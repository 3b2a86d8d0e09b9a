"""Cuts an audited text into the parts that a page marks."""

import re
from itertools import pairwise
from typing import NamedTuple, Protocol

from jinja2 import Environment, PackageLoader, StrictUndefined

from dsg.data import Example
from dsg.support.reading import Finding

TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
WORD = re.compile(r"[^\W_]+")

_GENERAL_REASON = "Nothing in the data backs this"
REASONS = {
    "name": "The data has no such name",
    "number": "The data has no such number",
    "unit": "The data gives another unit",
    "date": "The data has no such date",
    "field": "The data says this of another field",
    "polarity": "The data says the opposite",
    "relation": "The data gives another relation",
    "entailment": "The entailment model finds that the data does not say this",
    "banned": "The glossary bans this",
    "learned": "Wording like this was marked as wrong",
    "word": _GENERAL_REASON,
    "phrase": _GENERAL_REASON,
}


class Marked(Protocol):
    """What is shown of a text's audit."""

    text: str
    unsupported: list[tuple[int, int]]
    repeated: list[tuple[int, int]]
    findings: list[Finding]
    backing: list[tuple[int, int, int]]
    omitted: list[int]


class Part(NamedTuple):
    """A stretch of text with one set of marks."""

    text: str
    triples: tuple[int, ...] = ()
    """The triples that back it or, if it is invented, that it contradicts."""
    repeated: bool = False
    invented: str = ""
    """The kind of finding, as in `REASONS`."""
    phrase: str = ""
    """The whole invented phrase that it belongs to, as `phrase_key` gives it."""


def phrase_key(text: str) -> str:
    """A phrase without its case and punctuation."""
    return " ".join(WORD.findall(text.lower()))


def invented_phrases(audit: Marked) -> list[str]:
    """The key of each unsupported span."""
    return [phrase_key(audit.text[start:end]) for start, end in audit.unsupported]


def parts(audit: Marked) -> list[Part]:
    """Parts that join to give the text. The page gets no offsets, as Python's and JavaScript's differ."""
    text = audit.text
    spans = [*audit.unsupported, *audit.repeated, *(backed[:2] for backed in audit.backing)]
    cuts = sorted({0, len(text), *(cut for span in spans for cut in span)})
    place = {cut: index for index, cut in enumerate(cuts)}
    pieces = [text[start:end] for start, end in pairwise(cuts)]
    triples: list[tuple[int, ...]] = [()] * len(pieces)
    repeated, invented = [False] * len(pieces), [("", "")] * len(pieces)

    for start, end, triple in audit.backing:
        for index in range(place[start], place[end]):
            triples[index] += (triple,)
    for start, end in audit.repeated:
        for index in range(place[start], place[end]):
            repeated[index] = True
    for (start, end), phrase in zip(audit.unsupported, invented_phrases(audit), strict=True):
        findings = [finding for finding in audit.findings if finding.start < end and start < finding.end]
        kinds = {finding.kind for finding in findings}
        # One reason is given only where it holds for the whole span.
        kind = kinds.pop() if len(kinds) == 1 else "phrase"
        against = tuple(sorted({finding.triple for finding in findings if finding.triple is not None}))
        for index in range(place[start], place[end]):
            triples[index], invented[index] = against, (kind, phrase)

    marks = zip(pieces, triples, repeated, invented, strict=True)
    return _merged([Part(piece, backing, again, *finding) for piece, backing, again, finding in marks])


def _merged(pieces: list[Part]) -> list[Part]:
    """Join neighbours that are marked alike, across a space too."""
    merged: list[Part] = []
    for part in pieces:
        if len(merged) > 1 and merged[-1].text.isspace() and merged[-2][1:] == part[1:]:
            part = Part(merged.pop().text + part.text, *part[1:])
        if merged and merged[-1][1:] == part[1:]:
            part = Part(merged.pop().text + part.text, *part[1:])
        merged.append(part)
    return merged


def highlight(example: Example, audit: Marked) -> str:
    """An HTML fragment of the marked text and the omitted triples. It has its own styles, and no script."""
    triples = [" · ".join(filter(None, triple)) for triple in example.labelled_triples()]
    fragment = TEMPLATES.get_template("fragment.html")
    return fragment.render(parts=parts(audit), triples=triples, omitted=audit.omitted, reasons=REASONS)
