"""Cuts an audited text into the parts that a page marks."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

from jinja2 import Environment, PackageLoader, StrictUndefined

from dsg.auditing.finding import Finding
from dsg.auditing.reasons import ROUND_A_FINDING, reason_of
from dsg.data import Example

TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
WORD = re.compile(r"[^\W_]+")


class Marked(Protocol):
    """What is shown of a text's audit."""

    text: str
    unsupported: list[tuple[int, int]]
    repeated: list[tuple[int, int]]
    findings: list[Finding]
    backing: list[tuple[int, int, int]]
    required: list[int]

    @property
    def missing(self) -> list[int]:
        """The omitted triples that are not optional."""


class Part(NamedTuple):
    """A stretch of text with one set of marks."""

    text: str
    triples: tuple[int, ...] = ()
    """The triples that back it."""
    repeated: bool = False
    invented: bool = False
    """Whether it is in an unsupported span. A lesser doubt has findings, and is in none."""
    findings: tuple[int, ...] = ()
    """The indexes of the findings that cover it: errors first, and then the narrowest."""


def phrase_key(text: str) -> str:
    """A phrase without its case and punctuation."""
    return " ".join(WORD.findall(text.lower()))


def invented_phrases(audit: Marked) -> list[str]:
    """The key of each unsupported span."""
    return [phrase_key(audit.text[start:end]) for start, end in audit.unsupported]


def phrase_of(audit: Marked, finding: Finding) -> str:
    """A finding's words, on one line."""
    return " ".join(audit.text[finding.start : finding.end].split())


def faulty_omissions(example: Example, audit: Marked) -> list[int]:
    """The omitted triples that count against a text. The fields of nested data are optional unless required."""
    return audit.missing if example.data is None else sorted(set(audit.missing) & set(audit.required))


def parts(audit: Marked) -> list[Part]:
    """Parts that join to give the text. The page gets no offsets, as Python's and JavaScript's differ."""
    text = audit.text
    spans = [*audit.unsupported, *audit.repeated, *(entry[:2] for entry in audit.backing)]
    spans += [(finding.start, finding.end) for finding in audit.findings]
    cuts = sorted({0, len(text), *(cut for span in spans for cut in span)})
    place = {cut: index for index, cut in enumerate(cuts)}
    pieces = [text[start:end] for start, end in pairwise(cuts)]

    def covering(entries: Sequence[tuple[int, int, int]]) -> list[tuple[int, ...]]:
        numbers: list[tuple[int, ...]] = [()] * len(pieces)
        for start, end, number in entries:
            for index in range(place[start], place[end]):
                numbers[index] += (number,)
        return numbers

    ranked = sorted(enumerate(audit.findings), key=lambda one: (one[1].severity != "error", one[1].end - one[1].start))
    marks = zip(
        pieces,
        covering(audit.backing),
        covering([(*span, 0) for span in audit.repeated]),
        covering([(*span, 0) for span in audit.unsupported]),
        covering([(finding.start, finding.end, number) for number, finding in ranked]),
        strict=True,
    )
    return _merged(
        [
            Part(piece, () if invented else triples, bool(repeated), bool(invented), findings)
            for piece, triples, repeated, invented, findings in marks
        ]
    )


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
    reasons = [f"{finding.severity.capitalize()}. {reason_of(example, finding)}" for finding in audit.findings]
    fragment = TEMPLATES.get_template("fragment.html")
    values = {"parts": parts(audit), "omitted": faulty_omissions(example, audit), "findings": audit.findings}
    return fragment.render(values, triples=triples, reasons=reasons, general=ROUND_A_FINDING)
