"""Scores systems' outputs against references and data."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import sacrebleu

from dsg import __version__
from dsg.data import Columns, Source, read_examples
from dsg.errors import DSGError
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


def evaluate(outputs: Outputs, data: Source, protocol: str = "e2e", **options: Any) -> Scores:
    """Score one system. `outputs` is a file or a text for each row of `data`; `options` are those of `compare`."""
    return compare({"The system": outputs}, data, protocol, **options).systems["The system"]


def compare(
    systems: Systems,
    data: Source,
    protocol: str = "e2e",
    *,
    metrics: Iterable[str] | None = None,
    baseline: str | None = None,
    resamples: int = 1000,
    seed: int = 0,
    rows: tuple[int, int] | None = None,
    distinct: bool = False,
    tokenizer: str | None = None,
    parent_lambda: float | None = 0.5,
    support: Support | None = None,
    columns: Columns | None = None,
) -> Comparison:
    """Score named outputs on the same data. Outputs given under one name are seeds of one system.

    Each system is tested against `baseline`, by default the first. With `resamples=0` there are no intervals or tests.
    `rows` and `distinct` choose the rows to score, as in `Corpus`. A `parent_lambda` of None is PARENT's heuristic.
    """
    named = named_systems(systems)
    names = [name for name, _ in named]
    if baseline is not None and baseline not in names:
        raise DSGError(f"The baseline {baseline!r} is not among the systems: {', '.join(dict.fromkeys(names))}.")
    if resamples < 0 or seed < 0:
        raise DSGError(f"The resamples ({resamples}) and the seed ({seed}) must be 0 or more.")
    if parent_lambda is not None and not 0 <= parent_lambda <= 1:
        raise DSGError(f"PARENT's lambda is {parent_lambda}. It must lie between 0 and 1.")
    rules = protocol_named(protocol, tokenizer)
    corpus = Corpus(read_examples(data, columns), rows, distinct)
    texts: list[Sequence[str | None]] = [corpus.line_up(outputs, name) for name, outputs in named]
    setting = Setting(corpus, rules, parent_lambda, support)
    chosen = _choose(metrics, setting)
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
    support = next((metric.support for metric in chosen if isinstance(metric, Faithfulness)), None)
    return Comparison(corpus.examples, shown, results, references, baseline, signature, support)


def named_systems(systems: Systems) -> list[tuple[str, Outputs]]:
    """A (name, outputs) pair for each run."""
    named = list(systems.items() if isinstance(systems, Mapping) else systems)
    if not named:
        raise DSGError("There are no outputs to score. Give at least one system.")
    return named


def _choose(names: Iterable[str] | None, setting: Setting) -> list[Metric]:
    """The metrics that were asked for and that the data allows."""
    wanted = DEFAULT_METRICS if names is None else [name.strip().lower().replace("-", "_") for name in names]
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
