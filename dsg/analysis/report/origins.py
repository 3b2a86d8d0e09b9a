"""Traces invented phrases to the training pairs that taught them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from dsg.analysis.report.examples import Json, example_data, text_data
from dsg.auditing.concluding import audit_pair
from dsg.auditing.marks import invented_phrases, phrase_key, phrase_of
from dsg.auditing.pair import PairAudit
from dsg.data import Example
from dsg.data.example import pairs
from dsg.support.base import Support
from dsg.text.words import FUNCTION_WORDS

SHOWN_PAIRS = 5
_LONGEST_RUN = 6


def trace_phrases(
    audits: Iterable[PairAudit], training: Sequence[Example], support: Support | None, system: int
) -> dict[str, Json]:
    """For each phrase that `audits` invent, the training pairs that say it, or its longest part that any of them says.

    Pairs whose own data does not back the words come first, then those with most relations in common with the inputs
    where the phrase was invented. Phrases that no pair says are left out.
    """
    relations: dict[str, set[str]] = {}
    # The words of a phrase that are not in its input. A long phrase may also take in some that are.
    foreign: dict[str, set[str]] = {}
    for audit in audits:
        for phrase in (phrase_of(audit, finding) for finding in audit.findings):
            relations.setdefault(phrase, set()).update(triple.relation for triple in audit.example.triples)
            foreign.setdefault(phrase, set()).update(_foreign_words(phrase, audit.example))
    corpus = pairs(training)
    sayers: dict[str, list[int]] = {run: [] for phrase in relations for run in _runs(phrase)}
    for number, pair in enumerate(corpus):
        for run in sayers.keys() & _runs(pair.texts[0]):
            sayers[run].append(number)

    @cache
    def audited(number: int) -> PairAudit:
        return audit_pair(corpus[number], corpus[number].texts[0], support)

    @cache
    def teachers(run: str) -> list[int]:
        return [n for n in sayers[run] if any(f" {run} " in f" {said} " for said in _unbacked(audited(n)))]

    origins, places = {}, dict[int, int]()
    for phrase, wanted in relations.items():
        if said := [run for run in _runs(phrase) if sayers[run] and foreign[phrase].intersection(run.split())]:
            run = max(said, key=lambda run: (bool(teachers(run)), run.count(" "), len(teachers(run))))
            found = teachers(run) or sayers[run]
            found = sorted(found, key=lambda n: -len(wanted.intersection(t.relation for t in corpus[n].triples)))
            shown = [places.setdefault(number, len(places)) for number in found[:SHOWN_PAIRS]]
            origins[phrase] = [run, len(sayers[run]), len(teachers(run)), shown]
    shown_pairs = [example_data(corpus[number], [text_data(system, audited(number))]) for number in places]
    return {"origins": list(origins.items()), "pairs": shown_pairs, "size": len(corpus)}


def _unbacked(audit: PairAudit) -> list[str]:
    return [*invented_phrases(audit), *(phrase_key(phrase_of(audit, finding)) for finding in audit.findings)]


def _foreign_words(phrase: str, example: Example) -> set[str]:
    """All its content words, if the input has them all: then it is the phrase as a whole that is wrong."""
    words = set(phrase_key(phrase).split()) - FUNCTION_WORDS
    given = phrase_key(" ".join(part for triple in example.labelled_triples() for part in triple))
    return words.difference(given.split()) or words


def _runs(phrase: str) -> Iterator[str]:
    """Each run of words that starts and ends with a content word."""
    words = phrase_key(phrase).split()
    content = [place for place, word in enumerate(words) if word not in FUNCTION_WORDS]
    for index, start in enumerate(content):
        for end in content[index : index + _LONGEST_RUN]:
            if end - start < _LONGEST_RUN:
                yield " ".join(words[start : end + 1])
