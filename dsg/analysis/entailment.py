"""An entailment model's second opinion on each sentence.

It can clear ordinary words that the data says in another way, and it can doubt a sentence whose words are all in the
data but are put together wrongly. It never clears a name, a number, a unit or a date, where exact comparison is surer.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from dsg.files import StrPath
from dsg.support.pair import PairAudit
from dsg.support.reading import Finding
from dsg.support.revision import overlap
from dsg.support.verifier import Question, Verifier
from dsg.support.verifier.claims import plain
from dsg.support.verifier.classifier import Classifier
from dsg.text.words import Span, Words, spaced

# The probability of entailment above which a sentence is cleared, and that below which it is doubted.
ENTAILED, NOT_ENTAILED = 0.9, 0.1
_CLEARABLE = ("phrase", "word")


class Claim(NamedTuple):
    """A sentence, and the data that should entail it."""

    premise: str
    hypothesis: str


class Entailment:
    """A Hugging Face sequence classifier with an `entailment` label, by its name or its folder."""

    def __init__(self, name: StrPath) -> None:
        self._verifier = Verifier(Classifier(os.fspath(name), flag="--nli", exact=True))

    def probabilities(self, claims: Sequence[Claim]) -> list[float | None]:
        """The probability that each premise entails its hypothesis; None where the two are too long for the model."""
        answers = self._verifier([Question(*claim) for claim in claims], "Second opinion")
        return [chances.stated if chances else None for chances in answers]


def second_opinion(pairs: Sequence[PairAudit], model: Entailment) -> list[PairAudit]:
    """The audits, revised by the model."""
    asked = [(number, span) for number, pair in enumerate(pairs) for span in _open_sentences(pair)]
    chances = model.probabilities([_claim(pairs[number], span) for number, span in asked])
    revised = list(pairs)
    for (number, span), chance in zip(asked, chances, strict=True):
        if chance is not None:
            revised[number] = _revised(revised[number], span, chance)
    return revised


def _open_sentences(pair: PairAudit) -> list[Span]:
    """The sentences in which the words have found no certain error."""
    words = Words(pair.text)
    sentences = [words.span(*sentence) for sentence in words.sentences()]
    certain = [finding for finding in pair.findings if finding.kind not in _CLEARABLE]
    return [span for span in sentences if not any(overlap(span, finding[:2]) for finding in certain)]


def _claim(pair: PairAudit, span: Span) -> Claim:
    """Each subject's facts make a paragraph, which names it once."""
    facts: dict[str, list[str]] = {}
    for head, relation, tail in pair.example.labelled_triples():
        facts.setdefault(plain(head), []).append(f"{spaced(relation).lower()} is {plain(tail)}.")
    premise = " ".join(
        f"{head}'s {' Its '.join(said)}" if head else f"The {' The '.join(said)}" for head, said in facts.items()
    )
    # `</s>` in a user's text must not read as the model's separator.
    return Claim(premise.replace("<", "< "), pair.text[slice(*span)].replace("<", "< ") + ".")


def _revised(pair: PairAudit, sentence: Span, chance: float) -> PairAudit:
    outside = [span for span in pair.unsupported if not overlap(span, sentence)]
    if len(outside) < len(pair.unsupported) and chance >= ENTAILED:
        spans, findings = outside, [finding for finding in pair.findings if not overlap(finding[:2], sentence)]
    elif len(outside) == len(pair.unsupported) and chance <= NOT_ENTAILED:
        spans, findings = sorted([*outside, sentence]), [*pair.findings, Finding(*sentence, "entailment")]
    else:
        return pair
    words = Words(pair.text)
    return replace(
        pair,
        unsupported=spans,
        unsupported_words=sum(len(range(*words.touching(*span))) for span in spans),
        findings=sorted(findings, key=lambda finding: finding[:2]),
        backing=[entry for entry in pair.backing if not any(overlap(entry, span) for span in spans)],
    )
