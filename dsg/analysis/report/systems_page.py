"""The report that compares systems."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from dsg.analysis.report.counts import Counts, differences, fields_of, kinds_of
from dsg.analysis.report.examples import Json, browser_data, example_data, text_data
from dsg.analysis.report.heatmaps import Explainer
from dsg.analysis.report.heatmaps import heat_maps as heat_maps_of
from dsg.analysis.report.lead import lead
from dsg.analysis.report.origins import trace_phrases
from dsg.analysis.report.page import read_rows, write_page
from dsg.analysis.report.plot import Plot, split_dial
from dsg.analysis.report.ratings import Rating, check_new_sheet, read_ratings, write_rating_sheet
from dsg.analysis.summary import Phrase, summarise
from dsg.data import Source, input_files, iter_examples, read_examples
from dsg.data.keywords import ColumnChoice, take_columns
from dsg.data.tables.review import refuse_reviewed
from dsg.errors import DSGError, checked
from dsg.files import StrPath, refuse_overwrite
from dsg.metrics import Comparison, Scores, compare
from dsg.metrics.evaluation import DEFAULT_METRICS, KEYWORDS, Systems, named_systems
from dsg.metrics.faithfulness import Faithfulness
from dsg.metrics.surface import Length, OverGeneration
from dsg.metrics.tables import SIGNIFICANCE, cell, named_rows

_COLOURS = 7
_PHRASES, _FIELDS = 5, 8
_SCORING = [
    "protocol",
    *(name for name in KEYWORDS if name not in ("metrics", "columns", "seed", "output", "markdown", "latex", "json")),
]


class Row(NamedTuple):
    """A system or the references, with the style class of its colour."""

    name: str
    colour: str
    scores: Scores


class Report(NamedTuple):
    """The figures that a report shows."""

    comparison: Comparison
    ratings: dict[str, Rating]


@checked(passes_on=_SCORING)
def write_report(
    output: StrPath,
    data: Source,
    systems: Systems,
    *,
    title: str | None = None,
    metrics: Iterable[str] | Mapping[str, Any] = DEFAULT_METRICS,
    model: StrPath | Explainer | None = None,
    explain: str | None = None,
    heat_maps: int = 30,
    train: Source | None = None,
    rating_sheet: StrPath | None = None,
    rating_size: int = 100,
    ratings: StrPath | None = None,
    columns: ColumnChoice = None,
    seed: int = 0,
    verify: bool | None = None,
    **options: Any,
) -> Report:
    """Write one offline page on named outputs. `options` are those of `dsg.metrics.compare`.

    `model` explains `heat_maps` outputs of the system named `explain`, by default the one named as its
    folder, or else the last. `train` is the corpus in which invented phrases are looked up. `rating_sheet` is written,
    and `ratings` is a filled one to read. The verifier judges the outputs unless `verify=False`.
    """
    named = named_systems(systems)
    folder = Path(model).name if isinstance(model, str | os.PathLike) else None
    explain = explain or (folder if folder in dict(named) else None) or named[-1][0]
    if explain not in dict(named):
        raise DSGError(f"There is no system {explain!r} to explain. Choose from {', '.join(dict(named))}.")
    if heat_maps < 0:
        raise DSGError(f"The number of heat maps is {heat_maps}. It must be 0 or more.")
    sources = (data, () if train is None else train, ratings or (), *(outputs for _, outputs in named))
    glossary = [each for each in [options.get("glossary")] if isinstance(each, str | os.PathLike)]
    refuse_overwrite(output, [*(file for source in sources for file in input_files(source)), *map(Path, glossary)])
    refuse_reviewed(output)
    if rating_sheet:
        check_new_sheet(rating_sheet, rating_size)
    columns = take_columns(columns, options)
    if isinstance(model, str | os.PathLike):
        from dsg.generating.model_folder import load  # Only heat maps need torch.

        model = load(model)
    if assets := getattr(model, "assets", None):
        columns = columns.with_saved(assets.columns)
    examples = read_rows(iter_examples(data, columns))
    training = None if train is None else read_examples(train, columns, need_texts=True)

    comparison = compare(
        named,
        examples,
        metrics=[*metrics, "faithfulness", "length", "overgenerated"],
        seed=seed,
        verify=verify,
        **options,
    )
    rated = read_ratings(comparison, ratings) if ratings else {}
    rows = _rows(comparison)
    content = browser_data([row[:2] for row in rows], _examples(comparison, rows))
    baseline = content["baseline"] = list(comparison.systems).index(comparison.baseline or named[0][0])
    if training is not None:
        audits = (audit for scores in comparison.systems.values() for audit in scores.runs[0].audits if audit)
        content["training"] = trace_phrases(audits, training, comparison.auditor.support, len(rows))
        content["systems"].append(("", "reference"))
    if model is not None:
        content["explained"] = explain
        content["maps"] = heat_maps_of(model, comparison.systems[explain].runs[0].audits, heat_maps)

    audited = [row.scores.runs[0].audits for row in rows]
    counts = [Counts(filter(None, each)) for each in audited]
    faithfulness = [*Faithfulness.columns, *Length.columns]
    write_page(
        output,
        "systems.html",
        content,
        title=title or _title(data),
        lead=lead(comparison),
        comparison=comparison,
        rows=rows,
        names=[row.name for row in rows],
        faithfulness=faithfulness,
        overlap=[column for column in comparison.columns if column not in (*faithfulness, *OverGeneration.columns)],
        ngrams=OverGeneration.columns,
        cell=cell,
        significance=SIGNIFICANCE,
        plot=Plot(rows),
        phrases=[_commonest(row.scores, counted) for row, counted in zip(rows, counts, strict=True)],
        counts=counts,
        kinds=kinds_of(counts),
        fields=fields_of(counts),
        wrong_fields=[counted.wrong_fields(_FIELDS) for counted in counts],
        differences={
            system: differences(audited[system], audited[baseline])
            for system in range(len(comparison.systems))
            if system != baseline
        },
        ratings=rated,
        traced=training is not None,
        explained=(explain, len(content["maps"])) if model is not None else None,
    )
    if rating_sheet:
        write_rating_sheet(comparison, rating_sheet, rating_size, seed)
    return Report(comparison, rated)


def _title(data: Source) -> str:
    named = isinstance(data, str | os.PathLike) and os.fspath(data) != "-"
    return f"How faithful the outputs are to {Path(str(data)).name if named else 'their data'}"


def _rows(comparison: Comparison) -> list[Row]:
    """The settings of a sweep share one colour."""
    families = list(dict.fromkeys(split_dial(name)[0] for name in comparison.systems))
    return [
        Row(name, "reference", scores)
        if scores is comparison.references
        else Row(name, f"c{families.index(split_dial(name)[0]) % _COLOURS}", scores)
        for name, scores in named_rows(comparison)
    ]


def _examples(comparison: Comparison, rows: list[Row]) -> list[Json]:
    runs = [row.scores.runs[0] for row in rows]
    parents = [
        run.per_example("parent") if "parent" in row.scores else None for row, run in zip(rows, runs, strict=True)
    ]
    examples = []
    for place, example in enumerate(comparison.examples):
        references = [text for text in example.texts if text.strip()]
        texts = (
            text_data(system, audit, parent[place] if parent and references else None)
            for system, (run, parent) in enumerate(zip(runs, parents, strict=True))
            if (audit := run.audits[place])
        )
        examples.append(example_data(example, texts, references[1:]))
    return examples


def _commonest(scores: Scores, counts: Counts) -> list[Phrase]:
    """The audit's commonest phrases, less those that only occur inside another."""
    phrases = counts.recount(summarise(filter(None, scores.runs[0].audits)).phrases)
    return [
        phrase
        for phrase in phrases
        if not any(other != phrase and other.count >= phrase.count and phrase.text in other.text for other in phrases)
    ][:_PHRASES]
