"""The audit of a corpus, or of a system's outputs."""

import json
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from dsg.analysis import exports, gate
from dsg.analysis.summary import Summary, summarise
from dsg.auditing.auditor import Auditor
from dsg.auditing.glossary import GlossarySource
from dsg.auditing.pair import PairAudit
from dsg.auditing.verifier.adapter import SHIPPED
from dsg.data import Source, input_files, iter_examples
from dsg.data.keywords import COLUMN_KEYWORDS, ColumnChoice, take_columns
from dsg.data.outputs import outputs_for
from dsg.data.tables.review import earlier_review, refuse_reviewed
from dsg.errors import DSGError, checked
from dsg.files import StrPath, atomic_text, refuse_overwrite
from dsg.files.journal import Journal, digest_of_files, open_journal
from dsg.support.base import Support
from dsg.support.lexical import LexicalSupport

logger = logging.getLogger(__name__)

_SHOWN_IN_NOTEBOOKS = 20

#: As 0.05 or "5%".
Share = float | str


@dataclass(repr=False)
class Audit:
    """One `PairAudit` for each input row, in order. `inputs` are the files that were read, which no export replaces."""

    pairs: list[PairAudit]
    support: Support = field(default_factory=LexicalSupport)
    inputs: Sequence[Path] = ()
    of_outputs: bool = False
    failure: str = ""
    """Why the gates of `fail_on` and `fail_above` failed, if they did. With neither, the gate is `fail_on="error"`."""
    judged_by: str = ""

    @property
    def passed(self) -> bool:
        """Whether the gates held."""
        return not self.failure

    @cached_property
    def summary(self) -> Summary:
        """The corpus as a whole."""
        return summarise(self.pairs, self.judged_by)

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

    @checked()
    def rows_above(self, share: Share) -> list[PairAudit]:
        """The texts in which more than `share` of the words are unsupported."""
        limit = check_share(share)
        return [pair for row in self.pairs for pair in (row, *row.others) if pair.unsupported_share > limit]

    @checked()
    def write(self, path: StrPath) -> None:
        """Write JSON lines or, to a .csv, .tsv or .xlsx file, the input's own rows with our columns added."""
        refuse_overwrite(path, self.inputs)
        exports.write_results(path, self.pairs, self.of_outputs)

    @checked()
    def write_filtered(self, path: StrPath, *, max_unsupported: Share = 0.0, min_coverage: Share = 0.0) -> int:
        """Write the pairs that are within both limits, each once, and return their number."""
        refuse_overwrite(path, self.inputs)
        limits = check_share(max_unsupported), check_share(min_coverage)
        return exports.write_filtered(path, self.pairs, self.of_outputs, *limits)

    @checked()
    def write_weights(self, path: StrPath) -> None:
        """Write a record for each text, with its words and a training weight for each."""
        refuse_overwrite(path, self.inputs)
        exports.write_weights(path, self.pairs, self.support)


def check_share(share: Share) -> float:
    """Read 0.05 or "5%", and refuse a limit that is no share: a gate set to 5, for 5%, could never fail."""
    with suppress(ValueError):
        number = float(share[:-1]) / 100 if isinstance(share, str) and share.endswith("%") else float(share)
        if 0 <= number <= 1:
            return number
    shown = f"{share:g}" if isinstance(share, float) else repr(share)
    raise DSGError(f"{shown} is not a share. Give a number from 0 to 1, such as 0.05 for 5%.")


