"""The sheet of an audit's workbook on which a person accepts or rejects each finding."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from dsg.analysis.carry_over import carried_over, locate, loose_id, words_pattern
from dsg.auditing.decisions import OMITTED, Decision, fact_of, fact_of_triple, text_digest
from dsg.auditing.pair import PairAudit
from dsg.auditing.reasons import REASONS
from dsg.data import Columns, Example, read_examples
from dsg.data.cells import cell_text, excerpt
from dsg.data.formats import Format, declared_format, open_table
from dsg.data.nested.record import DATA
from dsg.data.objects import decode_json
from dsg.data.places import Oddities
from dsg.data.streams import open_stream, source_name
from dsg.data.tables.names import GENERATED, PREFIX, REVIEW_SHEET
from dsg.data.tables.review import FORMAT_VERSION, ReviewRow, read_review, typed_rows
from dsg.data.tables.table import Sheet, visible_rows
from dsg.errors import DSGError
from dsg.files import StrPath
from dsg.text.words import SENTENCE, Span, Words

logger = logging.getLogger(__name__)

_DECISION = "decision (accept = the text is fine as it is; reject = the text is wrong)"
_CHOICES = "accept: the text is fine", "reject: the text is wrong"
_WIDTHS = {
    **{"id": 12, "severity": 9, "words": 28, "problem": 32, "the data says": 28, "sentence": 64, _DECISION: 30},
    **{"kind": 10, f"start (format {FORMAT_VERSION})": 10},
}
_MOST_ROWS, _MOST_CHARACTERS, _CONTEXT = 1_000_000, 2000, 40


def review_sheet(pairs: Sequence[PairAudit], earlier: Sequence[ReviewRow] = ()) -> Sheet:
    """One row for each fault: first all that fail a text, and then the doubts, each in the order of the input.

    `earlier` is what a reviewer typed on the sheet that this one replaces.
    """
    listed = sorted(((pair.text, row) for pair in pairs for row in _rows(pair)), key=lambda each: each[1][1] != "error")
    if len(listed) > (most := max(0, _MOST_ROWS - len(earlier))):
        logger.warning("warning: the sheet %r lists %d of the %d findings.", REVIEW_SHEET, most, len(listed))
    notes, rows = carried_over(listed[:most], earlier)
    if earlier:
        message = "Kept the reviewer's %d rows. %d of them fit no finding now, and stand at the end of the sheet."
        logger.info(message, len(earlier), len(rows) - min(most, len(listed)))
    choices = {list(_WIDTHS).index(_DECISION): _CHOICES}
    return Sheet(REVIEW_SHEET, [[*_WIDTHS, *notes], *rows], [*_WIDTHS.values(), *[30] * len(notes)], choices)


def _rows(pair: PairAudit) -> Iterator[list[Any]]:
    words = Words(pair.text if pair.findings else "")
    if not pair.words:
        yield [pair.id, "error", None, "The text is empty", None, None, None, "empty", None]
    if pair.says_nothing:
        yield [
            pair.id,
            "error",
            None,
            "The text states no fact",
            None,
            pair.text[:_MOST_CHARACTERS],
            None,
            "empty",
            None,
        ]
    for finding in pair.findings:
        start, end, kind, _ = finding
        said, sentence = (pair.text[a:b][:_MOST_CHARACTERS] for a, b in ((start, end), _sentence(words, start, end)))
        fact = fact_of(pair, finding)
        problem = REASONS.get(kind, "The data does not back this")
        if fact and kind not in ("field", "unit"):
            problem = "The data does not say this" if finding.triple is None else "The data says otherwise"
        yield [pair.id, finding.severity, said, problem, fact[:_MOST_CHARACTERS], sentence, None, kind, start]
    for triple in sorted(set(pair.omitted) & set(pair.required)) if pair.words else ():
        fact, text = (each[:_MOST_CHARACTERS] for each in (fact_of_triple(pair, triple), pair.text))
        yield [pair.id, "error", None, "A required field is left out", fact, text, None, OMITTED, None]


def _sentence(words: Words, start: int, end: int) -> Span:
    first, stop = words.touching(start, end)
    if first >= stop:
        return start, end
    left = next(at for at in range(first, -1, -1) if words.breaks[at] == SENTENCE or first - at == _CONTEXT)
    right = next(at for at in range(stop, len(words) + 1) if words.breaks[at] == SENTENCE or at - stop == _CONTEXT)
    left, right = words.span(left, right)
    return min(left, start), max(right, end)


def has_review_sheet(path: StrPath) -> bool:
    """Whether a file is a workbook with the sheet."""
    with open_stream(path) as stream:
        if declared_format(stream) is not Format.WORKBOOK:
            return False
        from dsg.data.tables.workbook import sheet_names  # openpyxl is slow to import.

        return REVIEW_SHEET in sheet_names(stream)


def read_reviewed_rows(path: StrPath, columns: Columns) -> list[Example]:
    """The rows of an audit's workbook, with the texts that were audited. Nested records are nested again."""
    with open_stream(path) as stream, open_table(stream, Format.WORKBOOK, columns) as table:
        rows = list(visible_rows(table).rows)
    ours = list(table.header)[::-1]
    audited = next((at for at, key in enumerate(ours) if key.replace(PREFIX, "") == "unsupported"), len(ours))
    generated = next((key for key in ours[audited + 1 : audited + 2] if key.replace(PREFIX, "") == GENERATED), None)
    if {"id", "triples", DATA} <= set(ours):
        records = [
            {key: cell_text(row.get(key)) for key in ours[audited + 1 :] if key != "triples"}
            | {DATA: decode_json(cell_text(row.get(DATA)) or "null", place, 1)}
            for place, row in rows
        ]
        examples = read_examples(records, replace(columns, sheet=None), need_texts=not generated)
    else:
        examples = read_examples(path, columns, need_texts=not generated)
    if not generated:
        return examples
    texts = [cell_text(row.get(generated)) for _, row in rows]
    if len(texts) != len(examples):
        raise DSGError(f"{source_name(path)} has rows that are no examples. Give the data, --outputs and --review.")
    return [replace(example, texts=(text,), extra={}) for example, text in zip(examples, texts, strict=True)]


