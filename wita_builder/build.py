"""`wita build`: from Wikipedia dumps and a knowledge base to a corpus."""

import logging
import os
import threading
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from dsg.errors import DSGError
from dsg.files import StrPath, refuse_overwrite
from dsg.files.modes import copy_access
from wita_builder.align.mentions import default_model, model_version
from wita_builder.manifest import ATTRIBUTION, MANIFEST, versions, why_empty, write_manifest
from wita_builder.pipeline.batching import batched
from wita_builder.pipeline.counts import reasons, tabulate
from wita_builder.pipeline.dump_file import Inputs
from wita_builder.pipeline.runner import Execution, Runner, open_runner
from wita_builder.pipeline.shards import Shards
from wita_builder.records import PairShard
from wita_builder.settings import EntDescSettings, PairSettings, Selection
from wita_builder.splits import SPLITS, Splitter, excluded_subjects
from wita_builder.store import Store, open_store
from wita_builder.subset import refuse_other_uses
from wita_builder.wikipedia.leads import Leads

logger = logging.getLogger(__name__)

BATCH_LEADS = 256
DEFAULT_MIN_RECALL = 0.3
_worker = threading.local()


@dataclass(frozen=True)
class _Job:
    """Travels with each batch. A worker opens the store and loads spaCy at its first batch of a run."""

    run: str
    kb: str
    kb_info: dict[str, Any]
    task: PairSettings | EntDescSettings

    def __call__(self, batch: list[Any]) -> PairShard:
        if getattr(_worker, "run", None) != self.run:
            _worker.work, _worker.run = self._start(), self.run
        return _worker.work(batch)

    def _start(self) -> Callable[[list[Any]], PairShard]:
        store = open_store(self.kb)
        if store.info() != self.kb_info:
            raise DSGError(f"A worker found another knowledge base at {self.kb}. Copy the same one to every node.")
        if isinstance(self.task, EntDescSettings):
            from wita_builder.entdesc.graphs import GraphCollector

            return GraphCollector(store, self.kb_info["language"], self.task)
        from wita_builder.align.pairs import Aligner

        return Aligner(store, self.kb_info["language"], self.task)


def build_corpus(
    dumps: Sequence[StrPath],
    kb: StrPath,
    output: StrPath,
    *,
    task: PairSettings | EntDescSettings | None = None,
    selection: Selection | None = None,
    language: str | None = None,
    limit: int | None = None,
    execution: Execution | None = None,
) -> dict[str, Any]:
    """Write `train.jsonl`, `valid.jsonl`, `test.jsonl` and `manifest.json` into `output`, and return the manifest.

    `language`, if given, must be that of the knowledge base. `limit` stops after that many articles.
    """
    folder, task, selection = Path(output), task or PairSettings(), selection or Selection()
    is_entdesc = isinstance(task, EntDescSettings)
    if selection.min_recall is None:
        selection = replace(selection, min_recall=0.0 if is_entdesc else DEFAULT_MIN_RECALL)
    with closing(open_store(kb)) as store:
        kb_info = store.info()
        leads = _open_leads(dumps, language, limit, is_entdesc, kb_info)
        software = versions("babel", "pystemmer", "rapidfuzz", "scipy" if is_entdesc else "spacy")
        if isinstance(task, PairSettings):
            model = task.spacy_model or default_model(kb_info["language"])
            software["spacy_model"] = model_version(model)
            task = replace(task, spacy_model=model)
            if task.verify or task.verifier:
                from wita_builder.align.verification import tried_verifier

                task = replace(task, verify=True, verifier=os.fspath(task.verifier) if task.verifier else None)
                software["verifier"] = tried_verifier(task.verifier, kb_info["language"])
        exclude = Inputs(selection.exclude, "examples", None) if selection.exclude else None
        _check_output(folder, [kb, *(file.path for each in (leads.inputs, exclude) if each for file in each.files)])
        excluded = excluded_subjects(selection.exclude)
        location = os.fspath(kb) if "://" in os.fspath(kb) else os.path.abspath(kb)
        job = _Job(uuid.uuid4().hex, location, kb_info, task)
        with open_runner(folder / folder.resolve().name, execution or Execution()) as runner:
            leads.extract(runner)
            fingerprint = {**leads.fingerprint(), "kb": kb_info, "task": asdict(task), "versions": software}
            shards = runner.shards("pairs", PairShard, fingerprint | {"batch": BATCH_LEADS})
            counts = _make_pairs(runner, shards, leads, store, job)
            splitter = Splitter(shards, selection, excluded)
            counts.update(splitter.counts)
            settings = {"task": "entdesc" if is_entdesc else "pairs", "language": kb_info["language"], "limit": limit}
            settings |= asdict(task) | asdict(selection)
            settings["exclude"] = exclude.descriptions if exclude else []
            entries = {"settings": settings, "inputs": leads.inputs.report(), "kb": kb_info, "versions": software}
            return _finish(folder, leads, splitter, counts, entries)


