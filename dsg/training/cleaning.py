"""Cleans both sides of the training pairs, so that a model learns to say all of its input and nothing else."""

import logging
import math
import sys
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from dsg.auditing.auditor import Auditor
from dsg.auditing.concluding import audit_pair
from dsg.auditing.pair import PairAudit
from dsg.auditing.verifier.seam import Verifier
from dsg.data import Example
from dsg.data.amr import mostly_amr
from dsg.data.parts import connected_parts, part_of
from dsg.files.progress import Progress
from dsg.realise.wording import Wording
from dsg.support.facts.index import DataIndex
from dsg.support.lexical import LexicalSupport, match
from dsg.support.reading import Reading
from dsg.text.language import is_foreign
from dsg.training.cutting import cut_text, without_flagged_sentences

logger = logging.getLogger(__name__)

_VERIFIED = "dsg_verified"
# Where the words find fewer of the triples stated than this, they cannot read the corpus.
_READABLE = 0.2
# A field that fewer of its rows' texts state than this is not meant to be said.
_SPOKEN, _ENOUGH_ROWS = 0.1, 10
_TOGETHER = 128


def verified(example: Example) -> Example:
    """Mark a pair whose every word the verifier has accepted, so that the adaptor gives it full weight."""
    return replace(example, extra={_VERIFIED: True})


def is_verified(example: Example) -> bool:
    """Whether `verified` marked a pair."""
    return example.extra.get(_VERIFIED) is True


@dataclass
class _Cleaned:
    original: Example
    pair: Example
    headless: int = 0
    refused: int = 0
    """Triples whose values are in the text, but which the verifier finds unstated."""
    said: Collection[tuple[str, bool]] = ()
    noise: float = 0.0
    """The share of the words that are still unbacked."""


