"""A comparison as a table, in Markdown or LaTeX."""

import json
import re
from typing import NamedTuple

from tabulate import tabulate

from dsg.errors import checked
from dsg.metrics.base import Column
from dsg.metrics.results import Comparison, Scores

SIGNIFICANCE = 0.05
REFERENCES = "References"

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~]")
_LATEX_SPECIAL = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
)


class Cell(NamedTuple):
    """One score, formatted. What does not apply is empty."""

    value: str = ""
    low: str = ""
    high: str = ""
    deviation: str = ""
    p_value: float | None = None
    best: bool = False

    @property
    def significant(self) -> bool:
        """Whether the paired test tells this score from the baseline's."""
        return self.p_value is not None and self.p_value < SIGNIFICANCE


def cell(comparison: Comparison, scores: Scores, column: Column) -> Cell:
    """How a system's or the references' score is shown. The best is marked if it prints better than another."""
    key = column.key
    if key not in scores:
        return Cell()
    ranked = sorted((system[key] for system in comparison.systems.values()), key=lambda value: value * column.better)
    value, worst, top = map(column.show, (scores[key], ranked[0], ranked[-1]))
    low, high = map(column.show, scores.intervals[key]) if scores.intervals else ("", "")
    deviation = column.show(scores.deviations[key]) if scores.deviations else ""
    best = bool(column.better) and scores is not comparison.references and value == top != worst
    return Cell(value, low, high, deviation, scores.p_values.get(key), best)


def named_rows(comparison: Comparison) -> list[tuple[str, Scores]]:
    """The systems, then the references if they have scores."""
    return [*comparison.systems.items(), *([(REFERENCES, comparison.references)] if comparison.references else [])]


def json_table(comparison: Comparison) -> str:
    """One JSON object."""
    return json.dumps(comparison.to_dict(), ensure_ascii=False)


@checked()
def markdown_table(comparison: Comparison) -> str:
    """A row for each score and a column for each system, which suits a terminal too."""
    rows = named_rows(comparison)
    headers = ["", *(_MARKDOWN_SPECIAL.sub(r"\\\g<0>", _heading(name, scores)) for name, scores in rows)]
    body = [
        [_title(column), *(_markdown(cell(comparison, scores, column)) for _, scores in rows)]
        for column in comparison.columns
    ]
    table = tabulate(body, headers, "github", disable_numparse=True)
    return "\n\n".join(filter(None, [table, legend(comparison), f"`{comparison.signature}`"]))


@checked()
def latex_table(comparison: Comparison) -> str:
    """A `tabular` for the booktabs package, with a row for each system."""

    def line(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    columns = comparison.columns
    body = [
        line([name.translate(_LATEX_SPECIAL), *(_latex(cell(comparison, scores, column)) for column in columns)])
        for name, scores in named_rows(comparison)
    ]
    if comparison.references:
        body.insert(-1, r"\midrule")
    notes = [f"% {note}" for note in (legend(comparison), comparison.signature) if note]
    header = line(["System", *(_title(column).translate(_LATEX_SPECIAL) for column in columns)])
    start = rf"\begin{{tabular}}{{l{'r' * len(columns)}}}"
    return "\n".join([*notes, start, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"])


def _title(column: Column) -> str:
    return f"Over-generated {column.title}" if column.key.startswith("overgenerated") else column.title


def _heading(name: str, scores: Scores) -> str:
    return f"{name} ({len(scores.runs)} seeds)" if len(scores.runs) > 1 else name


def _markdown(shown: Cell) -> str:
    text = f"**{shown.value}**" if shown.best else shown.value
    text += "†" * shown.significant + (f" ± {shown.deviation}" if shown.deviation else "")
    return text + (f" ({shown.low} to {shown.high})" if shown.low else "")


def _latex(shown: Cell) -> str:
    text = rf"\textbf{{{shown.value}}}" if shown.best else shown.value or "--"
    text += r"$^\dagger$" * shown.significant + (rf" $\pm$ {shown.deviation}" if shown.deviation else "")
    return (text + (rf" {{\scriptsize [{shown.low}, {shown.high}]}}" if shown.low else "")).replace("%", r"\%")


def legend(comparison: Comparison) -> str:
    """What the signs in a table of this comparison mean."""
    systems = comparison.systems.values()
    notes = []
    if any(scores.intervals for scores in systems):
        notes.append("Brackets hold 95% bootstrap intervals.")
    if any(scores.deviations for scores in systems):
        notes.append("± is the standard deviation over seeds.")
    if any(scores.p_values for scores in systems):
        baseline = " ".join(str(comparison.baseline).split())
        notes.append(f"† differs from {baseline} (paired test, p < {SIGNIFICANCE}).")
    return " ".join(notes)
