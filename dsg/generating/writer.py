"""Opens whatever writes the texts: a trained model, a language model or a template.

torch takes seconds to import, and a template or a server needs none of it. So it is imported where it is used.
"""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from dsg.auditing.auditor import Auditor
from dsg.data import Example, input_files
from dsg.data.keywords import ColumnChoice
from dsg.errors import DSGError, checked, conform
from dsg.files import StrPath, refuse_overwrite
from dsg.generating.asking.language_model import ASKING_KEYWORDS, LanguageModel, refuse_asking
from dsg.generating.checks import Checks
from dsg.generating.job import KEYWORDS
from dsg.generating.output_files import record_of
from dsg.generating.untrained import Template
from dsg.settings import MODEL_FILE

if TYPE_CHECKING:
    from dsg.generating.model import Model

    AnyWriter = Model | LanguageModel | Template
else:
    AnyWriter = Any

WRITER_KEYWORDS = (*KEYWORDS, *ASKING_KEYWORDS)


class Writer:
    """Loads a writer and its verifier once, and then writes for one record at a time. Threads may share one.

    It takes the `model` and the keywords of `dsg.generate`, bar `nbest`.
    """

    @checked(passes_on=WRITER_KEYWORDS)
    def __init__(
        self,
        model: Any,
        *,
        columns: ColumnChoice = None,
        device: Any = "auto",
        int8: bool = False,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        self._model, self._threads = model, threads
        with torch_threads(model, threads):
            self._writer = open_writer(model, options, device, int8, threads)
            checks = Checks.take(options)
            self._columns = self._writer.columns(columns, options)
            self._job = self._writer.job(checks, audited=True, threads=threads, **options)
        self.auditor: Auditor = self._job.auditor
        self._has_seen_fields = False
        # A language model's requests go side by side. Other writers keep state, or the CPU busy.
        self._turn = nullcontext() if isinstance(self._writer, LanguageModel) else Lock()

    def write(self, record: Any) -> dict[str, Any]:
        """The text for a dict or an `Example`, with its verdict, as a line of `dsg generate -o FILE.jsonl` has them."""
        if not isinstance(record, Example | Mapping):
            raise DSGError(f"`record` cannot be a {type(record).__name__}. Give one dict; dsg.generate takes many.")
        with self._turn, torch_threads(self._model, self._threads):
            examples = list(self._writer.read([record], self._columns))
            if not self._has_seen_fields:  # Once a record has had the named fields, no name is a slip.
                self.auditor.check_fields(examples)
                self._has_seen_fields = True
            return record_of(next(self._job(examples)))


def open_writer(
    model: Any, options: dict[str, Any], device: Any, int8: bool, threads: int | None, output: StrPath = "-"
) -> AnyWriter:
    """What a language model needs of `options` is taken out of it. `output` may be none of the writer's own files."""
    if LanguageModel.is_named_by(model):
        if int8:
            raise DSGError("--int8 is for a model from dsg train, and this is a language model. Leave it out.")
        if options.get("examples") is not None:
            refuse_overwrite(output, input_files(options["examples"]))
        return LanguageModel.taking(model, options, device, threads)
    refuse_asking(options)
    if _names_a_template(model):
        refuse_overwrite(output, [Path(model)])
        return Template(model, device)
    from dsg.generating import model_folder
    from dsg.generating.model import Model

    if not isinstance(model := conform(model, Model | StrPath, "`model`"), Model):
        refuse_overwrite(output, [Path(model, file) for file in model_folder.FILES])
        return model_folder.load(model, device, int8)
    if int8 or device != "auto":
        raise DSGError("`device` and `int8` say how to load a model, and this one is loaded. Give them to `dsg.load`.")
    return model


def torch_threads(model: Any, count: int | None) -> AbstractContextManager[None]:
    """Limit torch's threads for a trained model. A chat model limits its own."""
    if count is not None and count < 1:
        raise DSGError(f"--threads cannot be {count}. It must be at least 1.")
    if count is None or _names_a_template(model) or LanguageModel.is_named_by(model):
        return nullcontext()
    from dsg.devices import using_threads

    return using_threads(count)


def _names_a_template(model: Any) -> bool:
    """A model folder wins over a template of its name."""
    is_name = isinstance(model, str | os.PathLike)
    return is_name and Template.is_named_by(model) and not Path(model, MODEL_FILE).is_file()
