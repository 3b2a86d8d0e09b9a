"""Writes generated texts as lines, records or a table."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import tee, zip_longest
from typing import Any

from dsg.auditing.pair import VERDICTS
from dsg.data import is_table_path, write_rows
from dsg.data.tables.names import GENERATED
from dsg.files import StrPath, atomic_text
from dsg.generating.verdicts import Written

logger = logging.getLogger(__name__)


def write_texts(texts: Iterable[Written], output: StrPath, as_records: bool, nbest: int) -> int:
    """Return their number. On a line, a row's several texts have tabs between them."""
    counts: Counter[str] = Counter()

    def counted() -> Iterator[Written]:
        for each in texts:
            counts.update({"all": 1, "replaced": bool(each.fallback), "replaceable": each.fallback is not None})
            counts.update([each.audit.verdict] if each.audit else [])
            yield each

    if is_table_path(output):
        for_examples, for_added = tee(counted())
        write_rows(output, (each.example for each in for_examples), (_cells(each, nbest) for each in for_added))
    else:
        with atomic_text(output) as file:
            for each in counted():
                print(
                    json.dumps(_record(each), ensure_ascii=False) if as_records else "\t".join(_texts(each)), file=file
                )
    if counts["replaceable"]:
        logger.info("The template replaced %d of %d texts.", counts["replaced"], counts["all"])
    if any(counts[verdict] for verdict in VERDICTS):
        logger.info("Verdicts: %s.", ", ".join(f"{verdict} {counts[verdict]:,}" for verdict in VERDICTS))
    return counts["all"]


def _record(written: Written) -> dict[str, Any]:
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
