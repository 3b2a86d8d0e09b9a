"""What is asked of a verifier, and what it answers."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from dsg.auditing.evidence import Evidence


class Opinion(Struct):
    """A verifier's reading of one text. The first three lists have an entry for each word, and `said` for each fact.

    `contradicted` and `absent` are the chances that the data denies a word's claim, and that it only lacks it.
    `meant` is the fact that the word speaks of, or None. `said` is the chance that the text states a fact.
    `unread` holds the ranges of words on which the verifier gave no answer, so that they cannot pass.
    """

    contradicted: list[float]
    absent: list[float]
    meant: list[int | None]
    said: list[float]
    unread: list[tuple[int, int]] = []


class Verifier(Protocol):
    """Decides what texts mean. Any number of threads may share one."""

    #: What a score or a page says it was judged by.
    name: str

    def reads(self, evidence: Evidence) -> bool:
        """Whether it knows the language of a text."""

    def __call__(self, texts: Sequence[Evidence]) -> list[Opinion]:
        """An opinion of each text, which does not depend on the others."""
