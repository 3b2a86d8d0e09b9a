"""Cleans both sides of the training pairs, so that a model learns to say all of its input and nothing else."""

import logging
import math
import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from dsg.auditing.auditor import Auditor
from dsg.auditing.concluding import audit_pair
from dsg.auditing.pair import PairAudit
from dsg.auditing.verified import UNREAD
from dsg.auditing.verifier.seam import Verifier
from dsg.data import Example
from dsg.data.amr import mostly_amr
from dsg.data.parts import connected_parts, part_of
from dsg.files.progress import Progress
from dsg.generating.cutting import beside_values, cut_text, without_flagged_sentences
from dsg.realise.wording import Wording
from dsg.support.base import WeightedSpan
from dsg.support.facts.index import DataIndex, members
from dsg.support.lexical import LexicalSupport, match
from dsg.support.reading import Reading
from dsg.text.language import is_foreign
from dsg.text.words import Words, runs
from dsg.training.doubting import carried, doubted
from dsg.training.stand_ins import has_open_relations, stand_ins

logger = logging.getLogger(__name__)

_VERIFIED, _DOUBTED = "dsg_verified", "dsg_doubted"
# Where the words find fewer of the triples stated than this, they cannot read the corpus.
_READABLE = 0.2
# A field that fewer of its rows' texts state than this is not meant to be said.
_SPOKEN, _ENOUGH_ROWS = 0.1, 10
# One that fewer state than this may be left out.
_EXPECTED = 0.7
_TOGETHER = 16
# A few minutes of one core.
MOST_VERIFIED = 3000


def verified(example: Example, flags: Sequence[bool] = ()) -> Example:
    """Mark a pair that the verifier has read. The adaptor gives full weight to all its words but those flagged."""
    words = [at for at, flag in enumerate(flags) if flag]
    return replace(example, extra={_VERIFIED: True, **({_DOUBTED: words} if words else {})})


def verified_weights(example: Example, text: str) -> list[WeightedSpan]:
    """The phrases without weight in `text`, which is a `verified` pair's own, perhaps with its dates respelled."""
    if not (places := set(example.extra.get(_DOUBTED, ()))):
        return []
    own, words = Words(example.texts[0]), Words(text)
    flags = carried([at in places for at in range(len(own))], own, words)
    return [WeightedSpan(*words.span(*run), 0.0) for run in runs(flags)]


def is_verified(example: Example) -> bool:
    """Whether `verified` marked a pair."""
    return example.extra.get(_VERIFIED) is True


@dataclass
class Verifying:
    """A verifier, and how much of it a run can afford."""

    verifier: Verifier
    pairs: int = MOST_VERIFIED
    seconds: float = math.inf


@dataclass
class _Cleaned:
    original: Example
    whole: Example
    """The original as plain triples, without those about something that the text does not name."""
    pair: Example
    headless: int = 0
    refused: int = 0
    """Triples whose values are in the text, but which the verifier finds unstated."""
    said: Collection[tuple[str, bool]] = ()
    noise: float = 0.0
    """The share of the words that are still unbacked."""


