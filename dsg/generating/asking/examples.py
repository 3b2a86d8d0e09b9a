"""Chooses and cleans the user's pairs that a language model is shown, so that it takes their voice and nothing else."""

import logging
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

from dsg.auditing.auditor import Auditor
from dsg.auditing.facts import facts_of
from dsg.auditing.pair import PairAudit
from dsg.data import Example
from dsg.data.example import pairs
from dsg.data.parts import part_of
from dsg.generating.asking.replies import is_final
from dsg.support.lexical import match
from dsg.text.words import overlap

logger = logging.getLogger(__name__)

# Cleaning needs the verifier, so it is done only on demand, among a sample, and for a few pairs a row.
_SHOWN, _MOST_TRIED, _SAMPLE = 3, 24, 300
# A cleaned pair that keeps this share of its fields ends the search for a better one.
_WHOLE_ENOUGH = 0.8

_Shape = frozenset[tuple[str, bool | None]]


class Showcase:
    """Rows of one shape are shown the same pairs, so a server or a batch reads those only once."""

    def __init__(self, examples: Sequence[Example], auditor: Auditor) -> None:
        usable = [pair for pair in pairs(examples) if pair.triples and pair.texts[0].strip()]
        self._pairs = random.Random(0).sample(usable, _SAMPLE) if len(usable) > _SAMPLE else usable
        self._shapes = list(map(_shape, self._pairs))
        self._auditor, self._has_warned = auditor, False
        self._cleaned, self._likest = cache(self._clean), lru_cache(1024)(self._search)

    def like(self, example: Example) -> list[Example]:
        """Cleaned pairs with fields like this row's, the likest first. The row's own is not among them."""
        found = [at for at in self._likest(_shape(example)) if self._pairs[at].data_key() != example.data_key()]
        if self._pairs and example.triples and not found and not self._has_warned:
            self._has_warned = True
            logger.warning(
                "warning: row %s gets no examples, since cleaning left none. dsg audit shows why.", example.id
            )
        return [pair for at in found[:_SHOWN] if (pair := self._cleaned(at))]

    def _search(self, shape: _Shape) -> list[int]:
        """One more than is shown, since one may be the row's own."""
        found: dict[int, float] = {}
        whole = 0
        for at in sorted(range(len(self._pairs)), key=lambda at: -_likeness(shape, self._shapes[at]))[:_MOST_TRIED]:
            if pair := self._cleaned(at):
                found[at] = _likeness(shape, _shape(pair))
                whole += _likeness(self._shapes[at], _shape(pair)) >= _WHOLE_ENOUGH
            if whole > _SHOWN:
                break
        return sorted(found, key=lambda at: -found[at])

    def _clean(self, at: int) -> Example | None:
        """The pair without its unsupported words and its unstated facts. What is left is audited again."""
        pair = self._pairs[at]
        [audit] = self._auditor.audit([(pair, pair.texts[0].strip())])
        if (text := _without_faults(audit)) != audit.text:
            [audit] = self._auditor.audit([(pair, text)])
        said = [index for index in range(len(pair.triples)) if index not in audit.omitted]
        if not said or not is_final(replace(audit, omitted=[])):
            return None
        # A text about nested data picks its fields.
        return replace(pair if pair.data is not None else part_of(pair, said), texts=(text,))


def _without_faults(audit: PairAudit) -> str:
    """The sentences that have no finding, and give a fact that no earlier one does."""
    reading, said, kept = match(audit.example, audit.text), set[int](), []
    words, subjects = reading.words, {reading.characters(m.first, m.stop) for m in reading.mentions if not m.tails}
    backing = [entry for entry in audit.backing if entry[:2] not in subjects]
    faults = [finding[:2] for finding in (audit.errors if is_final(replace(audit, omitted=[])) else audit.findings)]
    for first, stop in words.sentences():
        span = words.opening(first), words.opening(stop)
        own = {triple for start, end, triple in backing if overlap(span, (start, end))}
        if own - said and not any(overlap(span, fault) for fault in (*faults, *audit.repeated)):
            kept.append(audit.text[slice(*span)])
            said |= own
    return "".join(kept).strip()


def _shape(example: Example) -> _Shape:
    """The fields, and the answer of each that is a yes or a no."""
    facts = [fact for fact in facts_of(example) if fact.triple is not None]
    return frozenset((fact.field, answer) for fact in facts for answer in (None, fact.answer))


def _likeness(one: _Shape, other: _Shape) -> float:
    return len(one & other) / (len(one | other) or 1)
