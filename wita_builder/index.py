"""`wita index`: from Wikidata dumps to a knowledge base."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Any

from dsg.errors import DSGError
from dsg.files import StrPath, refuse_overwrite
from wita_builder.pipeline.counts import reasons, tabulate
from wita_builder.pipeline.dump_file import Inputs
from wita_builder.pipeline.progress import Progress
from wita_builder.pipeline.runner import Execution, open_runner
from wita_builder.pipeline.shards import Shards
from wita_builder.store import open_store
from wita_builder.store.base import FORMAT_VERSION, Layout, RowShard
from wita_builder.wikidata import dump
from wita_builder.wikidata.entities import read_entities

logger = logging.getLogger(__name__)


def index_wikidata(
    dumps: Sequence[StrPath],
    kb: StrPath,
    *,
    language: str = "en",
    wiki: str | None = None,
    limit: int | None = None,
    shards: int | None = None,
    replicas: int | None = None,
    execution: Execution | None = None,
) -> dict[str, Any]:
    """Make the knowledge base `kb`, a path or a server's URL, and return its description and counts.

    `wiki` names the sitelinks that join articles to items (default: `language` + "wiki"). `limit` counts entities.
    `shards` and `replicas` are those of each index on a server.
    """
    if language == "mul":
        raise DSGError("--language is the wiki's language, such as en or de. Default (mul) labels are always read.")
    inputs = Inputs(dumps, "entities", limit)
    readers = [dump.WikidataDump(file) for file in inputs.files]
    wiki = wiki or f"{language.replace('-', '_')}wiki"
    settings = {"format_version": FORMAT_VERSION, "language": language, "wiki": wiki, "limit": limit}
    with closing(open_store(kb, Layout(shards, replicas))) as store:
        refuse_overwrite(store.location, [file.path for file in inputs.files])
        if (existing := store.find_info()) and limit and not existing.get("limit"):
            raise DSGError(f"A trial would replace the whole knowledge base at {store.location}. Give another --kb.")
        with open_runner(store.work_path(), execution or Execution()) as runner:
            fingerprint = {"inputs": inputs.fingerprint(), "batch_bytes": dump.BATCH_BYTES, **settings}
            rows = runner.shards("entities", RowShard, fingerprint)
            work = partial(read_entities, language=language, wiki=wiki)
            counts = runner.read_dumps("Reading entities", rows, work, _batches(readers, limit), inputs)
            if not counts["kept_entities"]:
                raise DSGError(
                    f"No item or property with a label in {language!r} was found. Left out: "
                    f"{reasons(counts, 'entities')}. Check the dump and --language."
                )
            info = {**settings, "inputs": inputs.report(), **tabulate(counts)}
            if existing:
                logger.info("Replacing the knowledge base at %s.", store.location)
            store.load(_with_progress(rows), info)
        logger.info(
            f"{store.location}: {counts['kept_entities']:,} entities and {counts['kept_claims']:,} claims. "
            f"Entities left out: {reasons(counts, 'entities')}."
        )
    return info


def _batches(readers: Sequence[dump.WikidataDump], limit: int | None) -> Iterator[bytes]:
    for reader in readers:
        for batch in reader.batches():
            if limit is not None:
                lines = list(islice(dump.entity_lines(batch), limit))
                batch, limit = b"\n".join(lines), limit - len(lines)
            yield batch
            if limit == 0:
                return


def _with_progress(shards: Shards[RowShard]) -> Iterator[RowShard]:
    progress, total = Progress("Loading"), len(shards)
    for number, shard in enumerate(shards, 1):
        yield shard
        progress.update(number / total)
