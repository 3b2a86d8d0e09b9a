"""Asks whether the data bears out a sentence whose words it lacks."""

from collections.abc import Sequence

from dsg.auditing.verifier.claims import premise
from dsg.auditing.verifier.seam import Question, Verifier
from dsg.support.reading import NOVEL, RELATION, WRONG, Reading

BORNE_OUT = 0.9


def clear_paraphrases(readings: Sequence[Reading], flags: Sequence[list[bool]], verifier: Verifier) -> None:
    """Lower the flags of each sentence that follows from the data. One with a wrong value is not asked about."""
    asked = [
        (reading, flagged, sentence)
        for reading, flagged in zip(readings, flags, strict=True)
        for sentence in reading.words.sentences()
        if True in flagged[slice(*sentence)] and WRONG not in reading.roles[slice(*sentence)]
    ]
    questions = [
        Question(premise(reading, sentence), reading.words.text[slice(*reading.words.span(*sentence))] + ".")
        for reading, _, sentence in asked
    ]
    for (reading, flagged, (first, stop)), chances in zip(asked, verifier(questions), strict=True):
        if chances and chances.stated >= BORNE_OUT:
            flagged[first:stop] = [False] * (stop - first)
            reading.roles[first:stop] = [RELATION if role == NOVEL else role for role in reading.roles[first:stop]]