def _check_output(folder: Path, inputs: Sequence[StrPath]) -> None:
    if folder.exists() and not folder.is_dir():
        raise DSGError(f"{folder} is a file, and the output is a folder. Choose another output path.")
    for name in [*(f"{split}.jsonl" for split in SPLITS), MANIFEST, ATTRIBUTION]:
        refuse_overwrite(folder / name, inputs)


def _open_leads(
    dumps: Sequence[StrPath], language: str | None, limit: int | None, is_entdesc: bool, kb_info: dict[str, Any]
) -> Leads:
    if language and language != kb_info["language"]:
        raise DSGError(
            f"The knowledge base has labels in {kb_info['language']!r}, not {language!r}. "
            f"Make one with `wita index --language {language}`."
        )
    leads = Leads(Inputs(dumps, "pages", limit), kb_info["language"], is_entdesc)
    if "for" in kb_info:
        refuse_other_uses(kb_info["for"], leads.inputs, is_entdesc)
    if leads.site.name and leads.site.name != kb_info["wiki"]:
        logger.warning(
            f"The dump is of {leads.site.name}, but the knowledge base knows the titles of {kb_info['wiki']}. "
            f"`wita index --language CODE --wiki {leads.site.name}` makes one that fits."
        )
    return leads


def _make_pairs(runner: Runner, shards: Shards[PairShard], leads: Leads, store: Store, job: _Job) -> Counter[str]:
    counts = leads.counts.copy()
    items: Iterable[Any] = leads
    total = counts["leads"]
    if isinstance(job.task, EntDescSettings):
        from wita_builder.entdesc.main_entities import main_entities

        items, total = main_entities(leads, store, job.task, runner.folder, counts)
    handed_out = 0

    def batches() -> Iterator[list[Any]]:
        nonlocal handed_out
        for batch in batched(items, BATCH_LEADS):
            handed_out += len(batch)
            yield batch

    try:
        runner.run("Finding triples", shards, job, batches(), lambda: handed_out / total)
    finally:
        vars(_worker).clear()
    return counts + shards.counts()


def _finish(
    folder: Path, leads: Leads, splitter: Splitter, counts: Counter[str], entries: dict[str, Any]
) -> dict[str, Any]:
    entries |= tabulate(counts)
    if not counts["pairs"]:
        reason = why_empty(counts, entries["kb"])
        if not (folder / "train.jsonl").exists():  # an earlier corpus stays as it is
            write_manifest(folder, leads.site, entries | {"splits": dict.fromkeys(SPLITS, 0), "empty": reason})
        raise DSGError(reason)
    sizes = splitter.sizes()
    former = (folder / MANIFEST).stat() if (folder / MANIFEST).exists() else None
    splitter.write(folder)  # It deletes the manifest, so the new one replaces no file whose mode it could keep.
    manifest = write_manifest(folder, leads.site, entries | {"splits": sizes})
    if former:
        with suppress(OSError):
            copy_access(folder / MANIFEST, former)
    logger.info(
        f"{folder}: {counts['pairs']:,} pairs ({', '.join(f'{size:,} {name}' for name, size in sizes.items())}) "
        f"from {counts['pages']:,} pages. Left out: {reasons(counts, 'pages')}."
    )
    return manifest