class Cleaner:
    """Learns from the training pairs how their texts word things, and then cleans those or others.

    All are cleaned word by word. The verifier then reads the least noisy, and its opinion of those counts instead.
    """

    def __init__(self, pairs: Sequence[Example], verifying: Verifying | None = None) -> None:
        self._wording, self._lexical = Wording.learn(pairs), LexicalSupport.fit(pairs, strict=True)
        self._verifying = verifying and replace(verifying)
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

    def clean(self, pairs: Sequence[Example], keep: float, split: str, realised: float = 0.0) -> list[Example]:
        """The clean pairs and, up to the share `keep`, the least noisy others. It says how much went, and why.

        On open relations the realiser stands in for some of the rest: at most `realised` for each pair that is kept.
        """
        found: list[_Cleaned] = []
        with Progress("Cleaning", len(pairs), "pairs") as progress:
            for pair in pairs:
                found.append(each := self._without_strays(pair))
                self._clean_by_words(each)
                progress.update(1)
        if self._verifying:
            self._verify(sorted((each for each in found if each.whole.triples), key=_promise), self._verifying)
        for each in found:
            self._given.update(_fields(each.original))
            self._said.update(each.said)
            self._strays += len(connected_parts(each.original)[1:])
            self._strays_said += len(connected_parts(each.pair)[1:])
        stating = sorted((at for at, each in enumerate(found) if each.pair.triples), key=lambda at: found[at].noise)
        clean = sum(not found[at].noise for at in stating)
        count = max(clean, math.ceil(keep * len(pairs)))
        kept, dropped = ([found[at] for at in sorted(part)] for part in (stating[:count], stating[count:]))
        _report(split, found, kept, len(stating), clean)
        own, added = [each.pair for each in kept], []
        if realised and has_open_relations(pairs):
            added = stand_ins(own, [each.pair for each in dropped], int(realised * len(own)), self._wording)
        if added:
            logger.info("  The realiser wrote %s texts, for relations that no kept pair has together.", len(added))
        return [*own, *map(verified, added)] or list(pairs)

    def unspoken(self) -> dict[str, bool]:
        """The fields that the texts so far hardly ever state. True marks one that is left out only when it is "no"."""
        rare = [field for field, n in self._given.items() if n >= _ENOUGH_ROWS and self._said[field] < _SPOKEN * n]
        return {name: (name, False) not in rare for name, denied in rare if denied or not self._said[name, True]}

    def seldom(self) -> dict[str, bool]:
        """The other fields that many of the texts so far leave out, marked in the same way."""
        rare = [field for field, n in self._given.items() if n >= _ENOUGH_ROWS and self._said[field] < _EXPECTED * n]
        found = {name: (name, False) not in rare for name, _ in rare}
        return dict(sorted(found.items() - self.unspoken().items()))

    def _verify(self, waiting: Sequence[_Cleaned], left: Verifying) -> None:
        """Clean pairs anew from their whole texts, for as long as the verifier can be afforded."""
        auditor, audits, started = Auditor(verifier=left.verifier), list[PairAudit](), time.monotonic()
        waiting = waiting[: left.pairs]
        with Progress("Verifying", len(waiting), "pairs") as progress:
            while (batch := waiting[len(audits) :][:_TOGETHER]) and time.monotonic() - started < left.seconds:
                audits += auditor.audit((each.whole, each.whole.texts[0]) for each in batch)
                progress.update(len(batch))
        left.pairs, left.seconds = left.pairs - len(audits), left.seconds - (time.monotonic() - started)
        read = [(each, audit) for each, audit in zip(waiting, audits, strict=False) if _is_answered(audit)]
        for (each, audit), (reading, flags) in zip(read, doubted([audit for _, audit in read]), strict=True):
            _settle_verified(each, audit, reading, flags)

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
        return _Cleaned(pair, plain, plain, len(pair.triples) - len(kept))

    def _clean_by_words(self, each: _Cleaned) -> None:
        """Cut the text, and drop the unstated triples. Words that only they backed are then noise too."""
        reading = match(each.whole, each.whole.texts[0])
        audit = audit_pair(each.whole, cut_text(reading, self._lexical.flag(reading)), self._lexical)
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


def _is_answered(audit: PairAudit) -> bool:
    return audit.is_verified and all(each.reason != UNREAD for each in audit.findings)


def _promise(each: _Cleaned) -> tuple[bool, float]:
    return not each.pair.triples, each.noise


def _settle_verified(each: _Cleaned, audit: PairAudit, reading: Reading, flags: list[bool]) -> None:
    """Cut what can go, and keep the flags of the rest. A triple that is unstated, or was cut, goes with its words."""
    flags = flags.copy()
    for mention in reading.main_mentions():
        is_refused = all(at in audit.omitted for at in members(mention.tails))
        if mention.tails and is_refused and not reading.data.as_head[mention.node]:
            flags[mention.first : mention.stop] = [True] * (mention.stop - mention.first)
    said = [span[:2] for span in audit.backing if span[2] not in reading.stated]
    text = cut_text(reading, beside_values(reading, flags), said)
    omitted = {*audit.omitted, *(reading.stated - match(each.whole, text).stated)}
    pair = replace(_without(each.whole, omitted), texts=(text,))
    cut = match(pair, text)
    flags = carried(flags, reading.words, cut.words)
    for first, stop in runs(flags):  # The article of a modifier that was cut.
        flags[first:stop] = [stop - first > 1 or not cut.words.items[first].function] * (stop - first)
    each.pair, each.refused = verified(pair, flags), len(audit.refused)
    each.said = _fields(_without(each.whole, set(audit.omitted)))
    each.noise = (sum(flags) + _flaws(pair, cut)) / max(len(flags), 1)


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
