"""Gives each generated text its audit, and replaces it if that fails and a fallback was asked for."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from dsg.auditing.judge import Judge
from dsg.auditing.pair import PairAudit
from dsg.data import Example
from dsg.data.limits import MAX_TEXT_SUBWORDS
from dsg.generating.checks import Checks
from dsg.realise.template import render, render_plain, warn_of_language
from dsg.realise.wording import Wording
from dsg.text.language import is_foreign

logger = logging.getLogger(__name__)

_TOGETHER = 128


class Written(NamedTuple):
    """The text for one input, with its audit if it has had one."""

    example: Example
    text: str
    cut: bool = False
    audit: PairAudit | None = None
    fallback: bool | None = None
    """Whether the realiser wrote any of it. None where there is no fallback."""
    alternatives: list[str] | None = None


def with_warnings(texts: Iterable[Written]) -> Iterator[Written]:
    """After the last text, count those that are empty or cut."""
    empty = cut = 0
    for each in texts:
        empty, cut = empty + (not each.example.nodes()), cut + each.cut
        yield each
    if empty:
        logger.warning("Rows with no data, whose text is empty: %d.", empty)
    if cut:
        message = "Texts that stop at the length limit: %d. --max-length raises it, up to %d."
        logger.warning(message, cut, MAX_TEXT_SUBWORDS)


def with_audits(texts: Iterable[Written], judge: Judge) -> Iterator[Written]:
    """Audit those that have not been."""
    waiting = iter(texts)
    while batch := list(islice(waiting, _TOGETHER)):
        audits = iter(judge.audit((each.example, each.text) for each in batch if not each.audit))
        yield from (each if each.audit else each._replace(audit=replace(next(audits), cut=each.cut)) for each in batch)


def with_fallback(texts: Iterable[Written], judge: Judge, checks: Checks, wording: Wording) -> Iterator[Written]:
    """Replace each text that fails, unless it is the realiser's already."""
    # A stray that is left out is a fault of the text, and an unspoken field is none.
    spoken, warned = replace(judge.demands, strays=True).spoken, False
    for each in with_audits(texts, judge):
        if each.audit and each.example.nodes() and not each.fallback and checks.falls_back(each.audit):
            foreign = is_foreign(each.text, map(each.example.label, each.example.nodes()))
            if foreign and not warned:
                warn_of_language()
                warned = True
            text = (render_plain if foreign else render)(spoken(each.example), wording)
            yield Written(each.example, text, fallback=True)
        else:
            yield each._replace(fallback=bool(each.fallback))
