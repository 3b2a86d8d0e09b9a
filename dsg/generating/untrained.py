"""The realiser or a user's template, in a model's place in `dsg generate`."""

import os
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any

from dsg.auditing.demands import Demands
from dsg.auditing.judge import Judge
from dsg.auditing.verifier import open_verifier
from dsg.data import Columns, Example, Source
from dsg.data.keywords import ColumnChoice, take_columns
from dsg.devices import Device
from dsg.errors import DSGError, conform
from dsg.files import StrPath
from dsg.generating.checks import Checks
from dsg.generating.inputs import examples_in
from dsg.generating.verdicts import Written, with_audits, with_fallback, with_warnings
from dsg.realise.template import render_all
from dsg.realise.user_template import UserTemplate
from dsg.realise.wording import Wording
from dsg.settings import flag


class Template:
    """Has the methods of `Model` that `dsg.generate` calls."""

    def __init__(self, name: StrPath, device: Device) -> None:
        self._render = render_all if os.fspath(name) == "template" else UserTemplate(name).render_all
        self._device = device

    @staticmethod
    def is_named_by(name: StrPath) -> bool:
        return os.fspath(name) == "template" or os.fspath(name).lower().endswith((".jinja", ".jinja2", ".j2"))

    def columns(self, columns: ColumnChoice, options: dict[str, Any]) -> Columns:
        return take_columns(columns, options)

    def read(self, data: Source | Example, columns: Columns) -> Iterator[Example]:
        return examples_in(data, columns)

    def write(self, examples: Iterable[Example], checks: Checks, audited: bool, **options: Any) -> Iterator[Written]:
        """`verify` lets the verifier help with the verdicts."""
        if unused := [
            name for name, value in options.items() if value is not None and name not in ("verify", "batch_size")
        ]:
            raise DSGError(f"{flag(unused[0])} steers a model's search, and a template has none. Leave it out.")
        verify = conform(options.get("verify") or False, bool, "--verify") or checks.verifier is not None
        judge = Judge(
            verifier=open_verifier(checks.verifier, self._device) if verify else None,
            demands=Demands(checks.required, checks.optional),
        )
        given, rendered = tee(examples)
        written = with_warnings(
            Written(example, text) for text, example in zip(self._render(rendered), given, strict=True)
        )
        if checks.asks_for_fallback:
            written = with_fallback(written, judge, checks, Wording())
        return with_audits(written, judge) if audited else written
