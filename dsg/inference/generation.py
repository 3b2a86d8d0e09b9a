"""`dsg generate`: streams a model's texts into a file."""

import json
import logging
import os
import pickle
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sized
from itertools import tee
from pathlib import Path
from typing import Any

from tqdm import tqdm

from dsg.data import Example, Source, input_files, is_table_path, write_rows
from dsg.data.keywords import ColumnChoice
from dsg.devices import Device, using_threads
from dsg.errors import DSGError, checked
from dsg.files import StrPath, atomic_text, refuse_overwrite
from dsg.inference import model_folder
from dsg.inference.alternatives import Alternatives
from dsg.inference.model import KEYWORDS, Model, Output
from dsg.inference.template import render
from dsg.support.pair import PairAudit, audit_pair

logger = logging.getLogger(__name__)

_SUPPORT_KEYS = ("unsupported", "unsupported_share", "omitted", "coverage")


@checked(passes_on=KEYWORDS)
def generate(
    model: Model | StrPath,
    data: Source | Example,
    output: StrPath = "-",
    *,
    columns: ColumnChoice = None,
    fallback: str | None = None,
    nbest: int = 1,
    device: Device = "auto",
    int8: bool = False,
    threads: int | None = None,
    **options: Any,
) -> int:
    """Write one output for each row of `data`, in order, and return their number.

    `.jsonl` adds ids and the audit's findings, a table's suffix gives the rows back with those added, and any other
    path gets plain lines. `fallback="template"` replaces each text that fails the audit. `device` and `int8` are for
    loading a folder. `nbest` asks for several different texts a row. Other keywords are those of `Model.stream`.
    """
    if fallback not in (None, "template"):
        raise DSGError(f"--fallback cannot be {fallback!r}. The only choice is template.")
    refuse_overwrite(output, [] if isinstance(data, Example) else input_files(data))
    if isinstance(model, Model) and (int8 or device != "auto"):
        raise DSGError("`device` and `int8` say how to load a model, and this one is loaded. Give them to `dsg.load`.")
    with using_threads(threads):
        if not isinstance(model, Model):
            refuse_overwrite(output, [Path(model, name) for name in model_folder.FILES])
            model = model_folder.load(model, device, int8)
        examples: Iterable[Example] = model.read(data, model.columns(columns, options))
        if isinstance(data, Sized) and not isinstance(data, str):
            examples = list(examples)
        elif isinstance(data, str | os.PathLike) and os.fspath(data) != "-":
            examples = _read_through(examples)
        outputs, more = model.decode(examples, **options), Alternatives(model, nbest, options)
        return _write(model, tqdm(outputs, unit=" texts", leave=False, delay=2, disable=None), output, fallback, more)


def _read_through(examples: Iterable[Example]) -> Iterator[Example]:
    """Read to the end first, so that a bad last row is refused at once. The rows wait on disk."""
    with tempfile.TemporaryFile() as spool:
        count = 0
        for example in examples:
            pickle.dump(example, spool)
            count += 1
        spool.seek(0)
        yield from (pickle.load(spool) for _ in range(count))


def _write(model: Model, outputs: Iterable[Output], output: StrPath, fallback: str | None, more: Alternatives) -> int:
    as_records, as_table = (
        ".jsonl" in Path(output).suffixes or os.fspath(output).endswith(".ndjson"),
        is_table_path(output),
    )
    counts: Counter[str] = Counter()
    rows = more.added_to(_rows(model, outputs, as_records or as_table, bool(fallback), counts))

    if as_table:
        for_examples, for_added = tee(rows)
        write_rows(
            output,
            (example for example, _ in for_examples),
            (more.as_columns(row) for _, row in for_added),
        )
    else:
        with atomic_text(output) as file:
            for example, row in rows:
                print(
                    json.dumps({"id": example.id} | row, ensure_ascii=False) if as_records else more.as_line(row),
                    file=file,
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
