"""The audit of a corpus, or of a system's outputs."""

import gc
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

from dsg.analysis import exports
from dsg.analysis.entailment import Entailment, second_opinion
from dsg.analysis.summary import Summary, summarise
from dsg.data import Columns, Source, input_files, read_examples, read_outputs
from dsg.data.cells import cell_text
from dsg.errors import DSGError
from dsg.files import StrPath, refuse_overwrite
from dsg.support.base import Support
from dsg.support.lexical import LexicalSupport, match
from dsg.support.pair import PairAudit, audit_pair, conclude
from dsg.support.reading import Reading

__all__ = ["Audit", "PairAudit", "audit", "audit_pair"]

logger = logging.getLogger(__name__)

_SHOWN_IN_NOTEBOOKS = 20


@dataclass(repr=False)
class Audit:
    """One `PairAudit` for each input row, in order. `inputs` are the files that were read, which no export replaces."""

    pairs: list[PairAudit]
    support: Support = field(default_factory=LexicalSupport)
    inputs: Sequence[Path] = ()
    of_outputs: bool = False

    @cached_property
    def summary(self) -> Summary:
        """The corpus as a whole."""
        return summarise(self.pairs)

    def __len__(self) -> int:
        return len(self.pairs)

    def __iter__(self) -> Iterator[PairAudit]:
        return iter(self.pairs)

    def __getitem__(self, index: int) -> PairAudit:
        return self.pairs[index]

    def __repr__(self) -> str:
        return f"<Audit of {self.summary.headline()}>"

    def _repr_html_(self) -> str:
        shown = (self.summary.worst or self.pairs)[:_SHOWN_IN_NOTEBOOKS]
        which = "with the largest unsupported share" if self.summary.worst else "that come first"
        heading = f"<p><b>{self.summary.headline()}.</b> The {len(shown)} {which}:</p>"
        return heading + "".join(pair._repr_html_() for pair in shown)

    def rows_above(self, share: float) -> list[PairAudit]:
        """The texts in which more than `share` of the words are unsupported."""
        check_share(share)
        return [pair for row in self.pairs for pair in (row, *row.others) if pair.unsupported_share > share]

    def write(self, path: StrPath) -> None:
        """Write JSON lines or, to a .csv, .tsv or .xlsx file, the input's own rows with our columns added."""
        refuse_overwrite(path, self.inputs)
        exports.write_results(path, self.pairs, self.of_outputs)

    def write_filtered(self, path: StrPath, *, max_unsupported: float = 0.0, min_coverage: float = 0.0) -> int:
        """Write the pairs that are within both limits, each once, and return their number."""
        refuse_overwrite(path, self.inputs)
        limits = check_share(max_unsupported), check_share(min_coverage)
        return exports.write_filtered(path, self.pairs, self.of_outputs, *limits)

    def write_weights(self, path: StrPath) -> None:
        """Write a record for each text, with its words and a training weight for each."""
        refuse_overwrite(path, self.inputs)
        exports.write_weights(path, self.pairs, self.support)


def check_share(share: float) -> float:
    """Refuse a limit that is no share: a gate set to 5, for 5%, could never fail."""
    if not 0 <= share <= 1:
        raise DSGError(f"{share:g} is not a share. Give a number from 0 to 1, such as 0.05 for 5%.")
    return share


def audit(
    source: Source,
    outputs: StrPath | Iterable[str] | None = None,
    *,
    columns: Columns | None = None,
    support: Support | None = None,
    learn: bool = True,
    strict: bool = False,
    nli: StrPath | Entailment | None = None,
) -> Audit:
    """Audit the texts of `source`, or `outputs` (a file, or one text a row) against its data.

    Unless a `support` is given, it is lexical: `strict` or not and, with `learn`, taught by the texts of `source`.
    `nli` names an entailment model for a second opinion.
    """
    inputs = input_files(source)
    if isinstance(source, str) and isinstance(outputs, str) and source == outputs == "-":
        raise DSGError("The data and the outputs cannot both come from standard input. Save one of them to a file.")
    examples = read_examples(source, columns, need_texts=outputs is None)
    if outputs is None:
        rows = [example.texts or ("",) for example in examples]
    else:
        inputs += [Path(outputs)] if isinstance(outputs, str | os.PathLike) else []
        rows = [(text,) for text in _outputs(outputs, len(examples))]
    model = Entailment(nli) if isinstance(nli, str | os.PathLike) else nli
    read: dict[tuple[int, str], Reading] = {}
    with _without_cycle_collection():
        kept = read if outputs is None else None
        support = support or LexicalSupport.fit(examples if learn else (), strict=strict, kept=kept)
        found = [
            conclude(example, read.pop((place, text)) if (place, text) in read else match(example, text), support)
            for place, (example, row) in enumerate(zip(examples, rows, strict=True))
            for text in row
        ]
    audited = iter(second_opinion(found, model) if model else found)
    pairs = []
    for row in rows:
        first, *first.others = islice(audited, len(row))
        pairs.append(first)
    return Audit(pairs, support, inputs, of_outputs=outputs is not None)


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


def _outputs(outputs: StrPath | Iterable[str], rows: int) -> list[str]:
    if isinstance(outputs, str | os.PathLike):
        texts, name = read_outputs(outputs, [rows]), f" in {outputs}"
    else:
        texts, name = [cell_text(output) for output in outputs], ""
    if len(texts) != rows:
        raise DSGError(
            f"There are {len(texts):,} outputs{name} for {rows:,} rows of data. "
            "Give one output for each row, in order; an empty line stands for a missing one."
        )
    if empty := sum(not text.strip() for text in texts):
        logger.warning("warning: %s of the %s outputs%s are empty.", f"{empty:,}", f"{rows:,}", name)
    return texts
