"""The audit of one text."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from typing import Any

from dsg.auditing.corrections import correct
from dsg.auditing.marks import highlight
from dsg.auditing.nested.audit import revise
from dsg.data.example import Example
from dsg.support.base import Support, project
from dsg.support.checks.phrases import spare_names
from dsg.support.checks.repetition import repeated_words
from dsg.support.facts.evidence import members
from dsg.support.lexical import LexicalSupport, match
from dsg.support.reading import RELATION, WRONG, Finding, Reading
from dsg.text.words import SENTENCE, WORD_LISTS, Span, Words, keys_of, runs

# A word that another source of support weighs below this is unsupported.
THRESHOLD = 0.5
_PRAISE = keys_of(WORD_LISTS["praise"])
VERDICTS = ("pass", "review", "fail")

_REASONS = {"phrase": "not in the data", "entailment": "not entailed", "banned": "a banned phrase"}
_CONTRADICTIONS = {"field": "said of the wrong field", "polarity": "the wrong way round"}
_PREDICATES = {"field": "mixes up two fields", "polarity": "contradicts the data"}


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
        """`fail` for an error, an empty or cut text, or a required field left out; `review` for any lesser fault."""
        if self.feedback:
            return "fail"
        # A text about nested data picks its fields.
        is_short = self.missing and self.example.data is None
        return "review" if self.findings or self.repeated or is_short else "pass"

    @property
    def feedback(self) -> str:
        """What makes the verdict `fail`, in sentences for a person or for a language model's retry."""
        said = ["The text is empty."] * (not self.words) + ["The text breaks off."] * self.cut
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

    @cached_property
    def corrected(self) -> str | None:
        """The text with each wrong value replaced, if that mends every error and each right value is certain."""
        return correct(self, audit_pair)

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


def audit_pair(example: Example, text: str, support: Support | None = None) -> PairAudit:
    """Audit one text. `support` decides the unsupported spans; omissions and repeats always come from the words."""
    return conclude(example, match(example, text), support or LexicalSupport())


def conclude(example: Example, reading: Reading, support: Support) -> PairAudit:
    """Finish the audit of a reading that `match` began."""
    flags = flag_words(example, reading, support)
    if is_selective(example, support):
        return sum_up(example, reading, *revise([(example, reading)])[0])
    return sum_up(example, reading, flags)


def is_selective(example: Example, support: Support) -> bool:
    """Whether harmless wording passes, as it does for nested data unless the support is strict or learned."""
    return example.data is not None and isinstance(support, LexicalSupport) and not support.strict


def flag_words(example: Example, reading: Reading, support: Support) -> list[bool]:
    """Whether each word is unsupported."""
    if isinstance(support, LexicalSupport):
        flags = support.judge(reading)
        return flags if support.strict else spare_names(reading, flags)
    LexicalSupport().judge(reading)
    words = reading.words
    weights = project(support.weigh(example, words.text), list(zip(words.starts, words.ends, strict=True)))
    return [weight < THRESHOLD for weight in weights]


def sum_up(example: Example, reading: Reading, flags: list[bool], findings: list[Finding] | None = None) -> PairAudit:
    """The audit of a finished reading. Unless they are given, its `findings` follow from its faults and flags."""
    words = reading.words
    stretches = _stretches(words, flags)
    repeats = repeated_words(reading)
    if findings is None:
        findings = [_placed(example, finding) for finding in _findings(reading, stretches)]
    return PairAudit(
        example=example,
        text=words.text,
        words=len(words),
        unsupported=[reading.characters(*stretch) for stretch in stretches],
        unsupported_words=sum(flags),
        findings=findings,
        omitted=[triple for triple in range(len(example.triples)) if triple not in reading.stated],
        repeated=[words.span(*stretch) for stretch in _stretches(words, repeats)],
        repeated_words=sum(repeats),
        backing=_backing(reading, flags),
        chances=reading.chances,
        refused=reading.refused,
    )


def _placed(example: Example, finding: Finding) -> Finding:
    known = example.paths and finding.triple is not None
    return finding._replace(path=example.paths[finding.triple or 0]) if known else finding


def _stretches(words: Words, flags: list[bool]) -> list[Span]:
    """The runs of flagged words, cut at the ends of sentences."""
    found: list[Span] = []
    for first, stop in runs(flags) if True in flags else ():
        cuts = [index for index in range(first + 1, stop) if words.breaks[index] == SENTENCE]
        found += pairwise([first, *cuts, stop])
    return found


def _findings(reading: Reading, stretches: list[Span]) -> list[Finding]:
    """The errors inside each unsupported span. A span that is mostly other words is also a finding itself."""
    starts = [first for first, _ in stretches]
    inside: list[list[tuple[int, int, str, int | None]]] = [[] for _ in stretches]
    for first, stop, kind, triple in sorted(reading.faults, key=lambda fault: fault[:2]):
        at = bisect_right(starts, first) - 1
        if at >= 0 and first < stretches[at][1]:
            last = inside[at][-1] if inside[at] else None
            if last and last[2] == kind == "name" and first <= last[1]:
                inside[at][-1] = (last[0], max(stop, last[1]), kind, triple if last[3] is None else last[3])
            else:
                inside[at].append((first, stop, kind, triple))
    found = []
    for (first, stop), faults in zip(stretches, inside, strict=True):
        if not faults or 2 * sum(fault[1] - fault[0] for fault in faults) < stop - first:
            faults.insert(0, (first, stop, "phrase", None))
        for a, b, kind, triple in faults:
            praises = kind == "word" and triple is None and reading.words.items[a].key in _PRAISE
            found.append(Finding(*reading.characters(a, b), kind, triple, severity="doubt" if praises else None))
    return found


def _backing(reading: Reading, flags: list[bool]) -> list[tuple[int, int, int]]:
    """The words of each stated triple's tail, head and relation."""
    evidence, words, roles = reading.evidence, reading.words, reading.roles
    stated = sum(1 << triple for triple in reading.stated)
    found, shown = set(), 0
    mentions = [m for m in reading.mentions + reading.answered if roles[m.first] != WRONG and not flags[m.first]]
    for mention in sorted(mentions, key=attrgetter("nested")):
        # A subject that no triple states is still backed by the first that has it.
        heads = evidence.as_head[mention.node]
        triples = (
            mention.tails & stated & ~shown if mention.nested else (mention.tails | heads) & stated or heads & -heads
        )
        shown |= mention.tails
        start, end = reading.characters(mention.first, mention.stop)
        for triple in members(triples):
            found.add((start, end, triple))
    for index, role in enumerate(roles):
        if role == RELATION and not flags[index]:
            for triple in members(evidence.pointing.get(words.items[index].key, 0) & stated):
                found.add((words.starts[index], words.ends[index], triple))
    return sorted(found)
