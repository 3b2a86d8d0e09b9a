"""What the server does with one record. A record is only data: the models and the flags are fixed at the start."""

from collections.abc import Mapping
from typing import Any

from dsg.auditing.auditor import Auditor
from dsg.auditing.pair import PairAudit
from dsg.data import read_examples
from dsg.data.columns import fold
from dsg.data.keywords import ColumnChoice, take_columns
from dsg.generating.writer import Writer

Record = Mapping[str, Any]

_JUDGING = ("verify", "glossary", "required", "optional", "strict")


class Service:
    """Takes the keywords of `dsg.Writer`. Any number of threads may share one."""

    def __init__(self, model: Any, columns: ColumnChoice = None, **options: Any) -> None:
        self._columns = take_columns(columns, options)
        self._writer = Writer(model, columns=self._columns, **options)
        # The writer's own auditor excuses the fields that its model never learned to say, and `dsg audit` does not.
        verifier = self._writer.auditor.verifier
        judging = {name: value for name, value in options.items() if name in _JUDGING}
        self._auditor = Auditor(verifier=verifier, columns=self._columns, **judging)
        self.judged_by, self.text_key = self._auditor.judged_by, self._columns.text or "text"

    def check(self, record: Record) -> PairAudit:
        """An empty text fails the audit, while a missing one is the caller's mistake."""
        if self._has_text_key(record):
            return self._auditor.check(record)
        return self._auditor.check(read_examples([record], self._columns, need_texts=True)[0])

    def generate(self, record: Record) -> dict[str, Any]:
        if self._columns.text and not self._has_text_key(record):  # A column that is named must exist.
            record = {**record, self.text_key: None}
        return self._writer.write(record)

    def _has_text_key(self, record: Record) -> bool:
        return fold(self.text_key) in map(fold, record)
