"""`wita sentences`: the first sentence of each article."""

import logging
import os
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec

from dsg.data.tables.review import refuse_reviewed
from dsg.errors import DSGError
from dsg.files import StrPath, atomic_text, refuse_overwrite
from wita_builder.pipeline.counts import reasons, tabulate
from wita_builder.pipeline.dump_file import Inputs
from wita_builder.pipeline.runner import Execution, open_runner
from wita_builder.wikipedia.leads import Leads

logger = logging.getLogger(__name__)


def extract_sentences(
    dumps: Sequence[StrPath],
    output: StrPath,
    *,
    language: str | None = None,
    limit: int | None = None,
    execution: Execution | None = None,
) -> dict[str, Any]:
    """Write one JSON line for each article of `dumps`, and return what was counted and dropped.

    `language` defaults to the dump's own. `limit` stops after that many articles. `-` is standard output.
    """
    leads = Leads(Inputs(dumps, "pages", limit, checksum="crc32"), language, for_entdesc=False)
    refuse_overwrite(output, [file.path for file in leads.inputs.files])
    refuse_reviewed(output)
    if os.path.isdir(output):
        raise DSGError(f"{output} is a folder, and the output is a file. Choose another output path.")
    with ExitStack() as stack:
        is_stream = os.fspath(output) == "-" or (os.path.exists(output) and not os.path.isfile(output))
        beside = Path(stack.enter_context(tempfile.TemporaryDirectory()), "out") if is_stream else output
        leads.extract(stack.enter_context(open_runner(Path(beside), execution or Execution())))
        with atomic_text(output) as file:
            for lead in leads:
                links = [
                    {"start": k.start, "end": k.end, "text": lead.text[k.start : k.end], "target": k.target}
                    for k in lead.links
                ]
                source = {"page_id": lead.page_id, "revision_id": lead.revision_id}
                row = {"title": lead.title, "text": lead.text, "links": links, **source}
                file.write(msgspec.json.encode(row).decode() + "\n")
    counts = leads.counts
    logger.info(
        "%s sentences from %s pages. Left out: %s.",
        f"{counts['leads']:,}",
        f"{counts['pages']:,}",
        reasons(counts, "pages"),
    )
    return tabulate(counts)
