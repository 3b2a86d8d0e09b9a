"""`wita build --verify`: asks the audit's verifier whether a sentence states each triple that the matcher found."""

from collections.abc import Sequence
from typing import NamedTuple

from dsg.auditing import facts as audited
from dsg.auditing.evidence import Evidence
from dsg.auditing.opening import open_verifier
from dsg.auditing.verifier.seam import Verifier
from dsg.errors import DSGError
from wita_builder.records import Fact
from wita_builder.wikipedia.marks import Span

# The least chance of being said that keeps a triple, chosen on the development half of benchmarks/builder/labels.tsv
STATED = 0.6


class Found(NamedTuple):
    """A triple, and where its sentence names its ends and the years in its relation."""

    head_span: Span
    tail_span: Span
    fact: Fact
    year_spans: tuple[Span, ...] = ()


def tried_verifier(source: str | None, language: str) -> str:
    """Open it before any work is done, so that it is fetched once and not by each worker. Gives its name."""
    if source is None and language.partition("-")[0] != "en":
        raise DSGError(
            f"The default verifier reads only English, and the knowledge base is in {language!r}. "
            "Name a multilingual model with --verifier, or leave --verify out."
        )
    return open_verifier(source, device="cpu", threads=1).name  # as a worker does, so that a process loads ours once


def verified(batch: Sequence[tuple[str, list[Found]]], verifier: Verifier) -> list[list[Found]]:
    """For each sentence, the triples that pass. Those of a sentence that the verifier cannot read all stay."""
    facts = [list(dict.fromkeys(each.fact for each in sorted(found))) for _, found in batch]
    texts = {at: Evidence(list(map(_audited, facts[at])), text) for at, (text, found) in enumerate(batch) if found}
    texts = {at: each for at, each in texts.items() if verifier.reads(each)}
    refused = {
        (at, fact)
        for at, opinion in zip(texts, verifier(list(texts.values())), strict=True)
        for fact, chance in zip(facts[at], opinion.said, strict=True)
        if chance < STATED and not opinion.unread
    }
    return [[each for each in found if (at, each.fact) not in refused] for at, (_, found) in enumerate(batch)]


def _audited(fact: Fact) -> audited.Fact:
    return audited.Fact(fact.head.id, fact.head.label, fact.relation.label, fact.tail.label)
