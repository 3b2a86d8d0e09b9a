"""`wita index`: from Wikidata dumps to a knowledge base."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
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
    for_wikipedia: Sequence[StrPath] = (),
    shards: int | None = None,
    replicas: int | None = None,
    execution: Execution | None = None,
) -> dict[str, Any]:
    """Make the knowledge base `kb`, a path or a server's URL, and return its description and counts.

    `wiki` names the sitelinks that join articles to items (default: `language` + "wiki"). `limit` counts entities.
    `for_wikipedia` keeps only what the first sentences of those dumps can use.
    `shards` and `replicas` are those of each index on a server.
    """
    if language == "mul":
        raise DSGError("--language is the wiki's language, such as en or de. Default (mul) labels are always read.")
    inputs = Inputs(dumps, "entities", limit)
    readers = [dump.WikidataDump(file) for file in inputs.files]
    wiki = wiki or f"{language.replace('-', '_')}wiki"
    settings: dict[str, Any] = {"format_version": FORMAT_VERSION, "language": language, "wiki": wiki, "limit": limit}
    pages = Inputs(for_wikipedia, "pages", None) if for_wikipedia else None
    with closing(open_store(kb, Layout(shards, replicas))) as store:
        refuse_overwrite(store.location, [file.path for each in (inputs, pages) if each for file in each.files])
        if (existing := store.find_info()) and (limit or pages) and not (existing.get("limit") or existing.get("for")):
            raise DSGError(f"A trial would replace the whole knowledge base at {store.location}. Give another --kb.")
        with open_runner(store.work_path(), execution or Execution()) as runner:
            fingerprint = {"inputs": inputs.fingerprint(), "batch_bytes": dump.BATCH_BYTES, **settings}

            def read(
                stage: str, work: Callable[[bytes], RowShard], sieve: int = 0
            ) -> tuple[Shards[RowShard], Counter[str]]:
                rows = runner.shards(stage, RowShard, fingerprint | {"sieve": sieve})
                counts = runner.read_dumps(f"Reading {stage}", rows, work, _batches(readers, limit), inputs)
                return rows, counts

            work = partial(read_entities, language=language, wiki=wiki)
            rows: Iterable[RowShard]
            if pages:
                from wita_builder.subset import Subset, titles_in  # Its imports would slow every other run.

                rows = Subset(titles_in(pages, language, runner), read, work, runner.folder)
                counts, settings["for"] = rows.counts, pages.descriptions
            else:
                whole, counts = read("entities", work)
                rows = _with_progress(whole)
            if not counts["kept_entities"]:
                wanted = "item of those articles or their links" if pages else "item or property"
                raise DSGError(
                    f"No {wanted} with a label in {language!r} was found. Left out: "
                    f"{reasons(counts, 'entities')}. Check the dump and --language."
                )
            info = {**settings, "inputs": inputs.report(), **tabulate(counts)}
            if existing:
                logger.info("Replacing the knowledge base at %s.", store.location)
            store.load(rows, info)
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
