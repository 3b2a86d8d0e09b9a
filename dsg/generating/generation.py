"""`dsg generate`: streams the texts of a model, a language model or a template into a file."""

import os
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import ExitStack
from typing import IO, Any

from dsg.auditing.demands import check_fields
from dsg.auditing.glossary import read_glossary
from dsg.auditing.verifier.adapter import SHIPPED
from dsg.data import Example, Source, input_files
from dsg.data.keywords import ColumnChoice
from dsg.data.tables.review import refuse_reviewed
from dsg.errors import DSGError, checked, conform
from dsg.files import StrPath, refuse_overwrite
from dsg.files.journal import Journal, digest_of_files, open_journal
from dsg.files.progress import Progress
from dsg.generating.asking.language_model import LanguageModel
from dsg.generating.checks import Checks
from dsg.generating.job import Job
from dsg.generating.output_files import OutputFile
from dsg.generating.resuming import in_chunks
from dsg.generating.untrained import Template
from dsg.generating.verdicts import Written
from dsg.generating.writer import WRITER_KEYWORDS, AnyWriter, open_writer, torch_threads

# A killed run loses at most so many rows, or two batches if that is more.
_CHUNK = 256


@checked(passes_on=WRITER_KEYWORDS)
def generate(
    model: Any,
    data: Source | Example,
    output: StrPath = "-",
    *,
    columns: ColumnChoice = None,
    fallback: str | None = None,
    nbest: int = 1,
    device: Any = "auto",
    int8: bool = False,
    threads: int | None = None,
    **options: Any,
) -> int:
    """Write one output for each row of `data`, in order, and return their number.

    `model` is a model or its folder; `"template"` for the realiser, or a `.jinja` file; or a language model: a chat
    model's name or folder, a server's URL with a `model_name`, or a function. Only that takes `examples`,
    `instructions` and `tries`. `.jsonl` adds ids, findings and verdicts, a table's suffix gives the rows back with
    those added, and any other path gets plain lines. `device` and `int8` are for loading a folder. `nbest` asks for
    several different texts a row.
    Other keywords are those of `Model.stream`. Calling again with the same arguments resumes an interrupted run.
    """
    options["fallback"] = fallback
    refuse_overwrite(output, [] if isinstance(data, Example) else input_files(data))
    refuse_reviewed(output)
    file = OutputFile(output, nbest)
    with ExitStack() as stack:
        stack.enter_context(torch_threads(model, threads))
        writer = open_writer(model, options, device, int8, threads, output)
        checks = Checks.take(options)
        examples: Iterable[Example] = _with_fields(writer.read(data, writer.columns(columns, options)), checks)
        total = None
        if isinstance(data, Sized) and not isinstance(data, str):
            examples = list(examples)
            total = len(examples)
        elif isinstance(data, str | os.PathLike) and os.fspath(data) != "-":
            examples, total = _read_through(examples, stack.enter_context(tempfile.TemporaryFile()))
        job = writer.job(checks, audited=file.shows_audits, threads=threads, **options)
        write = job if nbest == 1 else _with_alternatives(writer, job, nbest, options)
        size = max(_CHUNK, 2 * conform(options.get("batch_size") or 0, int, "`batch_size`"))
        size = writer.chunk if isinstance(writer, LanguageModel) else size
        fingerprint = None
        if os.fspath(output) != "-" and (total is None or total > size):
            fingerprint = _fingerprint(
                writer, job, options | {"nbest": nbest, "threads": threads, "device": device, "chunk": size}
            )
        if isinstance(writer, LanguageModel):  # Its replies cost money, so they outlive a change of rows or options.
            journal = stack.enter_context(open_journal(output, "replies"))
            stack.enter_context(writer.keeping_replies(journal))
        else:
            journal = stack.enter_context(open_journal(output if fingerprint else None, fingerprint))
        progress = stack.enter_context(Progress("Writing", total))
        chunks = journal if fingerprint else Journal()
        results = in_chunks(
            examples, lambda rows: map(file.result_of, write(rows)), size, chunks, progress, fingerprint
        )
        return file.write(results, job.auditor.judged_by)


def _with_alternatives(
    writer: AnyWriter, job: Job, nbest: int, options: dict[str, Any]
) -> Callable[[Iterable[Example]], Iterator[Written]]:
    if isinstance(writer, Template | LanguageModel):
        raise DSGError("--nbest needs a model from dsg train: this writer has one text for each row.")
    from dsg.generating.alternatives import Alternatives  # It imports torch.

    alternatives = Alternatives(writer, nbest, job.checks, options)
    return lambda examples: alternatives.added_to(job(examples))


def _fingerprint(writer: AnyWriter, job: Job, options: dict[str, Any]) -> list[Any] | None:
    """All that the results depend on, bar the rows. None if the verifier is a function, which may have changed."""
    verifier = job.checks.verifier
    if not (verifier is None or isinstance(verifier, str | os.PathLike)):
        return None
    files = digest_of_files(
        each for each in (verifier or SHIPPED, job.checks.glossary) if isinstance(each, str | os.PathLike)
    )
    # A run may have gone on without a verifier that could not be downloaded.
    return [writer.digest(), job.checks, files, job.auditor.verifier is not None, job.audited, sorted(options.items())]


def _with_fields(examples: Iterable[Example], checks: Checks) -> Iterator[Example]:
    """After the last row, refuse a required or optional field that none has had."""
    telling, seen = list[Example](), set[str]()
    names = {"--required": checks.required, "--optional": checks.optional}
    names["The glossary's `required`"] = read_glossary(checks.glossary).required
    for example in examples:
        if any(names.values()):
            fields = {*example.paths, *(each[1] for each in (*example.triples, *example.unknown, *example.prose))}
            telling += [example] * (not fields <= seen)
            seen |= fields
        yield example
    check_fields(telling, names)


def _read_through(examples: Iterable[Example], spool: IO[bytes]) -> tuple[Iterator[Example], int]:
    """The rows and their number. They wait on disk, so that a bad last row is refused at once."""
    count = 0
    for example in examples:
        pickle.dump(example, spool)
        count += 1
    spool.seek(0)
    return (pickle.load(spool) for _ in range(count)), count
