"""The counts on a page's links. Each is the length of the list that choice.js gives for the link's address."""

from collections import Counter
from collections.abc import Iterable, Sequence

from dsg.analysis.report.terms import KINDS
from dsg.analysis.summary import Phrase
from dsg.auditing.marks import phrase_of
from dsg.auditing.pair import VERDICTS, PairAudit
from dsg.auditing.reasons import field_at_fault


class Counts:
    """`texts` counts by a filter and its value, such as `("kind", "date")`, and `findings` by kind or severity.

    `errors` are by kind. `fields` has the number of texts with an error in each, which is 0 for one with only doubts.
    """

    def __init__(self, audits: Iterable[PairAudit]) -> None:
        self.texts: Counter[tuple[str, str]] = Counter()
        self.findings: Counter[tuple[str, str]] = Counter()
        self.errors: Counter[str] = Counter()
        self.fields: Counter[str] = Counter()
        for audit in audits:
            found = [key for each in audit.findings for key in (("kind", each.kind), ("severity", each.severity))]
            phrases = (("phrase", phrase_of(audit, finding)) for finding in audit.findings)
            self.texts.update({("verdict", audit.verdict), *found, *phrases})
            self.findings.update(found)
            self.errors.update(finding.kind for finding in audit.errors)
            wrong = {field_at_fault(audit.example, each) for each in audit.errors}
            fields = dict.fromkeys(field_at_fault(audit.example, each) for each in audit.findings)
            self.fields.update({field: int(field in wrong) for field in fields if field})

    def wrong_fields(self, most: int) -> list[tuple[str, int]]:
        """The fields that most texts get wrong."""
        return (+self.fields).most_common(most)

    def recount(self, phrases: Iterable[Phrase]) -> list[Phrase]:
        """A summary's phrases, with the numbers of texts that the page lists for them."""
        counted = (phrase._replace(count=self.texts["phrase", phrase.text]) for phrase in phrases)
        return sorted((phrase for phrase in counted if phrase.count), key=lambda phrase: -phrase.count)


def kinds_of(counts: Iterable[Counts]) -> dict[str, str]:
    """The title of each kind that was found, the commonest first."""
    total = sum((each.findings for each in counts), Counter[tuple[str, str]]())
    return {kind: KINDS[kind][0] for (name, kind), _ in total.most_common() if name == "kind"}


def fields_of(counts: Iterable[Counts]) -> list[str]:
    """The fields that have a finding, in the order of the alphabet."""
    return sorted({field for each in counts for field in each.fields}, key=lambda field: (field.casefold(), field))


def differences(audits: Sequence[PairAudit | None], baseline: Sequence[PairAudit | None]) -> Counter[str]:
    """On how many inputs a system differs from the baseline in each way of `DIFFERENCES` in differences.js."""
    counts: Counter[str] = Counter()
    for audit, base in zip(audits, baseline, strict=True):
        if audit and base:
            change = VERDICTS.index(audit.verdict) - VERDICTS.index(base.verdict)
            ways = {
                "wording": audit.text != base.text,
                "findings": _phrases(audit) != _phrases(base),
                "triples": set(audit.omitted) != set(base.omitted),
                "better": change < 0,
                "worse": change > 0,
            }
            counts.update(way for way, holds in ways.items() if holds)
    return counts


def _phrases(audit: PairAudit) -> set[str]:
    return {phrase_of(audit, finding) for finding in audit.findings}
