"""A lower limit for each field whose claim the verifier misreads, such as one named `mfr_cd`. It needs no labels."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from dsg.auditing.pair import PairAudit

# A field is misread if, of the texts about so many subjects that hold its value, this share is refused.
MIN_SUBJECTS, MIN_REFUSED = 5, 1 / 3


def learn_limits(pairs: Iterable[PairAudit]) -> dict[str, float]:
    """For each misread field, a chance that is well below those of nine in ten of the texts that hold its value."""
    chances: dict[str, list[float]] = defaultdict(list)
    refused: dict[str, list[str]] = defaultdict(list)
    for pair in pairs:
        for triple, chance in pair.chances.items():
            head, relation, _ = pair.example.triples[triple]
            if triple in _unfaulted(pair):
                refused[relation].append(head or pair.id)
            if triple in pair.refused or triple not in pair.omitted:
                chances[relation].append(chance)
    return {
        relation: float(np.quantile(chances[relation], 0.1)) / 2
        for relation, subjects in sorted(refused.items())
        if len(set(subjects)) >= MIN_SUBJECTS and len(subjects) >= MIN_REFUSED * len(chances[relation])
    }


def apply_limits(pair: PairAudit, limits: Mapping[str, float]) -> PairAudit:
    """Count as stated the refused triples that reach their field's limit."""
    stated = {t for t in _unfaulted(pair) if pair.chances[t] >= limits.get(pair.example.triples[t].relation, 2)}
    if not stated:
        return pair
    omitted, refused = ([t for t in triples if t not in stated] for triples in (pair.omitted, pair.refused))
    return replace(pair, omitted=omitted, refused=refused)


def _unfaulted(pair: PairAudit) -> set[int]:
    """A wrong relation is left out: that most texts make one mistake does not make it right."""
    return (set(pair.refused) & set(pair.chances)) - {finding.triple for finding in pair.findings}
