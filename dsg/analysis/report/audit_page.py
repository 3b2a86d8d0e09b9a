"""The page of `dsg audit --html`."""

from dsg.analysis.audit import Audit
from dsg.analysis.report.examples import browser_data, example_data, text_data
from dsg.analysis.report.page import read_rows, write_page
from dsg.errors import checked
from dsg.files import StrPath
from dsg.support.marks import phrase_key

_KINDS = {
    "name": "Names",
    "number": "Numbers",
    "unit": "Units",
    "date": "Dates",
    "field": "Values of another field",
    "polarity": "Yes and no reversed",
    "word": "Single words",
    "phrase": "Phrases",
    "entailment": "Not entailed",
}


@checked()
def write_audit_page(path: StrPath, audit: Audit, title: str = "What the texts say beyond their data") -> None:
    """Write one offline page with an audit's summary and all its pairs."""
    examples = [
        example_data(pair.example, (text_data(0, text) for text in (pair, *pair.others)))
        for pair in read_rows(audit.pairs)
    ]
    kinds = sorted(audit.summary.kinds.items(), key=lambda kind: -kind[1])
    write_page(
        path,
        "audit.html",
        browser_data([("", "")], examples),
        title=title,
        names=[],
        summary=audit.summary,
        kinds=[(_KINDS.get(kind, kind), count) for kind, count in kinds],
        phrase_key=phrase_key,
    )
