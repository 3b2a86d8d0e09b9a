"""The realiser or a user's template, in a model's place in `dsg generate`."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from dsg.data import Columns, Example, Source
from dsg.data.keywords import ColumnChoice, take_columns
from dsg.errors import DSGError, conform
from dsg.files import StrPath
from dsg.files.journal import digest_of
from dsg.generating.checks import Checks
from dsg.generating.inputs import examples_in
from dsg.generating.job import Job
from dsg.generating.verdicts import Written
from dsg.realise.template import SAMPLE, render, renderer_for
from dsg.realise.user_template import UserTemplate
from dsg.realise.wording import Wording
from dsg.settings import flag


class Template:
    """Has the methods of `Model` that `dsg.generate` calls. It imports no torch."""

    def __init__(self, name: StrPath, device: Any) -> None:
        self._own = None if os.fspath(name) == "template" else UserTemplate(name)
        self._render: Callable[[Example], str] = self._own.render if self._own else render
        self._device = device

    @staticmethod
    def is_named_by(name: StrPath) -> bool:
        return os.fspath(name) == "template" or os.fspath(name).lower().endswith((".jinja", ".jinja2", ".j2"))

    def columns(self, columns: ColumnChoice, options: dict[str, Any]) -> Columns:
        return take_columns(columns, options)

    def read(self, data: Source | Example, columns: Columns) -> Iterator[Example]:
        """What depends on the data as a whole is settled here, so that a job can write any of its rows alone."""
        examples = examples_in(data, columns)
        if self._own:
            yield from self._own.checking_names(examples)
        else:
            self._render = renderer_for(first := list(islice(examples, SAMPLE)))
            yield from chain(first, examples)

    def job(self, checks: Checks, audited: bool, threads: int | None = None, **options: Any) -> Job:
        """`verify=False` gives the verdicts without the verifier."""
        if unused := [
            name for name, value in options.items() if value is not None and name not in ("verify", "batch_size")
        ]:
            raise DSGError(f"{flag(unused[0])} steers a model's search, and a template has none. Leave it out.")
        verify = conform(options.get("verify"), bool | None, "--verify")
        auditor = checks.auditor(verify, audited, self._device, threads)
        return Job(self._draft, auditor, checks, Wording(), audited)

    def digest(self) -> str:
        """Differs between two templates that might write different texts."""
        return digest_of(self._own and self._own.source)

    def _draft(self, examples: Iterable[Example]) -> Iterator[Written]:
        return (Written(example, self._render(example)) for example in examples)
