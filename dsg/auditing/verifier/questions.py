"""What is asked of a verifier, and the cache in front of any."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from numbers import Real
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from dsg.auditing.verifier.classifier import DEFAULT_VERIFIER, Classifier
from dsg.errors import DSGError
from dsg.files import StrPath
from dsg.files.progress import Progress
from dsg.text.language import is_foreign

if TYPE_CHECKING:
    from dsg.auditing.lessons.folder import Lessons

logger = logging.getLogger(__name__)

_BATCH, _REMEMBERED = 48, 100_000


class Question(NamedTuple):
    """Does `text` state `claim`?"""

    text: str
    claim: str


class Chances(NamedTuple):
    """The probabilities that a text states a claim, denies it, or does neither."""

    stated: float
    denied: float
    absent: float


Answerer = Callable[[list[Question]], Iterable[Any]]
"""Gives one answer for each question: three chances, the chance of `stated`, one of those three words, or None."""


class Verifier:
    """Asks an answerer each distinct question once, in batches of like length."""

    def __init__(self, answerer: Answerer, english_only: bool = False, lessons: "Lessons | None" = None) -> None:
        #: What `dsg learn` has added.
        self.lessons = lessons
        self._answerer, self._english_only = answerer, english_only
        self._answers: LRUCache[Question, Chances | None] = LRUCache(_REMEMBERED)
        self._lock, self._warned = Lock(), False

    def reads(self, text: str, names: Iterable[str] = ()) -> bool:
        """Whether it knows the language of a text. The first time that it does not, it warns."""
        foreign = self._english_only and is_foreign(text, names)
        if foreign and not self._warned:
            self._warned = True
            logger.warning(
                "warning: the default verifier reads only English, so it stands aside for texts such as %r. "
                "Name a multilingual entailment model with --verifier.",
                text[:60],
            )
        return not foreign

    def __call__(self, questions: Sequence[Question], title: str = "") -> list[Chances | None]:
        """The chances for each question, or None where the answerer has no opinion.

        Given a `title`, a long run shows its progress.
        """
        with self._lock:
            found = {question: self._answers[question] for question in questions if question in self._answers}
            new = sorted(set(questions) - set(found), key=lambda asked: (len(asked.text) + len(asked.claim), asked))
            with Progress(title, len(new), "claims") as bar:
                for first in range(0, len(new), _BATCH):
                    batch = new[first : first + _BATCH]
                    answers = dict(zip(batch, self._ask(batch), strict=True))
                    found.update(answers)
                    self._answers.update(answers)
                    bar.update(len(batch))
        if skipped := sum(found[question] is None for question in new):
            logger.warning("warning: %d sentences, with their data, are too long for a second opinion.", skipped)
        return [found[question] for question in questions]

    def _ask(self, batch: list[Question]) -> list[Chances | None]:
        answers = self._answerer(list(batch))
        answers = list(answers) if isinstance(answers, Iterable) and not isinstance(answers, str) else [answers]
        if len(answers) != len(batch):
            raise DSGError(
                f"The verifier gave {len(answers)} answers to {len(batch)} questions. "
                "It gets a list of (text, claim) pairs, and must return a list with one answer for each."
            )
        return list(map(_chances, answers))


def _chances(answer: Any) -> Chances | None:
    if answer is None:
        return None
    if isinstance(answer, str) and (word := answer.strip(" .\n").lower()) in Chances._fields:
        return Chances(*(float(name == word) for name in Chances._fields))
    try:
        given = [answer[name] for name in Chances._fields] if isinstance(answer, dict) else answer
        values = [given, 0, 1 - float(given)] if isinstance(given, Real | np.bool_) else given
        chances = Chances(*map(float, values))
        if all(0 <= chance <= 1 for chance in chances):
            return chances
    except (TypeError, ValueError, KeyError):
        pass
    raise DSGError(
        f"The verifier answered {answer!r}. Give the chances of (stated, denied, absent) from 0 to 1, "
        "the first alone, or one of those three words."
    )


VerifierSource = StrPath | Answerer | Verifier


def open_verifier(source: VerifierSource | None = None, device: Any = "auto") -> Verifier:
    """The default verifier, a model by its hub name or folder, a folder from `dsg learn`, or any answering function."""
    if isinstance(source, Verifier):
        return source
    if callable(source):
        return Verifier(source)
    if not (source is None or isinstance(source, str | os.PathLike)):
        raise DSGError(f"The verifier cannot be {source!r}. Give a model's name or folder, or a function.")
    from dsg.auditing.lessons.folder import Lessons  # They revise audits, which ask a verifier.

    name = DEFAULT_VERIFIER if source is None else os.fspath(source)
    lessons = Lessons.load(name) if Lessons.are_in(name) else None
    name = lessons.model if lessons else name
    return Verifier(Classifier(name, device), name == DEFAULT_VERIFIER, lessons)
