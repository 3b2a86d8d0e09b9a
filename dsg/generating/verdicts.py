"""Gives each generated text its audit, and replaces it if that fails and a fallback was asked for."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from dsg.auditing.auditor import Auditor
from dsg.auditing.pair import PairAudit
from dsg.data import Example
from dsg.generating.checks import Checks
from dsg.realise.template import render, render_plain
from dsg.realise.wording import Wording
from dsg.text.language import is_foreign

_TOGETHER = 32


class Written(NamedTuple):
    """The text for one input, with its audit if it has had one."""

    example: Example
    text: str
    cut: bool = False
    audit: PairAudit | None = None
    fallback: bool | None = None
    """Whether the realiser wrote any of it. None where there is no fallback."""
    alternatives: list[str] | None = None


def with_audits(texts: Iterable[Written], auditor: Auditor) -> Iterator[Written]:
    """Audit those that have not been."""
    waiting = iter(texts)
    while batch := list(islice(waiting, _TOGETHER)):
        audits = iter(auditor.audit((each.example, each.text) for each in batch if not each.audit))
        yield from (each if each.audit else each._replace(audit=replace(next(audits), cut=each.cut)) for each in batch)


def with_corrections(texts: Iterable[Written], auditor: Auditor) -> Iterator[Written]:
    """Give each audit the `corrected` text that `dsg audit` would."""
    for each in texts:
        auditor.add_corrections([each.audit] if each.audit else [])
        yield each


def with_fallback(
    texts: Iterable[Written], auditor: Auditor, checks: Checks, wording: Wording, warn: Callable[[], None]
) -> Iterator[Written]:
    """Replace each text that fails, unless it is the realiser's already. `warn` says that one is not English."""
    # A stray that is left out is a fault of the text, and an unspoken field is none.
    spoken = replace(auditor.demands, strays=True).spoken
    for each in with_audits(texts, auditor):
        if each.audit and each.example.nodes() and not each.fallback and checks.falls_back(each.audit):
            foreign = is_foreign(each.text, map(each.example.label, each.example.nodes()))
            if foreign:
                warn()
            text = (render_plain if foreign else render)(spoken(each.example), wording)
            yield Written(each.example, text, fallback=True)
        else:
            yield each._replace(fallback=bool(each.fallback))
