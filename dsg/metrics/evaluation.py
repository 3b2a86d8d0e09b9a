"""Scores systems' outputs against references and data."""

import inspect
import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import sacrebleu

from dsg import __version__
from dsg.auditing.auditor import JUDGING_KEYWORDS, Auditor
from dsg.data import Source, input_files, read_examples
from dsg.data.keywords import COLUMN_KEYWORDS, ColumnChoice, take_columns
from dsg.data.tables.review import refuse_reviewed
from dsg.errors import DSGError, checked, conform
from dsg.files import StrPath, atomic_text, refuse_overwrite
from dsg.metrics import bootstrap
from dsg.metrics.base import Array, Metric, ReferenceMetric, Setting
from dsg.metrics.bleu import Bleu, ChrF
from dsg.metrics.cider import Cider
from dsg.metrics.corpus import Corpus, Outputs
from dsg.metrics.faithfulness import Faithfulness
from dsg.metrics.meteor import Meteor
from dsg.metrics.nist import Nist
from dsg.metrics.parent import Parent
from dsg.metrics.protocols import protocol_named
from dsg.metrics.results import Comparison, Run, Scores
from dsg.metrics.rouge import RougeL
from dsg.metrics.surface import Length, OverGeneration
from dsg.metrics.tables import json_table, latex_table, markdown_table
from dsg.metrics.ter import Ter
from dsg.support.base import Support

logger = logging.getLogger(__name__)

Systems = Mapping[str, Outputs] | Iterable[tuple[str, Outputs]]

METRICS: dict[str, type[Metric]] = {
    "bleu": Bleu,
    "chrf++": ChrF,
    "nist": Nist,
    "meteor": Meteor,
    "rouge_l": RougeL,
    "cider": Cider,
    "parent": Parent,
    "ter": Ter,
    "faithfulness": Faithfulness,
    "length": Length,
    "overgenerated": OverGeneration,
}
DEFAULT_METRICS = tuple(name for name in METRICS if name != "meteor")
# From so many outputs on, a run is long enough to report its progress.
_SLOW_OUTPUTS = 20_000
_PASSED_ON = ("verify", *COLUMN_KEYWORDS, *JUDGING_KEYWORDS)


@checked(passes_on=_PASSED_ON)
def compare(
    systems: Systems,
    data: Source,
    protocol: str = "e2e",
    *,
    metrics: Iterable[str] | Mapping[str, Any] | None = None,
    meteor: bool = False,
    baseline: str | None = None,
    resamples: int = 1000,
    seed: int = 0,
    rows: tuple[int, int] | None = None,
    distinct: bool = False,
    tokenizer: str | None = None,
    parent_lambda: float | str | None = 0.5,
    support: Support | None = None,
    learn: bool = False,
    columns: ColumnChoice = None,
    output: StrPath | None = None,
    markdown: bool = False,
    latex: bool = False,
    json: bool = False,
    **options: Any,
) -> Comparison:
    """Score named outputs on the same data. Outputs given under one name are seeds of one system.

    Each system is tested against `baseline`, by default the first. With `resamples=0` there are no intervals or tests.
    `rows` and `distinct` choose the rows to score, as in `Corpus`. A `parent_lambda` of None is PARENT's heuristic.
    `output` gets the scores as `markdown`, `latex` or `json`. One of those alone prints them.
    Faithfulness is scored word by word unless `verify` or a `verifier` is given. `dsg.audit` explains those.
    """
    if markdown + latex + json > 1:
        raise DSGError("Choose one of --markdown, --latex and --json.")
    if isinstance(parent_lambda, str):
        parent_lambda = None if parent_lambda == "heuristic" else conform(parent_lambda, float, "`parent_lambda`")
    named = named_systems(systems)
    names = [name for name, _ in named]
    if baseline is not None and baseline not in names:
        raise DSGError(f"The baseline {baseline!r} is not among the systems: {', '.join(dict.fromkeys(names))}.")
    if resamples < 0 or seed < 0:
        raise DSGError(f"The resamples ({resamples}) and the seed ({seed}) must be 0 or more.")
    if parent_lambda is not None and not 0 <= parent_lambda <= 1:
        raise DSGError(f"PARENT's lambda is {parent_lambda}. It must lie between 0 and 1.")
    rules = protocol_named(protocol, tokenizer)
    if output:
        refuse_reviewed(output)
        refuse_overwrite(
            output, [file for source in (data, *(texts for _, texts in named)) for file in input_files(source)]
        )
    corpus = Corpus(read_examples(data, take_columns(columns, options)), rows, distinct)
    texts: list[Sequence[str | None]] = [corpus.line_up(outputs, name) for name, outputs in named]
    options.setdefault("verify", False if options.get("verifier") is None else None)
    auditor = Auditor(support=support, **options)
    auditor.check_fields(corpus.examples)
    auditor = auditor.learning_from(corpus.examples) if learn and not support else auditor
    setting = Setting(corpus, rules, parent_lambda, auditor)
    chosen = _choose(metric_names(metrics) + ["meteor"] * meteor, setting)
    signature = _signature(setting, chosen, resamples, seed)

    runs = _measure(chosen, texts, corpus.own_references())
    *estimates, reference_estimate = bootstrap.estimate(
        [run.statistics for run in runs], corpus.inputs, resamples, seed
    )
    generator = np.random.default_rng([seed, 1])
    seeds = {name: [run for run, owner in enumerate(names) if owner == name] for name in names}
    pooled = {name: bootstrap.pool([estimates[run] for run in own], generator) for name, own in seeds.items()}
    baseline = (baseline or names[0]) if len(seeds) > 1 else None
    results = {
        name: Scores(
            [runs[run] for run in own],
            pooled[name],
            signature,
            pooled[baseline] if baseline and name != baseline else None,
        )
        for name, own in seeds.items()
    }
    references = Scores(runs[-1:], reference_estimate, signature) if reference_estimate else None
    shown = [column for metric in chosen for column in metric.columns]
    comparison = Comparison(corpus.examples, shown, results, references, baseline, signature, auditor)
    if output or markdown or latex or json:
        with atomic_text(output or "-") as file:
            print((json_table if json else latex_table if latex else markdown_table)(comparison), file=file)
    return comparison


