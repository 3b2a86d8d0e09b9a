"""The examples of a page, in the compact form that its script reads."""

import heapq
from collections.abc import Iterable, Sequence
from typing import Any

from dsg.analysis.report.field_tree import field_tree
from dsg.analysis.report.terms import KINDS
from dsg.auditing.finding import Finding
from dsg.auditing.marks import Part, faulty_omissions, parts, phrase_of
from dsg.auditing.pair import VERDICTS, PairAudit
from dsg.auditing.reasons import ROUND_A_FINDING, field_at_fault, reason_of, reason_of_kind
from dsg.data import Example, Triple

Json = Any

#: A page with more rows or triples has them packed, so that it opens quickly and is small enough to mail.
MOST_PLAIN_ROWS = 5_000
_MOST_PLAIN_TRIPLES = 30_000
_PAGE_SIZE = 20  # As in browser.js.


def example_data(example: Example, texts: Iterable[Json], other_references: Sequence[str] = ()) -> Json:
    """One row. Nodes that no triple holds come after the triples, so that indexes keep their meaning."""
    linked = {key for head, _, tail in example.triples for key in (head, tail)}
    lone = [Triple(label, "", "") for key, label in example.labels.items() if key not in linked]
    return [example.id, example.labelled_triples() + lone, list(texts), other_references, field_tree(example)]


def text_data(system: int, audit: PairAudit, parent: float | None = None, corrected: str | None = None) -> Json:
    """One text of the system with that index, in the order of `unpackText` in data.js."""
    missing, required = set(faulty_omissions(audit.example, audit)), set(audit.required)
    return [
        system,
        VERDICTS.index(audit.verdict),
        round(audit.unsupported_share, 4),
        round(audit.coverage, 4),
        audit.words,
        None if parent is None else round(parent, 3),
        [_compact(part) for part in parts(audit)],
        [_finding(audit, finding) for finding in audit.findings],
        [triple for triple in audit.omitted if triple in missing],
        [triple for triple in audit.omitted if triple not in missing],
        [triple for triple in audit.omitted if triple in required],
        "The text breaks off." if audit.cut else "It states none of the facts." if audit.says_nothing else 0,
        *([corrected] if corrected else []),
    ]


def browser_data(systems: Sequence[tuple[str, str]], examples: list[Json]) -> dict[str, Json]:
    """What every page's script needs. `systems` has each one's name (it may be empty) and its colour's style class.

    Of many examples, `examples` keeps the first page, to show while the browser unpacks all of them from `packed`.
    """
    data: dict[str, Json] = {"systems": systems, "examples": examples, "verdicts": VERDICTS, "round": ROUND_A_FINDING}
    data["kinds"] = {
        kind: {"title": title, **{severity: reason_of_kind(kind, severity) for severity in ("error", "doubt")}}
        for kind, (title, _) in KINDS.items()
    }
    if len(examples) <= MOST_PLAIN_ROWS and sum(len(example[1]) for example in examples) <= _MOST_PLAIN_TRIPLES:
        return data

    def fault(example: Json) -> float:
        """As `ORDERS.worst` in choice.js."""
        outputs = (text for text in example[2] if systems[text[0]][1] != "reference")
        return max((2 * verdict + share for _, verdict, share, *_ in outputs), default=-1)

    return data | {"examples": heapq.nlargest(_PAGE_SIZE, examples, key=fault), "packed": examples}


def _finding(audit: PairAudit, finding: Finding) -> Json:
    """In the order of `unpackFinding`. Most findings have only the reason of their kind, which the page knows."""
    known = [finding.kind, finding.severity, phrase_of(audit, finding)]
    if finding.triple is None and not finding.path and not finding.reason:
        return known
    about = reason_of(audit.example, finding), field_at_fault(audit.example, finding)
    return [*known, *about, finding.triple, finding.path and str(finding.path)]


def _compact(part: Part) -> Json:
    if part.invented or part.repeated or part.findings:
        return part.text, part.triples, int(part.repeated), int(part.invented), part.findings
    return part[:2] if part.triples else part.text
