"""`dsg generate`: streams a model's texts into a file."""

import json
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import Any

from tqdm import tqdm

from dsg.data import Columns, Example, Source, input_files, is_table_path, iter_examples, write_rows
from dsg.errors import DSGError
from dsg.files import StrPath, atomic_text, refuse_overwrite
from dsg.inference import model_folder
from dsg.inference.model import Model, Output
from dsg.inference.template import render
from dsg.support.pair import PairAudit, audit_pair

logger = logging.getLogger(__name__)

_SUPPORT_KEYS = ("unsupported", "unsupported_share", "omitted", "coverage")


def generate(
    model: Model | StrPath,
    data: Source,
    output: StrPath,
    *,
    columns: Columns | None = None,
    fallback: str | None = None,
    **search: Any,
) -> int:
    """Write one output for each row of `data`, in order, and return their number.

    `.jsonl` adds ids and the audit's findings, a table's suffix gives the rows back with those added, and any other
    path gets plain lines. `fallback="template"` replaces each text that fails the audit. Other keywords go to
    `Model.stream`.
    """
    if fallback not in (None, "template"):
        raise DSGError(f"--fallback cannot be {fallback!r}. The only choice is template.")
    refuse_overwrite(output, input_files(data))
    if not isinstance(model, Model):
        refuse_overwrite(output, [Path(model, name) for name in model_folder.FILES])
        model = model_folder.load(model)
    examples = iter_examples(data, (columns or Columns()).with_saved(model.assets.columns))
    outputs = tqdm(model.stream(examples, **search), unit=" texts", leave=False, delay=2, disable=None)
    as_records, as_table = (
        ".jsonl" in Path(output).suffixes or os.fspath(output).endswith(".ndjson"),
        is_table_path(output),
    )
    counts: Counter[str] = Counter()
    rows = _rows(model, outputs, as_records or as_table, bool(fallback), counts)

    if as_table:
        for_examples, for_added = tee(rows)
        write_rows(
            output,
            (example for example, _ in for_examples),
            ({"generated": row.pop("text")} | row for _, row in for_added),
        )
    else:
        with atomic_text(output) as file:
            for example, row in rows:
                print(
                    json.dumps({"id": example.id} | row, ensure_ascii=False) if as_records else row["text"], file=file
                )
    if fallback:
        logger.info("The template replaced %d of %d texts.", counts["replaced"], counts["all"])
    return counts["all"]


def _rows(
    model: Model, outputs: Iterable[Output], audited: bool, fallback: bool, counts: Counter[str]
) -> Iterator[tuple[Example, dict[str, Any]]]:
    for example, text, cut in outputs:
        marks: dict[str, Any] = {"cut": True} if cut else {}
        if fallback:
            failed = cut or _fails(audit_pair(example, text))
            text, marks = render(example, model.assets.wording) if failed else text, {"fallback": failed}
            counts["replaced"] += failed
        found = audit_pair(example, text).to_record() if audited else {}
        counts["all"] += 1
        yield example, {"text": text} | {key: found[key] for key in _SUPPORT_KEYS if found} | marks


def _fails(audit: PairAudit) -> bool:
    return bool(audit.unsupported or audit.omitted or audit.repeated)
