"""Writes generated texts as lines, records or a table."""

import json
import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import tee, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from dsg.auditing.pair import VERDICTS
from dsg.data import Example, is_table_path, write_rows
from dsg.data.limits import MAX_TEXT_SUBWORDS
from dsg.data.tables.names import GENERATED
from dsg.files import StrPath, atomic_text
from dsg.generating.verdicts import Written

logger = logging.getLogger(__name__)

_BREAK = re.compile(r"\s*[\t-\r\x1c-\x1e\x85\u2028\u2029]\s*")


class Result(NamedTuple):
    """All that an output needs of one row's text. It is plain JSON, so a journal can keep it."""

    content: Any
    """A line of the file, or for a table the added cells."""
    tallies: list[str]
    """What the closing messages count of it, such as its verdict."""


class OutputFile:
    """The path's suffix chooses the format. On a plain line, a row's several texts have tabs between them."""

    def __init__(self, path: StrPath, nbest: int) -> None:
        self._path, self._nbest, self._is_table = path, nbest, is_table_path(path)
        self._as_records = ".jsonl" in Path(path).suffixes or os.fspath(path).endswith(".ndjson")
        self.shows_audits = self._is_table or self._as_records

    def result_of(self, written: Written) -> Result:
        """A text in this file's format."""
        content: Any = "\t".join(_BREAK.sub(" ", text) for text in _texts(written))
        if self._is_table:
            content = _cells(written, self._nbest)
        elif self._as_records:
            content = json.dumps(record_of(written), ensure_ascii=False)
        return Result(content, _tallies(written, self._nbest))

    def write(self, rows: Iterable[tuple[Example, Result]], judged_by: str) -> int:
        """Write the whole file, log a summary, and return the number of rows."""
        counts: Counter[str] = Counter()

        def counted() -> Iterator[tuple[Example, Any]]:
            for example, result in rows:
                counts.update(["all", *result.tallies])
                yield example, result.content

        if self._is_table:
            for_examples, for_added = tee(counted())
            write_rows(self._path, (example for example, _ in for_examples), (cells for _, cells in for_added))
        else:
            with atomic_text(self._path) as file:
                for _, line in counted():
                    print(line, file=file)
        _warn(counts)
        if counts["short"]:
            message = "Rows with fewer than %d different texts as faithful as the first: %d."
            logger.warning(message, self._nbest, counts["short"])
        if counts["replaceable"]:
            logger.info("The template replaced %d of %d texts.", counts["replaced"], counts["all"])
        if any(counts[verdict] for verdict in VERDICTS):
            tally = ", ".join(f"{verdict} {counts[verdict]:,}" for verdict in VERDICTS)
            logger.info("Verdicts: %s. Judged by %s.", tally, judged_by)
        return counts["all"]


def with_warnings(texts: Iterable[Written]) -> Iterator[Written]:
    """For texts that go to no file: after the last, count those that are empty or cut."""
    counts: Counter[str] = Counter()
    for each in texts:
        counts.update(_tallies(each, 1))
        yield each
    _warn(counts)


def _warn(counts: Counter[str]) -> None:
    if counts["empty"]:
        logger.warning("Rows with no data, whose text is empty: %d.", counts["empty"])
    if counts["cut"]:
        message = "Texts that stop at the length limit: %d. --max-length raises it, up to %d."
        logger.warning(message, counts["cut"], MAX_TEXT_SUBWORDS)


def _tallies(written: Written, nbest: int) -> list[str]:
    holds = {
        "empty": not written.example.nodes(),
        "cut": written.cut,
        "short": len(_texts(written)) < nbest,
        "replaceable": written.fallback is not None,
        "replaced": written.fallback,
    }
    return [name for name in holds if holds[name]] + ([written.audit.verdict] if written.audit else [])


def record_of(written: Written) -> dict[str, Any]:
    """The JSON object for one text."""
    found = written.audit.to_record() if written.audit else {}
    kept = {key: value for key, value in found.items() if key not in ("backing", "words")}
    others = {} if written.alternatives is None else {"alternatives": written.alternatives}
    return {"id": written.example.id, "text": written.text} | kept | _marks(written) | others


def _marks(written: Written) -> dict[str, bool]:
    return ({"cut": True} if written.cut else {}) | ({} if written.fallback is None else {"fallback": written.fallback})


def _cells(written: Written, nbest: int) -> dict[str, Any]:
    names = [GENERATED, *(f"{GENERATED}_{number}" for number in range(2, nbest + 1))]
    found = written.audit.to_cells() if written.audit else {}
    return dict(zip_longest(names, _texts(written), fillvalue="")) | found | _marks(written)


def _texts(written: Written) -> list[str]:
    return [written.text, *(written.alternatives or ())]