@checked(passes_on=COLUMN_KEYWORDS)
def audit(
    data: Source,
    outputs: StrPath | Iterable[str] | None = None,
    *,
    columns: ColumnChoice = None,
    support: Support | None = None,
    learn: bool = False,
    strict: bool = False,
    verify: bool | None = None,
    verifier: Any = None,
    model_name: str | None = None,
    glossary: GlossarySource | None = None,
    required: tuple[str, ...] = (),
    optional: tuple[str, ...] = (),
    device: Any = "auto",
    threads: int | None = None,
    fail_on: tuple[str, ...] = (),
    fail_above: Share | None = None,
    per_row: bool = False,
    output: StrPath | None = None,
    html: StrPath | None = None,
    summary: StrPath | None = None,
    filtered: StrPath | None = None,
    max_unsupported: Share | None = None,
    min_coverage: Share | None = None,
    weights: StrPath | None = None,
    **roles: Any,
) -> Audit:
    """Audit the texts of `data`, or `outputs` (a file, or one text a row) against it, and write the files asked for.

    The verifier reads every text unless `verify=False`. `verifier` names another: a folder from `dsg.learn`, a model,
    a server's URL with its `model_name`, or a function. `strict` doubts every word that the data lacks, and `learn`
    excuses the wordings that the texts of `data` share. Calling again with the same `output` resumes a killed run.
    `glossary` is a file or a dict. `required` and `optional` name fields, for the verdicts.
    `fail_on` and `fail_above` decide the result's `passed` and `failure`.
    """
    if per_row and fail_above is None:
        raise DSGError("--per-row needs --fail-above. `--fail-above 0 --per-row` fails on any unsupported word.")
    if not filtered and (max_unsupported, min_coverage) != (None, None):
        raise DSGError("--max-unsupported and --min-coverage choose what --filtered keeps. Add --filtered FILE.")
    faults = gate.fault_names(fail_on)
    limit, most, least = (check_share(share or 0.0) for share in (fail_above, max_unsupported, min_coverage))
    inputs = input_files(data) + [Path(each) for each in (outputs, glossary) if isinstance(each, str | os.PathLike)]
    _check_paths(inputs, tables=[output, filtered], records=[weights, summary], page=html)
    if output:
        earlier_review(output)  # Decisions that could not be carried over stop the audit before it starts.
    for path in filter(None, (filtered, html)):
        refuse_reviewed(path)
    if isinstance(data, str) and isinstance(outputs, str) and data == outputs == "-":
        raise DSGError("The data and the outputs cannot both come from standard input. Save one of them to a file.")
    source = iter_examples(data, take_columns(columns, roles), need_texts=outputs is None)
    if html:
        from dsg.analysis.report import page, write_audit_page  # The pages are slow to import.

    examples = page.read_rows(source) if html else list(source)
    texts = None if outputs is None else outputs_for(outputs, examples)
    auditor = Auditor(
        verify=verify,
        verifier=verifier,
        model_name=model_name,
        glossary=glossary,
        required=required,
        optional=optional,
        strict=strict,
        support=support,
        device=device,
        threads=threads,
    )
    auditor.check_fields(examples)
    gate.refuse_impossible(faults, auditor.impossible_kinds)
    auditor = auditor.learning_from(examples) if learn and not support else auditor
    with _journal(output or html, auditor, verifier, model_name) as journal:
        rows = auditor.rows(examples, texts, journal)
        result = Audit(
            rows,
            auditor.support,
            inputs,
            outputs is not None,
            judged_by=auditor.judged_by,
        )
        if output:
            result.write(output)
    pairs = [pair for row in result for pair in (row, *row.others)]
    failures = [gate.failure_on(pairs, faults or ["error"]) if faults or fail_above is None else ""]
    failures.append("" if fail_above is None else gate.failure_above(pairs, limit, per_row))
    result.failure = "\n".join(filter(None, failures))
    if summary:
        with atomic_text(summary) as file:
            print(json.dumps(result.summary.to_record(), ensure_ascii=False, indent=1), file=file)
    if filtered:
        result.write_filtered(filtered, max_unsupported=most, min_coverage=least)
    if weights:
        result.write_weights(weights)
    if html:
        write_audit_page(html, result)
    return result


@contextmanager
def _journal(output: StrPath | None, auditor: Auditor, verifier: Any, model_name: str | None) -> Iterator[Journal]:
    """Keeps the verifier's opinions for a killed run. A function may change between runs, so its own are not kept."""
    is_kept = output and auditor.verifier and isinstance(verifier, str | os.PathLike | None)
    fingerprint = [str(verifier), model_name, digest_of_files([verifier or SHIPPED])] if is_kept else None
    with open_journal(output if is_kept else None, fingerprint) as journal:
        if len(journal):
            logger.info("Resuming: the verifier has read %s texts.", f"{len(journal):,}")
        yield journal


def _check_paths(
    inputs: Sequence[Path], tables: list[StrPath | None], records: list[StrPath | None], page: StrPath | None
) -> None:
    """Find every mistake in the paths to be written before the work starts."""
    for path in filter(None, tables + records):
        exports.check_path(path, tables=path not in records)
    paths = list(filter(None, [*tables, *records, page]))
    for number, path in enumerate(paths):
        refuse_overwrite(path, inputs)
        if os.path.realpath(path) in map(os.path.realpath, paths[:number]):
            raise DSGError(f"Two outputs would both go to {path}. Give each its own file; -o is `-` unless you set it.")
