"""Fits the verifier to a user's pairs, marks and decisions."""

import json
import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from dsg.analysis.review_sheet import has_review_sheet, read_decisions, read_reviewed_rows
from dsg.auditing.auditor import audit_rows
from dsg.auditing.glossary import GlossarySource, read_glossary
from dsg.auditing.judge import Judge
from dsg.auditing.lessons.decisions import Decision, digest_of
from dsg.auditing.lessons.fitting import MIN_MARKED, MIN_RECORDS, Labelled, Quality, fit_tagger
from dsg.auditing.lessons.folder import FILE, Lessons
from dsg.auditing.lessons.limits import learn_limits
from dsg.auditing.pair import PairAudit
from dsg.auditing.verifier import DEFAULT_VERIFIER, open_verifier
from dsg.data import Example, Source, input_files, outputs_for, read_examples
from dsg.data.cells import excerpt, plain
from dsg.data.keywords import COLUMN_KEYWORDS, ColumnChoice, take_columns
from dsg.data.tables.names import MARKED
from dsg.errors import DSGError, checked
from dsg.files import StrPath, check_output_folder
from dsg.support.lexical import LexicalSupport
from dsg.text.words import Span, overlap

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Learned:
    """What `learn` wrote. It can stand for its folder, as in `dsg.audit(data, verifier=learned)`.

    `before` and `after` are by cross-validation on the labelled texts, where there were enough.
    """

    folder: Path
    texts: int
    labelled: int
    wordings: int
    limits: int
    accepted: int
    rejected: int
    tagger: bool
    before: Quality | None = None
    after: Quality | None = None

    def __fspath__(self) -> str:
        return os.fspath(self.folder)

    def __str__(self) -> str:
        lines = [
            f"Texts: {self.texts:,}. Wordings learned: {self.wordings:,}. Fields with a limit of their own: "
            f"{self.limits:,}. Findings accepted: {self.accepted:,}; rejected: {self.rejected:,}."
        ]
        if self.before and self.after:
            lines.append(f"On {self.labelled:,} labelled texts, each audited without its own record's labels:")
            for name, (f1, faulty, clean) in {"without a tagger": self.before, "with one": self.after}.items():
                lines.append(
                    f"  {name}: F1 {f1:.1f}; errors stop {faulty:.0f}% of faulty and {clean:.0f}% of clean texts"
                )
            lines += ["That is no clear gain, so this tagger is left out."] * (not self.tagger)
        elif self.labelled:
            lines.append(f"No tagger yet: it needs {MIN_MARKED} marked or rejected spans, in {MIN_RECORDS} records.")
        return "\n".join([*lines, f"Use it with: dsg audit DATA --verifier {self.folder}"])


