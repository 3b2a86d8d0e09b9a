"""An audit that is set up once, and then checks any number of texts."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import islice
from typing import Any

from dsg.auditing.demands import Demands
from dsg.auditing.glossary import Glossary, GlossarySource, read_glossary
from dsg.auditing.judge import Judge
from dsg.auditing.pair import PairAudit
from dsg.auditing.verifier import open_verifier
from dsg.data import Example, read_examples
from dsg.data.keywords import COLUMN_KEYWORDS, ColumnChoice, take_columns
from dsg.errors import DSGError, checked
from dsg.support.base import Support
from dsg.support.lexical import LexicalSupport, match
from dsg.support.reading import Reading


class Auditor:
    """Loads the verifier and the glossary once. Any number of threads may share one.

    The keywords are those of `dsg.audit`. `threads` sets torch's for the whole process.
    """

    @checked(passes_on=COLUMN_KEYWORDS)
    def __init__(
        self,
        *,
        verify: bool = False,
        verifier: Any = None,
        glossary: GlossarySource | None = None,
        required: tuple[str, ...] = (),
        optional: tuple[str, ...] = (),
        strict: bool = False,
        device: Any = "auto",
        threads: int | None = None,
        columns: ColumnChoice = None,
        **roles: Any,
    ) -> None:
        self._columns = take_columns(columns, roles)
        self._glossary = read_glossary(glossary)
        self._judge = Judge(demands=demands_of(self._glossary, required, optional))
        if verify or verifier is not None:
            from dsg.devices import use_threads  # It imports torch.

            use_threads(threads)
            self._judge = replace(self._judge, verifier=open_verifier(verifier, device))
        self._support = fitted_support([], self._judge, strict)

    @checked()
    def check(self, record: Any, text: str | None = None) -> PairAudit:
        """Audit `text`, or else the record's own, against one record: a dict as `dsg.audit` takes, or an `Example`."""
        if not isinstance(record, Example | Mapping) and hasattr(record, "to_dict") and record.ndim == 1:
            record = record.to_dict()
        if not isinstance(record, Example | Mapping):
            raise DSGError(f"`record` cannot be a {type(record).__name__}. Give one dict; dsg.audit takes many.")
        examples = read_examples([record], self._columns)
        return audit_rows(examples, None if text is None else [text], self._judge, self._glossary, self._support)[0][0]


def demands_of(glossary: Glossary, required: Sequence[str], optional: Sequence[str]) -> Demands:
    """The fields that the keywords and the glossary name."""
    return Demands((*required, *glossary.required), (*optional, *glossary.optional))


def fitted_support(
    examples: Sequence[Example], judge: Judge, strict: bool, kept: dict[tuple[int, str], Reading] | None = None
) -> LexicalSupport:
    """Taught by the examples' texts, and by those that the verifier has learned from."""
    support = LexicalSupport.fit(examples, strict=strict, kept=kept)
    if lessons := judge.verifier and judge.verifier.lessons:
        support.wordings.add(lessons.wordings)
    return support


def audit_rows(
    examples: Sequence[Example],
    outputs: Sequence[str] | None,
    judge: Judge,
    glossary: Glossary,
    support: Support | None = None,
    *,
    learn: bool = True,
    strict: bool = False,
) -> tuple[list[PairAudit], Support]:
    """One audit for each example, of its output or else of its own texts, and the support that was used."""
    rows = [example.texts or ("",) for example in examples] if outputs is None else [(text,) for text in outputs]
    texts = [(place, glossary.aliases.reword(examples[place], text)) for place, row in enumerate(rows) for text in row]
    read: dict[tuple[int, str], Reading] = {}
    with nullcontext() if judge.verifier or len(rows) == 1 else _without_cycle_collection():
        support = support or fitted_support(examples if learn else (), judge, strict, read if outputs is None else None)
        readings = (
            (examples[place], read.pop((place, text)) if (place, text) in read else match(examples[place], text))
            for place, (text, *_) in texts
        )
        found = replace(judge, support=support).conclude(readings, len(texts))
    audited = (glossary.revise(each.restore(pair)) for pair, (_, each) in zip(found, texts, strict=True))
    if lessons := judge.verifier and judge.verifier.lessons:
        audited = (lessons.decide(pair) for pair in audited)  # People decided about the texts with their aliases.
    pairs = []
    for row in rows:
        first, *first.others = islice(audited, len(row))
        pairs.append(first)
    return pairs, support


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """The audit makes many small objects and no cycles, so a search for cycles would waste a quarter of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
