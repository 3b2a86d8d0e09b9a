"""Chooses and cleans the user's pairs that a language model is shown, so that it takes their voice and nothing else."""

import logging
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

from dsg.auditing.auditor import Auditor
from dsg.auditing.concluding import audit_pair
from dsg.auditing.facts import facts_of
from dsg.auditing.pair import PairAudit
from dsg.auditing.revision import covered
from dsg.data import Example
from dsg.data.example import pairs
from dsg.data.parts import part_of
from dsg.generating.asking.replies import is_final, is_unreadable
from dsg.generating.cutting import cut_text
from dsg.support.lexical import match
from dsg.text.words import Span, Words, overlap

logger = logging.getLogger(__name__)

# Cleaning needs the verifier, so it is done only on demand, among a sample, and for a few pairs a row.
_SHOWN, _MOST_TRIED, _SAMPLE = 3, 24, 300
# A cleaned pair that keeps this share of its fields ends the search for a better one.
_WHOLE_ENOUGH = 0.8
_NOISE_WEIGHT = 2

_Shape = frozenset[tuple[str, bool | None]]


class Showcase:
    """Rows of one shape are shown the same pairs, so a server or a batch reads those only once."""

    def __init__(self, examples: Sequence[Example], auditor: Auditor) -> None:
        usable = [pair for pair in pairs(examples) if pair.triples and pair.texts[0].strip()]
        self._pairs = random.Random(0).sample(usable, _SAMPLE) if len(usable) > _SAMPLE else usable
        self._shapes, self._noise = list(map(_shape, self._pairs)), list(map(_noise, self._pairs))
        self._auditor, self._has_warned = auditor, False
        self._cleaned, self._likest = cache(self._clean), lru_cache(1024)(self._search)

    def like(self, example: Example) -> list[Example]:
        """Cleaned pairs with fields like this row's, the likest and cleanest first. The row's own is not among them."""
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
        promise = [_likeness(shape, own) - noise for own, noise in zip(self._shapes, self._noise, strict=True)]
        for at in sorted(range(len(promise)), key=lambda at: -promise[at])[:_MOST_TRIED]:
            if pair := self._cleaned(at):
                found[at] = _likeness(shape, _shape(pair)) - _noise(pair)
                whole += _likeness(self._shapes[at], _shape(pair)) >= _WHOLE_ENOUGH
            if whole > _SHOWN:
                break
        return sorted(found, key=lambda at: -found[at])

    def _clean(self, at: int) -> Example | None:
        """The pair without its unsupported words and its unstated facts. What is left is audited again."""
        pair = self._pairs[at]
        [audit] = self._auditor.audit([(pair, pair.texts[0].strip())])
        for cut in _without_phrases, _without_sentences:
            if (text := cut(audit)) != audit.text:
                [audit] = self._auditor.audit([(pair, text)])
        said = [index for index in range(len(pair.triples)) if index not in audit.omitted]
        if not said or not is_final(replace(audit, omitted=[])):
            return None
        # A text about nested data picks its fields.
        return replace(pair if pair.data is not None else part_of(pair, said), texts=(text,))


def _without_phrases(audit: PairAudit) -> str:
    """Without the sentences that add no fact, and the faulty phrases that grammar can spare."""
    reading = match(audit.example, audit.text)
    values = {reading.characters(each.first, each.stop) for each in reading.mentions}
    paraphrases = [each[:2] for each in audit.backing if each[2] not in reading.stated and each[:2] not in values]
    return cut_text(reading, covered(reading.words, _faults(audit)), paraphrases)


def _without_sentences(audit: PairAudit) -> str:
    """Without the sentences that still have a fault."""
    words, faults = Words(audit.text), _faults(audit)
    spans = [(words.opening(first), words.opening(stop)) for first, stop in words.sentences()]
    kept = [span for span in spans if not any(overlap(span, fault) for fault in faults)]
    return "".join(audit.text[slice(*span)] for span in kept).strip()


def _faults(audit: PairAudit) -> list[Span]:
    findings = audit.errors if is_unreadable(audit) else audit.findings
    return [*(finding[:2] for finding in findings), *audit.repeated]


def _shape(example: Example) -> _Shape:
    """The fields, and the answer of each that is a yes or a no."""
    facts = [fact for fact in facts_of(example) if fact.triple is not None]
    return frozenset((fact.field, answer) for fact in facts for answer in (None, fact.answer))


def _noise(pair: Example) -> float:
    """The verifier lets some idle praise pass. So a text counts against itself the words that the data lacks."""
    return _NOISE_WEIGHT * audit_pair(pair, pair.texts[0]).unsupported_share


def _likeness(one: _Shape, other: _Shape) -> float:
    return len(one & other) / (len(one | other) or 1)
