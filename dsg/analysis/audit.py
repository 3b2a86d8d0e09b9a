"""The audit of a corpus, or of a system's outputs."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from dsg.analysis.pair import PairAudit, audit_pair, conclude
from dsg.analysis.summary import Summary, summarise
from dsg.data import Columns, Source, read_examples
from dsg.errors import DSGError
from dsg.files import StrPath
from dsg.support.base import Support
from dsg.support.lexical import LexicalSupport, match

__all__ = ["Audit", "PairAudit", "audit", "audit_pair"]

log = logging.getLogger(__name__)


@dataclass
class Audit:
    """One `PairAudit` for each input row, in order."""

    pairs: list[PairAudit]

    @cached_property
    def summary(self) -> Summary:
        """The corpus as a whole."""
        return summarise(self.pairs)


def audit(
    source: Source,
    outputs: StrPath | Sequence[str] | None = None,
    *,
    columns: Columns | None = None,
    support: Support | None = None,
    learn: bool = True,
    strict: bool = False,
) -> Audit:
    """Audit the texts of `source`, or `outputs` against its data."""
    examples = read_examples(source, columns)
    if isinstance(outputs, str | os.PathLike):
        from dsg.data.outputs import read_outputs

        outputs = read_outputs(outputs)
    if outputs is not None and len(outputs) != len(examples):
        raise DSGError(f"There are {len(outputs)} outputs for {len(examples)} rows of data.")
    support = support or (LexicalSupport.fit(examples, strict=strict) if learn else LexicalSupport(strict=strict))
    texts = outputs if outputs is not None else [example.texts[0] for example in examples]
    return Audit([conclude(e, match(e, text), support) for e, text in zip(examples, texts, strict=True)])