@checked(passes_on=COLUMN_KEYWORDS)
def learn(
    data: Source,
    output: StrPath,
    *,
    outputs: StrPath | Iterable[str] | None = None,
    review: StrPath | tuple[StrPath, ...] = (),
    verifier: StrPath | None = None,
    glossary: GlossarySource | None = None,
    columns: ColumnChoice = None,
    device: Any = "auto",
    threads: int | None = None,
    overwrite: bool = False,
    **roles: Any,
) -> Learned:
    """Write a folder for `verifier=`, from the pairs of `data` and any `marked` spans that they have.

    `review` names audits' workbooks whose findings have been accepted or rejected; `data` may itself be one.
    `verifier` is the entailment model, or an earlier folder, whose lessons are kept.
    """
    from dsg.devices import using_threads  # It imports torch.

    check_output_folder(output, [FILE], overwrite)
    known, chosen = read_glossary(glossary), take_columns(columns, roles)
    sheets = [review] if isinstance(review, str | os.PathLike) else list(review)
    if (files := input_files(data)) and files[0].is_file() and has_review_sheet(files[0]):
        sheets.append(files[0])
        examples = read_reviewed_rows(files[0], chosen)
    else:
        examples = read_examples(data, chosen, need_texts=outputs is None)
    if outputs is not None:
        examples = [
            replace(example, texts=(text,), extra={})  # Its marks are of its own text.
            for example, text in zip(examples, outputs_for(outputs, examples), strict=True)
        ]
    marks = [_marks(example) for example in examples]
    texts = [(example.id, text) for example in examples for text in example.texts]
    decisions = [decision for sheet in sheets for decision in read_decisions(sheet, texts)]
    if sheets and not decisions:
        logger.warning("warning: no finding is accepted or rejected in %s. Was it saved?", sheets[0])

    name = DEFAULT_VERIFIER if verifier is None else os.fspath(verifier)
    lessons = Lessons.load(name) if Lessons.are_in(name) else Lessons(_lasting(name))
    lessons.decisions = list(dict.fromkeys([*lessons.decisions, *decisions][::-1]))[::-1]
    support = LexicalSupport.fit(examples)
    lessons.wordings.add(support.wordings)
    support.wordings = lessons.wordings
    with using_threads(threads):
        rows, _ = audit_rows(examples, None, Judge(verifier=open_verifier(lessons.model, device)), known, support)
    lessons.limits |= learn_limits(pair for row in rows for pair in (row, *row.others))
    labelled = _labelled(rows, marks, lessons.decisions)
    if (trial := fit_tagger(labelled)) and trial.tagger:
        lessons.tagger = trial.tagger
    lessons.save(output)
    groups = [lessons.wordings.relations, *lessons.wordings.values.values()]
    accepted = sum(decision.accepted for decision in lessons.decisions)
    return Learned(
        Path(output),
        texts=len(texts),
        labelled=len(labelled),
        wordings=sum(len(words) for group in groups for words in group.values()),
        limits=len(lessons.limits),
        accepted=accepted,
        rejected=len(lessons.decisions) - accepted,
        tagger=bool(trial and trial.tagger),
        before=trial.before if trial else None,
        after=trial.after if trial else None,
    )


def _lasting(model: str) -> str:
    """A model's folder must be found from any working directory."""
    return os.path.abspath(model) if os.path.isdir(model) else model


def _marks(example: Example) -> list[Span] | None:
    """None where nobody has marked the text; an empty list says that it is clean."""
    given = plain(example.extra.get(MARKED))
    if given is None or given == "" or not example.texts:
        return None
    length = len(example.texts[0])
    try:
        listed = json.loads(given) if isinstance(given, str) else given
        spans = [[each["start"], each["end"]] if isinstance(each, dict) else each for each in listed]
        found = msgspec.convert([[plain(at) for at in span] for span in spans], list[Span])
        if all(0 <= start <= end and start <= length for start, end in found):
            return [(start, min(end, length)) for start, end in found if start < min(end, length)]
    except (ValueError, TypeError, KeyError, msgspec.ValidationError):
        pass
    raise DSGError(
        f"Id {example.id}: `{MARKED}` is {excerpt(given)}. Give the wrong words as [start, end] offsets into the "
        f"text's {length} characters, such as [[4, 9]], or [] for a clean text."
    )


def _labelled(
    rows: Sequence[PairAudit], marks: Sequence[list[Span] | None], decisions: Sequence[Decision]
) -> list[Labelled]:
    """Marks judge all of a row's first text. A sheet leaves open the findings that it has no decision on."""
    decided: dict[str, dict[Span, bool]] = defaultdict(dict)
    for each in decisions:
        if each.start < each.end and each.kind != "banned":
            decided[each.text][each.start, each.end] = each.accepted
    found = []
    for row, marked in zip(rows, marks, strict=True):
        for pair in (row, *row.others):
            own = decided.get(digest_of(pair.text), {})
            rejected = [span for span, accepted in own.items() if not accepted]
            if pair is row and marked is not None:
                kept = [span for span in marked if not any(overlap(span, each) for each in own if own[each])]
                found.append(Labelled(pair, kept + [s for s in rejected if not any(overlap(s, each) for each in kept)]))
            elif own:
                # A claim falls with its rejected word, though only that is on the sheet.
                wrong = [span for span in pair.unsupported if any(overlap(span, each) for each in rejected)]
                spans = [*pair.unsupported, *(finding[:2] for finding in pair.findings)]
                unjudged = [span for span in spans if not any(overlap(span, each) for each in own)]
                wrong += [span for span in rejected if not any(overlap(span, each) for each in wrong)]
                found.append(Labelled(pair, wrong, unjudged))
    return found
