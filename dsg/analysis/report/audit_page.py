"""The page of `dsg audit --html`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from dsg.analysis.audit import Audit
from dsg.analysis.report.counts import Counts, fields_of, kinds_of
from dsg.analysis.report.examples import browser_data, example_data, text_data
from dsg.analysis.report.page import read_rows, write_page
from dsg.analysis.summary import pair_key
from dsg.auditing.pair import PairAudit
from dsg.errors import checked
from dsg.files import StrPath

_LISTED = 12


@checked()
def write_audit_page(path: StrPath, audit: Audit, title: str = "What the texts say beyond their data") -> None:
    """Write one offline page with an audit's summary and all its pairs."""
    rows = [(pair, *pair.others) for pair in read_rows(audit.pairs)]
    examples = [
        example_data(row[0].example, (text_data(0, text, corrected=text.corrected) for text in row)) for row in rows
    ]
    texts = [text for row in rows for text in row]
    counts = Counts(texts)
    duplicates = _places(texts, audit.summary.duplicates[:_LISTED])
    write_page(
        path,
        "audit.html",
        browser_data([("", "")], examples) | {"unit": "text", "duplicates": duplicates},
        title=title,
        names=[],
        differences=[],
        summary=audit.summary,
        most=_LISTED,
        counts=counts,
        kinds=kinds_of([counts]),
        fields=fields_of([counts]),
        wrong_fields=counts.wrong_fields(_LISTED),
        phrases=counts.recount(audit.summary.phrases)[:_LISTED],
        duplicates=[[texts[place].id for place in places] for places in duplicates],
    )


def _places(texts: Sequence[PairAudit], groups: Sequence[Sequence[str]]) -> list[list[int]]:
    """Where some groups of duplicates stand among the texts. Ids alone cannot say, as texts may share them."""
    ids = {identifier for group in groups for identifier in group}
    same: dict[Any, list[int]] = defaultdict(list)
    for place, text in enumerate(texts):
        if text.id in ids:
            same[pair_key(text)].append(place)
    return [places for places in same.values() if len(places) > 1][: len(groups)]
