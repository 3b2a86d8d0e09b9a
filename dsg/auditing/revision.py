"""Changes a finished audit, and keeps its spans and counts in step with its findings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from dsg.auditing.finding import Finding
from dsg.auditing.pair import PairAudit
from dsg.text.words import Span, Words, overlap, runs


def covered(words: Words, spans: Iterable[tuple[Any, ...]]) -> list[bool]:
    """Whether each word is touched by a span."""
    flags = [False] * len(words)
    for span in spans:
        first, stop = words.touching(span[0], span[1])
        flags[first:stop] = [True] * (stop - first)
    return flags


def revised(pair: PairAudit, findings: Iterable[Finding], unsupported: Iterable[Span]) -> PairAudit:
    """The audit with these findings, and with these spans and every error's as the unsupported ones."""
    findings = sorted(findings, key=lambda finding: (finding.start, -finding.end))
    spans: list[Span] = []
    for start, end in sorted([*unsupported, *((f.start, f.end) for f in findings if f.severity == "error")]):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    words = Words(pair.text)
    flags = covered(words, spans)
    backing = [entry for entry in pair.backing if True not in flags[slice(*words.touching(*entry[:2]))]]
    return replace(pair, findings=findings, unsupported=spans, unsupported_words=sum(flags), backing=backing)


def cleared(pair: PairAudit, spans: Sequence[Span], stands: Callable[[Finding], bool]) -> PairAudit:
    """The audit with nothing held against the words of `spans`, bar the findings that `stands` keeps."""
    if not spans or not pair.findings:
        return pair
    words = Words(pair.text)
    fine = covered(words, spans)
    findings: list[Finding] = []
    changed: list[Span] = []
    for finding in pair.findings:
        first, stop = words.touching(finding.start, finding.end)
        if True not in fine[first:stop] or stands(finding):
            findings.append(finding)
            continue
        changed.append((finding.start, finding.end))
        # As elsewhere, one ordinary word makes no doubt.
        least = 1 if finding.severity == "error" else 2
        for left, right in runs([not flag for flag in fine[first:stop]]):
            items = words.items[first + left : first + right]
            if sum(not (item.function or item.framing) for item in items) >= least:
                start, end = words.span(first + left, first + right)
                findings.append(finding._replace(start=start, end=end))
    if not changed:
        return pair
    held = covered(words, findings)
    unsupported: list[Span] = []
    for span in pair.unsupported:
        first, stop = words.touching(*span)
        if True not in fine[first:stop] or not any(overlap(span, each) for each in changed):
            unsupported.append(span)
        else:
            unsupported += [words.span(first + left, first + right) for left, right in runs(held[first:stop])]
    return revised(pair, findings, unsupported)
