"""The questions that a user's function or an entailment model answers, and the cache in front of either."""

from collections.abc import Callable, Iterable, Sequence
from numbers import Real
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from dsg.errors import DSGError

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


class Questioner:
    """Asks an answerer each distinct question once, in batches of like length, and from one thread at a time."""

    def __init__(self, answerer: Answerer) -> None:
        self._answerer, self._lock = answerer, Lock()
        self._answers: LRUCache[Question, Chances | None] = LRUCache(_REMEMBERED)

    def __call__(self, questions: Sequence[Question]) -> list[Chances | None]:
        """The chances for each question, or None where the answerer has no opinion."""
        with self._lock:
            found = {question: self._answers[question] for question in questions if question in self._answers}
            new = sorted(set(questions) - set(found), key=lambda asked: (len(asked.text) + len(asked.claim), asked))
            for first in range(0, len(new), _BATCH):
                batch = new[first : first + _BATCH]
                answers = dict(zip(batch, self._ask(batch), strict=True))
                found.update(answers)
                self._answers.update(answers)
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