def read_decisions(path: StrPath, texts: Sequence[tuple[str, str]]) -> list[Decision]:
    """The filled rows of the sheet, or of a table saved from it, each placed among the (id, text) that were audited."""
    by_id: dict[str, list[str]] = defaultdict(list)
    for identifier, text in texts:
        by_id[loose_id(identifier)].append(text)
    decisions, oddities = [], Oddities()
    for place, row in _filled_rows(path):
        accepted, kind, said = _choice(place, row["decision"]), row["kind"], row["words"]
        if not said and kind != OMITTED:
            oddities.add(place, "the row names no words, so its decision is not used.")
            continue
        found = [(text, span) for text in by_id.get(loose_id(row["id"]), ()) if (span := locate(text, row))]
        if not found:
            oddities.add(place, "no text with this id has these words, so the decision holds only for their wording.")
        for text, span in found or [("", (0, 0))]:
            wording = "" if kind in (OMITTED, "banned") else _wording(row)
            fact = " ".join(row["the data says"].split())
            decisions.append(Decision(accepted, kind, fact, wording, text and text_digest(text), *span))
    oddities.warn()
    return decisions


def _filled_rows(path: StrPath) -> list[tuple[str, dict[str, str]]]:
    if has_review_sheet(path):
        rows = read_review(path)
    else:
        with open_stream(path) as file, open_table(file, declared_format(file) or Format.DELIMITED, Columns()) as table:
            grid = ((place, [row.get(key) for key in table.header]) for place, row in table.rows)
            rows = typed_rows(source_name(path), list(table.header), grid)
    return [(place, cells) for place, cells, _ in rows if cells["decision"]]


def _choice(place: str, cell: str) -> bool:
    """A "yes" could mean either."""
    if not cell.lower().startswith(("accept", "reject")):
        raise DSGError(
            f"{place}: the decision is {excerpt(cell)}. "
            "Write accept if the text is fine as it is, reject if it is wrong, or nothing."
        )
    return cell.lower().startswith("accept")


def _wording(row: Mapping[str, str]) -> str:
    """A figure that the data merely lacks means little alone, so it takes a word from beside it: "2 years"."""
    said, words = row["words"], Words(row["sentence"])
    if row["the data says"] or (row["kind"] not in ("number", "date") and not said[-1].isdecimal()):
        return said
    matches = [m for m in words_pattern(said).finditer(words.text) if m.end() in words.ends or not said[-1].isalnum()]
    if len(matches) != 1:
        return ""
    (start, end), (first, stop) = matches[0].span(), words.touching(*matches[0].span())
    if stop < len(words) and not words.items[stop].function:
        return words.text[start : words.ends[stop]]
    before = next((at for at in range(first - 1, -1, -1) if not words.items[at].function), None)
    return "" if before is None else words.text[words.starts[before] : end]