#: The keywords of `compare`, for the functions that pass them on.
KEYWORDS = (*inspect.getfullargspec(inspect.unwrap(compare)).kwonlyargs, *_PASSED_ON)


@checked(passes_on=KEYWORDS)
def evaluate(outputs: Outputs, data: Source, protocol: str = "e2e", **options: Any) -> Scores:
    """Score one system. `outputs` is a file or a text for each row of `data`; `options` are those of `compare`."""
    return compare({"The system": outputs}, data, protocol, **options).systems["The system"]


def named_systems(systems: Systems) -> list[tuple[str, Outputs]]:
    """A (name, outputs) pair for each run. A frame's columns are systems too."""
    given = systems.items() if hasattr(systems, "items") else systems
    named = [conform(system, tuple[Any, Outputs], "A system, which is a name with its outputs,") for system in given]
    if not named:
        raise DSGError("There are no outputs to score. Give at least one system.")
    return [(str(name), outputs) for name, outputs in named]


def metric_names(metrics: Iterable[str] | None) -> list[str]:
    """The names as `METRICS` has them. One string may hold several, with commas between."""
    given = DEFAULT_METRICS if metrics is None else conform(list(metrics), tuple[str, ...], "`metrics`")
    return [name.strip().lower().replace("-", "_") for names in given for name in names.split(",")]


def _choose(wanted: list[str], setting: Setting) -> list[Metric]:
    """The metrics that were asked for and that the data allows."""
    unknown = [name for name in wanted if name not in METRICS]
    if unknown or not wanted:
        raise DSGError(f"There is no metric {''.join(unknown[:1])!r}. Choose from {', '.join(METRICS)}.")
    kinds = [kind for name, kind in METRICS.items() if name in wanted]
    free = [kind for kind in kinds if not issubclass(kind, ReferenceMetric)]
    if kinds != free and not _check_references(setting.corpus):
        if not free:
            raise DSGError("The data has no reference texts. Add them, or name their column with --text-column.")
        logger.warning("The data has no reference texts, so only the scores that need none are given.")
        kinds = free
    return [kind(setting) for kind in kinds]


def _check_references(corpus: Corpus) -> bool:
    """Whether any row has a reference. Says so if some lack one, or if rows share theirs."""
    total = len(corpus.examples)
    lacking = sum(len(rows) for rows, references in corpus.inputs if not references)
    if lacking == total:
        return False
    if lacking:
        logger.warning("%d of %d rows have no reference, and count only in the scores that need none.", lacking, total)
    if len(corpus.inputs) < total:
        logger.info(
            "%d rows hold %d distinct inputs. Each row is scored against all the references of its input; "
            "--distinct scores each input once.",
            total,
            len(corpus.inputs),
        )
    return True


def _signature(setting: Setting, metrics: list[Metric], resamples: int, seed: int) -> str:
    corpus, protocol = setting.corpus, setting.protocol
    counts = [len(references[: protocol.reference_slots]) for _, references in corpus.inputs]
    fields = [
        protocol.signature(),
        f"rows:{len(corpus.examples)}",
        f"refs:{min(counts)}" + (f"-{max(counts)}" if max(counts) > min(counts) else ""),
        *(metric.signature() for metric in metrics),
        f"bootstrap:{resamples}|seed:{seed}" if resamples else "",
        f"sacrebleu:{sacrebleu.__version__}|dsg:{__version__}",
    ]
    return "|".join(filter(None, fields))


def _measure(metrics: list[Metric], outputs: list[Sequence[str | None]], references: list[str | None]) -> list[Run]:
    """A run for each list of outputs, then one for the references, which are not scored against themselves."""
    texts = [*outputs, references]
    statistics: list[dict[Metric, Array]] = [{} for _ in texts]
    for metric in metrics:
        if len(outputs) * len(references) >= _SLOW_OUTPUTS:
            logger.info("Measuring %s", ", ".join(column.key for column in metric.columns))
        scored = texts if any(references) and not isinstance(metric, ReferenceMetric) else outputs
        for found, table in zip(statistics, metric.statistics(scored), strict=False):
            found[metric] = table
    audits = next((metric.audits for metric in metrics if isinstance(metric, Faithfulness)), [])
    return [Run(texts[run], audits[run] if run < len(audits) else [], found) for run, found in enumerate(statistics)]
