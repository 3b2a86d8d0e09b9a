"""A call to write texts, with its options checked and its verifier loaded, ready for any number of rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from dsg.auditing.auditor import Auditor
from dsg.data import Example
from dsg.data.keywords import COLUMN_KEYWORDS
from dsg.generating.checks import CHECK_KEYWORDS, Checks
from dsg.generating.verdicts import Written, with_audits, with_corrections, with_fallback
from dsg.realise.template import warn_of_language
from dsg.realise.wording import Wording
from dsg.settings import GenerationSettings, names_of

KEYWORDS = (*names_of(GenerationSettings), "batch_size", *CHECK_KEYWORDS, *COLUMN_KEYWORDS)
"""The options that `dsg.generate` and a model's methods take."""


@dataclass(frozen=True)
class Job:
    """A model's or a template's `job` method makes one. Calls are independent: none changes what a later one gives."""

    draft: Callable[[Iterable[Example]], Iterator[Written]]
    """The writer's own text for each row."""
    auditor: Auditor
    checks: Checks
    wording: Wording
    audited: bool
    """Whether every text needs an audit, and not only those that are verified or may be replaced."""
    _warn_once: Callable[[], None] = field(default_factory=lambda: cache(warn_of_language), init=False)

    def __call__(self, examples: Iterable[Example]) -> Iterator[Written]:
        written = self.draft(map(self.auditor.demands.with_required_prose, examples))
        if self.checks.asks_for_fallback:
            written = with_fallback(written, self.auditor, self.checks, self.wording, self._warn_once)
        return with_corrections(with_audits(written, self.auditor), self.auditor) if self.audited else written
