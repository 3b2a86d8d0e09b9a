"""`dsg learn`: teaches the verifier a user's pairs, marks and decisions."""

import logging
import os
import random
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dsg.analysis.review_sheet import has_review_sheet, read_decisions, read_reviewed_rows
from dsg.auditing.glossary import GlossarySource, read_glossary
from dsg.auditing.learned import FILES, LearnedFolder, LearnedVerifier
from dsg.auditing.opening import open_verifier
from dsg.auditing.verifier.adapter import WEIGHTS, Adapter
from dsg.auditing.verifier.trained import TrainedVerifier
from dsg.data import Source, input_files, read_examples
from dsg.data.keywords import COLUMN_KEYWORDS, ColumnChoice, take_columns
from dsg.data.outputs import outputs_for
from dsg.errors import DSGError, checked
from dsg.files import StrPath, check_output_folder
from dsg.learning.sources import user_texts
from dsg.support.lexical import LexicalSupport
from dsg.text.language import is_foreign

if TYPE_CHECKING:
    from dsg.learning.adapting import Trial

logger = logging.getLogger(__name__)

# With fewer records, too few can be held out to show whether tuning has helped.
_FEWEST_RECORDS = 25


@dataclass(frozen=True)
class Learned:
    """What `learn` wrote. It can stand for its folder, as in `dsg.audit(data, verifier=learned)`."""

    folder: Path
    texts: int
    labelled: int
    wordings: int
    accepted: int
    rejected: int
    trial: "Trial | None" = None
    """The verifier before and after it was tuned, if it was."""

    def __fspath__(self) -> str:
        return os.fspath(self.folder)

    def __str__(self) -> str:
        lines = [
            f"Texts: {self.texts:,}, of which labelled: {self.labelled:,}. Wordings learned: {self.wordings:,}. "
            f"Findings accepted: {self.accepted:,}; rejected: {self.rejected:,}."
        ]
        if trial := self.trial:
            lines.append(f"On {trial.held_out:,} texts that were held out:")
            for name, (f1, faulty, clean) in {"before tuning": trial.before, "after": trial.after}.items():
                lines.append(
                    f"  {name}: F1 {f1:.1f}; errors stop {faulty:.0f}% of faulty and {clean:.0f}% of clean texts"
                )
            lines += ["That is no gain, so the verifier stays as it was."] * (trial.adapter is None)
        else:
            lines.append(f"Nothing was tuned: that takes our verifier, and English texts on {_FEWEST_RECORDS} records.")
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
    most_texts: int = 400,
    overwrite: bool = False,
    **roles: Any,
) -> Learned:
    """Write a folder for `verifier=`, from the pairs of `data` and any `marked` spans that they have.

    `review` names audits' workbooks whose findings have been accepted or rejected; `data` may itself be one.
    `verifier` is an earlier folder, which is built on, or another model, which gets only wordings and decisions.
    The verifier is tuned on `most_texts` at most, the labelled ones first.
    """
    if most_texts < 0:
        raise DSGError(f"--most-texts cannot be {most_texts}. It must be 0 or more.")
    check_output_folder(output, FILES, overwrite)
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
    texts = [(example.id, text) for example in examples for text in example.texts]
    decisions = [decision for sheet in sheets for decision in read_decisions(sheet, texts)]
    if sheets and not decisions:
        logger.warning("warning: no finding is accepted or rejected in %s. Was it saved?", sheets[0])

    base = open_verifier(verifier, device=device, threads=threads)
    if isinstance(base, LearnedVerifier):
        folder, base = base.folder, base.verifier
    else:
        folder = LearnedFolder(
            "" if verifier is None or isinstance(base, TrainedVerifier) else _lasting(os.fspath(verifier))
        )
    folder.decisions = list(dict.fromkeys([*folder.decisions, *decisions][::-1]))[::-1]
    folder.wordings.add(LexicalSupport.fit(examples).wordings)
    own = user_texts(examples, folder.decisions, known.aliases)
    random.Random(0).shuffle(own)
    own.sort(key=lambda each: not each.is_labelled)
    chosen_texts = [each for each in own[:most_texts] if not is_foreign(each.text)]
    trial = None
    if isinstance(base, TrainedVerifier) and len({tuple(each.facts) for each in chosen_texts}) >= _FEWEST_RECORDS:
        from dsg.learning.adapting import adapted  # It imports torch.

        trial = adapted(base, chosen_texts, device, threads)
    earlier = Adapter.load(verifier) if verifier is not None and Path(verifier, WEIGHTS).is_file() else None
    folder.save(output, (trial and trial.adapter) or earlier)
    groups = [folder.wordings.relations, *folder.wordings.values.values()]
    accepted = sum(decision.accepted for decision in folder.decisions)
    return Learned(
        Path(output),
        texts=len(texts),
        labelled=sum(each.is_labelled for each in own),
        wordings=sum(len(words) for group in groups for words in group.values()),
        accepted=accepted,
        rejected=len(folder.decisions) - accepted,
        trial=trial,
    )


def _lasting(model: str) -> str:
    """A model's folder must be found from any working directory."""
    return os.path.abspath(model) if os.path.isdir(model) else model
