"""`dsg generate`: streams a model's texts into a file."""

import os
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sized
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from dsg.auditing.demands import check_fields
from dsg.data import Example, Source, input_files, is_table_path
from dsg.data.keywords import ColumnChoice
from dsg.data.tables.review import refuse_reviewed
from dsg.devices import Device, using_threads
from dsg.errors import DSGError, checked
from dsg.files import StrPath, refuse_overwrite
from dsg.files.progress import Progress
from dsg.generating import model_folder
from dsg.generating.alternatives import Alternatives
from dsg.generating.checks import Checks
from dsg.generating.model import KEYWORDS, Model
from dsg.generating.output_files import write_texts
from dsg.generating.untrained import Template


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

    `model` is a model or its folder; or `"template"` for the realiser, or a `.jinja` file. `.jsonl` adds ids, findings
    and verdicts, a table's suffix gives the rows back with those added, and any other path gets plain lines. `device`
    and `int8` are for loading a folder. `nbest` asks for several different texts a row.
    Other keywords are those of `Model.stream`.
    """
    options["fallback"] = fallback
    checks = Checks.take(options)
    refuse_overwrite(output, [] if isinstance(data, Example) else input_files(data))
    refuse_reviewed(output)
    if isinstance(model, Model) and (int8 or device != "auto"):
        raise DSGError("`device` and `int8` say how to load a model, and this one is loaded. Give them to `dsg.load`.")
    as_records = ".jsonl" in Path(output).suffixes or os.fspath(output).endswith(".ndjson")
    audited = as_records or is_table_path(output)
    with using_threads(threads), ExitStack() as stack:
        writer = model if isinstance(model, Model) else _open(model, output, device, int8)
        examples: Iterable[Example] = _with_fields(writer.read(data, writer.columns(columns, options)), checks)
        total = None
        if isinstance(data, Sized) and not isinstance(data, str):
            examples = list(examples)
            total = len(examples)
        elif isinstance(data, str | os.PathLike) and os.fspath(data) != "-":
            examples, total = _read_through(examples, stack.enter_context(tempfile.TemporaryFile()))
        progress = stack.enter_context(Progress("Writing", total))
        written = writer.write(progress.over(examples), checks, audited=audited, **options)
        if nbest != 1:
            if not isinstance(writer, Model):
                raise DSGError("--nbest needs a model: a template has one text for each row.")
            written = Alternatives(writer, nbest, checks, options).added_to(written)
        return write_texts(written, output, as_records, nbest)


def _open(name: StrPath, output: StrPath, device: Device, int8: bool) -> Model | Template:
    """A model folder wins over a template of its name."""
    if Template.is_named_by(name) and not model_folder.is_one(name):
        refuse_overwrite(output, [Path(name)])
        return Template(name, device)
    refuse_overwrite(output, [Path(name, file) for file in model_folder.FILES])
    return model_folder.load(name, device, int8)


def _with_fields(examples: Iterable[Example], checks: Checks) -> Iterator[Example]:
    """After the last row, refuse a required or optional field that none has had."""
    telling, seen = list[Example](), set[str]()
    for example in examples:
        if checks.required or checks.optional:
            fields = {*example.paths, *(relation for _, relation, _ in (*example.triples, *example.unknown))}
            telling += [example] * (not fields <= seen)
            seen |= fields
        yield example
    check_fields(telling, {"--required": checks.required, "--optional": checks.optional})


def _read_through(examples: Iterable[Example], spool: IO[bytes]) -> tuple[Iterator[Example], int]:
    """The rows and their number. They wait on disk, so that a bad last row is refused at once."""
    count = 0
    for example in examples:
        pickle.dump(example, spool)
        count += 1
    spool.seek(0)
    return (pickle.load(spool) for _ in range(count)), count
