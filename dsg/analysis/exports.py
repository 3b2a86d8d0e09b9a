"""The files that an audit writes: its results, a filtered corpus and per-word weights."""

import json
import logging
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from dsg.analysis.review_sheet import review_sheet
from dsg.analysis.summary import pair_key
from dsg.auditing.pair import PairAudit
from dsg.data import Example, is_table_path, write_records, write_rows
from dsg.data.streams import plain_name
from dsg.data.tables.names import GENERATED
from dsg.data.tables.review import earlier_review, refuse_reviewed
from dsg.errors import DSGError
from dsg.files import StrPath, atomic_text
from dsg.support.base import Support, WeightedSpan, project
from dsg.text.words import Words

logger = logging.getLogger(__name__)

_NOT_WRITTEN = (".xml", ".src", ".tgt", ".parquet", ".amr", ".xls", ".ods", ".html", ".htm")


def check_path(path: StrPath, tables: bool = True) -> None:
    """Refuse a suffix that promises a format which the file would not have."""
    if plain_name(path).suffix.lower() in _NOT_WRITTEN or (is_table_path(path) and not tables):
        choices = ".jsonl, .csv, .tsv or .xlsx" if tables else ".jsonl"
        raise DSGError(f"{os.fspath(path)}: this output is written as {choices}. Choose that suffix.")


def write_results(path: StrPath, rows: Sequence[PairAudit], of_outputs: bool) -> None:
    """One line or row for each input row. A workbook keeps the decisions of the one that it replaces."""
    check_path(path)
    if is_table_path(path):
        pairs = [pair for row in rows for pair in (row, *row.others)]
        write_rows(
            path,
            (row.example for row in rows),
            (({GENERATED: r.text} if of_outputs else {}) | r.to_cells() for r in rows),
            map(review_sheet, [pairs], [earlier_review(path)]),  # Made only for a workbook.
        )
        return
    encoder = json.JSONEncoder(ensure_ascii=False)
    with atomic_text(path) as file:
        file.writelines(encoder.encode(row.to_record()) + "\n" for row in rows)


def write_filtered(
    path: StrPath, rows: Sequence[PairAudit], of_outputs: bool, max_unsupported: float, min_coverage: float
) -> int:
    """Write the pairs that pass, as records or as the input's own rows, and say why the others were left out."""
    check_path(path)
    refuse_reviewed(path)
    seen: set[tuple[Any, ...]] = set()
    left_out: Counter[str] = Counter()
    kept: list[Example] = []
    for row in rows:
        texts = []
        for pair in (row, *row.others):
            if reason := _fault(pair, max_unsupported, min_coverage) or ("duplicate" if pair_key(pair) in seen else ""):
                left_out[reason] += 1
            else:
                seen.add(pair_key(pair))
                texts.append(pair.text)
        # A table's row goes out as it was typed, so it cannot lose one text of several.
        if is_table_path(path) and 0 < len(texts) <= len(row.others):
            left_out["in a row with a text that fails"] += len(texts)
        elif texts:
            kept.append(replace(row.example, texts=tuple(texts)))
    if is_table_path(path):
        write_rows(
            path, kept, ({GENERATED: example.texts[0]} if of_outputs else {} for example in kept), only_used=True
        )
    else:
        write_records(kept, path)
    count = sum(len(example.texts) for example in kept)
    reasons = "".join(f"; {number:,} {reason}" for reason, number in left_out.most_common())
    logger.info("%s: kept %s of %s pairs%s.", path, f"{count:,}", f"{count + left_out.total():,}", reasons)
    return count


def _fault(pair: PairAudit, max_unsupported: float, min_coverage: float) -> str:
    if not pair.words:
        return "without text"
    if pair.unsupported_share > max_unsupported:
        return "too unsupported"
    if pair.unchecked:
        return "that the verifier could not check"
    if pair.verdict == "fail":
        return "with the verdict fail"
    return "with too little coverage" if pair.coverage < min_coverage else ""


def write_weights(path: StrPath, rows: Iterable[PairAudit], support: Support) -> None:
    """Records with `words`, their `offsets` and their `weights`."""
    check_path(path, tables=False)
    write_records((_weighted(pair, support) for row in rows for pair in (row, *row.others)), path)


def _weighted(pair: PairAudit, support: Support) -> Example:
    words = Words(pair.text)
    offsets = list(zip(words.starts, words.ends, strict=True))
    backed = project([WeightedSpan(start, end, 0.0) for start, end in pair.unsupported], offsets)
    # A word that the verifier has cleared has no weight of its own.
    weights = project(support.weigh(pair.example, pair.text), offsets)
    added = {
        "words": [item.text for item in words.items],
        "offsets": offsets,
        "weights": [round(weight or 1.0, 4) if kept else 0.0 for kept, weight in zip(backed, weights, strict=True)],
    }
    return replace(pair.example, texts=(pair.text,), extra={**pair.example.extra, **added})
