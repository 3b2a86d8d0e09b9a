"""Chooses what a verifier is shown of a record that is too long to be shown whole."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from dsg.auditing.evidence import Evidence
from dsg.auditing.evidence.figures import content_keys
from dsg.auditing.verifier.prompts import Line
from dsg.text.words import Span

# The words just before a stretch count a little too, since they may name what it is about.
_CONTEXT = 30
# No more tokens of one line are shown.
_LONGEST_LINE = 240


def excerpt(
    evidence: Evidence,
    stretch: Span,
    lines: Sequence[Line],
    sizes: Sequence[int],
    headings: Mapping[str, int],
    room: int,
) -> list[int]:
    """The lines that could bear on a stretch of words, in their order.

    `sizes` are the lines' tokens, `headings` those of each head's heading, and `room` is what they may come to.
    """
    first, stop = stretch
    near = np.array(evidence.nearness(first, stop)) + 0.3 * np.array(evidence.nearness(max(0, first - _CONTEXT), first))
    for figure in evidence.figures:
        if first <= figure.first < stop:
            near[[*figure.equal[:3], *(at for each in figure.derived for at in each.facts)]] += 1
    said = {item.key for item in evidence.words.items[first:stop] if not item.function}
    best: dict[str, float] = defaultdict(float)
    for fact, score in zip(evidence.facts, near, strict=True):
        best[fact.head] = max(best[fact.head], score)
    relations: dict[str, list[float]] = defaultdict(list)
    for fact, score in zip(evidence.facts, near, strict=True):
        relations[fact.relation].append(score)
    of_field = {relation: (max(own), len(own)) for relation, own in relations.items()}
    scores = []
    for line, size in zip(lines, sizes, strict=True):
        fact, (top, count) = evidence.facts[line.fact], of_field[evidence.facts[line.fact].relation]
        if line.is_summary:
            score = 0.7 + top + 0.4 * len(said & content_keys(f"{line.heading} {line.text}"))
        elif fact.prose:
            score = 0.5 + 0.4 * len(said & content_keys(line.text))
        else:
            # A text may put a lone short field, such as a yes or no, in quite other words.
            score = near[line.fact] + 0.3 * best[line.head] + 0.3 * top + (count == 1) * min(1, 10 / size)
            score += 0.5 * line.text.endswith(("highest);", "lowest);"))
        scores.append(score)
    scores[0] = math.inf  # Its heading names the record's subject.
    chosen, opened = [], set()
    for at in sorted(range(len(lines)), key=lambda at: -scores[at]):
        size = min(sizes[at], _LONGEST_LINE) + (lines[at].head not in opened) * headings[lines[at].head]
        if size <= room:
            chosen.append(at)
            opened.add(lines[at].head)
            room -= size
    return sorted(chosen)
