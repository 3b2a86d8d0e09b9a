"""The audit of one text."""

from dataclasses import dataclass, field
from typing import Any

from dsg.auditing.finding import Finding
from dsg.auditing.marks import highlight
from dsg.data.example import Example
from dsg.text.words import Span

VERDICTS = ("pass", "review", "fail")

_REASONS = {"phrase": "not in the data", "banned": "a banned phrase"}
_CONTRADICTIONS = {"field": "said of the wrong field", "polarity": "the wrong way round"}
_PREDICATES = {
    "field": "mixes up two fields",
    "polarity": "contradicts the data",
    "relation": "is not what the data says",
}


@dataclass
class PairAudit:
    """What one text invents, omits and repeats. Spans are `[start, end)` character offsets into `text`.

    `findings` says why each span is unsupported, and `backing` holds (start, end, triple index). Where a row has
    several texts, this is the audit of the first and `others` holds the rest. `required` and `optional` are triples,
    `cut` says that a generator reached its length limit, and `chances` has the verifier's that a triple is stated.
    """

    example: Example = field(repr=False)
    text: str
    words: int
    unsupported: list[Span]
    unsupported_words: int
    findings: list[Finding]
    omitted: list[int]
    repeated: list[Span]
    repeated_words: int
    backing: list[tuple[int, int, int]]
    others: list["PairAudit"] = field(default_factory=list, repr=False)
    required: list[int] = field(default_factory=list, repr=False)
    optional: list[int] = field(default_factory=list, repr=False)
    cut: bool = field(default=False, repr=False)
    chances: dict[int, float] = field(default_factory=dict, repr=False)
    refused: list[int] = field(default_factory=list, repr=False)
    """The omitted triples whose values are in the text, but which the verifier finds unstated."""
    corrected: str | None = field(default=None, repr=False)
    """The text with each wrong value replaced, if that mends every error and each right value is certain."""
    says_nothing: bool = field(default=False, repr=False)
    """Whether the text has words, but none of them speaks of a fact."""
    is_verified: bool = field(default=False, repr=False)
    """Whether a verifier has read the text."""
    unchecked: bool = field(default=False, repr=False)
    """Whether the verifier should have read the text, and could not be had."""

    @property
    def id(self) -> str:
        """The example's id."""
        return self.example.id

    @property
    def unsupported_share(self) -> float:
        """The share of words in unsupported spans."""
        return self.unsupported_words / self.words if self.words else 0.0

    @property
    def coverage(self) -> float:
        """The share of triples that the text states; 1 where there are none."""
        return 1 - len(self.omitted) / len(self.example.triples) if self.example.triples else 1.0

    @property
    def errors(self) -> list[Finding]:
        """The findings whose severity is `error`."""
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def missing(self) -> list[int]:
        """The omitted triples that are not optional."""
        return [triple for triple in self.omitted if triple not in self.optional]

    @property
    def verdict(self) -> str:
        """`fail` for all that `feedback` names, and `review` for any lesser fault or a text that was not checked."""
        if self.feedback:
            return "fail"
        # A text about nested data picks its fields.
        is_short = self.missing and self.example.data is None
        return "review" if self.findings or self.repeated or is_short or self.unchecked else "pass"

    @property
    def feedback(self) -> str:
        """What makes the verdict `fail`, in sentences for a person or for a language model's retry."""
        said = ["The text is empty."] * (not self.words) + ["The text breaks off."] * self.cut
        said += ["The text states nothing that the data has."] * self.says_nothing
        for finding in self.errors:
            start, end, kind, index = finding
            words = " ".join(self.text[start:end].split())
            if kind == "banned":
                said.append(f'"{words}" must not be used.')
            elif finding.reason and finding.reason.endswith(" is unknown"):
                said.append(f'"{words}" cannot be said either way: {finding.reason}.')
            elif finding.reason:
                said.append(f'"{words}" is not what the data says: {finding.reason}.')
            elif index is None:
                said.append(f'"{words}" is not in the data.')
            else:
                said.append(f'"{words}" {_PREDICATES.get(kind, "is wrong")}: {self._fact(index)}.')
        said += [f"The text must say that {self._fact(index)}." for index in self.omitted if index in self.required]
        return " ".join(dict.fromkeys(said))

    def _fact(self, index: int) -> str:
        head, relation, tail = self.example.triples[index]
        owner = f" for {self.example.label(head)}" if head else ""
        return " ".join(f"{relation} is {self.example.label(tail)}{owner}".split())

    def explain(self, *findings: Finding) -> str:
        """Findings in words: `$59 (wrong number; price is $49)`."""
        explained = []
        for finding in findings:
            start, end, kind, index = finding
            reason = finding.reason or _REASONS.get(kind, f"{kind} not in the data")
            if index is not None and not finding.reason:
                _, relation, tail = self.example.triples[index]
                reason = f"{_CONTRADICTIONS.get(kind, f'wrong {kind}')}; {relation} is {self.example.label(tail)}"
            explained.append(f"{' '.join(self.text[start:end].split())} ({reason})")
        return ", ".join(explained)

    def to_record(self) -> dict[str, Any]:
        """The JSON object that `dsg audit` writes."""
        record = {
            "id": self.id,
            "text": self.text,
            "unsupported": [list(span) for span in self.unsupported],
            "unsupported_share": self.unsupported_share,
            "omitted": self.omitted,
            "coverage": self.coverage,
            "repeated": [list(span) for span in self.repeated],
            "backing": [list(entry) for entry in self.backing],
            "findings": list(map(self._finding_record, self.findings)),
            "words": self.words,
            "verdict": self.verdict,
            "feedback": self.feedback,
            **({"corrected": self.corrected} if self.corrected else {}),
        }
        return record | {"others": [other.to_record() for other in self.others]} if self.others else record

    def _finding_record(self, finding: Finding) -> dict[str, Any]:
        record = finding._asdict() | {"text": self.text[finding.start : finding.end], "severity": finding.severity}
        if self.example.data is not None:
            record["path"] = finding.path and str(finding.path)
        return record | {"reason": finding.reason} if finding.reason else record

    def to_cells(self) -> dict[str, Any]:
        """A spreadsheet's columns, with words in place of offsets. A row with several texts gets its worst figures."""
        pairs = [self, *self.others]
        triples = self.example.labelled_triples()
        omitted = sorted({index for pair in pairs for index in pair.omitted})
        return {
            "unsupported": " | ".join(pair.text[start:end] for pair in pairs for start, end in pair.unsupported),
            "unsupported_share": round(max(pair.unsupported_share for pair in pairs), 4),
            "reasons": " | ".join(pair.explain(finding) for pair in pairs for finding in pair.findings),
            "omitted": " | ".join(f"{triples[index].relation}: {triples[index].tail}" for index in omitted),
            "coverage": round(min(pair.coverage for pair in pairs), 4),
            "repeated": " | ".join(pair.text[start:end] for pair in pairs for start, end in pair.repeated),
            "verdict": max((pair.verdict for pair in pairs), key=VERDICTS.index),
            "feedback": " ".join(filter(None, (pair.feedback for pair in pairs))),
            "corrected": " | ".join(filter(None, (pair.corrected for pair in pairs))),
        }

    def _repr_html_(self) -> str:
        return highlight(self.example, self)
