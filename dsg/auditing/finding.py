"""Words of a text that the audit holds against it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from dsg.auditing.evidence import Evidence
from dsg.text.words import Span

KINDS = (
    *("name", "number", "unit", "date", "field", "polarity", "relation"),
    *("word", "phrase", "banned", "learned"),
)


class _Located(NamedTuple):
    start: int
    end: int
    kind: str
    triple: int | None = None


class Finding(_Located):
    """Characters `[start, end)` are unsupported. `triple` is the fact that they contradict, where one is known.

    `kind` is one of `KINDS`. A finding unpacks to these four values, and compares by them. It also has:

    - `severity`: `error` where the data contradicts the words or lacks their specific fact, and `doubt` for wording
      that nothing backs or denies. Unless it is given, it follows from the kind.
    - `path`: the field at fault in nested data. A null field has a path but no triple.
    - `reason`: what the data says, where no one triple shows it: "sauna is unknown".
    """

    severity: str
    path: str | None
    reason: str | None

    def __new__(
        cls,
        start: int,
        end: int,
        kind: str,
        triple: int | None = None,
        *,
        severity: str | None = None,
        path: str | None = None,
        reason: str | None = None,
    ) -> "Finding":
        finding = super().__new__(cls, start, end, kind, triple)
        finding.severity = severity or ("doubt" if kind == "phrase" else "error")
        finding.path, finding.reason = path, reason
        return finding

    @classmethod
    def _make(cls, iterable: Iterable[Any]) -> "Finding":  # type: ignore[override]
        return cls(*iterable)

    def _replace(self, **changes: Any) -> "Finding":
        return Finding(**self._asdict() | vars(self) | changes)


def finding_about(
    evidence: Evidence, words: Span, kind: str, fact: int | None, is_error: bool, reason: str | None = None
) -> Finding:
    """The finding for a range of words, which go against `fact` if there is one."""
    triple = path = None
    if fact is not None:
        about = evidence.facts[fact]
        triple, path = about.triple, about.path or None
        if not about.value:
            reason = reason or f"{path or about.relation} is unknown"
        elif triple is None:
            reason = reason or f"{path or about.relation} {'says otherwise' if about.prose else f'is {about.value}'}"
    severity = "error" if is_error else "doubt"
    return Finding(*evidence.reading.characters(*words), kind, triple, severity=severity, path=path, reason=reason)