class Cleaner:
    """Learns from the training pairs how their texts word things, and then cleans those or others.

    The `verifier` reads `most` pairs in all, or any number if that is 0. Later ones are cleaned word by word.
    """

    def __init__(self, pairs: Sequence[Example], verifier: Verifier | None = None, most: int = 0) -> None:
        self._wording, self._lexical = Wording.learn(pairs), LexicalSupport.fit(pairs, strict=True)
        self._auditor = Auditor(verifier=verifier).replacing(support=self._lexical) if verifier else None
        self._left_to_verify = most or sys.maxsize
        sample = [match(pair, pair.texts[0]) for pair in pairs[:: 1 + len(pairs) // 500]]
        # Some corpora say "it", or "this kettle", and never the name.
        self._names_subjects = 2 * sum(bool(_named_heads(reading)) for reading in sample) > len(sample)
        stated, given = (sum(map(len, sets)) for sets in zip(*((r.stated, r.data.tails) for r in sample), strict=True))
        self.obstacle = obstacle(pairs, stated > _READABLE * given)
        """Why these pairs must stay as they are, if they must."""
        self._strays = self._strays_said = 0
        self._said: Counter[tuple[str, bool]] = Counter()
        self._given: Counter[tuple[str, bool]] = Counter()

    @property
    def says_strays(self) -> bool:
        """Whether the texts so far state most of the triples that have no link to their subject."""
        return self._strays < _ENOUGH_ROWS or 2 * self._strays_said >= self._strays

    def clean(self, pairs: Sequence[Example], keep: float, split: str) -> list[Example]:
        """The clean pairs and, up to the share `keep`, the least noisy others. It says how much went, and why."""
        found: list[_Cleaned] = []
        with Progress("Cleaning", len(pairs), "pairs") as progress:
            for at in range(0, len(pairs), _TOGETHER):
                found += self._clean(batch := pairs[at : at + _TOGETHER])
                progress.update(len(batch))
        for each in found:
            self._given.update(_fields(each.original))
            self._said.update(each.said)
            self._strays += len(connected_parts(each.original)[1:])
            self._strays_said += len(connected_parts(each.pair)[1:])
        stating = sorted((at for at, each in enumerate(found) if each.pair.triples), key=lambda at: found[at].noise)
        clean = sum(not found[at].noise for at in stating)
        kept = [found[at] for at in sorted(stating[: max(clean, math.ceil(keep * len(pairs)))])]
        _report(split, found, kept, len(stating), clean)
        return [each.pair for each in kept] or list(pairs)

    def unspoken(self) -> dict[str, bool]:
        """The fields that the texts so far hardly ever state. True marks one that is left out only when it is "no"."""
        rare = [field for field, n in self._given.items() if n >= _ENOUGH_ROWS and self._said[field] < _SPOKEN * n]
        return {name: (name, False) not in rare for name, denied in rare if denied or not self._said[name, True]}

    def _clean(self, pairs: Sequence[Example]) -> list[_Cleaned]:
        found = [self._without_strays(pair) for pair in pairs]
        cut = (self._cut(each.pair) for each in found)
        audits = [audit_pair(pair, pair.texts[0], self._lexical) for pair in cut]
        asked: list[int] = []
        if self._auditor:
            # A wrong or unknown value stays whatever the verifier says, so its time is spared there.
            hopeful = [at for at, audit in enumerate(audits) if audit.example.triples and not audit.errors]
            asked = hopeful[: self._left_to_verify]
            self._left_to_verify -= len(asked)
            again = self._auditor.audit((audits[at].example, audits[at].text) for at in asked)
            for at, audit in zip(asked, again, strict=True):
                found[at].refused, audits[at] = len(audit.refused), audit
        for at, (each, audit) in enumerate(zip(found, audits, strict=True)):
            self._settle(each, audit, at in asked)
        return found

    def _without_strays(self, pair: Example) -> _Cleaned:
        """Drop the triples about things that the text never names, or a model learns to hang them on the subject."""
        text = self._wording.text(pair.texts[0])
        reading = match(pair, text)
        data, named = reading.data, _named_heads(reading)
        if not named and not self._names_subjects and data.heads:
            named = {data.subject}
        kept = [index for index, head in enumerate(data.heads) if head in named or not data.names[head].keys]
        part = part_of(pair, kept)  # It is stored as plain triples, whatever it was read from.
        plain = Example(pair.id, part.triples, (text,), part.labels, part.root, part.topics)
        return _Cleaned(pair, plain, len(pair.triples) - len(kept))

    def _cut(self, pair: Example) -> Example:
        reading = match(pair, pair.texts[0])
        return replace(pair, texts=(cut_text(reading, self._lexical.flag(reading)),))

    def _settle(self, each: _Cleaned, audit: PairAudit, by_verifier: bool) -> None:
        """Drop the unstated triples. Words that only they backed are then noise too."""
        example, omitted, unbacked = audit.example, set(audit.omitted), audit.unsupported_words
        each.said = _fields(_without(example, omitted))
        text = without_flagged_sentences(audit)
        if text != audit.text:
            omitted |= set(audit_pair(example, text, self._lexical).omitted)
            unbacked = 0
        each.pair = replace(_without(example, omitted), texts=(text,))
        reading = match(each.pair, text)
        if omitted:
            unbacked += max(0, sum(self._lexical.flag(reading)) - sum(self._lexical.flag(match(example, text))))
        each.noise = (unbacked + _flaws(each.pair, reading)) / max(audit.words, 1)
        is_doubted = any(audit.text[finding.start : finding.end] in text for finding in audit.findings)
        if by_verifier and not (each.noise or is_doubted):
            each.pair = verified(each.pair)


def obstacle(pairs: Sequence[Example], readable: bool) -> str | None:
    """Why some pairs cannot be cleaned, if they cannot."""
    sample = pairs[:: 1 + len(pairs) // 50]
    if not readable:
        return "their texts share too few words with their data"
    if mostly_amr(sample):
        return "the edges of AMR graphs are no separate facts"
    if 2 * sum(is_foreign(pair.texts[0], map(pair.label, pair.nodes())) for pair in sample) > len(sample):
        return "their texts are not in English"
    return None


def _without(example: Example, triples: set[int]) -> Example:
    return part_of(example, [index for index in range(len(example.triples)) if index not in triples])


def _named_heads(reading: Reading) -> set[int]:
    """The heads that the text names whole or, if there is none, the one that it names best, by half at least."""
    data = reading.data
    bits: Counter[int] = Counter()
    for mention in reading.mentions:
        if data.as_head[mention.node] and not (mention.nested and mention.node != data.subject):
            bits[mention.node] |= mention.bits
    essential = {node: data.names[node].essential for node in bits}
    shares = {node: (bits[node] & all).bit_count() / all.bit_count() if all else 1 for node, all in essential.items()}
    best = max(shares.values(), default=0)
    return {node for node, share in shares.items() if share == best >= 0.5}


def _flaws(pair: Example, reading: Reading) -> int:
    """Names that the text gives only in part, links that it makes between unlinked triples, and an open bracket."""
    text = reading.words.text
    links = max(0, len(connected_parts(pair)) - len(reading.words.sentences()))
    names, whole = reading.data.names, {mention.node for mention in reading.mentions if mention.whole}
    broken = sum(names[node].proper for node in {mention.node for mention in reading.mentions} - whole)
    return broken + links + (text.count("(") > text.count(")"))


def _fields(example: Example) -> set[tuple[str, bool]]:
    """Each relation, and whether its value is "no"."""
    answers = DataIndex(example).answers
    return {(triple.relation, answers.get(index) is False) for index, triple in enumerate(example.triples)}


def _report(split: str, found: list[_Cleaned], kept: list[_Cleaned], stating: int, clean: int) -> None:
    given, left = (sum(len(getattr(each, side).triples) for each in kept) for side in ("original", "pair"))
    headless, refused = sum(each.headless for each in kept), sum(each.refused for each in kept)
    words, words_left = (sum(len(getattr(e, side).texts[0].split()) for e in kept) for side in ("original", "pair"))
    lines = [
        f"Cleaning kept {len(kept):,} of {len(found):,} {split} pairs: {len(found) - stating:,} state none of their "
        f"triples, and {stating - len(kept):,} have unbacked words that cannot be cut.",
        f"  Of the kept pairs' {given:,} triples it dropped {given - left:,}: {headless:,} about something that the "
        f"text does not name, {given - left - headless - refused:,} whose value it does not give, "
        f"and {refused:,} that the verifier finds unstated.",
        f"  Of their {words:,} words it cut {words - words_left:,}. {len(kept) - clean:,} still have unbacked ones.",
    ]
    logger.log(logging.INFO if split == "training" else logging.DEBUG, "\n".join(lines))
